import assert from "node:assert/strict";
import { Ajv } from "ajv";
import * as fc from "fast-check";
import { parseHurl } from "../../../core/hurl/parse.ts";
import { generateSuite } from "../../../core/openapi/generate/suite.ts";
import { parseSpec } from "../../../core/openapi/load/load.ts";
import { uniqueValue } from "../../../core/suite/unique.ts";
import { answers, object, spec, takes } from "../../support/openapi.ts";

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
      const source = spec({ "/things": { post: { ...takes(schema), ...answers(201) } } });
      const { tests, gaps } = generateSuite(parseSpec("spec.json", () => source), POLICY, []);
      assert.deepEqual(gaps, []);
      const body = parseHurl(tests[0].text).entries[0].request.body.text;
      const filled = JSON.parse(body.replace(/\{\{(unique\w*)\}\}/g, (_, name) => uniqueValue(name).text));
      assert(ajv.validate(schema, filled), body + ajv.errorsText());
    }),
    { seed: 5, numRuns: 300 },
  );
});
