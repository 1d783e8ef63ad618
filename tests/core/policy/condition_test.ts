import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readMetadata } from "../../../core/hurl/metadata.ts";
import { addressOf } from "../../../core/policy/address.ts";
import { matches, parseCondition } from "../../../core/policy/condition.ts";
import { evaluate } from "../../../core/policy/expression.ts";
import { parseTagExpression } from "../../../core/suite/tag_expression.ts";
import { problemsFrom } from "../../support/problems.ts";

const metadata = readMetadata("# entroping: tags=smoke,pay\n# entroping: story_id=S-1\n");

/** A URL that ends in … is known only that far. */
function truthOf(condition, url, base = "http://h/lib/v3") {
  const known = { text: url.replace("…", ""), complete: !url.endsWith("…") };
  return matches(parseCondition(condition), metadata, "POST", () => addressOf(known, [base]));
}

Deno.test("conditions", () => {
  const url = "http://h/lib/v3/caf%C3%A9s/7?page=2";
  const cases = {
    "true": true,
    "tags contains 'smoke'": true,
    "tags contains 'smo'": false,
    "meta.story_id == 'S-1'": true,
    "meta.owner == 'S-1'": false,
    "method == 'post'": true,
    'METHOD=="GET"': false,
    "path startswith '/cafés'": true,
    "path startsWith '/lib/v3/caf%C3%A9s'": true,
    "path startswith '/v3'": false,
    "path contains 'page'": false,
    "url contains 'page=2'": true,
    "method == 'GET' and true or tags contains 'pay'": true,
    "method == 'GET' and (true or tags contains 'pay')": false,
    "not method == 'GET' and not not true": true,
  };
  for (const [condition, truth] of Object.entries(cases)) assert.equal(truthOf(condition, url), truth, condition);
});

Deno.test("the path is the one really sent", () => {
  assert.equal(truthOf("path startswith '/admin'", "http://h/lib/v3/x/../admin"), true);
  assert.equal(truthOf("path startswith '/admin'", "http://h//admin", "http://h/"), true);
  assert.equal(truthOf("path startswith '/0/a'", "http://h/lib/v30/a"), false);
});

Deno.test("a URL that depends on a capture is decided as far as it is known", () => {
  assert.equal(truthOf("path startswith '/books'", "http://h/lib/v3/books/…"), true);
  assert.equal(truthOf("path startswith '/loans'", "http://h/lib/v3/books/…"), false);
  assert.equal(truthOf("path contains '/edit'", "http://h/lib/v3/books/…"), undefined);
  assert.equal(truthOf("path contains '/edit'", "http://h/lib/v3/books?id=…"), false);
  assert.equal(truthOf("not path startswith '/books'", "…"), undefined);
  assert.equal(truthOf("path startswith '/books' and method == 'GET'", "…"), false);
});

Deno.test("what is decided from part of a URL stays so for the whole", async () => {
  const text = fc.string({ unit: fc.constantFrom("/", "a", "b", "lib", "v3", "?", "é"), maxLength: 6 });
  const clause = fc.tuple(fc.constantFrom("path startswith", "path contains", "url contains"), text);
  await fc.assert(
    fc.property(clause, text, text, ([subject, value], known, rest) => {
      const condition = `${subject} '/${value}'`;
      const early = truthOf(condition, `http://h/${known}…`);
      return early === undefined || early === truthOf(condition, `http://h/${known}${rest}`);
    }),
    { seed: 3, numRuns: 3000 },
  );
});

Deno.test("an invalid condition says where and what was expected", async () => {
  const cases = [
    ["tag contains 'a'", 1, /"tags"/],
    ["path startwith '/a'", 6, /"startswith"/],
    ["method != 'GET'", 8, /not method ==/],
    ["method == GET", 11, /value in quotes/],
    ["(true", 6, /"\)"/],
    ["true true", 6, /"and" or "or"/],
    ["(".repeat(100_000), 102, /nesting/],
  ];
  for (const [condition, column, text] of cases) {
    const [problem] = await problemsFrom(() => parseCondition(condition));
    assert.equal(problem.column, column, condition.slice(0, 30));
    assert.match(`${problem.message} ${problem.hint}`, text);
  }
});

Deno.test("tag expressions", async () => {
  const holds = (expression) => evaluate(parseTagExpression(expression), (tag) => ["a", "team:b/c"].includes(tag));
  assert.deepEqual(["a AND NOT x", "x or team:b/c and a", "not (a or x)", "A"].map(holds), [true, true, false, false]);
  for (const bad of ["", "a and", "a b", "a && b", "or a"]) await problemsFrom(() => parseTagExpression(bad));
});
