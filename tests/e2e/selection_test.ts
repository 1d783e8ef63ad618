import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { gets, policy, project } from "../support/project.ts";

function sample(api) {
  const app = project({
    "qanstitution.yaml": policy(api.url, [["no_500", "status < 500", "block", "tags contains 'smoke'"]], {
      imports: ["rules.yaml"],
    }),
    "rules.yaml": "",
    "envs/ci.env": "unused=1\n",
    "tests/a.hurl": `# entroping: tags=smoke\n# entroping: operation_id=getA\n${gets("/a")}`,
    "tests/reports/b.hurl": `# entroping: tags=smoke,slow\n${gets("/b")}`,
    "tests/reports/c.hurl": "# entroping: tags=other\nPOST {{base_url}}/c\nfile,c.json;\n",
    "tests/reports/c.json": "{}",
    "tests/node_modules/x.hurl": gets("/never"),
    "tests/.hidden/x.hurl": gets("/never"),
  });
  const sent = async (args, options) => {
    const { code, all } = await app.run(args, options);
    assert.equal(code, 0, all);
    return api.received.splice(0).map(({ path }) => path[1]).join("");
  };
  return Object.assign(app, { sent });
}

Deno.test("selects by path, tag, expression, operation and suite", async () => {
  await using api = startApi();
  using app = sample(api);
  app.write({
    "suites/nightly.yaml":
      "version: entroping.suite.v1\nenv: ci\ntags: [smoke]\npaths: ['tests/rep*']\nreports: [junit]\n",
  });
  assert.equal(await app.sent(""), "abc");
  assert.equal(await app.sent("tests/reports/c.hurl tests/a.hurl ./tests/a.hurl"), "ac");
  assert.equal(await app.sent(".", { cwd: "tests/reports" }), "bc");
  assert.equal(await app.sent("--tag slow --tag other"), "bc");
  assert.equal(await app.sent(["--tag-expression", "smoke and not slow"]), "a");
  assert.equal(await app.sent("--operation-id getA"), "a");
  assert.equal(await app.sent("--suite nightly"), "b");
  assert.deepEqual([app.json(".entroping/latest-run.json").environment, app.has("reports/junit.xml")], ["ci", true]);
});

Deno.test("a selection that finds nothing exits 1, and a malformed one 2", async () => {
  await using api = startApi();
  using app = sample(api);
  app.write({ "suites/up.yaml": "paths: [../x]\n", "suites/stale.yaml": "paths: [tests/a.hurl, tests/gone]\n" });
  const cases = [
    ["--tag smok", 1, /No test matches tag smok. Did you mean "smoke"/],
    ["tests/b.hurl", 1, /does not exist/],
    ["../temp", 1, /outside the project/],
    ["--env cl", 1, /envs\/cl.env does not exist[^]*"ci"/],
    ["--suite nope", 1, /no suite "nope"/],
    ["--suite up", 1, /inside the project/],
    ["--suite stale", 1, /paths\[1\]: matches no Hurl file/],
    ["--rerun-failures", 1, /no earlier run/],
    ["--changed-from main", 1, /not a git repository/],
    ["--tag a --tag-expression b", 2, /cannot be used with/],
    ["--operation-id a --tag b", 2, /cannot be used with/],
    ["--suite up --tag b", 2, /cannot be used with/],
    ["--rerun-failures tests", 2, /cannot be used with/],
    ["--tag-expression (a", 2, /At character 3/],
    ["--report pdf", 2, /json, junit, html/],
    ["--variable novalue", 2, /NAME=VALUE/],
    ["--paralel", 2, /Did you mean --parallel/],
  ];
  for (const [args, exitCode, message] of cases) {
    const { code, all } = await app.run(args);
    assert.equal(code, exitCode, args);
    assert.match(all, message);
  }
  assert.deepEqual([api.received, app.has(".entroping/latest-run.json")], [[], false]);
});

Deno.test("a file whose tags cannot be read fails instead of dropping out of the selection", async () => {
  await using api = startApi();
  using app = sample(api);
  app.write({
    "tests/typo.hurl": `# entroping: tags smoke\n${gets("/t")}`,
    "tests/broken.hurl": "# entroping: tags=smoke\n!",
    "tests/unrelated.hurl": "!",
  });
  assert.deepEqual((await app.run("--tag smoke")).statuses, {
    a: "passed",
    broken: "error",
    "reports/b": "passed",
    typo: "error",
  });
});

Deno.test("--changed-from follows tests, the files they send and the policy", async () => {
  await using api = startApi();
  using app = sample(api);
  const git = (...args) =>
    app.exec(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", "-C", "..", ...args]);
  const commit = async () => (await git("add", "-A"), await git("commit", "-m", "change"));
  await git("init");
  await commit();
  assert.equal(await app.sent("--changed-from HEAD"), "");
  app.write({ "tests/reports/c.json": "[]", "tests/né w.hurl": gets("/n") });
  Deno.removeSync(`${app.root}/tests/a.hurl`);
  assert.equal(await app.sent("--changed-from HEAD"), "nc");
  await commit();
  assert.equal(await app.sent("--changed-from HEAD~1"), "nc");
  app.write({ "rules.yaml": "gates: []" });
  assert.equal(await app.sent("--changed-from HEAD"), "nbc");
  app.write({ "tests/sé.hurl": `# entroping: phase=setup\n${gets("/s")}` });
  await commit();
  app.write({ "tests/sé.hurl": gets("/s") });
  assert.equal(await app.sent("--changed-from HEAD"), "nbcs");
  Deno.removeSync(`${app.root}/tests/sé.hurl`);
  assert.equal(await app.sent("--changed-from HEAD"), "nbc");
  const { code, err } = await app.run("--changed-from=--output=x");
  assert.deepEqual([code, /no such branch/.test(err)], [1, true]);
});

Deno.test("--rerun-failures takes the latest run's failures and environment", async () => {
  await using api = startApi();
  using app = sample(api);
  app.write({ "tests/old.hurl": gets("/status/404") });
  await app.run("--report json");
  app.write({ "tests/old.hurl": gets("/o"), "tests/new.hurl": gets("/status/404") });
  await app.run("--env ci");
  app.write({ "tests/new.hurl": gets("/n") });
  const { report, statuses } = await app.run("--rerun-failures");
  assert.deepEqual([statuses, report.environment], [{ new: "passed" }, "ci"]);
  assert.match((await app.run("--rerun-failures")).err, /has no failure/);
  app.write({ "reports/run-latest.json": '{"tests": [' });
  assert.match((await app.entroping("run --rerun-failures")).err, /not a run report[^]*reports\/run-latest.json/);
});

Deno.test("--dry-run plans without Hurl and writes only the plan", async () => {
  await using api = startApi();
  using app = sample(api);
  const { code, out } = await app.run("--dry-run --tag smoke --report json --report junit", {
    env: { PATH: app.temp },
  });
  const plan = app.json("reports/run-plan.json");
  assert.deepEqual([code, plan.status, plan.selection], [0, "ready", {
    discovered_count: 3,
    selected_count: 2,
    skipped_count: 1,
  }]);
  assert.deepEqual([plan.gates.injected_count, plan.reports.would_write.at(-1)], [2, "reports/junit.xml"]);
  assert.match(out, /tests\/a.hurl +no_500/);
  assert.deepEqual([api.received, app.has(".entroping"), app.has("reports/junit.xml")], [[], false, false]);
  app.write({ "tests/d.hurl": gets("/{{gone}}") });
  assert.equal((await app.run("--dry-run --report json")).code, 1);
  assert.deepEqual(app.json("reports/run-plan.json").variables.missing, [{ name: "gone", paths: ["tests/d.hurl"] }]);
});

Deno.test("in a protected environment a test that writes needs a safety label", async () => {
  await using api = startApi();
  const post = (path, safety) => `${safety ? `# entroping: safety=${safety}\n` : ""}POST {{base_url}}${path}\n`;
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "envs/Prod.env": "",
    "tests/a.hurl": gets("/a"),
    "tests/b.hurl": post("/b"),
    "tests/c.hurl": post("/c", "idempotent"),
    "tests/d.hurl": `# entroping: safety=destructive\n${gets("/d")}`,
  });
  const { code, statuses } = await app.run("--env Prod");
  assert.deepEqual([code, statuses, api.paths()], [1, { a: "passed", b: "blocked", c: "passed", d: "blocked" }, [
    "/a",
    "/c",
  ]]);
});

Deno.test("metadata counts however it is punctuated, or fails the file when it is ambiguous", async () => {
  await using api = startApi();
  const written = {
    comment: "tags=security # note",
    list: 'tags=[smoke, "security"]',
    quoted: 'owner="payments"',
    spaced: "tags=smoke security",
    twoKeys: "owner=x safety=destructive",
    careful: "safety=destructive # careful",
    misspelt: "safety=destructiv",
  };
  using app = project({
    "qanstitution.yaml": policy(api.url, [[
      "no",
      "status == 0",
      "block",
      "tags contains 'security' or meta.owner == 'payments'",
    ]]),
    "envs/prod.env": "",
    ...Object.fromEntries(
      Object.entries(written).map(([name, it]) => [`tests/${name}.hurl`, `# entroping: ${it}\n${gets("/")}`]),
    ),
  });
  assert.deepEqual((await app.run("--env prod")).statuses, {
    comment: "failed",
    list: "failed",
    quoted: "failed",
    spaced: "error",
    twoKeys: "error",
    careful: "blocked",
    misspelt: "blocked",
  });
});

Deno.test("--rerun-failures includes what --fail-fast kept from starting", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/a.hurl": gets("/status/500"),
    "tests/b.hurl": gets("/b"),
  });
  await app.run("--fail-fast");
  assert.deepEqual((await app.run("--rerun-failures")).statuses, { a: "failed", b: "passed" });
});
