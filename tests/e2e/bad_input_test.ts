import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { filesUnder, writeFiles } from "../support/files.ts";
import { canMount, finish, fromSource, gets, policy, processesWith, project, until } from "../support/project.ts";

const REPORTS = "--report json --report junit --report html";

/** A project that has run once, and can say whether those reports are still as they were. */
async function withEarlierRun(api) {
  const app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": gets("/a") });
  assert.equal((await app.run(REPORTS)).code, 0);
  api.received.length = 0;
  const snapshot = () =>
    [".entroping/latest-run.json", ...filesUnder(app.root).filter((path) => /^reports|\.tmp$/.test(path))].map((
      path,
    ) => [path, app.read(path)]);
  const before = snapshot();
  return Object.assign(app, { assertIntact: () => assert.deepEqual(snapshot(), before) });
}

Deno.test("a missing, old or broken Hurl is named, and nothing is replaced", async () => {
  await using api = startApi();
  using app = await withEarlierRun(api);
  app.write({ "qanstitution.yaml": policy(api.url, [["g", "status < 500"]]) });
  for (
    const [script, message] of [
      [undefined, /hurl was not found on PATH/],
      ["echo hurl 4.1.0", /Hurl 4.1.0 is too old/],
      ["echo what", /did not state its version/],
    ]
  ) {
    if (script) {
      writeFiles(app.home, { "bin/hurl": `#!/bin/sh\n${script}\n` });
      Deno.chmodSync(`${app.home}/bin/hurl`, 0o755);
    }
    const env = { PATH: `${app.home}/bin` };
    const { code, err } = await app.run(REPORTS, { env });
    assert.equal(code, 1);
    assert.match(err, message);
    assert.match(err, /Install Hurl/);
    assert.deepEqual([
      (await app.entroping("doctor", { env })).code,
      (await app.entroping("doctor --ci", { env })).code,
    ], [0, 1]);
  }
  app.assertIntact();
});

Deno.test("an invalid policy stops the run, without a stack trace or a secret", async () => {
  await using api = startApi();
  using app = await withEarlierRun(api);
  for (
    const [source, message] of [["project: p\nimports: [qanstitution.yaml]", /cycle/], [
      "settings:\n  env_defaults:\n    token: canary: x\n",
      /invalid YAML[^]*qanstitution.yaml:3/,
    ]]
  ) {
    app.write({ "qanstitution.yaml": source });
    const { code, err } = await app.run(REPORTS);
    assert.deepEqual([code, message.test(err), app.events().map(({ event }) => event)], [1, true, [
      "run_started",
      "run_error",
      "run_completed",
    ]], err);
    assert.doesNotMatch(err + app.stored(), /canary/);
  }
  assert.deepEqual(api.received, []);
  app.assertIntact();
});

Deno.test("outside a project, run points to init and creates nothing", async () => {
  using app = project();
  const { code, err } = await app.run();
  assert.deepEqual([code, /entroping init/.test(err), filesUnder(app.root)], [1, true, []]);
});

Deno.test("an empty or non-UTF-8 file, or a link out of the project, fails alone", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/empty.hurl": "# only a comment\n",
    "tests/ok.hurl": gets("/ok"),
    "tests/sends.hurl": "POST {{base_url}}/never\nfile,secret.txt;\n",
    "tests/utf16.hurl": new Uint8Array([0xff, 0xfe, 71, 0]),
  });
  writeFiles(app.home, { "away/x.hurl": gets("/never") });
  const links = {
    "link.hurl": "../../away/x.hurl",
    folder: "../../away",
    "secret.txt": "../../away/x.hurl",
    "same.hurl": "ok.hurl",
    loop: ".",
  };
  for (const [name, target] of Object.entries(links)) Deno.symlinkSync(target, `${app.root}/tests/${name}`);
  const { code, tests } = await app.run();
  assert.deepEqual([code, api.paths()], [1, ["/ok"]]);
  const causes = Object.entries(tests).map(([name, { failures }]) =>
    `${name}: ${failures[0]?.detail.match(/no request|outside the project|not UTF-8/)}`
  );
  assert.deepEqual(causes, [
    "empty: no request",
    "folder: outside the project",
    "link: outside the project",
    "ok: undefined",
    "sends: outside the project",
    "utf16: not UTF-8",
  ]);
});

Deno.test("nothing is written through a link out of the project", async () => {
  await using api = startApi();
  for (const folder of ["reports", ".entroping"]) {
    using app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": gets("/a") });
    Deno.mkdirSync(`${app.home}/away`);
    Deno.symlinkSync("../away", `${app.root}/${folder}`);
    const { code, err } = await app.run(REPORTS);
    assert.deepEqual([
      code,
      /is a link to .*outside the project/.test(err),
      filesUnder(`${app.home}/away`),
      api.received,
    ], [1, true, [], []]);
  }
});

for (const [signal, exitCode] of [["SIGINT", 130], ["SIGTERM", 143], ["SIGHUP", 129]]) {
  Deno.test(`${signal} ends the run with no stray process or file, and keeps the reports`, async () => {
    await using api = startApi();
    using app = await withEarlierRun(api);
    app.write({ "tests/b.hurl": gets("/hang"), "tests/c.hurl": gets("/never") });
    const child = app.start(`run ${REPORTS}`);
    await until(() => api.paths().includes("/hang"));
    child.kill(signal);
    const { code, out } = await finish(child);
    assert.deepEqual([code, processesWith(app.temp), filesUnder(app.temp), api.paths()], [exitCode, [], [], [
      "/a",
      "/hang",
    ]]);
    assert.match(out, /Cancelled/);
    assert.equal(app.events().at(-1).status, "cancelled");
    app.assertIntact();
  });
}

/** Runs with `folder` on a file system of that size, which only this command sees. */
function onSmallDisk(app, folder, kilobytes, args) {
  const script =
    `cp -a "$0" "$0.old"; mount -t tmpfs -o size=${kilobytes}k tmpfs "$0" && cp -a "$0.old/." "$0"; "$@"; code=$?; diff -r "$0" "$0.old" && echo intact; rm -r "$0.old"; exit $code`;
  return app.exec([
    "unshare",
    "--map-root-user",
    "--mount",
    "sh",
    "-c",
    script,
    folder,
    ...fromSource(),
    ...args.split(" "),
  ]);
}

Deno.test("a full disk is named, and the earlier reports stay whole", { ignore: !canMount() }, async () => {
  await using api = startApi();
  using app = await withEarlierRun(api);
  app.write(Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`tests/t${at}.hurl`, gets("/a")])));
  for (
    const [folder, message, staysSame] of [["reports", /reports\/\S+: the disk is full/, true], [
      app.temp,
      /temporary folder: the disk is full/,
      true,
    ], [".entroping", /\.entroping\/\S+: the disk is full/, false]]
  ) {
    const { code, out, err } = await onSmallDisk(app, folder, 48, `run ${REPORTS}`);
    assert.deepEqual([code, message.test(err), out.includes("intact")], [1, true, staysSame], out + err);
    app.assertIntact();
  }
});

Deno.test("a reader that goes away does not stop the run", async () => {
  await using api = startApi();
  using app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": gets("/a") });
  const child = app.start("run --report json");
  await Promise.all([child.stdout.cancel(), child.stderr.cancel()]);
  assert.deepEqual([(await child.status).code, app.json("reports/run-latest.json").summary.passed], [0, 1]);
});

Deno.test("output that a full disk loses fails the command", { ignore: Deno.build.os !== "linux" }, async () => {
  using app = project();
  const { code, err } = await app.exec(["sh", "-c", '"$@" > /dev/full', "sh", ...fromSource(), "config", "schema"]);
  assert.deepEqual([code, err], [1, "error: cannot write the output: the disk is full\n"]);
});

Deno.test("a spec whose brackets close under their keys, as formatters write them, is read", async () => {
  using app = project({
    "qanstitution.yaml": "project: p\nsources: { spec: a.yaml }\n",
    "a.yaml": "openapi: 3.1.0\ninfo: {\n  title: a,\n}\npaths:\n  /a: {\n    get: {},\n  }\n",
  });
  assert.match((await app.entroping("architect audit")).out, /0 of 1 operation/);
});
