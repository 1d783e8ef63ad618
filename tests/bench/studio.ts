import { SOURCE_ROOT } from "../support/files.ts";
import { median, timed } from "./measure.ts";
import { onPty } from "./pty.ts";

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

function firstFrame(text) {
  return async ({ command, cwd }) => {
    await using terminal = onPty(command, cwd);
    const [startedAt, drawnAt] = await Promise.all([terminal.drawn("started"), terminal.drawn(text)]);
    return drawnAt - startedAt;
  };
}

/** Opens the Runs pane on the first test, and lets Studio finish reading the project. */
function inRunsPane(use) {
  return async ({ command, cwd }) => {
    await using terminal = onPty(command, cwd);
    await terminal.drawn("gates, 0 imports");
    await terminal.press("2j", "#bench");
    await pause(300);
    return await use(terminal);
  };
}

/** The median time from a key that moves the cursor until the next test's detail is drawn. */
async function moveCursor(terminal, goesOn = (count) => count < 40) {
  const times = [];
  while (goesOn(times.length)) {
    const [key, item] = times.length % 2 ? ["k", 1] : ["j", 2];
    // Ink rewrites only the changed end of the detail's bold title.
    times.push(await terminal.press(key, `\x1b[1m${item}.hurl`));
    await pause(45);
  }
  return median(times);
}

async function moveCursorInRun(terminal) {
  let isOver = false;
  terminal.drawn("in all").then(() => isOver = true);
  await terminal.press("a", "cancel");
  return moveCursor(terminal, () => !isOver);
}

async function bytesWhileIdle(terminal) {
  await terminal.press("a", "in all");
  await pause(1000);
  const before = terminal.bytes;
  await pause(5000);
  return terminal.bytes - before;
}

export async function benchStudio(harness) {
  const { work, entroping } = harness;
  const deno = Deno.execPath();
  const bundle = ["bundle", "--minify", "--code-splitting", "--external", "react-devtools-core", "--outdir", work];
  await timed({ command: [deno, ...bundle, "tests/bench/empty_ink.ts"], cwd: SOURCE_ROOT });
  const command = [entroping, "studio", "--parallel"];
  const large = { cwd: harness.project("large", 10_000).entroping.cwd, command, rounds: 5 };
  const small = { cwd: harness.project("ten", 10).entroping.cwd, command, rounds: 5 };
  const empty = {
    cwd: work,
    command: ["env", "NODE_ENV=production", deno, "run", "-A", "empty_ink.js"],
    how: firstFrame("empty app"),
  };
  for (const warmUp of [empty, { ...small, how: firstFrame("10 tests") }]) await harness.measure(warmUp);

  const ratio = await harness.compare({
    "an empty Ink app, first frame": empty,
    "Studio, first frame with 10,000 tests": { ...large, how: firstFrame("10,000 tests"), rounds: 7 },
    "a key, 10 tests": { ...small, how: inRunsPane(moveCursor) },
    "a key, 10,000 tests": { ...large, how: inRunsPane(moveCursor) },
    "a key, 10,000 tests, during their run": { ...large, how: inRunsPane(moveCursorInRun), requests: 20_000 },
    "10,000 tests run from Studio": { ...large, how: inRunsPane((it) => it.press("a", "in all")), requests: 20_000 },
    "10,000 tests run from the CLI": { ...large, command: [entroping, "run", "--parallel"], requests: 20_000 },
  });
  return [
    [
      "times an empty Ink app's start",
      ratio("Studio, first frame with 10,000 tests", "an empty Ink app, first frame"),
      "≤",
      3,
    ],
    ["times a key's time with 10 tests", ratio("a key, 10,000 tests", "a key, 10 tests"), "≤", 2],
    ["  during a run", ratio("a key, 10,000 tests, during their run", "a key, 10 tests"), "≤", 2],
    ["times the CLI's run", ratio("10,000 tests run from Studio", "10,000 tests run from the CLI"), "≤", 1.2],
    ["bytes drawn in 5 idle seconds", await harness.measure({ ...large, how: inRunsPane(bytesWhileIdle) }), "≤", 0],
  ];
}
