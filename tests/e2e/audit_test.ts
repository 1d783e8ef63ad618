import assert from "node:assert/strict";
import { answers, object, spec, specProject, TEXT } from "../support/openapi.ts";
import { gets, policy } from "../support/project.ts";

const URL = "http://127.0.0.1:1";
const audit = async (app, args = "") => {
  const { code, out } = await app.entroping(`architect audit --focus logic --output json ${args}`);
  return { code, ...JSON.parse(out) };
};

Deno.test("coverage counts request lines, but not refusals, skipped requests or a generated test's parents", async () => {
  const get = (operationId) => ({ get: { operationId, ...answers(200) } });
  const paths = {
    "/books": get("list"),
    "/books/{id}": get("one"),
    "/books/mine": get("mine"),
    "/a": get("a"),
    "/b": get("b"),
    "/c|d": get("c"),
  };
  const files = {
    "tests/hand.hurl": `${gets("/books/{{id}}?x=1", "/nowhere")}GET http://localhost:8/v1/books/\n`,
    "tests/more.hurl": `# entroping: operation_id=lisst\n${
      gets("/v1/books/7")
    }GET {{base_url}}/a\nHTTP 401\nGET {{base_url}}/b\n[Options]\nskip: true\n`,
    "tests/made.hurl": `# entroping: source=openapi\n# entroping: operation_id=mine\n${gets("/b", "/books/mine")}`,
    "tests/moved.hurl": `# entroping: operation_id=c\n${gets("/books")}`,
  };
  using app = specProject(URL, spec(paths, {}, { servers: [{ url: "https://api.example.com/v1" }] }), { files });
  const report = await audit(app);
  assert.deepEqual(
    report.operation_matrix.map((row) =>
      `${row.operation_id} ${row.status} ${row.tests.length} ${row.negative_tests.length}`
    ),
    [
      "list ambiguous 2 0",
      "one ambiguous 2 0",
      "mine covered 1 0",
      "a uncovered 0 1",
      "b uncovered 0 0",
      "c uncovered 0 0",
    ],
  );
  assert.deepEqual(report.stale_references.map((it) => `${it.test_path} ${it.hint}`), [
    'tests/more.hurl Did you mean "list"?',
    "tests/moved.hurl No request in it calls GET /c|d.",
  ]);
  assert.deepEqual([report.code, report.status, report.summary.covered_operations], [1, "fail", 3]);
  assert.match(report.findings[0].message, /hand.hurl:4 calls GET \/nowhere/);
  assert.match((await app.entroping("architect audit --output md")).out, /^\| ✗ \| GET \/c\\\|d \| c \|/m);
});

Deno.test("the diff reads every file of the spec as it was at the ref, and only a breaking change fails it", async () => {
  const source = spec({
    "/books": { get: answers(200, { $ref: "parts/book.yaml" }) },
    "/uncovered": { get: answers(200) },
  });
  const book = (author) => JSON.stringify(object({ author }));
  const files = {
    "parts/book.yaml": book({ $ref: "author.yaml" }),
    "parts/author.yaml": JSON.stringify(object({ name: TEXT })),
    "tests/a.hurl": gets("/books"),
  };
  using app = specProject(URL, source, { files });
  await app.commit();
  await app.git("mv", "parts/author.yaml", "parts/person.yaml");
  app.write({ "parts/book.yaml": book({ $ref: "person.yaml" }) });
  const moved = await audit(app, "--changed-from HEAD");
  assert.deepEqual([moved.code, moved.openapi_diff.findings, moved.openapi_diff.summary.unchanged], [0, [], 2]);

  app.write({ "parts/person.yaml": "type: object\n" });
  const { code, openapi_diff: { findings } } = await audit(app, "--changed-from HEAD");
  assert.deepEqual([code, findings.map(({ code, message, test_paths }) => [code, message, test_paths])], [1, [
    ["OPENAPI_RESPONSE_REQUIRED_FIELD_REMOVED", "author.name in the response 200 was required, and is gone", [
      "tests/a.hurl",
    ]],
  ]]);
  assert.match(
    (await app.entroping("architect audit --changed-from HEAD")).out,
    /breaking +GET \/books[^]*1 breaking change since HEAD/,
  );
  assert.match((await app.entroping("architect audit --changed-from gone")).err, /git knows no such branch/);
});

Deno.test("the diff finds a moved spec by the policy as it was at the ref", async () => {
  using app = specProject(URL, spec({ "/a": { get: answers(200) } }));
  await app.commit();
  await app.git("rm", "-q", "openapi.yaml");
  app.write({ "api/v2.yaml": spec({}), "qanstitution.yaml": policy(URL, [], { sources: { spec: "api/v2.yaml" } }) });
  const { findings } = (await audit(app, "--changed-from HEAD")).openapi_diff;
  assert.deepEqual(findings.map(({ code }) => code), ["OPENAPI_OPERATION_REMOVED"]);
});
