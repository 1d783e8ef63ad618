import assert from "node:assert/strict";
import { Ajv } from "ajv";
import * as fc from "fast-check";
import { parseHurl } from "../../../core/hurl/parse.ts";
import { generateSuite } from "../../../core/openapi/generate/suite.ts";
import { parseSpec } from "../../../core/openapi/load/load.ts";
import { uniqueValue } from "../../../core/suite/unique.ts";
import { locates } from "../../support/library.ts";
import { answers, INTEGER, object, ref, spec, takes, TEXT } from "../../support/openapi.ts";

const POLICY = { document: { openapi: { values: {}, headers: {}, skip: [] } } };
const range = (type, least, most) =>
  fc.tuple(fc.integer({ min: type === "string" ? 0 : -50, max: 50 }), fc.nat(40)).map(([from, span]) => ({
    type,
    [least]: from,
    [most]: from + span + (least.startsWith("exclusive") ? 2 : 0),
  }));
const NAMES = ["name", "email", "title", "url", "code", "size", "colour", "a b", "due_at", "{{x}}"];
const PATTERNS = ["^[A-Z]{3}-\\d{4}$", "^[a-z][a-z0-9_]{2,9}$", "^(red|green)\\.[0-3]{3}$", "^\\+1\\d{10}$"];
const { schema: schemas } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    range("string", "minLength", "maxLength"),
    range("integer", "minimum", "maximum"),
    range("number", "exclusiveMinimum", "exclusiveMaximum"),
    fc.integer({ min: 2, max: 9 }).map((multipleOf) => ({ type: "integer", multipleOf, minimum: 20 })),
    fc.constantFrom(...PATTERNS).map((pattern) => ({ type: "string", pattern })),
    fc.uniqueArray(fc.string({ unit: "grapheme" }), { minLength: 1, maxLength: 3 }).map((values) => ({ enum: values })),
    fc.tuple(tie("schema"), fc.nat(3)).map(([items, minItems]) => ({ type: "array", items, minItems })),
    fc.tuple(tie("schema"), tie("schema")).map((anyOf) => ({ anyOf })),
    fc.dictionary(fc.constantFrom(...NAMES), tie("schema"), { maxKeys: 4, minKeys: 1 }).map(object),
  ),
}));

Deno.test("a body is found for any satisfiable schema, and another validator accepts it on every run", () => {
  const ajv = new Ajv({ strict: false });
  fc.assert(
    fc.property(schemas, (inner) => {
      const schema = object({ value: inner });
      const source = spec({ "/things": { post: { ...takes(schema), ...locates() } } });
      const { tests, gaps } = generateSuite(parseSpec("spec.json", () => source), POLICY, []);
      assert.deepEqual(gaps, []);
      const body = parseHurl(tests[0].text).entries[0].request.body.text;
      const filled = JSON.parse(body.replace(/\{\{(unique\w*)\}\}/g, (_, name) => uniqueValue(name).text));
      assert(ajv.validate(schema, filled), body + ajv.errorsText());
    }),
    { seed: 5, numRuns: 300 },
  );
});

const op = (operationId, body, answer, status = 200, more = {}) => ({
  operationId,
  ...body && takes(body),
  ...answers(status, answer),
  ...more,
});
const list = (items) => ({ type: "array", items });
const [NAMED, KEYED] = [object({ name: TEXT }), object({ id: INTEGER })];
const REMOVE = { delete: op("remove", undefined, undefined, 204) };

/** All the text of the suite, and the requests in it. */
function generated(paths, schemas = {}, values = {}) {
  const policy = { document: { openapi: { ...POLICY.document.openapi, values } }, problemAt: () => ({}) };
  const text = generateSuite(parseSpec("spec.json", () => spec(paths, schemas)), policy, []).tests.map(({ text }) =>
    text
  ).join("\n");
  return { text, requests: [...new Set(text.replaceAll("{{base_url}}", "").match(/^[A-Z]+ \/.*/gm))].sort() };
}

Deno.test("a POST makes something only if the spec's structure shows it", () => {
  const { requests } = generated(
    {
      "/account/password/": { post: op("account_password_create", object({ new_password: TEXT }), KEYED) },
      "/articles/archive_all/": { post: op("articles_archive_all_create", undefined, undefined, 204) },
      "/queue/drain": { post: op("QueueController_drain", undefined, undefined, 201) },
      "/settings": { post: op("settings_create", NAMED, KEYED, 201) },
      "/limits": { get: op("limits", undefined, NAMED), post: op("limits_create", NAMED, KEYED, 201) },
      "/credentials": { post: op("credentials_create", NAMED, NAMED, 201) },
      "/restore": { post: op("restore_create", NAMED, KEYED, 201) },
      "/restore/{id}": REMOVE,
      "/projects/{id}/archive": { post: op("projects_archive_create", NAMED, KEYED, 201) },
      "/projects/{id}/notes": { post: op("projects_notes_create", NAMED, KEYED, 201) },
    },
    {},
    { project_id: 42 },
  );
  assert.deepEqual(requests, ["GET /limits", "POST /projects/42/notes"]);
});

Deno.test("a POST only computes, and a GET only reads, if its words say so", () => {
  const post = (id) => ({ post: op(id, NAMED, NAMED) });
  const { requests } = generated({
    "/config": post("saveConfig"),
    "/library:lock": post("Library_LockList"),
    "/messages/read": post("readMessages"),
    "/check-in": post("checkIn"),
    "/theme": { ...post("renderTheme"), get: op("getTheme") },
    "/markdown": post("renderMarkdown"),
    "/search": { ...post("search_create"), get: op("search_list") },
    "/cache/clearAll": { get: op() },
    "/users/delete/all": { get: op("getRid") },
    "/tidy": { get: op("tidy", undefined, undefined, 200, { summary: "Deletes the list of users" }) },
    "/off": { get: op("disableAlerts") },
    "/deploy_keys": { get: op("deploy_keys_list") },
  });
  assert.deepEqual(requests, ["GET /deploy_keys", "GET /search", "GET /theme", "POST /markdown", "POST /search"]);
});

Deno.test("a key is taken only from an answer that describes the new object", () => {
  const schemas = {
    Task: object({ id: INTEGER, name: TEXT }),
    Fleet: object({ id: INTEGER, name: TEXT, servers: list(KEYED) }),
    ServerDto: object({ id: INTEGER, serverId: INTEGER }),
  };
  const cases = [
    [KEYED, 201, "$.id"],
    [object({ id: INTEGER, name: TEXT, size: INTEGER }), 200, "$.id"],
    [ref("ServerDto"), 200, "$.id"],
    [object({ id: INTEGER, serverId: INTEGER }), 200, "$.serverId"],
    [KEYED, 202],
    [INTEGER, 200],
    [ref("Task"), 200],
    [ref("Fleet"), 201],
    [object({ id: INTEGER, total: INTEGER }), 201],
    [list(ref("ServerDto")), 201],
    [object({ data: list(ref("ServerDto")) }), 201],
  ];
  for (const [answer, status, key] of cases) {
    const { text } = generated(
      { "/servers": { post: op("add", NAMED, answer, status) }, "/servers/{id}": REMOVE },
      schemas,
    );
    assert.deepEqual([/: jsonpath "(.*)"/.exec(text)?.[1], text.includes("DELETE")], [key, Boolean(key)], text);
  }
  const job = { operationId: "add", ...takes(NAMED), responses: { 202: { headers: { Location: {} } } } };
  assert.deepEqual(generated({ "/servers": { post: job }, "/servers/{id}": REMOVE }).requests, ["POST /servers"]);
});

Deno.test("the first of a list is the test's only inside an object of its own", () => {
  const todos = { "/boards/{b}/todos": { post: op("addTodo", NAMED, list(KEYED)) }, "/boards/{b}/todos/{id}": REMOVE };
  assert.deepEqual(generated(todos, {}, { b: 42 }).requests, ["POST /boards/42/todos"]);
  const boards = { "/boards": { post: op("addBoard", NAMED, KEYED, 201) } };
  assert.match(generated({ ...boards, ...todos }).text, /DELETE .*\/boards\/\{\{board_id\}\}\/todos\/\{\{todo_id\}\}/);
});

Deno.test("a value that others may share makes nothing the test's own", () => {
  const key = object({ key: { enum: ["low", "high"] } });
  const paths = (body) => ({
    "/alerts": { post: op("addAlert", body, KEYED, 201), delete: op("deleteAlerts", body) },
    "/features": { post: op("addFeature", body, body) },
    "/features/{key}": REMOVE,
    "/flags": { post: op("upsertFlag", body, KEYED) },
  });
  assert.deepEqual(generated(paths(key)).requests, ["POST /alerts"]);
  assert.deepEqual(generated(paths(object({ key: TEXT })), {}, { key: "checkout" }).requests, ["POST /alerts"]);
  assert.equal(generated(paths(object({ key: TEXT }))).requests.length, 5);
});

Deno.test("an example without a schema loses its credentials, hosts and addresses", () => {
  const token = "ghp_canary0123456789abcdef";
  const examples = {
    "application/json": [{
      api_key: "canary-12345",
      a: { password: "canary", b: [token, "ann@canary.test"], c: "kept" },
    }],
    "text/plain": `note=kept password=canary ${token} https://canary.test/x?token=canary db.canary.com 10.1.2.3`,
    "application/xml": '<a xmlns="http://kept.org/a"><secret>a canary</secret><b token="a canary"/></a>',
  };
  for (const [type, example] of Object.entries(examples)) {
    const { text } = generated({
      "/notes": { post: { requestBody: { content: { [type]: { example } } }, ...locates() } },
    });
    assert.match(text, /kept/);
    assert.doesNotMatch(text, /canary|10\.1\.2\.3/);
  }
});

Deno.test("a bare noun in a path is an id, unless something says that it is a name", () => {
  const deletion = (answer, parameter) =>
    generated({
      "/shelves": { post: op("add", object({ "name?": TEXT, title: TEXT }), object(answer)) },
      "/shelves/{shelf}": { ...REMOVE, parameters: [{ name: "shelf", in: "path", schema: TEXT, ...parameter }] },
    }).text;
  const byName = /DELETE .*\/shelf\{\{unique\}\}/;
  assert.match(deletion({ id: TEXT, name: TEXT }), /DELETE .*\{\{shelf_id\}\}/);
  assert.match(deletion({ id: TEXT, name: TEXT }, { description: "Name of the shelf" }), byName);
  assert.match(deletion({ id: TEXT, name: TEXT }, { schema: { ...TEXT, pattern: "^[a-z]+$" } }), byName);
  assert.match(deletion({ id: INTEGER, name: TEXT }), byName);
  assert.match(deletion({ name: { ...TEXT, example: "shelves/147" } }), /jsonpath "\$\.name" regex "\(\[\^\/\]\+\)\$"/);
});

Deno.test("a field refers to an object by its description, or by the type beside its id", () => {
  const author = object({ data: object({ type: { enum: ["authors"] }, id: TEXT }) });
  const book = object({ data: object({ "id?": TEXT, relationships: object({ author }) }) });
  const { text } = generated({
    "/authors": { post: op("addAuthor", NAMED, object({ id: TEXT })) },
    "/authors/{id}": REMOVE,
    "/books": { post: op("addBook", book, book) },
    "/books/{id}": { patch: op("editBook", book) },
    "/prizes": {
      post: op("addPrize", object({ author: { ...TEXT, description: "The identifier of the author." } }), KEYED),
    },
  });
  assert.deepEqual(new Set(text.match(/(?<="authors",\s+"id": ).*/g)), new Set(['"{{author_id}}"']));
  assert.match(text, /"author": "\{\{author_id\}\}"/);
});
