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
