import assert from "node:assert/strict";
import { READY_REPORTS } from "../../core/reports/catalog.ts";
import { startApi } from "../support/api.ts";
import { filesUnder, SOURCE_ROOT } from "../support/files.ts";
import { project, pythonHas } from "../support/project.ts";
import { casesInJunit, made, placesIn, published } from "../support/reports.ts";

const FIXTURE = `${SOURCE_ROOT}/fixtures/legacy`;
const ORDERS = "tests/generated/list_orders.hurl";

const legacyProject = () =>
  project(Object.fromEntries(filesUnder(FIXTURE).map((path) => [path, Deno.readFileSync(`${FIXTURE}/${path}`)])));

Deno.test("the Python Entroping's own reports are read, and point at the real line", async () => {
  using app = legacyProject();
  const failure = `error hurl.failure ${ORDERS}:12`;
  const drift = [`error drift.result_changed ${ORDERS}:1`, "warning drift.new_dependency_route qanstitution.yaml:1"];
  assert.deepEqual(placesIn((await made(app, "sarif")).json), [
    failure,
    drift[0],
    `warning gate.request_id_header ${ORDERS}:1`,
    drift[1],
  ]);
  const named = await made(app, "sarif", { junit: "reports/junit.xml", drift: "reports/drift.json" });
  assert.deepEqual(placesIn(named.json), [failure, ...drift]);
  assert.match(
    named.json.runs[0].results[0].message.text,
    /\nAssert failure\nGET \S+\njsonpath .*\nactual: +string <open>\n/,
  );
  assert.match((await made(app, "bug")).markdown, /```text\nerror: Assert failure\n[^]*string <open>[^]*--env local\n/);
  assert.equal(published((await made(app, "failure-bundle")).json).failed_tests[0].metadata.story_id, "CHK-1");
  const { json: diff } = await made(app, "policy-diff", { base: "reports/effective-policy.json" });
  assert.partialDeepStrictEqual(published(diff), {
    status: "changed",
    summary: { added_gates: 1, removed_gates: 0, changed_gates: 1, added_imports: 0, added_waivers: 0 },
    changed_gates: [{ id: "request_id_header", changed_fields: ["enforcement"] }],
  });
  const { result } = await made(app, "badges", { runJson: "reports/run-latest.json" });
  assert.equal(result, "policy gates 3/4 (75%), openapi ops 2/3 (66%), story links 1/2 (50%)");
});

Deno.test("its project runs, and every command writes a report that fits its schema", async () => {
  await using api = startApi({ "/orders": () => Response.json({ state: "open" }) });
  using app = legacyProject();
  app.write({
    "envs/local.env": `base_url=${api.url}\n`,
    "reports/run-base.json": app.read("reports/run-latest.json"),
  });
  const { statuses, report } = await app.run("--suite smoke");
  assert.deepEqual(statuses, { "generated/list_orders": "failed", health: "passed" });
  published(report);
  assert.throws(() => published({ ...report, extra: 1 }), /additional/);
  if (pythonHas("junitparser")) {
    const cases = await casesInJunit(app.read("reports/junit.xml"));
    assert.deepEqual(cases.map(({ name, results }) => [name, results[0]?.[0]]), [["list_orders.hurl", "Failure"], [
      "health.hurl",
      undefined,
    ]]);
  }

  const succeed = async (command) => {
    const { code, out, all } = await app.entroping(command);
    assert.equal(code, 0, all);
    return out;
  };
  await succeed("run --env local --dry-run --report json");
  published(app.json("reports/run-plan.json"));
  for (const command of ["doctor --ci", "architect audit"]) {
    published(JSON.parse((await app.entroping(`${command} --output json`)).out));
  }
  for (const command of ["delta", "traceability", "policy-diff --base reports/effective-policy.json"]) {
    published(JSON.parse(await succeed(`report ${command} --output json`)));
  }
  const written = {
    "policy --output json": "effective-policy.json",
    "gate-coverage --output json": "gate-coverage.json",
    "gate-injection --target tests --output json": "gate-injection.json",
    "artifact-manifest": "artifact-manifest.json",
    "failure-bundle": "failure-bundle/manifest.json",
  };
  for (const [command, file] of Object.entries(written)) {
    assert.match(await succeed(`report ${command}`), /^.+\nWrote reports\/\S+\n$/);
    published(app.json(`reports/${file}`));
  }
  for (const command of ["badges", "bug", "review-summary", "sarif --traceability"]) await succeed(`report ${command}`);
  assert.partialDeepStrictEqual(published(app.json("reports/badges/policy-gates.json"), "badge"), {
    message: "3/4 (75%)",
    color: "green",
  });
  assert.deepEqual(placesIn(app.json("reports/entroping.sarif")), [
    `error hurl.failure ${ORDERS}:12`,
    `warning gate.request_id_header ${ORDERS}:9`,
    "warning traceability.missing_story_id tests/health.hurl:1",
    "warning traceability.story_without_tests docs/stories/refunds.md:3",
    "note run.notice qanstitution.yaml:27",
    "note run.other_drift qanstitution.yaml:1",
  ]);
  assert.match(
    app.read("reports/review-summary.md"),
    /1 failed, 1 passed[^]*drift: not checked: reports\/drift.json is of another run/,
  );
  assert.match(
    await succeed("report github-annotations --max-annotations 1"),
    /^::error file=tests\/generated\/list_orders.hurl,line=12,.*actual: string <open>\n::notice .*3 more findings.*\n$/,
  );

  const before = filesUnder(app.root);
  for (const name of Object.keys(READY_REPORTS).filter((name) => !/capture|redaction/.test(name))) {
    assert((await made(app, name)).blocks().length > 0, name);
  }
  assert.deepEqual(filesUnder(app.root), before, "showing a report writes nothing");
});

Deno.test("its suite checks drift against its baseline, and promotion brings that up to date", async () => {
  let total = 5;
  await using api = startApi({
    "/orders": () => Response.json({ state: "paid", total, by_day: { "2031-05-04": 1 } }),
    "/health": () => Response.json({}),
  });
  using app = legacyProject();
  app.write({ "envs/local.env": `base_url=${api.url}\n` });
  const check = async () => {
    const { code } = await app.run("--suite nightly");
    return [code, ...published(app.json("reports/drift.json")).findings.map(({ message }) => message)];
  };
  assert.deepEqual(await check(), [0]);
  total = "5";
  assert.deepEqual(await check(), [1, "GET {{base_url}}/orders?limit=5: $.total was number, now string"]);
  await app.entroping("report promote-drift-baseline");
  assert.equal(published(app.json(".entroping/drift-baseline.json")).tests[0].requests.length, 1);
  assert.deepEqual(await check(), [0]);
});
