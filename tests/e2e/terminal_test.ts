import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { filesUnder } from "../support/files.ts";
import { gets, policy, processesWith, project } from "../support/project.ts";
import { NEEDS_TMUX, onTerminal } from "../support/terminal.ts";

Deno.test("a terminal shows live progress, which Ctrl-C clears without starting another test", NEEDS_TMUX, async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/a.hurl": gets("/a"),
    "tests/b.hurl": gets("/hang"),
    "tests/c.hurl": gets("/c"),
  });
  using terminal = onTerminal(app, "run");
  await terminal.shows(/✓ tests\/a.hurl.*\n━+─+ 1 of 3.*\n. tests\/b.hurl/);
  assert(terminal.screen("-e").includes("\x1b[32m"));
  terminal.press("C-c");
  assert.doesNotMatch(await terminal.shows(/Cancelled[^]*exit 130/), /1 of 3/);
  assert.deepEqual([api.paths(), processesWith(app.temp), filesUnder(app.temp)], [["/a", "/hang"], [], []]);
});

Deno.test("NO_COLOR and --ci leave a terminal without colour", NEEDS_TMUX, async () => {
  await using api = startApi();
  for (const [args, env] of [["run", { NO_COLOR: "1" }], ["run --ci", {}]]) {
    using app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": gets("/status/404") });
    using terminal = onTerminal(app, args, { env });
    await terminal.shows(/1 failed[^]*exit 1/);
    assert(!terminal.screen("-e").includes("\x1b"));
  }
});

Deno.test("init asks on a terminal, and writes nothing if cancelled", NEEDS_TMUX, async () => {
  using app = project();
  {
    using terminal = onTerminal(app, "init");
    await terminal.shows(/Project name/);
    terminal.press("C-c");
    await terminal.shows(/Nothing was written[^]*exit 130/);
    assert.deepEqual(filesUnder(app.root), []);
  }
  using terminal = onTerminal(app, "init");
  for (const [question, answer] of [[/Project name/, 'a: "b" $&'], [/Where does the API run/, "http://127.0.0.1:9/"]]) {
    await terminal.shows(question);
    terminal.type(answer);
    terminal.press("Enter");
  }
  await terminal.shows(/GitHub Actions/);
  terminal.press("y");
  await terminal.shows(/created +\.github[^]*exit 0/);
  assert.match((await app.entroping("config list")).out, /^a: "b" \$&\n[^]*base_url=http:\/\/127.0.0.1:9\n/);
});
