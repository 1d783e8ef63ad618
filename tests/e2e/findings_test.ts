import assert from "node:assert/strict";
import { annotations } from "../../core/reports/findings/annotations.ts";
import { parseRunReport } from "../../core/reports/stored_run.ts";
import { startApi } from "../support/api.ts";
import { filesUnder } from "../support/files.ts";
import { problemsFrom } from "../support/problems.ts";
import { gets, policy, project } from "../support/project.ts";
import { made, placesIn, portsOf, published } from "../support/reports.ts";

const driftOf = (run_id) =>
  JSON.stringify({
    project: "test",
    environment: "default",
    run_id,
    generated_at: "2031-01-01T00:00:00Z",
    baseline_path: "b.json",
    summary: { baseline_tests: 1, current_tests: 1, findings: 1, drifted: 1, missing_baseline: false },
    findings: [{
      kind: "result_changed",
      severity: "error",
      path: "tests/ok.hurl",
      line: 2,
      message: "m",
      baseline: {},
      current: {},
    }],
  });

Deno.test("a failed run, as each of its reports tells it", async (t) => {
  await using api = startApi({
    "/login": () => Response.json({ sess: "plainword42" }),
    "/me": () => new Response("hello plainword42\n```\n", { status: 418 }),
  });
  using app = project({
    "qanstitution.yaml": policy(api.url, [["id", 'header "X" exists', "warn", "path contains 'ok'"], [
      "up",
      "status < 500",
    ]]),
    "tests/a b, c.hurl": `${gets("/login")}[Captures]\nsess: jsonpath "$.sess"\n\n${gets("/me?s={{sess}}")}`,
    "tests/down.hurl": `${gets("/fine")}\nGET {{base_url}}/status/503\n`,
    "tests/ok.hurl": `\n${gets("/ok")}`,
  });
  const { report } = await app.run("--report junit --report html");
  const places = [
    "error hurl.failure tests/a%20b%2C%20c.hurl:7",
    "error hurl.failure tests/down.hurl:4",
    "warning gate.id tests/ok.hurl:2",
  ];
  const found = async (options) => placesIn((await made(app, "sarif", options)).json);

  await t.step("the JSON and the JUnit report give the same places", async () => {
    assert.deepEqual(await found(), places);
    assert.deepEqual(await found({ junit: "reports/junit.xml" }), places);
  });

  await t.step("the bug report has what it takes to repeat a failure", async () => {
    const { markdown } = await made(app, "bug", { test: "tests/a b, c.hurl" });
    assert.match(markdown, /at: `tests\/a b, c.hurl:7`[^]*expected: `200`[^]*actual: `418`[^]*```sh\ncurl /);
    assert.match(
      markdown,
      /````http\nHTTP.* 418[^]*hello \[REDACTED\]\n```\n````[^]*entroping run 'tests\/a b, c.hurl'\n/,
    );
    assert.doesNotMatch(markdown, /down\.hurl/);
    assert.match((await problemsFrom(() => made(app, "bug", { test: "tests/ok.hurl" })))[0].message, /did not fail/);
  });

  await t.step("drift counts only when it is of this run, or named", async () => {
    const drift = "error drift.result_changed tests/ok.hurl:2";
    app.write({ "reports/drift.json": driftOf(report.run_id) });
    assert((await found()).includes(drift) && (await found({ junit: "reports/junit.xml" })).includes(drift));
    app.write({ "reports/drift.json": driftOf("earlier") });
    assert.deepEqual(await found(), [...places, "note run.other_drift qanstitution.yaml:1"]);
    assert.partialDeepStrictEqual(await found({ drift: "reports/drift.json" }), [
      drift,
      "note run.other_drift qanstitution.yaml:1",
    ]);
    app.files().remove("reports/drift.json");
  });

  await t.step("paths start at the repository", async () => {
    const first = async (shell) => (await annotations(portsOf(app, shell), {}, 1)).text;
    const expected = /^::error file=my%2C project é\/tests\/a b%2C c.hurl,line=7,/;
    assert.match(await first({ GITHUB_WORKSPACE: app.home }), expected);
    await app.exec(["git", "init", "-q", app.home]);
    assert.match(await first(), expected);
    assert.match((await app.entroping("report github-annotations", { cwd: "tests" })).out, expected);
    assert.equal((await found())[1], "error hurl.failure my%2C%20project%20%C3%A9/tests/down.hurl:4");
    Deno.removeSync(`${app.home}/.git`, { recursive: true });
  });

  await t.step("a bundle holds only this run's files, and no secret", async () => {
    const bundle = async () => {
      assert.equal((await app.entroping("report failure-bundle --output out/bundle")).code, 0);
      return filesUnder(`${app.root}/out/bundle`);
    };
    const always = ["bug.md", "hurl-metadata.json", "manifest.json", "run-latest.json"];
    assert.deepEqual(await bundle(), [...always, "junit.xml", "run-latest.html"].sort());
    for (const { path, sha256 } of published(app.json("out/bundle/manifest.json")).artifacts) {
      const bytes = Deno.readFileSync(`${app.root}/out/bundle/${path}`);
      assert.equal(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex(), sha256);
      assert.doesNotMatch(app.read(`out/bundle/${path}`), /plainword42/);
    }
    await app.run("tests/down.hurl");
    assert.deepEqual(await bundle(), always);
    await app.entroping("report policy");
    assert.deepEqual(await bundle(), [...always, "effective-policy.md"].sort());
    app.write({ "qanstitution.yaml": app.read("qanstitution.yaml").replace("< 500", "< 501") });
    assert.deepEqual(await bundle(), always);
    assert.deepEqual(await found(), [places[1]], "the older JUnit file is not mixed in");
  });

  await t.step("a run that could not start is a finding, and hides the results before it", async () => {
    app.write({ "qanstitution.yaml": "project: p\n\ngatez: []\n" });
    await app.run();
    assert.deepEqual(await found(), ["error run.unfinished qanstitution.yaml:3"]);
    const [{ message }] = await problemsFrom(() => made(app, "delta", { base: ".entroping/latest-run.json" }));
    assert.match(message, /out of date/);
    assert.match((await made(app, "bug")).markdown, /down.hurl failed; these results are out of date/);
    app.write({ "qanstitution.yaml": "project: p" });
    assert.match((await made(app, "failure-bundle")).result, /out of date/);
  });
});

const runOf = (tests, more) =>
  JSON.stringify({
    environment: "e",
    ...more,
    tests: Object.entries(tests).map(([path, it]) => ({ path, ...typeof it === "string" ? { status: it } : it })),
  });

Deno.test("a delta sorts every test, and a failure that was not run again is not resolved", async () => {
  const failing = (rule_id, duration_ms) => {
    return { status: "failed", duration_ms, failures: [{ kind: "gate", level: "block", title: rule_id, rule_id }] };
  };
  using app = project({
    "base.json": runOf({
      broke: "passed",
      fixed: "failed",
      gone: "failed",
      skip: "failed",
      same: failing("a", 9),
      other: failing("a"),
      slow: "failed",
    }),
    "now.json": "\ufeff" +
      runOf({
        broke: "failed",
        fixed: "passed",
        skip: "skipped",
        same: failing("a", 200),
        other: failing("b"),
        slow: "timeout",
        new: "error",
      }),
  });
  const { json, fails } = await made(app, "delta", { base: "base.json", current: "now.json" });
  const lists = Object.entries(published(json)).filter(([, it]) => Array.isArray(it));
  assert.deepEqual(Object.fromEntries(lists.map(([name, list]) => [name, list.map(({ path }) => path).join()])), {
    added_failures: "broke,new",
    changed_failures: "other,slow",
    resolved_failures: "fixed",
    unchanged_failures: "same",
    missing_tests: "gone,skip",
    latency_deltas: "same",
    policy_gate_deltas: "other",
  });
  assert.deepEqual([fails, json.latency_deltas[0].delta_ms, json.policy_gate_deltas[0].added_rule_ids], [true, 191, [
    "b",
  ]]);
  assert.equal((await app.entroping("report delta --base base.json --current now.json")).code, 1);
  assert.equal((await made(app, "delta", { base: "now.json", current: "now.json" })).fails, false);
});

Deno.test("a fingerprint survives being read back", () => {
  const fingerprint = { request: "GET /", status_code: 200, headers: { vary: "x" }, body_shape: ["$:object"] };
  const source = runOf({
    a: { status: "passed", requests: [{ line: 1, method: "GET", url: "/", gates: [], fingerprint }] },
  });
  assert.deepEqual(parseRunReport(source, "r").tests[0].requests[0].fingerprint, fingerprint);
});

Deno.test("a missing, cut, foreign or newer report is refused by name", async () => {
  using app = project({
    "qanstitution.yaml": "project: p",
    "good": runOf({ a: "passed" }),
    "empty": "",
    "cut": '{"schema_version": "entroping.run-report.v1", "tests": [',
    "foreign": '{"name": "package"}',
    "doctor": '{"schema_version": "entroping.doctor.v1"}',
    "newer": runOf({}, { schema_version: "entroping.run-report.v2" }),
    "cut.xml": '<testsuite name="Entroping p"><testcase name="a">',
    "jest.xml": '<testsuites><testsuite name="jest"/></testsuites>',
  });
  const readers = [
    ...["runJson", "drift"].map((option) => (file) => made(app, "sarif", { runJson: "good", [option]: file })),
    ...["runJson", "policyJson", "openapiJson", "traceabilityJson"].map((option) => (file) =>
      made(app, "badges", { [option]: file })
    ),
    (base) => made(app, "delta", { base, current: "good" }),
    (base) => made(app, "policy-diff", { base }),
  ];
  const causes = {
    absent: /does not exist/,
    empty: /is empty/,
    cut: /cut short/,
    foreign: /is missing/,
    doctor: /is entroping.doctor.v1, not entroping\./,
  };
  const refused = async (read, file, cause) => {
    const [problem] = await problemsFrom(() => read(file));
    assert.match(problem.message, cause);
    assert(problem.hint && (problem.file === file || problem.message.includes(file)));
  };
  for (const read of readers) for (const [file, cause] of Object.entries(causes)) await refused(read, file, cause);
  await refused(readers[0], "newer", /a newer Entroping wrote this: it is entroping.run-report.v2/);
  for (
    const [file, cause] of [["absent", /not exist/], ["empty", /cut short/], ["cut.xml", /cut short/], [
      "jest.xml",
      /no testsuite/,
    ]]
  ) {
    await refused((junit) => made(app, "sarif", { junit }), file, cause);
  }
  for (const name of ["sarif", "review-summary", "bug", "failure-bundle"]) {
    assert.match((await problemsFrom(() => made(app, name)))[0].message, /there is no run/);
  }
  assert.deepEqual(placesIn((await made(app, "sarif", { traceability: true })).json), [
    "warning run.missing qanstitution.yaml:1",
  ]);
  assert.equal((await app.entroping("report badges --traceability-json cut")).code, 1);
  assert(!app.has("reports"));
});

Deno.test("--output replaces an earlier report, and nothing else", async () => {
  using app = project({ "qanstitution.yaml": "project: p", "notes/policy-gates.json": "mine" });
  const outcomes = [
    ["artifact-manifest --output qanstitution.yaml", 1, /would be lost/],
    ["badges --output notes", 1, /would be lost/],
    ["badges --output .", 1, /own folder/],
    ["badges --output ../beside", 1, /outside the project/],
    ["artifact-manifest --output json", 2, /Give a path/],
    ["artifact-manifest --output list.json", 0, /Wrote list.json/],
    ["artifact-manifest --output list.json", 0, /Wrote list.json/],
  ];
  for (const [command, code, said] of outcomes) {
    const result = await app.entroping(`report ${command}`);
    assert.match(result.all, said);
    assert.equal(result.code, code);
  }
  assert.deepEqual(filesUnder(app.root), ["list.json", "notes/policy-gates.json", "qanstitution.yaml"]);
  assert.equal(app.read("notes/policy-gates.json"), "mine");
});

Deno.test("a delta follows a data row that has moved", async () => {
  const rows = (...cases) =>
    JSON.stringify({
      environment: "e",
      tests: cases.map(([name, status], at) => ({ path: "a", status, row: { file: "a.csv", line: at + 2, name } })),
    });
  using app = project({
    "base.json": rows(["ann", "failed"], ["bob", "passed"]),
    "moved.json": rows(["new", "passed"], ["ann", "failed"], ["bob", "passed"]),
    "worse.json": rows(["bob", "failed"]),
  });
  const result = async (current) => (await made(app, "delta", { base: "base.json", current })).result;
  assert.equal(await result("moved.json"), "No new failure: 1 unchanged");
  assert.equal(await result("worse.json"), "Worse than the base: 1 new, 1 no longer run");
});
