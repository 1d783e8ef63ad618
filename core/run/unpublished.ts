import type { Policy } from "../policy/load.ts";
import { ProblemError } from "../problems/problem.ts";
import { redactProblem } from "../secrets/problems.ts";
import { Redactor } from "../secrets/redactor.ts";
import type { Selection } from "../suite/selection.ts";
import { hurlProgramOf } from "./connection.ts";
import { Copies } from "./copies.ts";
import type { RunEvent } from "./events.ts";
import type { Witness } from "./execute.ts";
import { announce, checkedPlan, started } from "./opening.ts";
import type { RunPorts } from "./run.ts";
import { runStages } from "./stages.ts";
import { foldRun, NO_RUN, type RunState } from "./state.ts";
import { redactorFor, remaskResult } from "./test_secrets.ts";
import { readTimings } from "./timings.ts";

export interface UnpublishedRun {
  policy: Policy;
  /** From `resolveSelection`. For tests that are not on disk, give their paths as `candidates`, with `drafts`. */
  selection: Selection;
  witness?: Witness;
  /** It learns the run's secrets, for a caller that keeps what the witness saw. */
  redactor?: Redactor;
  onEvent?(event: RunEvent): void;
}

/**
 * Runs tests as `runTests` does, setup and teardown included, but writes nothing: no report, log, timings or history.
 * What stops the run is thrown. The state has no `completed`; after a cancel, some tests have no result.
 */
export async function runUnpublished(run: UnpublishedRun, ports: RunPorts, signal: AbortSignal): Promise<RunState> {
  const { policy, selection, witness, redactor = new Redactor(policy.document.redaction.names) } = run;
  const { files } = ports;
  const events: RunEvent[] = [];
  const emit = (event: RunEvent) => {
    events.push(event);
    run.onEvent?.(event);
  };
  const hurl = ports.hurl(hurlProgramOf(files, policy));
  const copies = new Copies(hurl);
  try {
    emit(started(selection));
    const { plan, version } = await checkedPlan(policy, selection, ports, hurl, copies);
    announce(emit, plan, version, redactorFor(plan, redactor));
    if (plan.missing.length > 0) throw new ProblemError(plan.missing.map(({ problem }) => problem));
    await copies.written();
    const place = { cwd: files.root, folder: copies.folder };
    const venue = { hurl, place, timings: readTimings(files), redactor, emit, witness };
    if (!plan.noMatch) await runStages(plan, venue, files, copies, signal);
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    throw new ProblemError(error.problems.map((problem) => redactProblem(redactor, problem)));
  } finally {
    await copies.remove();
  }
  const state = foldRun(NO_RUN, events);
  return { ...state, results: state.results.map((result) => result && remaskResult(redactor, result)) };
}
