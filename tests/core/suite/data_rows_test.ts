import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseRows } from "../../../core/suite/data_rows.ts";
import { problemsFrom } from "../../support/problems.ts";

const valuesIn = (source, wanted) =>
  parseRows(source, "d.csv", wanted).map(({ variables }) => wanted.map((name) => variables.get(name)?.text));

Deno.test("a table gives the same rows however it was saved or typed", () => {
  const spellings = {
    plain: 'first_name,zip\nZoë,00501\n"Doe, ""J""",2.10\n',
    "CRLF, no last break": 'first_name,zip\r\nZoë,00501\r\n"Doe, ""J""",2.10',
    "CR alone": 'first_name,zip\rZoë,00501\r"Doe, ""J""",2.10\r',
    semicolons: 'first_name;zip\nZoë;00501\n"Doe, ""J""";2.10\n',
    "tabs, bare quotes": 'first_name\tzip\nZoë\t00501\nDoe, "J"\t2.10\n',
    "Excel's separator line": 'sep=;\nfirst_name;zip\nZoë;00501\n"Doe, ""J""";2.10\n',
    "all quoted": '"first_name","zip"\n"Zoë","00501"\n"Doe, ""J""","2.10"\n',
    "blank rows": '\n,\nfirst_name,zip\n\nZoë,00501\n,\n  \n"Doe, ""J""",2.10\n,\n\n',
    "a title": 'Users; by zip,\n\nfirst_name,zip\nZoë,00501\n"Doe, ""J""",2.10\n',
    "other names": 'First Name,ZIP\nZoë,00501\n"Doe, ""J""",2.10\n',
    padded: 'first_name , zip\nZoë , 00501\n"Doe, ""J""" , 2.10 \n',
    "spare columns": 'first_name,zip,,\nZoë,00501,,\n"Doe, ""J""",2.10\n',
  };
  for (const [name, source] of Object.entries(spellings)) {
    assert.deepEqual(valuesIn(source, ["first_name", "zip"]), [["Zoë", "00501"], ['Doe, "J"', "2.10"]], name);
  }
});

Deno.test("a row knows its line, its spaces and the type of each value", () => {
  const rows = parseRows('a,b\n\n"two\r\nlines",7\n padded ,007\n', "d.csv", ["a"]);
  assert.deepEqual(rows.map(({ line, variables }) => [line, ...variables.values()]), [
    [3, { text: "two\nlines", typed: false }, { text: "7", typed: true }],
    [5, { text: " padded ", typed: false }, { text: "007", typed: false }],
  ]);
});

Deno.test("a stray quote stays in its value", () => {
  const rows = valuesIn('a,b\n5" nail,"Big" box\n6" nail,"two\nlines"\n', ["a", "b"]);
  assert.deepEqual(rows, [['5" nail', '"Big" box'], ['6" nail', "two\nlines"]]);
});

Deno.test("a table that could be misread is refused at its line, without its values", async () => {
  const cases = [
    ["a,b\n1,2\ncanary\n", 3, /has 1 value, but the header has 2/],
    ["a,b\nDoe, canary,\n", 2, /has 3 values/],
    ["a,b,\n1,2,canary\n", 2, /column without a name/],
    ['a,b\n1,2\n"canary,2\n3,4\n', 3, /quoted value/],
    ['a,b\nann,"1\ncanary,2\ncy,"3"\n', 2, /quoted value/],
    ['a, b\nann, "1\ncanary, 2\ncy, "3"\n', 2, /quoted value/],
    ['a|b\n"x\ny"|"1\ncanary|5" nail\n', 2, /quoted value/],
    ["a\r\n1,5\r\n", 2, /decimal comma/],
    ["b,b\n1,2\n", 1, /two columns are named "b"/],
    ["a,b\n\n", 1, /no row follows/],
    ["\n,\n", 1, /empty/],
    [`a\n${"1\n".repeat(100_001)}`, 100_003, /limit of 100,000 rows/],
  ];
  for (const [source, line, message] of cases) {
    const [problem] = await problemsFrom(() => parseRows(source, "d.csv", ["a"]));
    assert.equal(problem.line, line, problem.message);
    assert.match(`${problem.message} ${problem.hint}`, message);
    assert.doesNotMatch(JSON.stringify(problem), /canary/);
  }
});

Deno.test("any cells survive being quoted", async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'ab é,;\t|"\n') });
  const table = fc.array(fc.tuple(cell, cell).filter((row) => row.join("").trim()), { minLength: 1 });
  await fc.assert(
    fc.property(table, fc.constantFrom(",", ";", "\t"), (rows, separator) => {
      const lines = rows.map((row) => row.map((text) => `"${text.replaceAll('"', '""')}"`).join(separator));
      assert.deepEqual(valuesIn([`a${separator}b`, ...lines].join("\r\n"), ["a", "b"]), rows);
    }),
    { seed: 4, numRuns: 300 },
  );
});
