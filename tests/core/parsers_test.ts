// For any input, a parser gives a result or a problem; and what it is given to read, it gives back.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parse, stringify } from "yaml";
import * as z from "zod/mini";
import { regionsOf, withRegions } from "../../core/architect/editable.ts";
import { readMetadata } from "../../core/hurl/metadata.ts";
import { wildcardPattern } from "../../core/openapi/wildcards.ts";
import { parseCondition } from "../../core/policy/condition.ts";
import { evaluate } from "../../core/policy/expression.ts";
import { ProblemError } from "../../core/problems/problem.ts";
import { withValue } from "../../core/project/yaml_edit.ts";
import { parseYamlFile } from "../../core/project/yaml_file.ts";
import { parseRows } from "../../core/suite/data_rows.ts";
import { parseEnvironment } from "../../core/suite/environment.ts";
import { parseTagExpression } from "../../core/suite/tag_expression.ts";
import { leavesOf, replaceLeaves } from "../../core/traffic/json_text.ts";

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 10, numRuns: 500 });
const textOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 14 });
const name = fc.stringMatching(/^v[a-z\d_]{0,5}$/);
const lineBreak = fc.constantFrom("\n", "\r\n");
const NOISE = [..." \t\n\r\"'\\#=,:é\0\uFEFF\ud800", "a", "1"];

Deno.test("any text gives a result or a problem", async () => {
  const parsers = [
    [parseTagExpression, ["(", ")", " and ", " or ", "not "]],
    [parseCondition, [
      "(",
      ")",
      " and ",
      "not ",
      "path ",
      "tags ",
      "method ",
      "meta.a",
      "contains ",
      "==",
      "'/a'",
      "true",
    ]],
    [(text) => parseEnvironment(text, "f"), ["export ", "a=", "newUuid"]],
    [readMetadata, ["\n# entroping: ", "tags=", "phase=", "lock=", "[", "]", ";"]],
    [(text) => parseRows(text, "f", ["a"]), ["a\n", ";", "|", '""']],
    [leavesOf, ["{", "}", "[", "]", "\\u12", "null", "[REDACTED-1]"]],
    [(text) => parseYamlFile(text, "f", z.object({ a: z.string() })), [
      ..."[]{}|?",
      "- ",
      ": ",
      "&a ",
      "*a",
      "<<: ",
      "---\n",
      "!",
    ]],
    [(text) => regionsOf("f", text, true), [
      "GET /\n",
      "# entroping: managed-begin a\n",
      "# entroping: managed-end a\n",
    ]],
  ];
  for (const [read, words] of parsers) {
    await holds(textOf(...NOISE, ...words, ...words), (text) => {
      try {
        read(text);
      } catch (error) {
        if (!(error instanceof ProblemError)) throw error;
      }
    });
  }
});

Deno.test("a tag expression means what the same expression means in JavaScript", async () => {
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom("x", "y", "z"),
      tie("expression").map((it) => `not ${it}`),
      tie("expression").map((it) => `(${it})`),
      fc.tuple(tie("expression"), fc.constantFrom("and", "or"), tie("expression")).map((it) => it.join(" ")),
    ),
  }));
  await holds(expression, fc.record({ x: fc.boolean(), y: fc.boolean(), z: fc.boolean() }), (text, tags) => {
    const script = text.replaceAll("not", "!").replaceAll("and", "&&").replaceAll("or", "||");
    const expected = new Function("{ x, y, z }", `return ${script}`)(tags);
    assert.equal(evaluate(parseTagExpression(text), (tag) => tags[tag]), expected);
  });
});

Deno.test("a value in double quotes comes out of an env file as it went in, or is refused as ambiguous", async () => {
  const values = fc.dictionary(name, textOf(..." \t\"'\\#=$é1"), { noNullPrototype: true });
  await holds(values, lineBreak, (given, end) => {
    const read = () =>
      parseEnvironment(Object.entries(given).map(([key, text]) => `${key}="${text}"${end}`).join(""), "f");
    if (Object.values(given).some((text) => /"\s+#/.test(text))) return void assert.throws(read, /start a comment/);
    assert.deepEqual(Object.fromEntries([...read()].map(([key, { text }]) => [key, text])), given);
  });
});

Deno.test("metadata reads the same however it is spaced", async () => {
  const [gap, tags] = [textOf(" ", "\t"), fc.uniqueArray(name, { minLength: 1 })];
  await holds(tags, fc.dictionary(name, name), gap, lineBreak, (tags, values, gap, end) => {
    const pairs = [["tags", tags.join(`${gap},${gap}`)], ...Object.entries(values)];
    const read = readMetadata(
      pairs.map(([key, value]) => ["#", "entroping", ":", key, "=", value, end].join(gap)).join(""),
    );
    assert.deepEqual([read.tags, [...read.values], read.problems], [tags, Object.entries(values), []]);
  });
});

Deno.test("each leaf of a JSON text is where its path says, and the text survives their replacement", async () => {
  await holds(fc.jsonValue({ stringUnit: "binary" }), fc.nat(2), (value, indent) => {
    const text = JSON.stringify(value, null, indent);
    const count = (it) => Object(it) === it ? Object.values(it).reduce((sum, inner) => sum + count(inner), 0) || 1 : 1;
    assert.equal(leavesOf(text).length, count(value));
    for (const { path, kind, text: read } of leavesOf(text)) {
      const expected = path.reduce((outer, step) => outer[step], value);
      assert.equal(read, kind === "string" ? expected : JSON.stringify(expected));
    }
    assert.equal(replaceLeaves(text, (leaf) => leaf.kind === "string" ? JSON.stringify(leaf.text) : leaf.text), text);
  });
});

Deno.test("a YAML edit sets its value, and only adds to the text", async () => {
  const value = textOf(..." \"'#:,[]{}-*&é/1a").filter((it) => it.trim());
  const data = fc.dictionary(name, fc.oneof(value, fc.array(value), fc.dictionary(name, value)), { minKeys: 1 });
  const style = fc.record({
    indent: fc.integer({ min: 2, max: 4 }),
    collectionStyle: fc.constantFrom("block", "flow"),
  });
  await holds(data, style, lineBreak, value, (data, style, end, added) => {
    const saved = `# head\n${stringify(data, style)}# foot\n`.replaceAll("\n", end);
    const edited = withValue(saved, "f", ["imports", 0], added);
    assert.deepEqual(parse(edited), { ...parse(saved), imports: [added] });
    const same = saved.split("").findIndex((character, at) => character !== edited[at]);
    assert(edited.endsWith(saved.slice(same)));
  });
});

Deno.test("rewriting managed blocks keeps every byte outside them", async () => {
  const requests = textOf("GET /a\n", "# note\n", "\n", "POST /b\n```\n# entroping: managed-end b0\n```\n");
  await holds(fc.array(fc.tuple(requests, requests), { minLength: 1 }), lineBreak, (parts, end) => {
    const file = (inner) =>
      parts.map(([outer, own], at) =>
        `${outer}# entroping: managed-begin b${at}\n${inner ?? `GET /old\n${own}`}# entroping: managed-end b${at}\n`
      ).join("").replaceAll("\n", end);
    const rewritten = withRegions(file(), regionsOf("f", file(), false), () => "GET /new\nHTTP 200");
    assert.equal(rewritten, file("GET /new\nHTTP 200\n"));
  });
});

Deno.test("a wildcard matches what its plain, backtracking form does", async () => {
  const piece = fc.string({ unit: fc.constantFrom("a", "1"), maxLength: 2 });
  await holds(
    fc.array(piece, { minLength: 1, maxLength: 4 }),
    fc.constantFrom(".*", ".+"),
    textOf("a", "1"),
    (pieces, gap, text) => {
      assert.equal(wildcardPattern(pieces, gap, "").test(text), new RegExp(`^${pieces.join(gap)}$`).test(text));
    },
  );
});
