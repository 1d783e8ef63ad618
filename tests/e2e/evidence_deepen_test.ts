import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { cellIn, deepened, freePort, mapOf } from "../support/evidence.ts";
import { answers, INTEGER, object, spec, specProject, TEXT } from "../support/openapi.ts";
import { gets, processesWith } from "../support/project.ts";

const reads = (schemas, more = {}) =>
  Object.fromEntries(
    Object.entries(schemas).map((
      [id, schema],
    ) => [`/${id}`, { get: { operationId: id, ...answers(200, schema), ...more } }]),
  );
const KEYED = { components: { securitySchemes: { key: { type: "http", scheme: "bearer" } } } };
const statusesOf = (map, property, ...ids) => ids.map((id) => cellIn(map, `${id} ${property}`).status);

Deno.test("one experiment at a time, and none sends a request that writes", async () => {
  await using api = startApi({
    "/shut": () => new Response(null, { status: 401 }),
    "/vague": () => new Response(null, { status: 404 }),
  });
  const paths = {
    ...reads({ good: object({ path: TEXT }), bad: object({ path: INTEGER }), mixed: TEXT }),
    ...reads({ shut: TEXT, ajar: TEXT, vague: TEXT, skipped: TEXT }, { security: [{ key: [] }] }),
  };
  using app = specProject(api.url, spec(paths, {}, KEYED), {
    openapi: { skip: ["skipped"] },
    files: {
      "tests/read.hurl": gets("/good", "/bad"),
      "tests/write.hurl": `POST {{base_url}}/things\nHTTP 200\n\n${gets("/mixed")}`,
      "tests/setup.hurl": "# entroping: phase=setup\nPOST {{base_url}}/seed\nHTTP 200\n",
      "tests/teardown.hurl": "# entroping: phase=teardown\nDELETE {{base_url}}/seed\nHTTP 200\n",
    },
  });
  const first = await deepened(app);
  assert.deepEqual(api.paths(), ["/good", "/bad"]);
  assert.deepEqual(statusesOf(first, "contract", "good", "bad"), ["pass", "fail"]);
  assert.deepEqual([first.deepening.experiment, first.deepening.closed], ["contract", 2]);

  const second = await deepened(app);
  assert.deepEqual(api.paths().slice(2).sort(), ["/ajar", "/shut", "/vague"]);
  assert.deepEqual(statusesOf(second, "auth", "shut", "ajar", "vague"), ["pass", "fail", "blocked"]);
  assert.match(cellIn(second, "vague auth").reason, /answered 404, which is no clear refusal/);
  assert.equal((await deepened(app)).deepening.outcome, "nothing_to_run");
  assert.deepEqual(api.received.map(({ method }) => method), Array(5).fill("GET"));
  assert(!app.has(".entroping/latest-run.json"));
});

Deno.test("at its limit an experiment leaves no process, and its overrun is remembered", async () => {
  await using api = startApi();
  using app = specProject(api.url, spec(reads({ hang: TEXT })), {
    settings: { timeout: 600_000 },
    files: { "tests/a.hurl": gets("/hang") },
  });
  const map = await deepened(app, "--time-limit 2");
  assert.deepEqual([map.deepening.outcome, map.summary.pass + map.summary.fail], ["timed_out", 0]);
  assert.deepEqual(processesWith(app.temp), []);
  const path = ".entroping/evidence/default.ledger.json";
  assert.deepEqual(app.json(path).overruns, { contract: 2 });
});

Deno.test("a fault is judged by the gates, on the request that met it, and fails only if that repeats", async () => {
  await using dependency = startApi();
  const port = freePort();
  const ask = () => fetch(`http://127.0.0.1:${port}/rate`).then(async (it) => (await it.text(), it.ok), () => false);
  const answer = (isWell, otherwise) => Response.json({ isWell }, { status: isWell ? 200 : otherwise });
  let stumbles = 1;
  await using api = startApi({
    "/calm": async () => answer(await ask(), 200),
    "/brittle": async () => answer(await ask(), 500),
    "/flaky": async () => answer(await ask() || stumbles-- <= 0, 500),
    "/deaf": () =>
      fetch(`http://127.0.0.1:${port}/rate`).then(
        async (it) => (await it.text(), answer(it.ok, 200)),
        () => answer(false, 500),
      ),
  });
  const ids = ["calm", "brittle", "flaky", "deaf", "aloof"];
  const checked = (id) => `${gets(`/${id}`)}[Asserts]\njsonpath "$.isWell" == true\n`;
  const policyWith = (faults) => ({
    gates: [["ok", "status < 500"], ["never", 'header "X" exists', "warn"]],
    dependencies: [{ name: "rates", faults: { url: "{{rates}}", port, operations: ids, delay: 20, ...faults } }],
    settings: { env_defaults: { rates: dependency.url } },
    files: {
      "tests/all.hurl": `${["calm", "brittle", "flaky", "deaf"].map(checked).join("\n")}\n${gets("/aloof")}`,
      "envs/prod.env": "",
    },
  });
  const source = spec(reads(Object.fromEntries(ids.map((id) => [id, undefined]))));
  using app = specProject(api.url, source, policyWith({}));
  const map = await deepened(app, "--experiment faults");
  assert.deepEqual(statusesOf(map, "dependency:rates", ...ids), [
    "pass",
    "fail",
    "not_exercised",
    "fail",
    "not_exercised",
  ]);
  const reasonOf = (id) => cellIn(map, `${id} dependency:rates`).reason;
  assert.match(reasonOf("flaky"), /^a failure did not repeat/);
  assert.match(reasonOf("deaf"), /^when rates dropped the connection: Gate ok failed/);
  assert.match(reasonOf("aloof"), /^no hit/);
  assert.equal(cellIn(map, "brittle dependency:rates").proofs[0].line, 6);
  assert.equal(dependency.received[0].headers.host, new URL(dependency.url).host);

  const sent = api.received.length;
  const guarded = await deepened(app, "--experiment faults --env prod");
  assert.deepEqual([guarded.deepening.outcome, api.received.length], ["nothing_to_run", sent]);
  assert.match(cellIn(guarded, "calm dependency:rates").reason, /prod, which is protected/);

  using mistyped = specProject(api.url, source, policyWith({ operations: ["clam"] }));
  await assert.rejects(mapOf(mistyped), /qanstitution.yaml:\d+.*there is no operation "clam"/);
  using taken = specProject(api.url, source, policyWith({ port: Number(new URL(api.url).port) }));
  assert.match(
    (await taken.entroping("report evidence --deepen --time-limit 100 --experiment faults")).err,
    /port \d+: it is in use/,
  );
});
