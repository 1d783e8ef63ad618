import assert from "node:assert/strict";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { startApi } from "../support/api.ts";
import { gets, policy, project, until } from "../support/project.ts";

Deno.test("JUnit is well-formed whatever a failing body holds", async () => {
  await using api = startApi({ "/odd": () => new Response("a\0\x1b[31m\ufffe]]></x>&") });
  using app = project({
    "qanstitution.yaml": policy(api.url, [], { settings: { timeout: 500 } }),
    'tests/<a "b">/odd.hurl': `# entroping: operation_id=op\n${gets("/odd")}[Asserts]\nbody == ""\n`,
    "tests/empty.hurl": "",
    "tests/hang.hurl": gets("/hang"),
    "tests/ok.hurl": gets("/ok"),
  });
  const { out } = await app.run("--report junit --verbose");
  const xml = app.read("reports/junit.xml");
  assert.equal(XMLValidator.validate(xml), true);
  assert.doesNotMatch(xml + out, /[^\P{Cc}\n]|\ufffe/u);
  const { testsuite } = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: "" }).parse(xml);
  const [odd, empty, hang, ok] = testsuite.testcase;
  assert.deepEqual([testsuite.name, testsuite.tests, testsuite.failures, testsuite.errors], [
    "Entroping test",
    "4",
    "2",
    "1",
  ]);
  assert.deepEqual([odd.classname, odd.name, odd.line, odd.failure.type], [
    'tests/<a "b">',
    "odd.hurl",
    "5",
    "entroping.hurl",
  ]);
  assert(odd.failure["#text"].includes(String.raw`a\u{0}\u{1b}[31m\u{fffe}]]></x>&`));
  assert.deepEqual([empty.error.message, hang.failure.type, ok.failure], [
    "error",
    "entroping.hurl.timeout",
    undefined,
  ]);
});

Deno.test("the JSON report keeps the fields that existing consumers read", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [["g", "status == 200"]]),
    "tests/a.hurl": "GET {{base_url}}/status/418",
  });
  await app.run("--report json --report html");
  const { schema_version, project: name, environment, summary, tests: [test] } = app.json("reports/run-latest.json");
  assert.deepEqual([schema_version, name, environment], ["entroping.run-report.v1", "test", "default"]);
  assert.partialDeepStrictEqual(summary, { total: 1, passed: 0, failed: 1, exit_code: 1 });
  assert.partialDeepStrictEqual(test, {
    path: "tests/a.hurl",
    execution_path: "tests/a.hurl",
    status: "failed",
    exit_code: 4,
    timeout_ms: 30000,
    rule_ids: ["g"],
    stdout: "",
    gate_results: [{ rule_id: "g", enforcement: "block", result: "failed", exit_code: 4 }],
  });
  assert.match(test.stderr, /tests\/a.hurl:1[^]*418/);
  assert.equal(app.read("reports/run-latest.json"), app.read(".entroping/latest-run.json"));
  assert.doesNotMatch(app.read("reports/run-latest.html"), /\b(?:src|href)=|@import|url\(/);
  assert.doesNotMatch(app.stored(), /entroping-test-/, "no temporary path belongs in a report");
});

Deno.test("the event log is written as the run goes, and ends exactly once", async () => {
  const release = Promise.withResolvers();
  await using api = startApi({ "/held": () => release.promise });
  using app = project({
    "qanstitution.yaml": policy(api.url, [["id", 'header "X" exists', "warn"]]),
    "tests/a.hurl": gets("/a"),
    "tests/b.hurl": gets("/held"),
  });
  const running = app.run("--report json");
  await until(() => api.received.length === 2 && app.events().some(({ event }) => event === "test_result"));
  release.resolve(new Response());
  await running;
  const events = app.events().filter(({ event }) => event !== "lane_changed");
  assert.deepEqual(events.map(({ event }) => event), [
    "run_started",
    "run_planned",
    "test_selected",
    "test_selected",
    "test_result",
    "test_result",
    "artifact_written",
    "artifact_written",
    "run_completed",
  ]);
  assert(
    events.every(({ schema_version, timestamp }) =>
      schema_version === "entroping.run-events.v1" && Date.parse(timestamp)
    ),
  );
  assert.partialDeepStrictEqual(events.at(-1), { status: "passed", exit_code: 0, total: 2, passed: 2, failed: 0 });
  assert.match(app.read(".entroping/.gitignore"), /^\*\n/);
});
