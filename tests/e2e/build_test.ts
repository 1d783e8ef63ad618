// What `architect build` writes, keeps and refuses.
import assert from "node:assert/strict";
import { filesUnder } from "../support/files.ts";
import { LIBRARY_SPEC } from "../support/library.ts";
import { answers, object, ref, spec, specProject, takes, TEXT } from "../support/openapi.ts";
import { policy } from "../support/project.ts";
import { NEEDS_TMUX, onTerminal } from "../support/terminal.ts";

const URL = "http://127.0.0.1:1";
const reads = (fields) =>
  spec(
    Object.fromEntries(
      Object.entries(fields).map((
        [id, field],
      ) => [`/${id}`, { get: { operationId: id, ...answers(200, object({ [field]: TEXT })) } }]),
    ),
  );
const everything = (app) => filesUnder(app.root).map((path) => [path, app.read(path)]);

Deno.test("one spec gives the same bytes", async () => {
  using first = specProject(URL, LIBRARY_SPEC);
  using second = specProject(URL, LIBRARY_SPEC);
  await Promise.all([first.build(), second.build()]);
  assert(everything(first).length > 50);
  assert.deepEqual(everything(first), everything(second));
});

Deno.test("regenerating keeps edits and removed operations' tests until told otherwise", async () => {
  using app = specProject(URL, reads({ a: "old", b: "old", c: "old", d: "old", e: "old" }));
  const check = () => app.entroping("architect build --check");
  assert.deepEqual([(await check()).code, app.has("tests")], [1, false]);
  await app.build();
  const edited = `${app.generated("a")}header "X" == "Bearer canary-12345"\n`;
  app.write({
    "tests/generated/a.hurl": edited,
    "tests/generated/b.hurl": app.generated("b").replaceAll("\n", "\r\n"),
    "tests/generated/e.hurl": `${app.generated("e")}# mine\n`,
  });
  assert.equal((await check()).code, 0);

  app.write({ "openapi.yaml": reads({ a: "new", b: "new", c: "old" }) });
  assert.match(
    (await check()).out,
    /a.hurl +edited, and the spec has changed since\n.*b.hurl +out of date\n.*d.hurl +no longer in the spec\nStale: 3/,
  );
  const out = await app.build();
  assert.match(
    out,
    /Kept tests\/generated\/a.hurl[^]*-jsonpath "\$.old" isString[^]*\+jsonpath "\$.new" isString[^]*d.hurl\n.*e.hurl +edited by hand/,
  );
  assert.doesNotMatch(out, /canary/);
  assert.deepEqual([app.generated("a"), /\$\.new/.test(app.generated("b")), app.has("tests/generated/d.hurl")], [
    edited,
    true,
    true,
  ]);
  await app.build("--force --prune");
  assert.deepEqual(filesUnder(app.root, "tests/generated/").map((path) => path.at(-6)), ["a", "b", "c", "e"]);
  assert.deepEqual([/canary/.test(app.generated("a")), (await check()).code], [false, 0]);
});

Deno.test("--changed-from regenerates what changed, and the tests that build on it", async () => {
  using app = specProject(URL, LIBRARY_SPEC);
  await app.commit();
  app.write({
    "openapi.yaml": LIBRARY_SPEC.replace(
      '"required":["book_id"],"properties":{',
      '"required":["book_id","why"],"properties":{"why":{},',
    ),
  });
  await app.build("--changed-from HEAD");
  assert.deepEqual(filesUnder(app.root, "tests/generated/").filter((path) => !/negative|security/.test(path)), [
    "tests/generated/delete_loan.hurl",
    "tests/generated/lend.hurl",
  ]);
});

Deno.test("bad input names the file and the pointer, and nothing is written", async () => {
  const answering = (schema) =>
    spec({ "/ok": { get: answers(200) }, "/a": { get: answers(200, schema) } }, { Book: TEXT });
  const at = "openapi.yaml#/paths/~1a/get/responses/200/content/application~1json/schema";
  const cases = [
    [answering(ref("Bok")), `has no "Bok"\n  at ${at}/$ref\n  Did you mean "Book"?`],
    [answering({ $ref: "parts/gone.yaml" }), `parts/gone.yaml: it does not exist\n  at ${at}/$ref`],
    [answering({ $ref: "parts/bad.yaml#/A" }), 'no type "strng"\n  at parts/bad.yaml#/A/type'],
    [answering({ $ref: "../outside.yaml" }), `outside the project\n  at ${at}/$ref`],
    [answering({ $ref: "link.yaml" }), `outside the project\n  at ${at}/$ref`],
    [answering({ $ref: `${URL}/a.yaml` }), `outside the project\n  at ${at}/$ref`],
    [answering({ $ref: at.replace("openapi.yaml", "") }), "leads back to itself"],
    [
      spec({ "/a": { get: { parameters: {}, ...answers(200) } } }),
      "must be a list\n  at openapi.yaml#/paths/~1a/get/parameters",
    ],
    [spec({ "/a": { get: {} } }), '"responses" is required'],
    [spec({ "/a": { gett: answers(200) } }), 'Did you mean "get"?'],
    ["openapi: 4.0.0\n", "there is no version 4.0.0"],
    ["name: something else\n", "this is not an OpenAPI description"],
    ["openapi: 3.0.0\npaths: [\n", "invalid YAML"],
    [answering(TEXT), "git knows no such branch", "--changed-from nowhere"],
  ];
  using app = specProject(URL, answering(TEXT), {
    files: { "parts/bad.yaml": "A: { type: strng }\n", "../outside.yaml": "type: string\n" },
  });
  Deno.symlinkSync("../outside.yaml", `${app.root}/link.yaml`);
  await app.commit();
  for (const [source, expected, args = ""] of cases) {
    app.write({ "openapi.yaml": source });
    const { code, err } = await app.entroping(`architect build ${args}`);
    assert(code === 1 && err.includes(expected) && !app.has("tests") && !app.has("envs"), `${expected}\n${err}`);
  }
});

Deno.test("a skip that matches nothing, or a hurlfmt that objects, stops the build", async () => {
  using misspelt = specProject(URL, reads({ purge: "a" }), { openapi: { skip: ["purg"] } });
  assert.match(
    (await misspelt.entroping("architect build")).err,
    /no operation matches "purg"[^]*Did you mean "purge"/,
  );
  using app = specProject(URL, reads({ a: "a", b: "b" }), {
    files: {
      "../bin/hurlfmt": "#!/bin/sh\nprintf 'error: Parsing\\n --> x:14:1\\n14 | y\\n   | ^ no good\\n' >&2; exit 2\n",
    },
  });
  Deno.chmodSync(`${app.home}/bin/hurlfmt`, 0o755);
  const { err } = await app.entroping("architect build", { env: { PATH: `${app.home}/bin:${Deno.env.get("PATH")}` } });
  assert.match(err, /hurlfmt rejects the test for b, so nothing was written: no good/);
  assert.deepEqual([misspelt.has("tests"), app.has("tests")], [false, false]);
});

Deno.test("an unsupported operation is a named warning", async () => {
  const xml = { requestBody: { content: { "application/xml": { schema: object({ a: TEXT }) } } }, ...answers(201) };
  const paths = {
    "/xml": { post: { ...xml, summary: "Validate" } },
    "/tls": { get: { security: [{ tls: [] }], ...answers(200) } },
    "/ok": { post: { ...takes(TEXT), ...answers(201), summary: "Validate" } },
  };
  using app = specProject(URL, spec(paths, {}, { components: { securitySchemes: { tls: { type: "mutualTLS" } } } }));
  assert.match(
    await app.build(),
    /warning: post_xml .* its body is application\/xml[^]*warning: get_tls .* scheme tls[^]*1 of 3 operations/,
  );
});

Deno.test("Studio writes only what is accepted, and not over a file that has changed since", NEEDS_TMUX, async () => {
  using app = specProject(URL, reads({ a: "old", b: "old", c: "old", d: "old" }));
  using terminal = onTerminal(app, "studio", { columns: 120 });
  await terminal.shows(/Overview/);
  terminal.press("5");
  await terminal.shows(/0 of 4 operations covered/);
  terminal.press("b");
  await terminal.shows(/5 changes to review/);
  terminal.press("j");
  await terminal.shows(/\+GET \{\{base_url\}\}\/a/);
  assert(!app.has("tests"));
  app.write({ "tests/generated/c.hurl": "# mine\nGET {{base_url}}/c\n" });
  terminal.press("y", "n", "y");
  await terminal.shows(/✓ a.hurl[^]*✗ b.hurl[^]*· c.hurl[^]*c.hurl has changed since this diff was made/);
  terminal.press("k", "n", "A");
  await terminal.shows(/Write 2 files\?/);
  terminal.press("y", "Escape");
  await terminal.shows(/Coverage 3 of 4[^]*✗ GET +\/b/);
  assert.deepEqual([app.has("tests/generated/b.hurl"), app.generated("c")], [false, "# mine\nGET {{base_url}}/c\n"]);

  app.write({ "openapi.yaml": reads({ a: "new" }) });
  await terminal.shows(/Coverage 1 of 1[^]*Stale references/);
  terminal.press("j", "Enter");
  await terminal.shows(/Coverage › a[^]*generated\/a.hurl/);
  terminal.press("q");
  await terminal.shows(/exit 0/);
});

Deno.test("a new skip counts as a change, and a test that is kept in spite of it is a warning", async () => {
  using app = specProject(URL, LIBRARY_SPEC);
  await app.build();
  await app.commit();
  const id = /operation_id=(.*)/.exec(app.generated("delete_loan"))[1];
  app.write({ "qanstitution.yaml": policy(URL, [], { sources: { spec: "openapi.yaml" }, openapi: { skip: [id] } }) });
  assert.match((await app.entroping("architect build --check --changed-from HEAD")).out, /lend.hurl +out of date/);
  assert.match(await app.build("--changed-from HEAD"), /warning: this test still calls DELETE .*\n.*delete_loan.hurl/);
  assert.doesNotMatch(await app.build("--prune"), /still calls/);
  assert.equal((await app.entroping("architect build --check")).code, 0);
  assert(!everything(app).some(([path, text]) => path.endsWith(".hurl") && /^DELETE .*\/loans\//m.test(text)));
});

Deno.test("a file without a checksum, and a copy, are the user's; --prune names what it deletes", async () => {
  using app = specProject(URL, reads({ a: "old", b: "old" }));
  await app.build();
  const mine = app.generated("a").replace(/.*checksum.*\n/, "");
  app.write({
    "tests/generated/a.hurl": mine,
    "tests/generated/my_b.hurl": app.generated("b"),
    "tests/generated/b_copy.hurl": app.generated("b"),
    "openapi.yaml": reads({ a: "new" }),
  });
  assert.doesNotMatch(await app.build(), /jsonpath|my_b/);
  assert.match(await app.build("--force --prune"), /deleted +tests\/generated\/b.hurl\n[^]*left alone: \S+\/a.hurl/);
  assert.deepEqual([app.generated("a"), filesUnder(app.root, "tests/generated/").length], [mine, 3]);
  assert.equal((await app.entroping("architect build --check")).code, 0);
});

Deno.test("--check says that --tag must be repeated, and keeps it in the command that it suggests", async () => {
  using app = specProject(URL, reads({ a: "old" }));
  const check = async (args = "") => (await app.entroping(`architect build --check ${args}`)).out;
  assert.match(await check("--tag nightly"), /Run: entroping architect build --new --tag nightly/);
  await app.build("--tag nightly");
  assert.match(await check(), /built with --tag nightly, repeat that/);
  assert.match(await check("--tag nightly"), /up to date/);
});
