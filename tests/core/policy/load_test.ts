import assert from "node:assert/strict";
import { Ajv } from "ajv";
import { parse } from "yaml";
import { policyJsonSchema } from "../../../core/policy/json_schema.ts";
import { loadPolicy } from "../../../core/policy/load.ts";
import { RemoteImports } from "../../../core/policy/remote_imports.ts";
import { hasExpired } from "../../../core/policy/waivers.ts";
import { problemsFrom } from "../../support/problems.ts";
import { project } from "../../support/project.ts";

const gate = (id, more = "") => `{ id: ${id}, condition: true, gate: status < 500, enforcement: block${more} }`;

async function load(source, others = {}) {
  using scratch = project({ "qanstitution.yaml": source, ...others });
  const files = scratch.files();
  return await loadPolicy(files, new RemoteImports(files, () => assert.fail("nothing should be fetched")));
}

const EVERY_KEY = `project: "lending"
version: 4.1
description: Every key at once
sources: { spec: ./openapi.json, stories: docs/stories, traffic: .entroping/state.db, graph: s.graphql }
dependencies: [{ name: auth, spec: ../auth/openapi.json }]
agents:
  builder: { source: agents/builder.md, model: "anthropic/<model>", temperature: 0.10, max_tokens: 4096 }
gate_groups:
  inner: { gates: [${gate("a")}] }
  outer: { groups: [inner], gates: [${gate("b")}] }
  unused: { gates: [${gate("z")}] }
gates:
  - group: outer
  - group: inner
  - ${gate("c")}
ignore_failures:
  - { test: '.\\tests\\a.hurl', rule_id: a, issue_id: 1024, expires: 2031-05-04, reason: migration }
redaction: { names: [iban] }
settings:
  retry: 2
  follow_redirects: true
  env_defaults: { zip: 00501, ver: 2.10, n: 5, quoted: "5" }
`;

Deno.test("loads every key, with groups expanded in order", async () => {
  const { document, gates, waivers } = await load(EVERY_KEY);
  assert.deepEqual(gates.map(({ info }) => [info.id, info.group, info.line]), [["a", "inner", 9], ["b", "outer", 10], [
    "c",
    null,
    15,
  ]]);
  assert.deepEqual(waivers, [{
    test: "tests/a.hurl",
    rule_id: "a",
    issue_id: "1024",
    expires: "2031-05-04",
    reason: "migration",
    line: 17,
  }]);
  assert.deepEqual(document.settings.env_defaults, { zip: "00501", ver: "2.10", n: 5, quoted: "5" });
  assert.equal(document.agents.builder.temperature, 0.1);
});

Deno.test("the JSON Schema accepts a valid policy and rejects what the loader rejects", () => {
  const isValid = new Ajv({ strict: false, validateFormats: false }).compile(JSON.parse(policyJsonSchema()));
  assert(isValid(parse(EVERY_KEY)), JSON.stringify(isValid.errors));
  for (
    const bad of ["gates: []", "project: p\ngate: []", `project: p\ngates: [${gate("a").replace("block", "deny")}]`]
  ) {
    assert(!isValid(parse(bad)), bad);
  }
});

Deno.test("a policy as people save it reads like a clean one", async () => {
  const typed =
    "\uFEFFproject: p\r\nimports:\r\nsettings:\r\n  timeout: '500'\r\n  follow_redirects: Yes\r\ngates:\r\n" +
    "  - id: a\r\n    condition: True\r\n    gate: |\r\n      status < 500\r\n    enforcement: Audit-Only\r\n    final: on\r\n" +
    "ignore_failures: [{ test: t, rule_id: a, issue_id: x, expires: 2031/5/4, reason: r }]";
  const { document: { settings }, gates: [{ info }], waivers } = await load(typed);
  assert.deepEqual(
    [settings.timeout, settings.follow_redirects, info.gate, info.enforcement, info.final, waivers[0].expires],
    [500, true, "status < 500", "audit_only", true, "2031-05-04"],
  );
});

Deno.test("an error gives file, line, field and the next step", async () => {
  const withGate = (fields) => `project: p\ngates:\n  - id: a\n    ${fields.join("\n    ")}\n`;
  const cases = [
    ["project: p\nsetings: {}\n", 2, /^setings: unknown field/, /"settings"/],
    ["project: p\nsettings:\n  timeout: 30s\n", 3, /^settings.timeout: must be a/],
    ["project: p\nsettings:\n  parallel_workers: 0\n", 3, /at least 1/],
    ["", 1, /^project: is required/],
    ["- a\n", 1, /must be a set of fields/],
    ["project: p\nproject: q\n", 2, /invalid YAML/],
    ["project: p\ngates:\n\t- a\n", 3, /invalid YAML/, /spaces/],
    [
      withGate(["conditon: true", "gate: status < 500", "enforcement: block"]),
      4,
      /^gates\[0\].conditon/,
      /"condition"/,
    ],
    [withGate(["condition: true", "gate: status < 500", "enforcement: blok"]), 6, /must be one of/, /"block"/],
    [withGate(["condition: true", "gate: status < 500"]), 3, /^gates\[0\].enforcement: is required/],
    [
      withGate(["condition: methd == 'GET'", "gate: status < 500", "enforcement: warn"]),
      4,
      /"a" has an invalid condition/,
      /"method"/,
    ],
    [withGate(["condition: true", "gate: stauts < 500", "enforcement: warn"]), 5, /invalid Hurl assert/, /"status"/],
    [withGate(["condition: true", 'gate: "status < 500\\nGET http://h"', "enforcement: warn"]), 5, /several lines/],
    [withGate(["condition: true", 'gate: "# status < 500"', "enforcement: warn"]), 5, /expected a query/],
    [withGate(["condition: true", "gate: bytes == file,a;", "enforcement: warn"]), 5, /cannot read a file/],
    [`project: p\ngates:\n  - ${gate("a")}\n  - ${gate("a")}\n`, 4, /also used on line 3/],
    ["project: p\ngate_groups: { base: {} }\ngates:\n  - group: bas\n", 4, /no group "bas"/, /"base"/],
    ["project: p\ngate_groups:\n  a: { groups: [b] }\n  b: { groups: [a] }\n", 4, /a → b → a/],
    ["project: p\nagents:\n  builder: { source: a.md, model: sk-123 }\n", 3, /API key/],
    [
      "project: p\nignore_failures:\n  - { test: t, rule_id: a, issue_id: x, expires: 04/05/2031, reason: r }",
      3,
      /YYYY-MM-DD/,
    ],
    ["project: p\nimports:\n  - missing.yaml\n", 3, /^imports\[0\]: cannot read missing.yaml/],
    ["project: p\nimports:\n  - ../outside.yaml\n", 3, /outside the project/],
  ];
  for (const [source, line, message, hint] of cases) {
    const problems = await problemsFrom(() => load(source));
    assert.deepEqual(problems.map((it) => [it.file, it.line]), [["qanstitution.yaml", line]], JSON.stringify(problems));
    assert.match(problems[0].message, message);
    if (hint) assert.match(problems[0].hint, hint);
  }
});

Deno.test("an alias bomb, UTF-16 and an oversized policy are refused", async () => {
  const bomb = [..."abcdefghi"].map((name, at, all) =>
    `${name}: &${name} [${Array(9).fill(at ? `*${all[at - 1]}` : "x")}]`
  );
  for (
    const [source, message] of [[bomb.join("\n"), /alias/i], [new Uint8Array([0xff, 0xfe, 112, 0]), /not UTF-8/], [
      "#".repeat(2e6),
      /limit of 1 MB/,
    ]]
  ) {
    assert.match((await problemsFrom(() => load(source)))[0].message, message);
  }
});

Deno.test("imports come first, and an override keeps the place of the gate it replaces", async () => {
  const { gates, imports } = await load(
    `project: p\nimports: [rules/a.yaml, rules/b.yaml]\ngates: [${gate("own")}, ${gate("x")}]`,
    {
      "rules/a.yaml": `imports: [./base.yaml]\ngates: [${gate("y")}]\nsettings: { retry: 9 }`,
      "rules/b.yaml": "project: b\nimports: [../rules/base.yaml]",
      "rules/base.yaml": `gates: [${gate("x")}, ${gate("y")}, ${gate("fixed", ", final: true")}]`,
    },
  );
  assert.deepEqual(gates.map(({ info }) => [info.id, info.import_chain.join(" "), info.overrides]), [
    ["x", "qanstitution.yaml", "rules/base.yaml"],
    ["y", "qanstitution.yaml rules/a.yaml", "rules/base.yaml"],
    ["fixed", "qanstitution.yaml rules/a.yaml rules/base.yaml", undefined],
    ["own", "qanstitution.yaml", undefined],
  ]);
  assert.deepEqual(imports, ["rules/base.yaml", "rules/a.yaml", "rules/b.yaml"]);
});

Deno.test("a final gate cannot be replaced, and an import cycle is named", async () => {
  const final = { "a.yaml": `gates: [${gate("x", ", final: true")}]`, "b.yaml": `gates: [${gate("x")}]` };
  const [replaced] = await problemsFrom(() => load("project: p\nimports: [a.yaml, b.yaml]", final));
  assert.deepEqual([replaced.file, /final in a.yaml:1/.test(replaced.message)], ["b.yaml", true]);
  const [cycle] = await problemsFrom(() =>
    load("project: p\nimports: [a.yaml]", { "a.yaml": "imports: [qanstitution.yaml]" })
  );
  assert.match(cycle.message, /qanstitution.yaml → a.yaml → qanstitution.yaml/);
});

Deno.test("a waiver lasts through its last local day", () => {
  const expiredAt = (...time) => hasExpired({ expires: "2031-05-04" }, new Date(2031, 4, ...time));
  assert.deepEqual([expiredAt(4, 23, 59, 59), expiredAt(5, 0, 0, 0)], [false, true]);
});
