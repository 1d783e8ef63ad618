import assert from "node:assert/strict";
import manifest from "../../deno.json" with { type: "json" };
import { startShop } from "../../fixtures/shop/server.ts";
import { startApi } from "../support/api.ts";
import { har } from "../support/capture.ts";
import { filesUnder, SOURCE_ROOT } from "../support/files.ts";
import { finish, gets, policy, project } from "../support/project.ts";

Deno.test("init makes a project that runs, whose secrets git ignores", async () => {
  await using api = startApi();
  using app = project();
  assert.equal((await app.entroping("init --github-actions")).code, 0);
  app.write({ "envs/local.env": app.read("envs/local.env.example").replace(/http.*/, api.url) });
  const { code, report } = await app.run("--env local --report json");
  assert.deepEqual([code, report.project, api.paths()], [0, "my, project é", ["/health"]]);
  await app.exec(["git", "init"]);
  assert.deepEqual((await app.exec(["git", "ls-files", "--others", "--exclude-standard"])).out.trim().split("\n"), [
    ".entroping/.gitignore",
    ".entroping/qanstitution.schema.json",
    ".github/workflows/entroping.yml",
    ".gitignore",
    "envs/.gitignore",
    "envs/local.env.example",
    "qanstitution.yaml",
    "tests/health.hurl",
  ]);
});

Deno.test("init never overwrites, and --minimal writes no sample", async () => {
  const mine = {
    "qanstitution.yaml": "mine",
    ".gitignore": "mine",
    "tests/mine.hurl": "mine",
    ".github/workflows/entroping.yml": "mine",
  };
  using app = project(mine);
  assert.match((await app.entroping("init --github-actions")).out, /^kept +qanstitution.yaml/m);
  assert.deepEqual([Object.keys(mine).map(app.read), app.has("tests/health.hurl")], [Object.values(mine), false]);
  using bare = project();
  await bare.entroping("init --minimal");
  assert.deepEqual(filesUnder(bare.root).filter((path) => !/(?:^|\/)\./.test(path)), ["qanstitution.yaml"]);
});

Deno.test("doctor reports without sending a request", async () => {
  await using api = startApi();
  const agents = { builder: { source: "builder.md", model: "ollama/x", api_key_env: "SOME_KEY" } };
  using app = project({
    "qanstitution.yaml": policy(api.url, [["g", "status < 500"]], { agents }),
    "builder.md": "# B",
    "tests/a.hurl": gets("/{{id}}"),
  });
  const doctor = async (args, env) => {
    const { code, out } = await app.entroping(`doctor --output json ${args}`, { env: { SOME_KEY: "canary", ...env } });
    assert.doesNotMatch(out, /canary/);
    return { code, ...JSON.parse(out) };
  };
  assert.partialDeepStrictEqual(await doctor(""), {
    code: 0,
    schema_version: "entroping.doctor.v1",
    status: "ok",
    hurl_compatibility: { compatibility: "compatible" },
    qanstitution: { project: "test", gate_count: 1 },
    agents: [{ role: "builder", api_key_env_present: true }],
    ci_readiness: null,
  });
  assert.partialDeepStrictEqual(await doctor("--ci"), {
    code: 1,
    ci_readiness: { checks: [{ id: "env_variables", status: "error", required_env_names: ["id"] }] },
  });
  assert.equal((await doctor("--ci", { HURL_VARIABLE_id: "canary" })).code, 0);
  app.write({ ".entroping/state.db": "not a database, though long enough to have a header" });
  assert.partialDeepStrictEqual(await doctor(""), { code: 1, traffic_state: { status: "error" } });
  app.write({ "qanstitution.yaml": "projet: p" });
  assert.match((await app.entroping("doctor")).out, /✗ +policy[^]*Did you mean "project"/);
  assert.match(
    (await app.entroping("doctor --permissions")).out,
    /^run\n.*\n +write +\.entroping\/, qanstitution.lock, reports\/\n +net +nothing/m,
  );
  assert.deepEqual(api.received, []);
});

Deno.test("config list hides secret defaults", async () => {
  using app = project({
    "qanstitution.yaml": policy("http://h", [], { settings: { env_defaults: { api_key: "canary" } } }),
  });
  const { out } = await app.entroping("config list");
  assert.match(out, /base_url=http:\/\/h\n.*api_key=\[REDACTED\]/);
});

Deno.test("the demo passes, then catches a fault, and can be kept and played with", async () => {
  using app = project();
  const { code, out } = await app.entroping("demo");
  assert.deepEqual([code, filesUnder(app.root)], [0, []]);
  assert.match(out, /7 passed[^]*Gate no_password_hashes failed[^]*1 failed · 6 passed/);
  assert.equal((await app.entroping("demo --keep shop")).code, 0);
  assert.match((await app.entroping("demo --keep shop")).err, /shop is not empty/);

  await using shop = startShop(0);
  const causes = async (...faults) => {
    shop.faults.clear();
    for (const fault of faults) shop.faults.add(fault);
    await app.entroping(`run --variable base_url=${shop.url}`, { cwd: "shop" });
    const { tests } = app.json("shop/.entroping/latest-run.json");
    return [...new Set(tests.flatMap(({ failures }) => failures.map((it) => it.rule_id ?? it.actual)))];
  };
  assert.deepEqual(await causes(), []);
  assert.deepEqual(await causes("no-request-id", "slow-catalog"), ["request_id", "quick_smoke_tests"]);
  assert.deepEqual(await causes("price-as-text", "missing-total"), ["string <950>", "none"]);
  assert.deepEqual(await causes("payments-down", "unhandled-payment-failure"), [
    "500",
    "no_server_errors",
    "created_has_location",
  ]);
});

Deno.test("demo --serve runs the shop until it is stopped", async () => {
  using app = project();
  const child = app.start("demo --port 0 --fault price-as-text");
  const reader = child.stdout.getReader();
  const [url] = /http:[\d/.:]+\d/.exec(new TextDecoder().decode((await reader.read()).value));
  reader.releaseLock();
  assert.equal((await (await fetch(`${url}/products/1`)).json()).price_cents, "3900");
  child.kill("SIGTERM");
  assert.equal((await finish(child)).code, 143);
});

Deno.test("help, the version, an unknown command and completions", async () => {
  using app = project({ "envs/staging.env": "" });
  assert.deepEqual(await app.entroping("--version").then(({ code, out }) => [code, out]), [0, `${manifest.version}\n`]);
  assert.match((await app.entroping("")).out, /Usage: entroping/);
  assert.deepEqual(await app.entroping("rnu").then(({ code, err }) => [code, /Did you mean run/.test(err)]), [2, true]);
  app.write({ "script.bash": (await app.entroping("completions bash")).out });
  assert.equal((await app.exec(["bash", "-n", "script.bash"])).code, 0);
  const offers = async (...words) => (await app.entroping(["complete", "--", ...words])).out.match(/^[\w-]+/gm);
  assert.deepEqual([await offers("co"), await offers("run", "--fa"), await offers("run", "--env", "")], [
    ["config", "completions"],
    ["--fail-fast"],
    ["staging"],
  ]);
});

Deno.test("tasks act on the folder they were typed in, and so does the installed command", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [["id", 'header "X" exists', "warn"]]),
    "tests/a.hurl": gets("/a"),
  });
  const task = await app.exec([Deno.execPath(), "task", "--config", `${SOURCE_ROOT}/deno.json`, "run", "--ci"]);
  assert.deepEqual([task.code, api.paths(), app.has(".entroping/latest-run.json")], [0, ["/a"], true], task.all);

  assert.equal((await app.exec([`${SOURCE_ROOT}/dev`, "install", "--root", "../it's here"])).code, 0);
  const installed = (...args) =>
    app.exec([`${app.home}/it's here/bin/entroping`, ...args], {
      cwd: "tests",
      env: { DENO_DIR: `${app.home}/empty` },
    });
  for (
    const args of [["run", "--report", "html"], ["doctor"], ["config", "list"], ["demo"], ["init"], [
      "completions",
      "zsh",
    ]]
  ) {
    const { code, all } = await installed(...args);
    assert.equal(code, 0, all);
  }
  assert(app.has("reports/run-latest.html"));
  assert.match((await installed("report", "evidence")).all, /NOT EXERCISED/);
  app.write({ "tests/a.har": har([["GET", `${api.url}/a`]]) });
  await installed("import", "har", "a.har", "--target", api.url);
  const { all } = await installed("map", "--export", "png");
  assert(app.has("tests/reports/dependency-map.png"), `init made tests/ a project: ${all}`);
});
