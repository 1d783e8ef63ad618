import assert from "node:assert/strict";
import stringWidth from "string-width";
import { startApi } from "../support/api.ts";
import { filesUnder } from "../support/files.ts";
import { finish, gets, policy, processesWith, project, until } from "../support/project.ts";
import { NEEDS_TMUX, onTerminal } from "../support/terminal.ts";

/**
 * An editor that shows how it was called, reads a line from the terminal, and runs that line as a sed script.
 * It reads late, so that it gets the line only if Studio is not reading too.
 */
const EDITOR = `#!/bin/sh
echo "editing $1 \${2##*/} in \${NODE_ENV:-no} mode"; sleep 0.3; read -r script; sed -i "$script" "$2"
`;

Deno.test("run, find the failure, open its gate, edit, and run again", NEEDS_TMUX, async () => {
  await using api = startApi();
  const gates = [["named", 'jsonpath "$.path" != "/old"']];
  using app = project({
    "qanstitution.yaml": policy(api.url, gates),
    "tests/a.hurl": gets("/a"),
    "tests/shop/b.hurl": `# entroping: tags=smoke\n${
      gets("/b")
    }GET {{base_url}}/old\nAuthorization: Bearer canary-1234\n`,
    "../editor": EDITOR,
  });
  const env = { EDITOR: `sh "${app.home}/editor"`, VISUAL: "", CI: "true" };
  using terminal = onTerminal(app, "", { columns: 130, env });
  terminal.tmux("set", "-g", "set-clipboard", "on");
  await terminal.shows(/✓ +policy +test: 1 gate[^]*✓ +tests +2 tests[^]*a runs all tests/);
  terminal.press("a");
  await terminal.shows(/1 test failing\. 3 shows why/);
  terminal.press("2", "f", "j");
  await terminal.shows(/Tests 1 of 2 · failures only[^]*✗ b.hurl #smoke/);
  terminal.press("Enter");
  const failure = await terminal.shows(/✓ 200 GET \/b[^]*✗ 200 GET \/old/);
  assert.match(
    failure,
    /4 │ GET \{\{base_url\}\}\/old[^]*expected +not string <\/old>[^]*actual +string <\/old>[^]*\{"path":"\/old"\}/,
  );
  assert.doesNotMatch(failure, /canary/);
  terminal.press("y");
  await terminal.shows(/the curl command\. Its secrets are masked/);
  assert.equal(terminal.tmux("show-buffer"), `curl --header 'Authorization: Bearer [REDACTED]' '${api.url}/old'`);

  terminal.press("o");
  await terminal.shows(/\[4 Gates\][^]*from +qanstitution.yaml:6[^]*2 passed · 1 failed/);
  terminal.press("Enter");
  await terminal.shows(/✗ tests\/shop\/b.hurl:4 +GET 200/);
  terminal.press("e");
  await terminal.shows(/editing \+4 b.hurl in no mode/);
  terminal.type("s/old/new/");
  terminal.press("Enter");
  await terminal.shows(/\[4 Gates\]/);
  terminal.press("2", "Escape");
  await terminal.shows(/b.hurl #smoke +changed/);
  terminal.press("R");
  await terminal.shows(/Nothing here has failed[^]*✓ 1 passed/);
  terminal.press("f");
  await terminal.shows(/✓ a.hurl[^]*✓ b.hurl/);
  terminal.press("1");
  await terminal.shows(/✗ ✓ +1 of 2 runs passed/);
  terminal.press("q");
  await terminal.shows(/exit 0/);
  assert.deepEqual([api.paths(), terminal.isRestored(), filesUnder(app.temp)], [
    ["/a", "/b", "/old", "/b", "/new"],
    true,
    [],
  ]);
});

Deno.test("a run shows each lane's file and can be cancelled, and the environment switched", NEEDS_TMUX, async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [], { settings: { parallel_workers: 2, env_defaults: { verb: "hang" } } }),
    "envs/prod.env": "verb=prod",
    "tests/a.hurl": gets("/{{verb}}"),
    "tests/b.hurl": gets("/{{verb}}"),
  });
  using terminal = onTerminal(app, "studio");
  await terminal.shows(/2 tests/);
  terminal.press("2", "p", "a");
  await terminal.shows(/0 of 2[^]*● tests\/a.hurl +● tests\/b.hurl/);
  await until(() => api.received.length === 2);
  terminal.press("a");
  await terminal.shows(/A run is going on\. x cancels it/);
  terminal.press("x");
  await terminal.shows(/Cancelled · 0 passed · 2 not run/);
  assert.deepEqual(processesWith(app.temp), []);

  terminal.press("v", "Down", "Enter");
  await terminal.shows(/env prod, protected/);
  terminal.press("a");
  await terminal.shows(/Run in prod\?/);
  terminal.press("n", "Space", "r", "y");
  await terminal.shows(/✓ 1 passed/);
  assert.deepEqual(api.paths(), ["/hang", "/hang", "/prod"]);
});

Deno.test(
  "resizing keeps every line straight, with wide characters, escape codes and no colour",
  NEEDS_TMUX,
  async () => {
    await using api = startApi({
      "/odd": () => new Response("\x1b[31m\x1b]0;title\x07赤\t😀".repeat(20), { status: 500 }),
    });
    using app = project({
      "qanstitution.yaml": policy(api.url),
      [`tests/${"注文".repeat(30)}😀.hurl`]: gets("/a"),
      "tests/\x1b[2Jx.hurl": gets("/odd"),
    });
    await app.run();
    using terminal = onTerminal(app, "studio", { env: { NO_COLOR: "1" } });
    await terminal.shows(/1 test failing/);
    terminal.press("2");
    for (const [columns, rows] of [[200, 60], [80, 24], [30, 8], [120, 40], [81, 50]]) {
      terminal.tmux("resize-window", "-x", String(columns), "-y", String(rows));
      if (columns === 30) await terminal.shows(/^Studio needs 40×12/);
      else {
        const framed = () => terminal.screen().split("\n").slice(1, rows - 2);
        await until(() => framed().every((line) => stringWidth(line) === columns), terminal.screen);
        const screen = await terminal.shows(
          /^ +1 Over\w* +\[2 Runs\][^]*›✗ \\u\{1b\}\[2Jx.hurl[^]*✓ 注文注文.*…[^]*\? help\n$/,
        );
        assert.equal(/┓╭/.test(screen), columns >= 120);
        if (rows > 24) assert.match(screen, /\\u\{1b\}\[31m\\u\{1b\}\]0;title\\u\{7\}赤/);
        assert(!terminal.screen("-e").includes("\x1b"));
      }
    }
  },
);

Deno.test(
  "a run in another terminal shows up, as does its being killed; read-only does nothing",
  NEEDS_TMUX,
  async () => {
    const gate = Promise.withResolvers();
    await using api = startApi({ "/held": () => gate.promise.then(() => new Response("", { status: 500 })) });
    using app = project({
      "qanstitution.yaml": policy(api.url),
      "tests/a.hurl": gets("/a"),
      "tests/b.hurl": gets("/held"),
    });
    using terminal = onTerminal(app, "studio --read-only");
    await terminal.shows(/read-only[^]*A run in another terminal shows up here/);
    terminal.press("2", "a", "r", "R", "e", "E", "v", "?");
    assert.doesNotMatch(await terminal.shows(/Go to Gates/), /Run all|Edit|Cancel/);
    assert.deepEqual([api.paths(), app.has(".entroping")], [[], false]);
    terminal.press("?");

    const other = app.start("run");
    await terminal.shows(/✓ a.hurl[^]*● b.hurl[^]*1 of 2.*in another terminal/);
    gate.resolve();
    await finish(other);
    await terminal.shows(/✗ b.hurl[^]*✗ 1 failed · 1 passed/);

    app.write({ "tests/c.hurl": gets("/hang") });
    await terminal.shows(/· c.hurl/);
    const doomed = app.start("run tests/c.hurl");
    await terminal.shows(/● c.hurl/);
    doomed.kill("SIGKILL");
    await doomed.status;
    await terminal.shows(/killed before its end/);
    await Promise.all([doomed.stdout.cancel(), doomed.stderr.cancel()]);
  },
);

Deno.test(
  "outside a project Studio offers init and the demo; without a terminal it points to run",
  NEEDS_TMUX,
  async () => {
    using app = project();
    const { code, all } = await app.entroping("studio");
    assert.deepEqual([code, all], [1, 'error: Studio needs a terminal; without one, use "entroping run".\n']);
    {
      using terminal = onTerminal(app, "");
      await terminal.shows(/i starts a project[^]*d opens the demo/);
      terminal.press("d");
      await terminal.shows(/demo-shop: 5 gates/);
      terminal.press(":");
      terminal.type("leak");
      terminal.press("Enter", "a", "3");
      await terminal.shows(/Gate no_password_hashes failed[^]*1 failed · 6 passed/);
      terminal.press("q");
      await terminal.shows(/exit 0/);
      assert.deepEqual([filesUnder(app.root), filesUnder(app.temp)], [[], []]);
    }
    using terminal = onTerminal(app, "");
    await terminal.shows(/Welcome/);
    terminal.press("i");
    for (const question of [/Project name/, /Where does/, /GitHub Actions/]) {
      await terminal.shows(question);
      terminal.press("Enter");
    }
    await terminal.shows(/my, project é: 3 gates[^]*1 test/);
  },
);
