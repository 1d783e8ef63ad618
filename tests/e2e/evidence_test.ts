import assert from "node:assert/strict";
import { evidenceMap } from "../../core/evidence/evidence.ts";
import { cellBlocks } from "../../core/evidence/document.ts";
import { renderTerminal } from "../../core/document/terminal.ts";
import { deadUrl, startApi } from "../support/api.ts";
import { har } from "../support/capture.ts";
import { cellIn, freePort, mapOf, statusesIn } from "../support/evidence.ts";
import { answers, INTEGER, object, ref, spec, specProject, takes, TEXT } from "../support/openapi.ts";
import { gets, policy, project } from "../support/project.ts";
import { portsOf } from "../support/reports.ts";

const REFUSED = { description: "" };
const PATHS = {
  "/a": { get: { operationId: "a", ...answers(200, ref("Node")) } },
  "/b": { get: { operationId: "b", ...answers(200, object({ path: TEXT })) } },
  "/vault": {
    post: {
      operationId: "vault",
      security: [{ key: [] }],
      ...takes(object({ n: INTEGER })),
      ...answers(200, undefined, { 400: REFUSED, 401: REFUSED }),
    },
  },
};
const specOf = (paths = PATHS, node = object({ path: TEXT, "next?": ref("Node") })) =>
  spec(paths, { Node: node }, { components: { securitySchemes: { key: { type: "http", scheme: "bearer" } } } });
const answering = (status) => () => Response.json({}, { status });
const only = (map, pattern) =>
  Object.fromEntries(Object.entries(statusesIn(map)).filter(([name]) => pattern.test(name)));

Deno.test("a cell holds what a request showed, with its line; what does not apply has no cell", async () => {
  await using api = startApi({ "/vault": ({ body }) => answering(body ? 200 : 401)() });
  using app = specProject(api.url, specOf(), {
    gates: [
      ["ok", "status < 500"],
      ["posts", 'header "Location" exists', "warn", "method == 'POST'"],
      ["smoke", "status > 0", "warn", "tags contains 'smoke'"],
      ["spec", "response matches openapi", "warn", "path startswith '/b'"],
    ],
    files: {
      "tests/b.hurl": `# entroping: tags=smoke\n${gets("/b")}`,
      "tests/vault.hurl": `POST {{base_url}}/vault\nHTTP 401\n\nPOST {{base_url}}/vault\n{"n":"x"}\nHTTP 400\n\n${
        gets("/a")
      }`,
    },
  });
  const before = await mapOf(app);
  assert.deepEqual([before.summary.pass, before.summary.fail], [0, 0], "a test that has not run proves nothing");
  assert.match(before.notes[0].message, /no run has left evidence/);
  assert.equal(before.next.command, "entroping run tests/b.hurl tests/vault.hurl");
  const inside = await evidenceMap({}, { ...portsOf(app), cwd: `${app.root}/tests` });
  assert.equal(inside.next.command, "entroping run b.hurl vault.hurl");

  const { out } = await app.run("--report html");
  const map = await mapOf(app);
  assert.deepEqual(only(map, /^(?!.*strength)/), {
    "a happy_path": "not_exercised",
    "a contract": "blocked",
    "a gate:ok": "not_exercised",
    "b happy_path": "pass",
    "b contract": "pass",
    "b gate:ok": "pass",
    "b gate:smoke": "pass",
    "vault happy_path": "blocked",
    "vault contract": "blocked",
    "vault auth": "pass",
    "vault bad_input": "fail",
    "vault gate:ok": "pass",
    "vault gate:posts": "fail",
  });
  assert.match(cellIn(map, "vault happy_path").reason, /^no test can be generated: it would change/);
  const shown = renderTerminal(cellBlocks(map, map.operations[2], cellIn(map, "vault bad_input")), false);
  assert.match(shown, /^FAIL POST \/vault · bad input refused\n[^]*tests\/vault.hurl:4 .*\n.*expected 400, got 200/);
  assert.match(
    out,
    new RegExp(`\nEvidence: 3 operations · 6 PASS · 2 FAIL · ${map.summary.not_exercised} NOT EXERCISED · .*\n$`),
  );
  assert.match(app.read("reports/run-latest.html"), /class="table heat"[^]*POST \/vault/);
});

Deno.test("a partial run keeps the rest, and nothing counts once what it depended on has changed", async () => {
  await using api = startApi();
  const files = {
    "tests/a.hurl": `# entroping: data=rows.csv\n${gets("/a?q={{q}}")}`,
    "tests/rows.csv": "q\n1\n2\n",
    "tests/b.hurl": gets("/b"),
    "envs/other.env": "",
  };
  using app = specProject(api.url, specOf(), { files });
  await app.run("tests/a.hurl");
  await app.run("tests/b.hurl --variable token=rotates-1234567");
  assert(!app.stored().includes("rotates-1234567"));
  const original = Object.fromEntries(
    [...Object.keys(files), "openapi.yaml", "qanstitution.yaml"].map((it) => [it, app.read(it)]),
  );
  const after = async (change, request) => {
    app.write({ ...original, ...change });
    const map = await mapOf(app, request);
    return ["a", "b"].map((id) => cellIn(map, `${id} happy_path`)).map(({ status, reason }) =>
      status === "pass" || reason.replace("out of date: the ", "")
    );
  };
  assert.deepEqual(await after({}), [true, true]);
  assert.deepEqual(await after({ "tests/b.hurl": `\uFEFF${gets("/b").replaceAll("\n", "\r\n")}` }), [true, true]);
  assert.deepEqual(await after({ "tests/b.hurl": gets("/b?x") }), [true, "test has changed"]);
  assert.deepEqual(await after({ "tests/rows.csv": "q\n3\n" }), ["test's data, files or setup have changed", true]);
  assert.deepEqual(await after({ "openapi.yaml": specOf(PATHS, object({ path: INTEGER })) }), [
    "spec's operation has changed",
    true,
  ]);
  const described = object({ path: TEXT, "next?": ref("Node") }, { description: "Only words." });
  assert.deepEqual(await after({ "openapi.yaml": specOf(PATHS, described) }), [true, true]);
  const gated = policy(api.url, [["g", "status < 500"]], { sources: { spec: "openapi.yaml" } });
  assert.deepEqual(await after({ "qanstitution.yaml": gated }), ["policy has changed", "policy has changed"]);
  assert.deepEqual(await after({}, { variables: [["base_url", deadUrl()]] }), [
    "variables have changed",
    "variables have changed",
  ]);
  assert(!(await after({}, { env: "other" })).includes(true));
  const { next, notes } = await mapOf(app, { env: "other", variables: [["who", "a b"], ["token", "hush-1234567"]] });
  assert.equal(next.command, "entroping run tests/a.hurl tests/b.hurl --env other --variable 'who=a b'");
  assert.match(notes.at(-1).message, /leave out secret variables: token/);

  Deno.removeSync(`${app.root}/tests/b.hurl`);
  assert.deepEqual(cellIn(await mapOf(app), "b happy_path").proofs, []);
  app.write({ "tests/seed.hurl": `# entroping: phase=setup\n${gets("/b")}` });
  assert.match(cellIn(await mapOf(app), "a happy_path").reason, /setup have changed/);
});

Deno.test("a command that was tried in vain is not the next one", async () => {
  using app = specProject(deadUrl(), specOf(), { files: { "tests/a.hurl": gets("/a", "/b") } });
  await app.run();
  const map = await mapOf(app);
  assert.equal(map.next, undefined);
  assert.match(cellIn(map, "b happy_path").reason, /^the latest run reached no server/);

  await using api = startApi({ "/a": answering(500) });
  const request = { variables: [["base_url", api.url]] };
  await app.entroping("architect build --tag mine");
  Deno.removeSync(`${app.root}/tests/generated/b.hurl`);
  await app.run(`tests/a.hurl tests/generated/a.hurl --variable base_url=${api.url}`);
  const { next } = await mapOf(app, request);
  assert.equal(
    next.command,
    `entroping architect build --new --tag mine && entroping run tests/generated/b.hurl --variable base_url=${api.url}`,
  );
});

Deno.test("--base-ref puts changed operations first, and a bad ref is an error", async () => {
  using app = specProject(deadUrl(), specOf(), { files: { "tests/a.hurl": gets("/a") } });
  await app.commit();
  app.write({ "openapi.yaml": specOf({ ...PATHS, "/b": { get: { operationId: "b", ...answers(200, TEXT) } } }) });
  assert.equal((await mapOf(app)).next.command, "entroping run tests/a.hurl");
  const { operations, next } = await mapOf(app, {}, { ENTROPING_BASE_REF: "HEAD" });
  assert.deepEqual(operations.map(({ id, changed }) => [id, changed]), [["b", true], ["a", false], ["vault", false]]);
  assert.match(next.command, /build --new && entroping run tests\/generated\/b.hurl$/);
  const { code, out, err } = await app.entroping("report evidence --base-ref nowhere");
  assert.deepEqual([code, out], [1, ""]);
  assert.match(err, /--base-ref nowhere: git knows no such/);
});

Deno.test("a saved map shows new, removed and changed cells", async () => {
  await using api = startApi();
  using app = specProject(api.url, specOf({ "/a": PATHS["/a"], "/b": PATHS["/b"] }), {
    files: { "tests/a.hurl": gets("/a") },
  });
  await app.entroping("report evidence --save");
  app.write({ "openapi.yaml": specOf({ "/a": PATHS["/a"], "/c": { get: answers(200) } }) });
  await app.run();
  assert.match(
    (await app.entroping("report evidence")).out,
    /3 new · 3 removed · 1 changed[^]*\| a \| happy path \| NOT EXERCISED \| PASS \|/,
  );
});

Deno.test("a broken spec or ledger costs a run nothing but its count", async () => {
  await using api = startApi();
  using app = specProject(api.url, "openapi: 9", { files: { "tests/a.hurl": gets("/a") } });
  const { code, out } = await app.run("--report html");
  assert.equal(code, 0);
  assert.match(out, /1 passed[^]*No evidence map: openapi.yaml.*no version 9/);
  assert.equal((await app.entroping("report evidence")).code, 1);

  app.write({ "openapi.yaml": specOf(), ".entroping/evidence/default.ledger.json": '{"sight' });
  assert.match((await mapOf(app)).notes[0].message, /not a ledger of evidence/);
  await app.run();
  assert.deepEqual(only(await mapOf(app), /^a happy/), { "a happy_path": "pass" });
  for (const args of ["--deepen", "--time-limit 5", "--experiment auth", "--deepen --time-limit 0"]) {
    assert.equal((await app.entroping(`report evidence ${args}`)).code, 2, args);
  }
});

Deno.test("without a spec a run keeps nothing, and the map shows the tests, the traffic and the latest run", async () => {
  await using api = startApi();
  await using other = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [], { settings: { env_defaults: { id: 7 } } }),
    "tests/a.hurl": `${gets("/items/{{id}}")}\nGET ${other.url}/foreign\nHTTP 200\n`,
    "x.har": har([["GET", `${api.url}/carts/17`]]),
  });
  assert.doesNotMatch((await app.run()).out, /vidence/);
  assert(!app.has(".entroping/evidence"));
  await app.entroping(`import har x.har --target ${api.url}`);
  const map = await mapOf(app);
  assert.match(map.notes[0].message, /there is no spec/);
  assert.deepEqual(only(map, /happy/), {
    "GET /items/{id} happy_path": "pass",
    "GET /carts/{id} happy_path": "blocked",
  });
  assert.equal((await mapOf(app, { variables: [["base_url", deadUrl()]] })).summary.pass, 0);
  app.write({ "tests/a.hurl": gets("/items/{{id}}") });
  assert.equal(cellIn(await mapOf(app), "GET /items/{id} happy_path").reason, "out of date: the test has changed");
});

Deno.test("an audit counts only with the variables and data that it had, and only for a success", async () => {
  let status = 200;
  await using api = startApi({ "/b": () => new Response(null, { status }) });
  const files = {
    "tests/a.hurl": `# entroping: data=rows.csv\n${gets("/a?q={{q}}&who={{who}}")}`,
    "tests/rows.csv": "q\n1\n",
    "tests/b.hurl": "GET {{base_url}}/b\nHTTP *\n[Asserts]\nstatus toString matches /^[25]00$/\n",
  };
  using app = specProject(api.url, specOf(), { files, settings: { env_defaults: { who: "me" } } });
  await app.run();
  const audited = async (args) => {
    await app.entroping(`architect audit --focus strength ${args}`);
    app.write(files);
    const map = await mapOf(app);
    return ["a", "b"].map((id) => cellIn(map, `${id} strength`)).map(({ status, reason }) => reason ?? status);
  };
  assert.deepEqual(await audited("--variable who=you"), ["out of date: the variables have changed", "pass"]);
  app.write({ "tests/rows.csv": "q\n2\n" });
  assert.match((await audited("tests/a.hurl"))[0], /^out of date: the test's data/);
  status = 500;
  assert.match((await audited("--variable who=me")).join("\n"), /^caught 1 of 5.*\n.*did not succeed in the audit$/);
});

Deno.test("a dependency's recorded calls are no operations, and a test that fails is not called missing", async () => {
  await using api = startApi({ "/a": answering(500) });
  const rates = deadUrl();
  using app = specProject(api.url, specOf({ "/a": PATHS["/a"] }), {
    dependencies: [{ name: "rates", faults: { url: "{{rates}}", port: freePort(), operations: ["a"] } }],
    settings: { env_defaults: { rates } },
    files: { "tests/a.hurl": gets("/a"), "x.har": har([["GET", `${rates}/rate`]]) },
  });
  assert.equal((await app.entroping(`import har x.har --target ${rates}`)).code, 0);
  await app.run();
  const map = await mapOf(app);
  assert.deepEqual(map.operations.map(({ id }) => id), ["a"]);
  for (const property of ["contract", "dependency:rates"]) {
    assert.equal(cellIn(map, `a ${property}`).reason, "no test that calls it passes");
  }
});
