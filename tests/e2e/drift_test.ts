import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { startApi } from "../support/api.ts";
import { captureProject, har } from "../support/capture.ts";
import { gets, policy, project } from "../support/project.ts";
import { published } from "../support/reports.ts";

const BASELINE = ".entroping/drift-baseline.json";
const CANDIDATE = "reports/drift-baseline.candidate.json";

async function check(app, args = "--drift-check") {
  const { code, all } = await app.run(args);
  const { findings } = published(app.json("reports/drift.json"));
  for (const file of [CANDIDATE, "reports/dependency-baseline.candidate.json"].filter(app.has)) {
    published(app.json(file));
  }
  return { code, all, findings, kinds: findings.map(({ kind, path, line }) => [kind, path, line].join(" ").trim()) };
}

async function promoted(app, args = "") {
  await app.run("--report drift");
  const { code, all } = await app.entroping(`report promote-drift-baseline ${args}`);
  assert.equal(code, 0, all);
}

Deno.test("a baseline is promoted by hand, and every request of a file is then compared with it", async () => {
  let [items, type, status] = [[{ id: 1 }, { id: 2 }], "application/json", 200];
  await using api = startApi({
    "/items": () =>
      new Response(gzipSync(JSON.stringify(items)), {
        headers: { "content-type": type, "content-encoding": "gzip" },
      }),
    "/last": () => new Response("", { status }),
  });
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/a.hurl": `${gets("/items")}\nGET {{base_url}}/last\n`,
    "tests/b.hurl": gets("/b"),
  });
  assert.match((await app.entroping("report promote-drift-baseline")).err, /no candidate[^]*--report drift/);
  const first = await check(app);
  assert.deepEqual([first.code, first.kinds, app.has(BASELINE)], [1, ["missing_baseline *"], false]);
  assert.match(first.all, /promote-drift-baseline[^]*tests passed, but the drift check failed/);
  await promoted(app);
  await app.exec(["git", "init", "-q"]);
  assert.match((await app.exec(["git", "status", "--short", "-uall"])).out, /\.entroping\/drift-baseline.json/);

  [items, type, status] = [[{ id: 1 }, { id: "2" }], "application/hal+json", 202];
  app.write({ "tests/c.hurl": gets("/c"), "tests/a.hurl": `# A new line.\n${app.read("tests/a.hurl")}` });
  Deno.removeSync(`${app.root}/tests/b.hurl`);
  const drifted = await check(app);
  assert.deepEqual([drifted.code, drifted.kinds], [1, [
    "response_header_changed tests/a.hurl 2",
    "response_body_shape_changed tests/a.hurl 2",
    "response_status_changed tests/a.hurl 5",
    "new_current_test tests/c.hurl",
    "missing_current_test tests/b.hurl",
  ]]);
  assert.match(drifted.all, /tests\/a.hurl:2 +GET \{\{base_url\}\}\/items: \$\[\].id was number, now number or string/);
  assert.equal((await check(app, "--report drift")).code, 0);

  await promoted(app);
  app.write({ "tests/d.hurl": gets("/d"), "suites/s.yaml": "drift_check: true\n" });
  const added = await check(app, "--suite s");
  assert.deepEqual([added.code, added.kinds], [0, ["new_current_test tests/d.hurl"]]);
  assert.match(added.all, /No drift from the baseline, in 2 tests/);
  assert.match((await check(app, "tests/d.hurl --drift-check")).all, /Nothing was compared/);

  app.write({ "tests/c.hurl": gets("/status/500") });
  assert.equal((await check(app)).kinds[0], "result_changed tests/c.hurl 2");
  assert(!app.has(CANDIDATE), "a candidate of an earlier run would pass for this one's");
});

Deno.test("an unchanged API whose data moves gives no finding in 20 runs", async () => {
  let round = 0;
  await using api = startApi({
    "/feed": async () => {
      await new Promise((resume) => setTimeout(resume, round * 37 % 120));
      const posts = Array.from(
        { length: (round + 3) % 4 },
        (_, at) => ({ id: at, reply: at % 2 ? { by: "x" } : null }),
      );
      return Response.json({ posts, likes: { [crypto.randomUUID()]: round }, at: Date.now() }, {
        headers: { "cache-control": `max-age=${600 - round}, public`, vary: round++ % 2 ? "a, B" : "b,a" },
      });
    },
  });
  using app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": gets("/feed") });
  await promoted(app);
  // Time is the one thing here that depends on the machine.
  app.write({ [BASELINE]: app.read(BASELINE).replace(/"duration_ms": \d+/, '"duration_ms": 5000') });
  for (let runs = 0; runs < 20; runs++) assert.deepEqual((await check(app)).kinds, []);
});

Deno.test("a partial run keeps the other tests' baseline; rows, gates and slowness are compared", async () => {
  let delay = 0;
  await using api = startApi({
    "/slow": () => new Promise((answer) => setTimeout(() => answer(new Response("")), delay)),
  });
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/rows.hurl": `# entroping: data=rows.csv\n${gets("/{{name}}")}`,
    "tests/rows.csv": "name\nx\ny\n",
    "tests/slow.hurl": gets("/slow"),
  });
  await promoted(app);
  app.write({
    [BASELINE]: `\ufeff${
      app.read(BASELINE).replace(/"duration_ms": \d+/g, '"duration_ms": 1').replaceAll("\n", "\r\n")
    }`,
    "qanstitution.yaml": policy(api.url, [["ok", "status < 500", "block", "path contains 'slow'"]]),
  });
  delay = 500;
  const partial = await check(app, "--drift-check tests/slow.hurl");
  assert.deepEqual(partial.kinds, ["assertions_changed tests/slow.hurl", "latency_regressed tests/slow.hurl"]);
  assert.deepEqual(app.json(CANDIDATE).tests.map(({ row }) => row), ["x", "y", undefined]);
  app.write({ "tests/rows.csv": "name\nw\nx\n" });
  const { findings } = await check(app, "--drift-check tests/rows.hurl");
  assert.deepEqual(findings.filter(({ kind }) => kind !== "latency_regressed").map(({ message }) => message), [
    "row w: this test is not in the baseline",
    "row y is in the baseline, but is gone",
  ]);
});

Deno.test("merged shards are compared as one run, and no secret reaches a baseline", async () => {
  await using api = startApi({
    "/a": () => Response.json({ plaincanary: 1 }),
    "/z": () => Response.json({ sess: "plaincanary" }),
  });
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/a.hurl": gets("/a?api_key=querycanary"),
    "tests/z.hurl": `${gets("/z")}[Captures]\nsess: jsonpath "$.sess"\n`,
  });
  await promoted(app);
  assert.doesNotMatch(app.stored(), /canary/);
  app.write({ "tests/a.hurl": gets("/b") });
  await promoted(app);
  for (const shard of [1, 2]) {
    await app.run(`--shard ${shard}/2 --report drift --report json`);
    assert(!app.has(CANDIDATE));
    app.write({ [`shards/${shard}.json`]: app.read("reports/run-latest.json") });
  }
  assert.match(
    (await app.entroping("report merge shards --report drift")).out,
    /No drift from the baseline, in 2 tests/,
  );
  assert.equal(app.json(CANDIDATE).tests.length, 2);
});

Deno.test("the Python Entroping's baseline is compared by each file's last response", async () => {
  await using api = startApi({ "/items": () => Response.json([{ id: 1 }, { id: 2, extra: true }]) });
  const baseline = (type) =>
    JSON.stringify({
      project: "test",
      environment: "default",
      tests: [{
        path: "tests/a.hurl",
        status: "passed",
        exit_code: 0,
        duration_ms: 9000,
        rule_ids: [],
        response: { status_code: 200, body_shape: ["$:array", "$[]:object", `$[].id:${type}`] },
      }],
    });
  using app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": gets("/a", "/items") });
  app.write({ [BASELINE]: baseline("number") });
  assert.deepEqual((await check(app)).kinds, []);
  app.write({ [BASELINE]: baseline("string") });
  assert.deepEqual((await check(app)).kinds, ["response_body_shape_changed tests/a.hurl 4"]);
});

Deno.test("a bad baseline stops the run before any request, and promotion replaces nothing else", async () => {
  await using api = startApi();
  using app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": gets("/a"), "notes.json": "{}" });
  await promoted(app, "--output baselines/local.json");
  const good = app.read("baselines/local.json");
  assert.match((await app.entroping("report promote-drift-baseline --output notes.json")).err, /not a drift baseline/);
  assert.match((await app.entroping("report promote-drift-baseline --output ../x.json")).err, /outside the project/);
  for (const bad of [good.slice(0, 90), good.replace("baseline.v1", "baseline.v2"), app.read("reports/drift.json")]) {
    app.write({ [BASELINE]: bad, [CANDIDATE]: bad });
    for (const command of ["run --drift-check", "report promote-drift-baseline"]) {
      const { code, err } = await app.entroping(command);
      assert.deepEqual([code, /drift-baseline[.a-z]*\.json/.test(err)], [1, true], err);
    }
  }
  assert.deepEqual([api.paths(), app.read("notes.json")], [["/a"], "{}"]);
});

Deno.test("dependency drift compares the latest session's calls to other hosts", async () => {
  await using api = startApi();
  using app = captureProject({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": gets("/a") });
  const record = async (...paths) => {
    const calls = paths.map((path) => ["POST", `https://pay.example.test${path}`]);
    app.write({ "x.har": har([["GET", "https://shop.example.test/cart"], ...calls]) });
    await app.entroping("import har x.har --target https://shop.example.test --scope-host pay.example.test");
  };
  await record("/charges/17", "/refunds");
  await promoted(app, "--dependencies");
  await record("/charges/18?card=1", "/payouts");
  assert.deepEqual((await check(app)).kinds, [
    "missing_dependency_route dependency:pay.example.test POST /refunds",
    "new_dependency_route dependency:pay.example.test POST /payouts",
  ]);
  await promoted(app);
  assert.deepEqual((await check(app)).kinds, []);
  Deno.removeSync(`${app.root}/.entroping/state.db`);
  assert.deepEqual((await check(app)).kinds, ["dependencies_not_checked *"]);
});
