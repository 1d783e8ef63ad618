import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { filesUnder } from "../support/files.ts";
import { fromSource, gets, policy, processesWith, project, until } from "../support/project.ts";
import { NEEDS_TMUX, onTerminal } from "../support/terminal.ts";

const FAULTY = fromSource("tests/workers/faulty_studio.ts");

Deno.test("an invalid policy or a damaged report is a message that saving or running clears", NEEDS_TMUX, async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [], { imports: ["rules/more.yaml"] }),
    ".entroping/latest-run.json": '{"environment": "default", "tests": [',
    "tests/a.hurl": gets("/a"),
  });
  using terminal = onTerminal(app, "studio", { rows: 40 });
  await terminal.shows(/✗ +policy +invalid[^]*cannot read rules\/more.yaml[^]*not a run report: its JSON is damaged/);
  terminal.press("a");
  await terminal.shows(/The run stopped: imports\[0\]/);
  app.write({ "rules/more.yaml": "gatse: []" });
  terminal.press("4");
  await terminal.shows(/rules\/more.yaml:1:1[^]*Did you mean "gates"/);
  app.write({
    "rules/more.yaml": "gates: [{ id: quick, condition: true, gate: duration < 9000, enforcement: block }]",
  });
  await terminal.shows(/· quick +block/);
  terminal.press("1");
  assert.doesNotMatch(await terminal.shows(/✓ +policy/), /more.yaml/);
  terminal.press("a");
  await terminal.shows(/Nothing is failing[^]*╭─ Runs/);
});

Deno.test("without Hurl or an editor, the rest keeps working", NEEDS_TMUX, async () => {
  using app = project({ "qanstitution.yaml": policy("http://127.0.0.1:9"), "tests/a.hurl": gets("/a") });
  Deno.symlinkSync("/bin/sh", `${app.home}/sh`);
  const command = ["env", `PATH=${app.home}`, "EDITOR=nosuch", "VISUAL=", ...fromSource()];
  using terminal = onTerminal(app, "studio", { command });
  await terminal.shows(/Install Hurl, then Ctrl-R[^]*hurl was not found on PATH/);
  terminal.press("2", "r");
  await terminal.shows(/· a.hurl[^]*GET \{\{base_url\}\}\/a[^]*The run stopped: hurl was not found/);
  terminal.press("e");
  await terminal.shows(/the editor "nosuch" was not found/);
});

Deno.test("a worker that crashes in a run is reported, and the next run has a new one", NEEDS_TMUX, async () => {
  await using api = startApi();
  using app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": gets("/hang") });
  using terminal = onTerminal(app, "studio", { command: FAULTY, env: { CRASH: "engine" } });
  await terminal.shows(/1 test/);
  terminal.press("a");
  await until(() => api.received.length === 1);
  terminal.press("x");
  await terminal.shows(/error: a worker stopped: .*crashed on purpose/);
  await until(() => processesWith(app.temp).length === 0);
  app.write({ "tests/a.hurl": gets("/a") });
  terminal.press("a");
  assert.doesNotMatch(await terminal.shows(/Nothing is failing/), /worker stopped/);
});

Deno.test("every way out restores the terminal, and leaves no process or file", NEEDS_TMUX, async (test) => {
  const ways = {
    "q, confirmed": [(terminal) => terminal.press("q", "y"), /exit 0/],
    "Ctrl-C": [(terminal) => terminal.press("C-c"), /exit 0/],
    "SIGTERM": [(terminal) => Deno.kill(terminal.pid(), "SIGTERM"), /exit 143/],
    "an exception": [(terminal) => terminal.press("x"), /error: .*crashed on purpose[^]*exit 1/, "command"],
    "a closed window": [(terminal) => terminal.tmux("kill-server")],
  };
  for (const [name, [leave, ending, CRASH = ""]] of Object.entries(ways)) {
    await test.step(name, async () => {
      await using api = startApi();
      using app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": gets("/hang") });
      using terminal = onTerminal(app, "studio", { command: FAULTY, env: { CRASH } });
      await terminal.shows(/1 test/);
      terminal.press("a");
      await until(() => api.received.length === 1);
      const pid = terminal.pid();
      leave(terminal);
      if (ending) assert.doesNotMatch(await terminal.shows(ending), /Overview/);
      if (ending) assert(terminal.isRestored());
      await until(async () => !/^[^Z]/.test((await app.exec(["ps", "-o", "stat=", "-p", String(pid)])).out));
      // A killed process takes a moment to go; one that was left would wait out its 30 seconds.
      await until(() => processesWith(app.temp).length === 0);
      assert.deepEqual(filesUnder(app.temp), []);
    });
  }
});

Deno.test("a stored result older than its test is marked, and a protected suite asks first", NEEDS_TMUX, async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "envs/prod.env": "",
    "suites/live.yaml": "env: prod\n",
    "tests/a.hurl": gets("/a"),
    "tests/b.hurl": gets("/b"),
  });
  await app.run();
  app.write({ "tests/b.hurl": gets("/status/500") });
  using terminal = onTerminal(app, "studio --watch");
  await terminal.shows(/Files have changed since the run/);
  terminal.press("2");
  await terminal.shows(/a.hurl +<?\d+ ms[^]*b.hurl +changed/);
  terminal.type(":suite live\r");
  await terminal.shows(/Run in prod\?/);
  assert.deepEqual(api.paths(), ["/a", "/b"]);
});
