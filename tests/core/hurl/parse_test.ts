import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readMetadata } from "../../../core/hurl/metadata.ts";
import { parseHurl } from "../../../core/hurl/parse.ts";
import { printHurl } from "../../../core/hurl/print.ts";
import { FileScope } from "../../../core/hurl/variables.ts";
import { quote } from "../../../core/hurl/write.ts";
import { ProblemError } from "../../../core/problems/problem.ts";
import { checkInjection, hurlfmtEntries } from "../../corpus/injection.ts";
import { problemsFrom } from "../../support/problems.ts";
import { project } from "../../support/project.ts";

const FENCE = "```";
const SHAPES = {
  "no response": "GET http://h/a\n\n# next\nGET http://h/b",
  "no final line break after a comment": "GET http://h/a\nHTTP 200 # fine",
  "a body after the asserts": 'GET http://h\nHTTP 200\n[Asserts]\nstatus == 200\n{"a": [1, {"b": null}], "c": {{x}}}\n',
  "a body and no section": "GET http://h\nHTTP/1.1 200\nA: b\n`text {{x}}`\n",
  "asserts before captures": 'GET http://h\nHTTP *\n[Asserts]\nbody exists\n\n[Captures]\nid: jsonpath "$.id" toInt\n',
  "an empty asserts section": "GET http://h\nHTTP 200\n[Asserts]\n\nGET http://h\n",
  "Hurl inside a body":
    `POST http://h\n${FENCE}\nHTTP 200\n[Asserts]\nGET http://other\n${FENCE}\nHTTP 200\n${FENCE}json\n{"a": "{{b}}"}\n${FENCE}`,
  "a multi-line operand":
    `GET http://h\nHTTP 200\n[Asserts]\nbody == ${FENCE}\nGET x\n${FENCE}\nbytes startsWith hex,efbb;\n`,
  "XML bodies":
    'POST http://h\n<?xml version="1.0"?>\n<!-- <x> -->\n<a b=">">\nHTTP 200\n<c/><![CDATA[</a>]]></a>\nHTTP 200\n<ok/>\n',
  "GraphQL": `POST http://h\n${FENCE}graphql\nquery { a { b } }\nvariables {"x": {"y": "{{z}}"}}\n${FENCE}\n`,
  "scalar and byte bodies":
    'POST http://h\nbase64,AAAA\nBBBB;\nHTTP 200\ntrue\nPUT http://h\n-1.5e3\nHTTP 200\n"s"\nPUT http://h\nfile,a\\ b.bin;\n',
  "every request section":
    'POST http://h/\\#x\n{{k}}: v\n[Options]\nretry: 2\nvariable: a="b"\n[Query]\nq[]: 1\n[Multipart]\nf: file,a.png; image/png\n[Cookies]\nc: d\n[BasicAuth]\nu: p\n',
  "a byte-order mark, CRLF and indentation":
    "\uFEFF# a\r\n  GET http://h\t# b\r\n\tHTTP 200\r\n  [Asserts]\r\n  status == 200\r\n\r\n",
  "filters and patterns":
    'GET http://h\nHTTP 200\n[Asserts]\nbody split "," nth 0 regex /a\\/#(b)/ not matches "^\\\\d"\n',
};

for (const [name, source] of Object.entries(SHAPES)) {
  Deno.test(`prints back, and takes exactly the gates: ${name}`, () => {
    using scratch = project();
    assert.equal(checkInjection(source, scratch.temp), parseHurl(source).entries.length);
  });
}

Deno.test("a syntax error has its line, column and a suggestion", async () => {
  const cases = [
    ["GET http://h\nHTTP 200\n[Assert]\n", 3, 1, /not a section/, /"Asserts"/],
    ["GET http://h\n[Asserts]\n", 2, 1, /not a section of a request/, /HTTP 200/],
    ['GET http://h\nHTTP 200\n[Asserts]\n  jsonpth "$" exists\n', 4, 3, /unknown query/, /"jsonpath"/],
    ['GET http://h\nHTTP 200\n[Asserts]\nbody contain "a"\n', 4, 6, /unknown predicate/, /"contains"/],
    ["GET http://h\nHTTP 200\n[Asserts]\n[Asserts]\n", 4, 1, /already has/, /Merge/],
    ['POST http://h\n{\n  "a": 1,\n}\n', 3, 9, /trailing comma/],
    ["GET {{base_url/a\n", 1, 5, /never closed/],
    ["get http://h\n", 1, 1, /expected a request/, /capitals/],
    ["GET http://h\nHTTP OK\n", 2, 6, /status code/],
    [`POST http://h\n${"[".repeat(100_000)}`, 2, 502, /limit of 500/],
  ];
  for (const [source, line, column, message, hint] of cases) {
    const [problem] = await problemsFrom(() => parseHurl(source));
    assert.deepEqual([problem.line, problem.column], [line, column], problem.message);
    assert.match(problem.message, message);
    if (hint) assert.match(problem.hint, hint);
  }
});

Deno.test("agrees with Hurl on damaged files, and never crashes or loses a character", async () => {
  using scratch = project();
  const pieces = [
    "",
    "\n",
    " ",
    "\t",
    '"',
    "`",
    "{{",
    "}}",
    "{",
    "\\",
    "#",
    ":",
    "[",
    "]",
    "0",
    "a",
    "é",
    "HTTP 200\n",
    ",",
  ];
  const damage = fc.record({
    source: fc.constantFrom(...Object.values(SHAPES)),
    at: fc.nat(200),
    cut: fc.nat(3),
    piece: fc.constantFrom(...pieces),
  });
  const hurlAccepts = (text) => {
    try {
      return Boolean(hurlfmtEntries(text, scratch.temp));
    } catch (error) {
      return !error.message.startsWith("hurlfmt");
    }
  };
  await fc.assert(
    fc.property(damage, ({ source, at, cut, piece }) => {
      const text = source.slice(0, at % source.length) + piece + source.slice(at % source.length + cut);
      let file;
      try {
        file = parseHurl(text);
      } catch (error) {
        assert(error instanceof ProblemError);
        // Hurl takes a stray "HTTP 200" for a request, and fails only when it tries to send it.
        return assert(
          /no request before it/.test(error.message) || !hurlAccepts(text),
          `Hurl accepts ${JSON.stringify(text)}`,
        );
      }
      assert.equal(printHurl(file), text);
      assert(file.doubtful || hurlAccepts(text), `Hurl rejects ${JSON.stringify(text)}`);
    }),
    { seed: 1, numRuns: Number(Deno.env.get("RUNS") ?? 400) },
  );
});

Deno.test("quoted text reads back as itself, with no placeholder", async () => {
  const unit = fc.constantFrom("{", "}", '"', "\\", "\n", "\r", "\0", "a", "#", "😀", " ");
  await fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      const { query, placeholders } =
        parseHurl(`GET u\nHTTP *\n[Asserts]\nheader ${quote(text)} exists`).entries[0].response.sections[0].items[0];
      assert.deepEqual([query.argument.join(""), placeholders], [text, []]);
    }),
    { seed: 2 },
  );
});

Deno.test("metadata is read from comments anywhere, but not from bodies", () => {
  const source =
    `\uFEFF# entroping: tags=smoke, a,\r\n# Entroping: a remark in prose\nPOST http://h\n${FENCE}\n# entroping: tags=no\n${FENCE}\n` +
    "# entroping: managed-begin x\n  #entroping: Story_ID = S-1\n# entroping: role=a\n# entroping: role=b\n# entroping: tags=b";
  const { tags, values, lines, problems } = readMetadata(source, parseHurl(source));
  assert.deepEqual([tags, [...values], lines.get("story_id"), problems], [
    ["smoke", "a", "b"],
    [["story_id", "S-1"], ["role", "a"]],
    8,
    [],
  ]);
});

Deno.test("malformed or conflicting metadata is a problem at its line", () => {
  const { problems } = readMetadata(
    "# entroping: tags smoke\n# entroping: owner=a\n# entroping: owner=b\n# entroping: x=\n",
  );
  assert.deepEqual(problems.map(({ line }) => line), [1, 3, 4]);
});

Deno.test("a file needs the variables that it uses before setting them", () => {
  const source = `GET {{a}}/{{late}}/{{option}}/{{newUuid}}
[Options]
variable: option={{b}}
{"literal": "\\u007b\\u007bnot}}"}
HTTP 200
[Asserts]
status == {{late}}
[Captures]
late: status
GET {{skipped}}
[Options]
skip: true
# {{comment}}
POST {{late}}
<a>{{xml}}</a>
`;
  const scope = new FileScope();
  for (const entry of parseHurl(source).entries) if (scope.enterRequest(entry)) scope.enterResponse(entry);
  assert.deepEqual(scope.needs.map(({ name }) => name), ["b", "a", "late"]);
});
