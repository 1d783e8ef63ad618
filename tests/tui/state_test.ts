import assert from "node:assert/strict";
import * as fc from "fast-check";
import stringWidth from "string-width";
import { paragraph, textOf } from "../../core/document/blocks.ts";
import { differenceBlocks } from "../../tui/components/diff.ts";
import { spread, wrapped } from "../../tui/components/text.ts";
import { treeRows } from "../../tui/screens/runs/tree.ts";
import { navigate, START, trailOf } from "../../tui/state/navigation.ts";
import { foldProject, isRunning, UNKNOWN_PROJECT } from "../../tui/state/project.ts";
import { runOf } from "../support/runs.ts";

const fold = (...updates) => updates.reduce(foldProject, UNKNOWN_PROJECT);
const statuses = ({ results }) =>
  [...results.values()].map(({ result, isOutdated }) => `${result.path} ${result.status}${isOutdated ? "?" : ""}`);
const text = (spans) => spans.map(textOf).join("");

Deno.test("a rerun replaces only its own results, unless it is in another environment", () => {
  const first = runOf({ a: "failed", b: "passed" });
  assert.deepEqual(statuses(fold(first, runOf({ a: "passed" }))), ["tests/a.hurl passed", "tests/b.hurl passed"]);
  assert.deepEqual(statuses(fold(first, runOf({ a: "passed" }, "staging"))), ["tests/a.hurl passed"]);
  const second = runOf({ b: "failed" });
  const together = fold({ ...first, events: [...first.events, ...second.events] });
  assert.deepEqual([statuses(together), together.run.counts.finished], [
    ["tests/a.hurl failed", "tests/b.hurl failed"],
    1,
  ]);
});

Deno.test("saving outdates results, deleting removes them, and a later mask replaces them", () => {
  const run = runOf({ a: "failed", b: "passed" });
  const listed = (...names) => ({
    kind: "facts",
    facts: { tests: names.map((name) => ({ path: `tests/${name}.hurl` })) },
  });
  const saved = (everything) => ({ kind: "saved", environments: [], tests: ["tests/a.hurl"], everything });
  assert.deepEqual(statuses(fold(run, saved(false))), ["tests/a.hurl failed?", "tests/b.hurl passed"]);
  assert.deepEqual(statuses(fold(run, saved(true))), ["tests/a.hurl failed?", "tests/b.hurl passed?"]);
  assert.deepEqual(statuses(fold(listed("a", "b"), run, listed("b"))), ["tests/b.hurl passed"]);
  const result = { ...run.events.find((it) => it.result).result, requests: [] };
  const revised = fold(run, { ...run, events: [{ event: "result_revised", index: 0, result }] });
  assert.deepEqual([revised.results.get("tests/a.hurl").result, revised.run.counts.finished], [result, 2]);
});

Deno.test("an outage ends the run that was going on", () => {
  const run = runOf({ a: "passed" });
  const unfinished = { ...run, events: run.events.slice(0, -1) };
  assert(isRunning(fold(unfinished)));
  assert.equal(fold(unfinished, { kind: "outage", problems: [{ message: "gone" }] }).run.completed.status, "error");
});

Deno.test("Esc undoes one thing at a time, and each pane keeps its place", () => {
  const route = () => {};
  let navigation = [
    { kind: "open", route },
    { kind: "view", change: { filter: "x", focus: "detail", failuresOnly: true } },
    { kind: "pane", pane: "Gates" },
    { kind: "pane", pane: "Overview" },
  ].reduce(navigate, START);
  const steps = Array.from({ length: 5 }, () => {
    const [{ view: { focus, filter, failuresOnly } }, ...earlier] = trailOf(
      navigation = navigate(navigation, { kind: "back" }),
    );
    return [focus, filter, failuresOnly, earlier.length].join();
  });
  assert.deepEqual(steps, ["list,x,true,1", "list,,true,1", "list,,false,1", "list,,false,0", "list,,false,0"]);
});

Deno.test("the tree nests folders, and a folded one keeps its tests", () => {
  const tests = ["tests/a.hurl", "tests/a/b/c.hurl", "tests/a/d.hurl", "tests/ab/e.hurl"].map((path) => ({ path }));
  const shown = (...folded) =>
    treeRows(tests, new Set(folded)).map(({ depth, name, tests }) => `${depth}${name}:${tests.length}`).join(" ");
  assert.equal(shown(), "0a.hurl:1 0a:2 1b:1 2c.hurl:1 1d.hurl:1 0ab:1 1e.hurl:1");
  assert.equal(shown("tests/a"), "0a.hurl:1 0a:2 0ab:1 1e.hurl:1");
});

Deno.test("wrapped text fits and loses nothing, and a row is exactly as wide as asked", async () => {
  const words = fc.array(fc.constantFrom("a", "word ", " ", "注", "😀", "e\u0301", "👨‍👩‍👧", "x".repeat(30), "✓"), {
    maxLength: 30,
  })
    .map((parts) => parts.join(""));
  await fc.assert(
    fc.property(words, words, fc.integer({ min: 14, max: 60 }), (first, second, columns) => {
      const lines = wrapped([paragraph(first, { text: second, tone: "bad" })], columns).map(text);
      assert(lines.every((line) => stringWidth(line) <= columns));
      assert.equal(lines.join("").replaceAll(" ", ""), (first + second).replaceAll(" ", ""));
      assert.equal(stringWidth(text(spread([first], [second], columns))), columns);
    }),
    { seed: 7, numRuns: 300 },
  );
});

Deno.test("long values that nearly agree get a diff", () => {
  const lead = "The quick brown fox jumps over the lazy ";
  assert.equal(text(wrapped(differenceBlocks(`${lead}dog`, `${lead}cat`), 100)[1]), `  ${lead}[-dog-]{+cat+}`);
  assert.deepEqual([differenceBlocks("dog", "cat"), differenceBlocks(lead, "z".repeat(50))], [[], []]);
});
