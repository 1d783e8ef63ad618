// Past a limit, an input is refused with its cause.
import assert from "node:assert/strict";
import * as zlib from "node:zlib";
import * as z from "zod/mini";
import { readMetadata } from "../../core/hurl/metadata.ts";
import { parseHurl } from "../../core/hurl/parse.ts";
import { generateSuite } from "../../core/openapi/generate/suite.ts";
import { parseSpec } from "../../core/openapi/load/load.ts";
import { decompress } from "../../core/platform/compression.ts";
import { decodeText, MEGABYTE } from "../../core/platform/project_files.ts";
import { policySchema } from "../../core/policy/schema.ts";
import { parseYamlFile } from "../../core/project/yaml_file.ts";
import { parseRows } from "../../core/suite/data_rows.ts";
import { globMatcher } from "../../core/suite/glob.ts";
import { loadSuite } from "../../core/suite/manifest.ts";
import { startApi } from "../support/api.ts";
import { answers, object, ref, spec, specProject, TEXT } from "../support/openapi.ts";
import { problemsFrom } from "../support/problems.ts";
import { gets, project } from "../support/project.ts";

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const bomb = (wrap) =>
  `a0: &a0 {k: x}\n${times(12, (at) => `a${at + 1}: &a${at + 1} ${wrap(times(9, () => `*a${at}`))}\n`).join("")}`;
const yaml = (source) => parseYamlFile(source, "f.yaml", z.any());
const chain = (length, link) => ({
  s0: TEXT,
  ...Object.fromEntries(times(length, (at) => [`s${at + 1}`, link(ref(`s${at}`))])),
});
const BACKTRACKS = { ...TEXT, pattern: "^([a-z]+)+!$", minLength: 60 };

async function refuses(act, message, line) {
  const [problem] = await problemsFrom(act);
  assert.match(problem.message, message);
  assert(problem.hint);
  if (line) assert.equal(problem.line, line);
}

Deno.test("YAML that multiplies, holds itself or nests without end is refused at its line", async () => {
  await refuses(() => yaml(bomb((items) => `[${items}]`)), /aliases pass the limit/, 7);
  await refuses(() => yaml(bomb((items) => `{<<: [${items}]}`)), /aliases pass the limit/, 7);
  await refuses(() => yaml(`a: &a 1\nb: [${times(5001, () => "*a")}]`), /aliases pass the limit/, 2);
  await refuses(() => yaml("a: 1\nb: &b [*b]"), /no whole &b/, 2);
  for (const level of ["[", "- ", "{a: "]) await refuses(() => yaml(`a:\n ${level.repeat(200_000)}`), /200 levels/, 2);
  await refuses(() => yaml("a: 1\nb: 2\na: 3"), /set twice/, 3);
  const { value, lineOf } = yaml(
    `a: &a {k: 1}\nb:\n${"- <<: *a\n".repeat(300)}c: ${"[".repeat(199)}${"]".repeat(199)}`,
  );
  assert.deepEqual([value.b, lineOf(["b", 299])], [times(300, () => ({ k: 1 })), 302]);
});

Deno.test("a spec that multiplies, loops or nests without end is refused", async () => {
  const withSchemas = (schemas) => () => parseSpec("s.json", () => spec({}, schemas));
  await refuses(() => parseSpec("s.yaml", () => bomb((items) => `[${items}]`)), /aliases stand for more/);
  await refuses(() => parseSpec("s.yaml", () => "a: &a [*a]"), /holds itself/);
  await refuses(() => parseSpec("s.json", () => "[".repeat(100_000) + "]".repeat(100_000)), /200 levels/);
  await refuses(withSchemas({ a: ref("a/b") }), /leads back to itself/);
  await refuses(withSchemas(chain(20_000, (inner) => inner)), /more than 100 references in a row/);
  await refuses(withSchemas(chain(20_000, (inner) => ({ allOf: [inner] }))), /200 levels/);
});

Deno.test("a schema that cannot be sampled in bounds costs only its own operation", () => {
  const asking = (schema) => ({
    get: { parameters: [{ name: "f", in: "query", required: true, schema }], ...answers(200) },
  });
  const schemas = [BACKTRACKS, { ...TEXT, pattern: "^((a{999}){999}){999}$" }, ref("s3000"), TEXT];
  const paths = Object.fromEntries(schemas.map((schema, at) => [`/a${at}`, asking(schema)]));
  const source = spec(paths, chain(3000, (inner) => object({ inner })));
  const policy = { document: parseYamlFile("project: p", "", policySchema).value };
  const { tests, gaps } = generateSuite(parseSpec("s.json", () => source), policy, []);
  assert.deepEqual(tests.map(({ operationId }) => operationId), ["get_a3"]);
  assert.deepEqual(gaps.map(({ reason }) => /too long|no value|100 levels/.exec(reason)?.[0]), [
    "too long",
    "no value",
    "100 levels",
  ]);
});

Deno.test("a response on which a pattern backtracks is not judged, and its test does not pass", async () => {
  await using api = startApi({ "/a": () => Response.json({ f: "a".repeat(80) }) });
  using app = specProject(api.url, spec({ "/a": { get: answers(200, object({ f: BACKTRACKS })) } }), {
    gates: [["contract", "response matches openapi"]],
    files: { "tests/a.hurl": gets(...times(50, () => "/a")) },
  });
  const { code, all } = await app.run();
  assert.deepEqual([code, /takes too long/.test(all)], [1, true], all);
});

Deno.test("a glob that backtracks, an empty suite, and too much of one thing in a test are refused", async () => {
  await refuses(() => globMatcher(`${"*a".repeat(20)}*b`)("a".repeat(80)), /too long to match/);
  using app = project({ "suites/s.yaml": "\n" });
  await refuses(() => loadSuite(app.files(), "s"), /suite is empty/);
  await refuses(() => parseRows(`${times(1001, (at) => `c${at}`)}\n`, "d.csv", []), /1,000 columns/, 1);
  await refuses(() => parseHurl(`GET /\nX: ${"a \\n".repeat(3e6)}\n`), /too long to read/, 2);
  assert.match(readMetadata(`# entroping: tags=${times(1001, (at) => `t${at}`)}`).problems[0].message, /1,000 tags/);
});

Deno.test("a large fixture with a wrong field is refused by that field", async () => {
  const fixture = {
    schema_version: "entroping.policy-fixture.v1",
    response: { status: "x", json: times(400_000, Number) },
  };
  using app = project({ "qanstitution.yaml": "project: p", "policy-fixtures/a.json": JSON.stringify(fixture) });
  const { code, all } = await app.entroping("policy test");
  assert.deepEqual([code, /is missing or not as expected/.test(all)], [1, true], all);
});

Deno.test("a compressed body is not unpacked past its limit", () => {
  const packers = {
    gzip: zlib.gzipSync,
    deflate: zlib.deflateSync,
    br: zlib.brotliCompressSync,
    zstd: zlib.zstdCompressSync,
  };
  for (const [coding, pack] of Object.entries(packers)) {
    const packed = pack(new Uint8Array(2 * MEGABYTE));
    assert.equal(decompress(packed, coding, 2 * MEGABYTE).length, 2 * MEGABYTE);
    assert.throws(() => decompress(packed, coding, MEGABYTE), /larger than/, coding);
  }
});

Deno.test("a file as Windows saves it, or as it is pasted from a page, names its cause", async () => {
  for (const text of ["\uFEFFa=1\r\n", "a=1\r\n"]) {
    const little = Buffer.from(text, "utf16le");
    for (const bytes of [little, Buffer.from(little).swap16()]) {
      await refuses(() => decodeText(bytes, "f"), /is UTF-16/);
    }
  }
  await refuses(() => decodeText(Buffer.from("a=1\nb=café", "latin1"), "f"), /not UTF-8/, 2);
  for (const read of [yaml, (source) => parseSpec("s.yaml", () => source)]) {
    await refuses(() => read("```yaml\na: 1\n```\n"), /Markdown fence/, 1);
    await refuses(() => read("a: 1\nb:\u00a02\nc: 3\n"), /no-break space/, 2);
  }
});
