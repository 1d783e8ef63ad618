// Kills, commands side by side, and disks that refuse.
import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { captureProject, har } from "../support/capture.ts";
import { filesUnder, writeFiles } from "../support/files.ts";
import { killAtRandom } from "../support/kills.ts";
import { canMount, finish, fromSource, gets, policy, processesWith, project, until } from "../support/project.ts";

Deno.test("kill -9 of run, freeze, build and watch leaves whole files, and the next command clears up", async () => {
  assert((await killAtRandom(4, 2)).killed > 0);
});

Deno.test("a killed run takes its Hurl and its variables with it, in a test as in a setup", async () => {
  for (const head of ["", "# entroping: phase=setup\n"]) {
    await using api = startApi();
    using app = project({
      "qanstitution.yaml": policy(api.url, [], { settings: { timeout: 600_000 } }),
      "tests/a.hurl": head + gets("/hang"),
      "tests/b.hurl": gets("/never"),
    });
    const child = app.start("run");
    await until(() => api.paths().includes("/hang"));
    assert(processesWith(app.temp).length > 0 && filesUnder(app.temp).some((path) => path.endsWith("variables")));
    child.kill("SIGKILL");
    await finish(child);
    await until(() => processesWith(app.temp).length === 0);
    await until(() => !app.has(`../temp/${[...Deno.readDirSync(app.temp)][0].name}/files`));
    assert.deepEqual(api.paths(), ["/hang"]);
  }
});

Deno.test("only what a dead process of this user left is removed", async () => {
  await using api = startApi();
  using app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": gets("/a"), "reports/n.2024.tmp": "" });
  const folder = (pid) => `entroping-pid${pid}-0123456789abcdef`;
  for (const pid of [11, 22, 33]) {
    writeFiles(`${app.temp}/${folder(pid)}`, { owner: `${app.root}/reports/\n`, "files/0/variables": "token=x" });
    app.write({ [`reports/in/a.json.${pid}.tmp`]: "{" });
  }
  using alive = Deno.openSync(`${app.temp}/${folder(22)}/owner`);
  alive.lockSync(true);
  const isRoot = Deno.uid() === 0;
  if (isRoot) Deno.chownSync(`${app.temp}/${folder(33)}`, 65534, null);
  writeFiles(app.home, { "away/owner": "", "temp/entroping-notes/owner": "" });
  Deno.symlinkSync(`${app.home}/away`, `${app.temp}/${folder(44)}`);

  assert.equal((await finish(app.start("doctor"))).code, 0);
  const kept = isRoot ? [22, 33] : [22];
  assert.deepEqual([...Deno.readDirSync(app.temp)].map(({ name }) => name).sort(), [
    "entroping-notes",
    ...[...kept, 44].map(folder),
  ]);
  assert.deepEqual(filesUnder(`${app.root}/reports`), [...kept.map((pid) => `in/a.json.${pid}.tmp`), "n.2024.tmp"]);
  assert.deepEqual(filesUnder(`${app.home}/away`), ["owner"]);
});

Deno.test("on a read-only disk, a command names the cause", { ignore: !canMount() }, async () => {
  using app = captureProject({ "calls.har": har([["GET", "http://127.0.0.1:1/a"]]), "tests/a.hurl": gets("/a") });
  assert.equal((await app.entroping("import har calls.har --target http://127.0.0.1:1")).code, 0);
  const script = 'mount --bind "$PWD" "$PWD" && mount -o remount,bind,ro "$PWD" && cd "$PWD" && exec "$@"';
  for (
    const [args, message] of [["run --variable base_url=x", /is read-only/], ["freeze --name f", /must be writable/]]
  ) {
    const inside = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"];
    const { code, err } = await app.exec([...inside, ...fromSource(), ...args.split(" ")]);
    assert.deepEqual([code, message.test(err), filesUnder(app.temp)], [1, true, []], err);
  }
});

Deno.test("two runs at once both end well, and leave whole reports", async () => {
  const both = Promise.withResolvers();
  await using api = startApi({
    "/meet": () => (api.received.length === 2 && both.resolve(), both.promise.then(() => new Response())),
  });
  using app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": gets("/meet") });
  const results = await Promise.all([1, 2].map(() => app.run("--report json --report junit")));
  assert.deepEqual(results.map(({ code }) => code), [0, 0]);
  assert.equal(app.json("reports/run-latest.json").summary.passed, 1);
  assert.equal(app.events().at(-1).event, "run_completed");
  assert.deepEqual([filesUnder(app.root).filter((path) => path.endsWith(".tmp")), filesUnder(app.temp)], [[], []]);
});
