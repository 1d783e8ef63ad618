import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { redirectTo, startApi } from "../support/api.ts";
import { answers, INTEGER, object, ref, spec, specProject, TEXT } from "../support/openapi.ts";
import { gets, outcomes } from "../support/project.ts";

const CONTRACT = ["contract", "response matches openapi"];
const SCHEMAS = {
  Book: object({ id: INTEGER, authors: { type: "array", items: ref("Author") }, "sequel?": ref("Book") }, {
    additionalProperties: false,
  }),
  Author: object({ name: { ...TEXT, minLength: 1 } }),
  Pet: {
    ...object({ kind: TEXT }),
    oneOf: [ref("Cat"), ref("Dog")],
    discriminator: { propertyName: "kind", mapping: { cat: "#/components/schemas/Cat" } },
  },
  Cat: { allOf: [ref("Pet"), object({ "lives?": INTEGER })] },
  Dog: { allOf: [ref("Pet"), object({ "tricks?": INTEGER })] },
  Shape: {
    ...object({ kind: TEXT, "inner?": { allOf: [ref("Shape")], nullable: true } }),
    discriminator: { propertyName: "kind", mapping: { round: "#/components/schemas/Circle" } },
  },
  Circle: { allOf: [ref("Shape"), object({ radius: INTEGER })] },
  Ring: { allOf: [ref("Circle"), object({ hole: INTEGER })] },
  File: object({
    "size?": { ...INTEGER, format: "int32" },
    "data?": { ...TEXT, format: "byte" },
    "link?": { ...TEXT, format: "url" },
    password: { ...TEXT, writeOnly: true },
  }),
};
const SPEC = spec({
  "/books/{id}": { get: answers(200, ref("Book"), { "4XX": { description: "" }, 302: {} }) },
  "/books/mine": { get: answers(200) },
  "/pets/{id}": { get: answers(200, ref("Pet")) },
  "/shapes/{id}": { parameters: [{ name: "id", in: "path", schema: INTEGER }], get: answers(200, ref("Shape")) },
  "/files/{path}": { get: answers(200, ref("File")) },
  "/files/{path}/lock": { post: answers(200) },
}, SCHEMAS);
const BOOK = { id: 1, authors: [{ name: "A" }] };
const answering = (body, init) => () => Response.json(body, init);
const raw = (body, headers) => () =>
  new Response(body, { headers: { "content-type": "application/json", ...headers } });

Deno.test("the contract gate judges status, content type and the whole body, and sends nothing more", async () => {
  const many = Array(200).fill({ name: "Someone" });
  const cases = {
    "/books/1": [answering(BOOK)],
    "/books/mine": [() => new Response("anything")],
    "/books/2": [answering({}, { status: 418 })],
    "/books/3": [raw(gzipSync(JSON.stringify({ id: 1, authors: many })), { "content-encoding": "gzip" })],
    "/pets/1": [answering({ kind: "cat", lives: 9 })],
    "/pets/2": [answering({ kind: "Dog" })],
    "/nothing": [answering({}, { status: 404 })],
    "/books/4": [
      answering(BOOK, { status: 500 }),
      "Undocumented status: GET /books/{id} answered 500; openapi.yaml#/paths/~1books~1{id}/get/responses lists",
    ],
    "/books/5": [() => new Response("{}"), "Undocumented content type: GET /books/{id} answered text/plain"],
    "/books/6": [
      answering({ ...BOOK, sequel: { id: "canary", authors: [] } }),
      "\n/sequel/id is string, not integer (openapi.yaml#/components/schemas/Book/properties/id/type)",
    ],
    "/books/7": [
      answering({ id: 1, authors: [...many, {}] }),
      "\n/authors/200/name is missing (openapi.yaml#/components/schemas/Author/required)",
    ],
    "/books/8": [answering({ ...BOOK, "a/b": 1 }), "\n/a~1b is not a documented field"],
    "/books/9": [raw('{"canary":'), "it is not JSON"],
    "/pets/3": [answering({ kind: "cat", lives: 1.5 }), "\n/lives is number, not integer"],
    "/shapes/1": [answering({ kind: "round", radius: 1, inner: { kind: "Shape", inner: null } })],
    "/shapes/2": [
      answering({ kind: "round" }),
      ":\n/radius is missing (openapi.yaml#/components/schemas/Circle/allOf/1/required)",
    ],
    "/shapes/3": [
      answering({ kind: "Shape", inner: { kind: "Ring", radius: 1, hole: "" } }),
      ":\n/inner/hole is string, not integer",
    ],
    "/shapes/4/sides": [answering({ kind: "Shape" }), "Undocumented operation"],
    "/files/1": [answering({ size: 2 ** 31 - 1, data: "YQ==", link: "http://localhost:3000/a" })],
    "/files/2": [answering({ size: 2 ** 31 }), "/size breaks format: int32"],
    "/files/3": [answering({ data: "not base64!" }), "/data breaks format: byte"],
    "/files/4": [answering({ link: "nowhere" }), "/link breaks format: url"],
    "/files/5": [answering({ password: "canary" }), "/password is writeOnly, and must not be sent"],
    "/files/a/b.txt": [answering({})],
    "/files/a/c.txt": [answering([]), "breaks the schema of GET /files/{path}"],
    "/files/a/gone": [answering({}, { status: 404 })],
    "/files/a/lock": [answering({}), "Undocumented operation"],
    "/other": [answering({}), "Undocumented operation: openapi.yaml has no GET /other"],
  };
  await using api = startApi(Object.fromEntries(Object.entries(cases).map(([path, [route]]) => [path, route])));
  const files = Object.fromEntries(
    Object.keys(cases).map((path) => [`tests${path}.hurl`, `GET {{base_url}}${path}\n`]),
  );
  using app = specProject(api.url, SPEC, { gates: [CONTRACT], files });
  const { tests, all } = await app.run("--parallel");
  for (const [path, [, expected]] of Object.entries(cases)) {
    const { status, failures } = tests[path.slice(1)];
    assert(
      expected ? status === "failed" && failures[0].detail.includes(expected) : status === "passed",
      `${path}: ${JSON.stringify(failures)}`,
    );
  }
  assert.deepEqual(api.paths().sort(), Object.keys(cases).sort());
  assert.doesNotMatch(all, /canary/);
});

Deno.test("the contract gate obeys conditions, enforcement, waivers and redirects, and lets the file go on", async () => {
  await using api = startApi({ "/books/2": redirectTo("/pets/1"), "/books/3": redirectTo("/elsewhere") });
  const gates = [[...CONTRACT, "block", "path startswith '/books'"], [
    "pets",
    "Response Matches OpenAPI",
    "warn",
    "path startswith '/pets'",
  ]];
  const waiver = { test: "tests/waived.hurl", rule_id: "contract", issue_id: "1", expires: "2999-01-01", reason: "r" };
  const following = (path) => `GET {{base_url}}${path}\n[Options]\nlocation: true\n`;
  const files = {
    "tests/blocked.hurl": gets("/books/1", "/free"),
    "tests/waived.hurl": gets("/books/1"),
    "tests/warned.hurl": gets("/pets/1"),
    "tests/moved.hurl": following("/books/2") + following("/books/3"),
  };
  using app = specProject(api.url, SPEC, { gates, files, ignore_failures: [waiver] });
  const { tests, statuses } = await app.run();
  assert.deepEqual(statuses, { blocked: "failed", moved: "failed", waived: "passed", warned: "passed" });
  assert.deepEqual(Object.values(tests).map(outcomes), [
    ["contract:failed", ""],
    ["contract:failed pets:failed", "contract:passed"],
    ["contract:waived"],
    ["pets:failed"],
  ]);
  assert(api.paths().includes("/free"));
});

Deno.test("a broken spec stops the run before any request, and a change to any of its files selects every test", async () => {
  await using api = startApi();
  const files = { "tests/a.hurl": gets("/a"), "parts/a.yaml": "type: object\n" };
  using app = specProject(api.url, spec({ "/a": { get: answers(200, { $ref: "parts/a.yaml" }) } }), {
    gates: [CONTRACT],
    files,
  });
  await app.commit();
  app.write({ "parts/a.yaml": "type: objekt\n" });
  for (const command of ["run", "doctor"]) assert.match((await app.entroping(command)).all, /no type "objekt"/);
  assert.equal(api.received.length, 0);
  app.write({ "parts/a.yaml": "type: array\n" });
  assert.deepEqual((await app.run("--changed-from HEAD")).statuses, { a: "failed" });
});
