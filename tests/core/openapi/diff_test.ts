import assert from "node:assert/strict";
import { diffSpecs } from "../../../core/openapi/diff.ts";
import { parseSpec } from "../../../core/openapi/load/load.ts";
import { answers, INTEGER, object, ref, spec, takes, TEXT } from "../../support/openapi.ts";

const changes = (...sources) =>
  diffSpecs(...sources.map((source) => parseSpec("spec.json", () => source))).changes
    .map(({ code, severity }) => `${severity} ${code.replace("OPENAPI_", "")}`).join(", ");
const posting = (operation, path = "/a") =>
  spec({ [path]: { post: { operationId: "a", ...answers(200), ...operation } } });

Deno.test("moving a parameter to its path, or a field into an allOf base, is no change", () => {
  const parameters = [{ name: "branch", in: "query", required: true, schema: TEXT }];
  const author = object({ name: TEXT, "books?": { type: "array", items: ref("Book") } });
  const operation = { operationId: "get", ...answers(200, ref("Book")) };
  const before = spec({ "/books/{id}": { get: { parameters, ...operation } } }, {
    Book: object({ title: TEXT, author }),
  });
  const after = (author) =>
    spec({ "/books/{bookId}": { parameters, get: operation } }, {
      Base: object({ title: TEXT }),
      Book: { allOf: [ref("Base"), object({ author })] },
    });
  assert.equal(changes(before, after(author)), "");
  assert.equal(
    changes(before, after(object({ "books?": author.properties.books }))),
    "error RESPONSE_REQUIRED_FIELD_REMOVED",
  );
});

Deno.test("what breaks a client depends on which way the value travels", () => {
  const list = (items) => ({ type: "array", items });
  const [A, B] = [object({ a: TEXT }), object({ b: INTEGER })];
  const cases = [
    [{ "a?": TEXT }, { a: TEXT }, "error REQUIRED_BODY_FIELD_ADDED", "info OPERATION_MODIFIED"],
    [{ a: TEXT }, { "a?": TEXT }, "info REQUIRED_BODY_FIELD_REMOVED", "error RESPONSE_REQUIRED_FIELD_REMOVED"],
    [{ "a?": TEXT }, {}, "warning OPERATION_MODIFIED", "error RESPONSE_FIELD_REMOVED"],
    [{}, { a: { ...TEXT, readOnly: true } }, "", "info OPERATION_MODIFIED"],
    [{ a: list(TEXT) }, { a: list(INTEGER) }, "error REQUEST_FIELD_TYPE_CHANGED", "error RESPONSE_FIELD_TYPE_CHANGED"],
    [{ a: INTEGER }, { a: { type: "number" } }, "info OPERATION_MODIFIED", "error RESPONSE_FIELD_TYPE_CHANGED"],
    [{ a: TEXT }, { a: { ...TEXT, nullable: true } }, "info OPERATION_MODIFIED", "error RESPONSE_FIELD_TYPE_CHANGED"],
    [{ a: { ...TEXT, nullable: true } }, { a: { anyOf: [TEXT, { type: "null" }] } }, "", ""],
    [{ a: { enum: ["x", "y"] } }, { a: { enum: ["x"] } }, "error REQUEST_FIELD_NARROWED", "info OPERATION_MODIFIED"],
    [
      { a: { ...TEXT, maxLength: 5 } },
      { a: { ...TEXT, maxLength: 9 } },
      "info OPERATION_MODIFIED",
      "warning OPERATION_MODIFIED",
    ],
    [{ a: { oneOf: [A, B] } }, { a: { oneOf: [B, A] } }, "", ""],
    [
      { a: { oneOf: [A, B] } },
      { a: { oneOf: [object({ b: TEXT }), A] } },
      "error REQUEST_FIELD_TYPE_CHANGED",
      "error RESPONSE_FIELD_TYPE_CHANGED",
    ],
  ];
  for (const [before, after, ...expected] of cases) {
    const found = [takes, (schema) => answers(200, schema)].map((as) =>
      changes(posting(as(object(before))), posting(as(object(after))))
    );
    assert.deepEqual(found, expected, JSON.stringify([before, after]));
  }
});

Deno.test("changes to an operation itself", () => {
  const plain = posting({});
  const cases = [
    [spec({}), "error OPERATION_REMOVED"],
    [posting({}, "/b"), "error PATH_CHANGED"],
    [plain.replace('"post"', '"put"'), "error METHOD_CHANGED"],
    [posting({ operationId: "b" }), "warning OPERATION_RENAMED"],
    [posting(answers(201)), "error RESPONSE_STATUS_REMOVED, info RESPONSE_STATUS_ADDED"],
    [posting({ parameters: [{ name: "q", in: "query", required: true }] }), "error REQUIRED_PARAMETER_ADDED"],
    [posting(takes(TEXT)), "error REQUIRED_BODY_ADDED"],
    [posting({ security: [{ key: [] }] }), "error SECURITY_CHANGED"],
  ];
  for (const [after, expected] of cases) assert.equal(changes(plain, after), expected);
});

const OFFERED = [takes, (schema) => answers(200, schema)];
const breaks = (before, after) =>
  OFFERED.map((as) => /error/.test(changes(posting(as(object({ a: before }))), posting(as(object({ a: after }))))));

Deno.test("two spellings of the same values are no change, either way round", () => {
  const list = { type: "array", items: TEXT };
  const cases = [
    [{ ...TEXT, enum: ["a", "b"] }, { oneOf: [{ const: "a" }, { const: "b" }] }],
    [{ enum: ["a", 1, null] }, { oneOf: [{ const: 1 }, { const: "a" }, { const: null }] }],
    [{ type: ["string", "integer"], maxLength: 5 }, { anyOf: [INTEGER, { ...TEXT, maxLength: 5 }] }],
    [{ ...list, type: ["string", "array"] }, { anyOf: [TEXT, list] }],
    [{ anyOf: [TEXT, { anyOf: [INTEGER, list] }] }, { anyOf: [list, TEXT, INTEGER] }],
    [{ ...INTEGER, minimum: 1, maximum: 9 }, { ...INTEGER, exclusiveMinimum: 0, exclusiveMaximum: 10 }],
    [{ type: "number", minimum: 0, exclusiveMinimum: true }, { type: "number", exclusiveMinimum: 0 }],
    [TEXT, { ...TEXT, format: "password" }],
    [INTEGER, { ...INTEGER, multipleOf: 1 }],
    [{ enum: [1, 2] }, { ...INTEGER, enum: [1, 2] }],
    [{ type: "object" }, { type: "object", additionalProperties: true }],
    [{ oneOf: [{ properties: { a: TEXT } }, TEXT] }, { oneOf: [object({ "a?": TEXT }), TEXT] }],
  ];
  for (const pair of cases) {
    for (const as of OFFERED) {
      const [one, other] = pair.map((a) => posting(as(object({ a }))));
      assert.deepEqual([changes(one, other), changes(other, one)], ["", ""], JSON.stringify(pair));
    }
  }
});

Deno.test("allowing more never breaks a request, and allowing less never breaks a response", () => {
  const NUMBER = { type: "number" };
  // The narrower, the wider, and whether widening breaks a response.
  const cases = [
    [{ ...NUMBER, exclusiveMinimum: 0 }, { ...NUMBER, minimum: 0 }, false],
    [{ ...NUMBER, minimum: 1 }, { ...NUMBER, exclusiveMinimum: 0 }, false],
    [{ ...NUMBER, exclusiveMaximum: 5 }, { ...NUMBER, maximum: 5 }, false],
    [{ ...INTEGER, multipleOf: 10 }, { ...INTEGER, multipleOf: 5 }, false],
    [{ ...NUMBER, multipleOf: 0.3 }, { ...NUMBER, multipleOf: 0.1 }, false],
    [{ type: "array", uniqueItems: true }, { type: "array" }, false],
    [{ enum: ["a"] }, { oneOf: [{ const: "a" }, { const: "b" }] }, false],
    [{ ...TEXT, format: "date" }, TEXT, false],
    [{ ...INTEGER, format: "int32" }, { ...INTEGER, format: "int64" }, true],
    [{ enum: ["a"] }, { enum: ["a", null] }, true],
    [{ anyOf: [TEXT, INTEGER] }, { anyOf: [TEXT, INTEGER, { type: "null" }] }, true],
    [{ type: "object", additionalProperties: INTEGER }, { type: "object" }, true],
  ];
  for (const [narrow, wide, expected] of cases) {
    const found = [breaks(narrow, wide), breaks(wide, narrow)];
    assert.deepEqual(found, [[false, expected], [true, false]], JSON.stringify([narrow, wide]));
  }
  assert.deepEqual(breaks({ ...TEXT, format: "date" }, { ...TEXT, format: "date-time" }), [true, true]);
});

Deno.test("changes to headers, credentials and the presence of a body", () => {
  const header = (Location) => ({ responses: { 200: { headers: { Location } } } });
  const demands = (scheme, ...scopes) => ({ security: [{ [scheme]: scopes }] });
  const key = (name) => ({ type: "apiKey", in: "header", name });
  const components = { securitySchemes: { upper: key("X-KEY"), lower: key("x-key"), oauth: { type: "oauth2" } } };
  const cases = [
    [header({ required: true }), {}, "error RESPONSE_REQUIRED_HEADER_REMOVED"],
    [header({ required: true }), header({}), "error RESPONSE_REQUIRED_HEADER_REMOVED"],
    [header({}), {}, "warning OPERATION_MODIFIED"],
    [demands("oauth", "read"), demands("oauth", "read", "admin"), "error SECURITY_CHANGED"],
    [demands("oauth", "read", "admin"), demands("oauth", "read"), ""],
    [demands("upper"), demands("lower"), ""],
    [takes(undefined), takes(object({ a: TEXT })), "error REQUIRED_BODY_FIELD_ADDED"],
    [takes(undefined), takes(object({ "a?": TEXT })), ""],
    [takes(TEXT), {}, "warning REQUIRED_BODY_REMOVED"],
    [{ parameters: [{ name: "q", in: "query", required: true }] }, {}, "warning REQUIRED_PARAMETER_REMOVED"],
  ];
  for (const [before, after, expected] of cases) {
    const sources = [before, after].map((it) =>
      spec({ "/a": { post: { ...answers(200), ...it } } }, {}, { components })
    );
    assert.equal(changes(...sources), expected, JSON.stringify([before, after]));
  }
});

Deno.test("in a web of expandable fields, each operation reports a change once, however far away it is", () => {
  const times = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, at) => entry(at)));
  const web = (last) =>
    spec(
      times(10, (at) => [`/${at}`, { get: answers(200, ref(`O${at}`)) }]),
      times(100, (at) => {
        const links = times(10, (field) => [`f${field}`, { anyOf: [TEXT, ref(`O${(at + field) % 100}`)] }]);
        return [`O${at}`, object({ ...links, ...at === 99 && last })];
      }),
    );
  assert.equal(changes(web({ a: TEXT }), web({ a: TEXT })), "");
  assert.equal(changes(web({ a: TEXT }), web({})), Array(10).fill("error RESPONSE_REQUIRED_FIELD_REMOVED").join(", "));
});

Deno.test("a branch is compared with its namesake, unless another is what it was", () => {
  const choice = (schemas) =>
    spec({ "/a": { get: answers(200, { oneOf: Object.keys(schemas).map((it) => ref(it)) }) } }, schemas);
  const [User, Empty] = [object({ a: TEXT, b: TEXT }), object({})];
  const before = choice({ User, Empty });
  assert.equal(changes(before, choice({ Empty, User: object({ a: TEXT }) })), "error RESPONSE_REQUIRED_FIELD_REMOVED");
  assert.equal(changes(before, choice({ User: Empty, Empty: User })), "");
  const inline = (user) => ({ anyOf: [Empty, object({ users: { type: "array", items: user } })] });
  assert.equal(breaks(inline(User), inline(object({ a: TEXT })))[1], true);
});
