import { spansLines } from "../hurl/variables.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import { loadTest, type TestFile } from "../suite/test_file.ts";
import type { Copies } from "./copies.ts";
import { Execution, type Venue } from "./execute.ts";
import type { RunPlan } from "./plan.ts";
import { type PlannedTest, prepareTest } from "./prepare.ts";
import { awaitReadiness } from "./readiness.ts";
import { isFailing } from "./result.ts";
import { NOTHING_SENT, SetupOutcome } from "./setup.ts";

const CLEANING_UP = "Cancelled. The teardown still runs; a second Ctrl-C ends it.";

/**
 * Waits for the service, then runs the setup, the tests and the teardown. Resolves to false if `signal` cut it short.
 * Once anything has been sent, the teardown runs however the rest ends.
 */
export async function runStages(
  plan: RunPlan,
  venue: Venue,
  files: ProjectFiles,
  copies: Copies,
  signal: AbortSignal,
): Promise<boolean> {
  if (!await awaitReadiness(plan, venue, signal)) return false;
  const { setup = [], tests = [], teardown = [] } = Object.groupBy(plan.tests, (it) => it.metadata.phase ?? "tests");
  const outcome = new SetupOutcome(plan);
  let hasFailure = false;
  // A teardown that runs on its own is meant for what an earlier run has left.
  let hasSent = teardown.length === plan.tests.length;
  let parsed: TestFile | undefined;

  /** Plans a test again if the setup's values change its copy or its gates. */
  const settled = (test: PlannedTest): PlannedTest => {
    const isNeedless = test.plan && test.metadata.phase === "teardown" && !hasSent;
    const refusal = outcome.blockOf(test) ?? (isNeedless ? NOTHING_SENT : undefined);
    if (refusal) return { ...test, plan: undefined, refusal };
    const needsOption = (name: string) => spansLines(outcome.variables.get(name) ?? { text: "" });
    if (!test.plan?.awaitsSetup && !test.plan?.needs?.keys().some(needsOption)) return test;
    if (parsed?.path !== test.path) parsed = loadTest(files, test.path, test.source);
    const rules = { ...plan, variables: outcome.variables, promised: new Map() };
    return prepareTest(
      files,
      { ...parsed, row: test.row },
      test.index,
      rules,
      (index, text) => copies.add(index, text),
    );
  };

  const runStage = async (planned: PlannedTest[], signal?: AbortSignal) => {
    const phase = planned[0]?.metadata.phase;
    const failFast = Boolean(plan.selection.failFast) && phase !== "teardown";
    const all = tests.length < plan.tests.length ? planned.map(settled) : planned;
    await copies.written();
    // What the setup blocked is reported even when its failure has stopped the run.
    const isStopped = failFast && hasFailure;
    const stage = {
      tests: isStopped ? all.filter(({ refusal }) => refusal?.kind === "blocked") : all,
      lanes: phase ? 1 : plan.lanes,
      failFast: failFast && !isStopped,
    };
    const execution = new Execution(
      { ...plan, variables: outcome.variables },
      stage,
      venue,
      (test, status, captures) => {
        hasFailure ||= isFailing(status);
        if (phase === "setup") outcome.record(test, status, captures);
      },
    );
    return execution.run(signal).finally(() => hasSent ||= execution.hasSent);
  };

  const announce = () => teardown.length > 0 && venue.emit({ event: "run_waiting", message: CLEANING_UP });
  signal.addEventListener("abort", announce);
  using _ = { [Symbol.dispose]: () => signal.removeEventListener("abort", announce) };
  let isWhole = true;
  try {
    for (const stage of Map.groupBy(setup, ({ path }) => path).values()) {
      // Hurl tells a file's captures only at its end, and the teardown needs them. Data rows hand on none.
      const mustEnd = teardown.length > 0 && !stage[0]?.row;
      isWhole &&= !signal.aborted && await runStage(stage, mustEnd ? undefined : signal);
    }
    isWhole &&= await runStage(tests, signal);
  } finally {
    if (teardown.length > 0) {
      outcome.dropDefaults();
      isWhole = await runStage(teardown) && isWhole;
    }
  }
  return isWhole;
}
