import assert from "node:assert/strict";
import { render } from "ink-testing-library";
import { App } from "../../tui/app.tsx";
import { Session } from "../../tui/session.ts";
import { GATE, runOf } from "../support/runs.ts";

const OK = { status: "ok", message: "fine", problems: [] };
const WAIVER = {
  test: "tests/old.hurl",
  rule_id: "quick",
  issue_id: "API-7",
  expires: "2001-01-01",
  reason: "Slow disk",
};
const settle = () => new Promise((resume) => setTimeout(resume, 40));
/** React's scheduler keeps timers of its own. */
const INK = { sanitizeOps: false, sanitizeResources: false };

/** Studio on a project that is only data. `calls` is what it asked the outside world to do. */
async function studio(tests, updates = [], { gates = [GATE], readOnly = false } = {}) {
  const calls = [];
  const record = (name) => (...args) => Promise.resolve(void calls.push([name, ...args]));
  const session = new Session({}, {
    root: "/project",
    readOnly,
    openEngine: () => ({ api: { follow: () => new Promise(() => {}), run: record("run") } }),
    desktop: { edit: record("edit") },
  });
  session.connect();
  const facts = {
    isProject: true,
    tests: Object.entries(tests).map(([name, tags]) => ({ path: `tests/${name}.hurl`, tags })),
    hurl: OK,
    policyCheck: OK,
    environments: [],
    suites: [{ name: "nightly" }],
    policy: { project: "p", gates, waivers: [WAIVER], notices: [], protectedEnvironments: [] },
  };
  session.dispatch({ kind: "project", actions: [{ kind: "facts", facts }, ...updates] });
  const app = render(<App session={session} />);
  await settle();
  return {
    calls,
    async press(...inputs) {
      for (const input of inputs) {
        app.stdin.write(input);
        await settle();
      }
      return app.lastFrame();
    },
    [Symbol.dispose]: app.unmount,
  };
}

Deno.test("each empty pane says why, and which key to press", INK, async () => {
  using empty = await studio({}, [], { gates: [] });
  assert.match(await empty.press(), /Save a .hurl file under tests\/, and 2 will show it/);
  assert.match(await empty.press("2"), /There is no .hurl file in tests\//);
  assert.match(await empty.press("3"), /No results yet\. a runs all tests/);
  assert.match(await empty.press("4"), /The policy has no gate\. E opens it/);
  using passing = await studio({ a: [] }, [runOf({ a: "passed" })]);
  assert.match(await passing.press("3"), /No test has a failure or a warning/);
  assert.match(await passing.press("2f"), /Nothing here has failed\. f shows everything again/);
  assert.match(await passing.press("/zq\r"), /Nothing matches "zq"\. Esc clears the filter/);
});

Deno.test("only the visible rows of 10,000 are drawn, and the cursor reaches the last", INK, async () => {
  const names = Array.from({ length: 10_000 }, (_, at) => `t${String(at).padStart(4, "0")}`);
  using app = await studio(Object.fromEntries(names.map((name) => [name, []])));
  const screen = await app.press("2G");
  assert.match(screen, /›· t9999.hurl[^]*10,000 of 10,000/);
  assert(screen.split("\n").length <= 60);
});

Deno.test("r runs the row, what the filter leaves of a folder, or what is marked", INK, async () => {
  using app = await studio({ "shop/a": ["smoke"], "shop/b": [], z: [] });
  await app.press("2r", "/#smoke\r", "r", "\x1b", "G k r", ":nightly\r");
  assert.deepEqual(app.calls.map(([, { paths, suite }]) => paths ?? suite), [
    ["tests/shop"],
    ["tests/shop/a.hurl"],
    ["tests/z.hurl", "tests/shop/b.hurl"],
    "nightly",
  ]);
});

Deno.test("a cause lists where it occurs, and a gate its origin, waivers and failures", INK, async () => {
  using app = await studio({ a: [], b: [], c: [] }, [runOf({ a: "failed", b: "passed", c: "failed" })]);
  assert.match(await app.press("3"), /✗ Gate quick failed +2 tests/);
  assert.match(await app.press("\r", "j"), /✗ tests\/a.hurl:1[^]*›✗ tests\/c.hurl:1/);
  assert.match(await app.press("\r"), /›✗ 200 GET \/c/);
  assert.match(
    await app.press("o"),
    /final: no importing[^]*rules\/speed.yaml:4[^]*1 passed · 2 failed[^]*expired 2001-01-01 +API-7/,
  );
  await app.press("e");
  assert.deepEqual(app.calls, [["edit", "/project/rules/speed.yaml", 4]]);
});

Deno.test(
  "the footer, the help and the palette follow the keymap, and pasted text is never a command",
  INK,
  async () => {
    using app = await studio({ a: [] });
    assert.match(
      await app.press("2"),
      /r run +e edit +a run all +w watch +\/ filter +f failures +: commands +\? help$/,
    );
    assert.match(await app.press("R"), /No test is failing/);
    assert.match(await app.press("?"), /r +Run this file/);
    await app.press("?", "\x1b[200~arq\x1b[201~");
    assert.match(await app.press("/", "\x1b[200~a.hu\x1b[201~"), /Tests 1 of 1 · \/a.hu/);
    assert.deepEqual(app.calls, []);
    using viewer = await studio({ a: [] }, [], { readOnly: true });
    assert.doesNotMatch(await viewer.press("2:"), /Run |Edit|Switch/);
  },
);
