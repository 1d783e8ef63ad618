import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { SOURCE_ROOT } from "../support/files.ts";
import { fromSource, gets, policy, project } from "../support/project.ts";

function suiteAt(url) {
  const tests = Array.from({ length: 9 }, (_, at) => [`tests/t${at}.hurl`, gets(at === 4 ? "/status/500" : `/t${at}`)]);
  return {
    "qanstitution.yaml": policy(url, [["up", "status < 500"], ["id", 'header "X-Id" exists', "warn"]]),
    "envs/ci.env": "",
    "suites/all.yaml": "env: absent\nparallel: true\nreports: [junit]\n",
    "tests/in.hurl": `# entroping: phase=setup\n${gets("/in")}`,
    "tests/out.hurl": `# entroping: phase=teardown\n${gets("/out")}`,
    "tests/k1.hurl": `# entroping: lock=k\n${gets("/k1")}`,
    "tests/k2.hurl": `# entroping: lock=k\n${gets("/k2")}`,
    "tests/rows.csv": "code\n200\n404\n200\n",
    "tests/rows.hurl": `# entroping: data=rows.csv\n${gets("/status/{{code}}")}`,
    ...Object.fromEntries(tests),
  };
}

/** Runs a shard and keeps its report outside the project. */
async function shard(app, share, flags = "", name = share.split("/")[0]) {
  const result = await app.run(`--shard ${share} --report json ${flags}`);
  app.write({ [`../shards/${name}/run-latest.json`]: app.read("reports/run-latest.json") });
  return result;
}

Deno.test("four shards, merged, give the same tests, verdicts and gate counts as one run", async () => {
  await using api = startApi();
  using app = project(suiteAt(api.url));
  const whole = await app.run("--suite all --env ci");
  const shares = [];
  for (const index of [1, 2, 3, 4]) {
    shares.push(Object.keys((await shard(app, `${index}/4`, "--suite all --env ci")).tests));
  }
  assert.deepEqual(shares.map((names) => names.length).sort(), [5, 5, 6, 6]);
  assert(shares.every((names) => names[0] === "in" && names.at(-1) === "out"));
  assert(shares.some((names) => names.includes("k1") && names.includes("k2")));

  Deno.removeSync(`${app.root}/reports`, { recursive: true });
  app.write({ "../shards/other.json": "{}" });
  const { code, out } = await app.entroping("report merge ../shards --report junit --report html");
  assert.equal(code, 1);
  assert.match(out, /2 failed · 14 passed/);
  const timeless = ({ tests, gates, summary }) =>
    JSON.stringify({ tests, gates, summary }, (key, it) => /duration_ms|response|stderr/.test(key) ? undefined : it);
  assert.deepEqual(JSON.parse(timeless(app.json("reports/run-latest.json"))), JSON.parse(timeless(whole.report)));
  assert.match(app.read("reports/junit.xml"), /tests="16" failures="2"/);
  assert.deepEqual(Object.keys((await app.run("--rerun-failures")).tests).slice(-2), ["t4", "out"]);
});

Deno.test("--timings balances the shards, and an empty shard passes without a request", async () => {
  await using api = startApi();
  using app = project(suiteAt(api.url));
  const { report } = await app.run();
  for (const test of report.tests) test.duration_ms = test.path === "tests/t7.hurl" ? 9000 : 10;
  app.write({ "../earlier.json": JSON.stringify(report) });
  assert.deepEqual(Object.keys((await shard(app, "1/2", "--timings ../earlier.json")).tests), ["in", "t7", "out"]);

  api.received.length = 0;
  const empty = await shard(app, "2/2", "tests/t0.hurl");
  assert.deepEqual([empty.code, empty.out, api.paths()], [0, "Shard 2/2 has no test.\n", []]);
  await shard(app, "1/2", "tests/t0.hurl");
  assert.equal((await app.entroping("report merge ../shards")).code, 0);
});

Deno.test("a missing, repeated or mismatched shard is refused, and nothing is written", async () => {
  await using api = startApi();
  using app = project(suiteAt(api.url));
  await shard(app, "1/2");
  await shard(app, "2/3", "", "count");
  await shard(app, "2/2", "--env ci", "env");
  app.write({
    "earlier.json": '{"environment":"x","tests":[{"path":"tests/t7.hurl","status":"passed","duration_ms":900},' +
      '{"path":"tests/t8.hurl","status":"passed"}]}',
  });
  await shard(app, "2/2", "--timings earlier.json", "split");
  app.write({ "tests/t0.hurl": gets("/edited") });
  await shard(app, "2/2", "", "edited");
  app.write({ "../shards/cut/run-latest.json": app.read("reports/run-latest.json").slice(0, 900) });
  app.write({ "../shards/stub/2.json": app.read("reports/run-latest.json").slice(0, 90), "../shards/void/2.json": "" });
  const before = app.stored();
  const cases = {
    "": /missing shard 2\/2/,
    "../shards/1/run-latest.json": /shard 1\/2 is repeated/,
    "../shards/count": /another number of shards/,
    "../shards/env": /another environment/,
    "../shards/split": /other --timings/,
    "../shards/edited": /other versions of them/,
    "../shards/cut": /cut short\n.*cut\/run-latest.json/,
    "../shards/stub": /stub\/2.json/,
    "../shards/void": /void\/2.json/,
    "earlier.json": /not of a shard/,
    "absent.json": /absent.json: it does not exist/,
  };
  for (const [other, message] of Object.entries(cases)) {
    const { code, err } = await app.entroping(`report merge ../shards/1 ${other}`);
    assert.equal(code, 1);
    assert.match(err, message);
  }
  assert.equal(app.stored(), before);
  for (const usage of ["--shard 5/4", "--shard 0/4", "--shard 2", "--timings x.json"]) {
    assert.equal((await app.entroping(`run ${usage}`)).code, 2);
  }
});

Deno.test("the Kubernetes recipe hands on no earlier report when its shard cannot run", async () => {
  await using api = startApi();
  using app = project({ ...suiteAt(api.url), "../shards/.keep": "" });
  const recipe =
    /args:\n +- \|\n([^]*?)\n +volumeMounts/.exec(Deno.readTextFileSync(`${SOURCE_ROOT}/docs/shards.md`))[1];
  const script = recipe.replace("entroping run", '"$@" run').replaceAll("/shards/", "../shards/");
  const pod = () => app.exec(["sh", "-c", script, "sh", ...fromSource()], { env: { JOB_COMPLETION_INDEX: "0" } });
  await pod();
  assert(app.has("../shards/1.json"));
  app.write({ "qanstitution.yaml": "project: [" });
  assert.deepEqual([(await pod()).code, app.has("../shards/1.json")], [1, false]);
});
