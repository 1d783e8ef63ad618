import { posix } from "node:path";
import { commandLine, counted } from "../document/wording.ts";
import { TESTS_FOLDER } from "../project/layout.ts";
import { addedTags, MOST_NAMED } from "./generatable.ts";
import type { Grid, Slot } from "./grid.ts";
import { deepenCall, type Means, type Way, WAYS } from "./means.ts";
import type { Row } from "./rows.ts";
import type { NextStep } from "./schema.ts";

/** Where the command will be typed, and what it is to put first. */
export interface Outlook {
  cwd: string;
  baseRef?: string;
  changed: Set<Row>;
}

export const REASONS: Record<Way, string> = {
  run: "its test has not run as it is now",
  contract: "no answer has been checked against the spec",
  auth: "it has not been called without credentials",
  generate: "no test exercises it, but one can be generated",
  faults: "its dependency has not been made to fail",
  strength: "its asserts have not been audited",
};

const PURPOSES: Record<Way, string> = {
  run: "Runs tests that have no current result",
  contract: "Checks the answers to read-only tests against the spec",
  auth: "Sends each protected GET once, without credentials",
  generate: "Generates tests from the spec, and runs some",
  faults: "Makes a dependency fail under read-only tests",
  strength: "Runs tests once, and replays broken answers to them",
};

/** The gaps that the cheapest of these ways would close: of changed operations, if it can close any of theirs. */
export function cheapest<W extends Way>(
  means: Map<Slot, Means>,
  changed: Set<Row>,
  ways: readonly W[],
): { way: W; gaps: [Slot, string[]][] } | undefined {
  for (const isWanted of [(row: Row) => changed.has(row), () => true]) {
    for (const way of ways) {
      const gaps = [...means].flatMap(([slot, it]): [Slot, string[]][] =>
        it.way === way && isWanted(slot.row) ? [[slot, it.tests]] : []
      );
      if (gaps.length > 0) return { way, gaps };
    }
  }
}

/** The calls of entroping that take this way, with these tests. */
export function callsFor({ survey }: Grid, way: Way, tests: string[], { cwd, baseRef }: Outlook): string[][] {
  const paths = tests.map((path) => posix.relative(cwd, survey.files.absolute(path)).replace(/^-/, "./-"));
  if (way === "run") return [survey.call("run", ...paths)];
  if (way === "generate") {
    const tags = addedTags(survey).flatMap((tag) => ["--tag", tag]);
    return [["architect", "build", "--new", ...tags], survey.call("run", ...paths)];
  }
  if (way === "strength") return [survey.call("architect", "audit", "--focus", "strength", ...paths)];
  return [[...deepenCall(survey, way), ...baseRef === undefined ? [] : ["--base-ref", baseRef]]];
}

export function nextStep(grid: Grid, means: Map<Slot, Means>, outlook: Outlook): NextStep | undefined {
  const { way, gaps = [] } = cheapest(means, outlook.changed, WAYS) ?? {};
  if (!way) return undefined;
  const { prospects, survey: { sources } } = grid;
  const byUse = Map.groupBy(gaps.flatMap(([, tests]) => tests.slice(0, 1)), (test) => test);
  const named = [...byUse].sort(([, a], [, b]) => b.length - a.length).slice(0, MOST_NAMED).map(([test]) => test)
    .sort();
  const isUrgent = gaps.some(([{ row }]) => outlook.changed.has(row));
  // One test that lacks a variable stops a whole run.
  const takesAll = byUse.size > MOST_NAMED && way !== "generate" && !isUrgent &&
    sources.keys().every((path) =>
      path.startsWith(`${TESTS_FOLDER}/`) &&
      (grid.runs.get(path)?.every((it) => !it.stopped) || !prospects.of(path).hindrance)
    );
  const isExperiment = way === "contract" || way === "auth" || way === "faults";
  const count = takesAll || isExperiment
    ? gaps.length
    : gaps.filter(([, tests]) => tests.some((it) => named.includes(it))).length;
  const calls = callsFor(grid, way, takesAll ? [] : named, outlook);
  const reason = `${PURPOSES[way]}, to close ${counted(count, "gap")}${isUrgent ? " in changed operations" : ""}.`;
  return { command: commandLine(...calls), calls, reason, gaps: count, read_only: isExperiment };
}
