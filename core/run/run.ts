import type { Block } from "../document/blocks.ts";
import type { RunEvidence } from "../evidence/evidence_of_run.ts";
import type { HurlRunner } from "../hurl/runner.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import { policyOf, requireProject } from "../policy/load.ts";
import type { Download } from "../policy/remote_imports.ts";
import { waiverNotice } from "../policy/waivers.ts";
import { type Problem, ProblemError, problemsOf } from "../problems/problem.ts";
import { HISTORY, REPORT_FILES, TIMINGS } from "../project/layout.ts";
import { runArtifacts, writeArtifacts } from "../reports/run_reports.ts";
import { redactProblem } from "../secrets/problems.ts";
import { Redactor } from "../secrets/redactor.ts";
import { wrongBaseNotice } from "../suite/base_url.ts";
import { formatsOf, resolveSelection, type RunRequest } from "../suite/selection.ts";
import { hurlProgramOf } from "./connection.ts";
import { Copies } from "./copies.ts";
import type { RunCompleted, RunEvent } from "./events.ts";
import { readHistory, renderHistory } from "./history.ts";
import { Journal, type RunListener } from "./journal.ts";
import { announce, checkedPlan, started } from "./opening.ts";
import type { RunPlan } from "./plan.ts";
import { outcomeIn } from "./result.ts";
import { runStages } from "./stages.ts";
import { finishedResults, hasPassed, type RunState } from "./state.ts";
import { redactorFor, remaskResult } from "./test_secrets.ts";
import { readTimings, renderTimings } from "./timings.ts";

/** The outside world, as a run needs it. */
export interface RunPorts {
  files: ProjectFiles;
  /** `program` is the policy's own choice of Hurl. */
  hurl(program?: string): HurlRunner;
  download: Download;
  /** The environment variables of the user's shell. */
  shell: Record<string, string>;
}

type Ending = Pick<RunCompleted, "status" | "exit_code">;

const CANCELLED: Ending = { status: "cancelled", exit_code: 130 };

/**
 * Runs the selected tests under the policy. What stops a run arrives as a `run_error` event; only the lack of a
 * project, or a fault of our own, is thrown. Reports are replaced only by a run that reached its end.
 */
export async function runTests(
  request: RunRequest,
  ports: RunPorts,
  listener: RunListener,
  signal: AbortSignal,
): Promise<RunState> {
  const startedAt = performance.now();
  const elapsed = () => Math.round(performance.now() - startedAt);
  const { files } = ports;
  requireProject(files);
  const logFailure = new AbortController();
  const journal = new Journal(files, listener, () => logFailure.abort());
  const emit = (event: RunEvent) => journal.emit(event);
  let copies: Copies | undefined;
  let removal: Promise<void> | undefined;
  let redactor = new Redactor();
  let evidence: (() => Promise<RunEvidence>) | undefined;

  const perform = async (): Promise<Ending> => {
    let selection;
    try {
      selection = resolveSelection(files, request);
    } finally {
      journal.emit(started(selection ?? request));
    }
    const policy = await policyOf(ports);
    const hurl = ports.hurl(hurlProgramOf(files, policy));
    const staged = copies = new Copies(hurl);
    const { plan, version } = await checkedPlan(policy, selection, ports, hurl, staged);
    redactor = redactorFor(plan);
    announce(emit, plan, version, redactor);
    const formats = formatsOf(selection);
    const drift = formats.includes("drift") ? await (await import("../drift/drift.ts")).startDrift(files) : undefined;
    const publish = (state: RunState, more: [string, string][], heatMap?: Block[]) => {
      const compared = drift?.conclude(state);
      if (compared) journal.emit({ event: "drift_compared", report: compared.report });
      const artifacts = [...runArtifacts(state, formats, elapsed(), heatMap), ...compared?.artifacts ?? []];
      for (const event of writeArtifacts(files, artifacts, more)) journal.emit(event);
    };
    // A merge needs a report from every shard, even one that had nothing to do.
    if (plan.noMatch?.expected && plan.shard) publish(journal.flush(), []);
    if (plan.noMatch) return { status: "no_match", exit_code: plan.noMatch.expected ? 0 : 1 };
    if (plan.missing.length > 0) throw new ProblemError(plan.missing.map(({ problem }) => problem));
    // Find out now, not after the last request, that a report has nowhere to go.
    for (const format of formats) files.realPath(REPORT_FILES[format]);

    await staged.written();
    const timings = readTimings(files);
    const knownAtStart = redactor.known;
    const place = { cwd: files.root, folder: staged.folder };
    const venue = { hurl, place, timings, redactor, emit, witness: drift?.witness };
    let isWhole;
    try {
      isWhole = await runStages(plan, venue, files, staged, AbortSignal.any([signal, logFailure.signal]));
    } finally {
      removal = staged.remove();
      if (redactor.known > knownAtStart) journal.reviseResults((result) => remaskResult(redactor, result));
    }
    for (const notice of isWhole ? [...idleWaivers(plan, journal.flush()), ...wrongBase(plan, journal.flush())] : []) {
      journal.emit({ event: "notice", ...notice });
    }
    const state = journal.flush();
    if (journal.logError) throw journal.logError;
    if (!isWhole) return CANCELLED;
    if (policy.document.sources?.spec) {
      let kept: Promise<RunEvidence> | undefined;
      evidence = () =>
        kept ??= import("../evidence/evidence_of_run.ts").then((it) => it.keepEvidence(files.root, plan, state));
    }
    const heatMap = formats.includes("html") ? (await evidence?.())?.page() : undefined;
    publish(state, [
      [TIMINGS, renderTimings(timings, finishedResults(state))],
      [HISTORY, renderHistory(readHistory(files), state, elapsed())],
    ], heatMap);
    const hasDrifted = selection.driftCheck && journal.flush().drift?.summary.drifted;
    return hasPassed(state) && !hasDrifted ? { status: "passed", exit_code: 0 } : { status: "failed", exit_code: 1 };
  };

  let ending: Ending = { status: "error", exit_code: 1 };
  try {
    ending = await perform();
  } catch (error) {
    const problems = problemsOf(error).map((problem) => redactProblem(redactor, problem));
    const error_type = error instanceof ProblemError ? "problem" : "fault";
    journal.emit({ event: "run_error", error_type, message: new ProblemError(problems).message, problems });
    if (error_type === "fault") throw error;
  } finally {
    const { finished: total, passed, failed } = journal.flush().counts;
    journal.emit({ event: "run_completed", ...ending, duration_ms: elapsed(), total, passed, failed });
    journal.flush();
    journal.close();
    await (removal ?? copies?.remove());
  }
  return evidence ? { ...journal.flush(), evidence: (await evidence()).line } : journal.flush();
}

/** Waivers that this run shows to be doing nothing, in every row of their test. */
function idleWaivers({ tests, shard }: RunPlan, { results }: RunState): Problem[] {
  const waived = tests.filter(({ waivers, row }) => waivers.length > 0 && !(row && shard));
  return [...Map.groupBy(waived, ({ waivers }) => waivers)].flatMap(([waivers, rows]) =>
    waivers.flatMap((waiver) => {
      const outcomes = rows.map(({ index }) => {
        const result = results[index];
        return result && (outcomeIn(result, waiver.rule_id) ?? (result.status === "passed" && "unmatched"));
      });
      if (outcomes.some((outcome) => outcome !== "passed" && outcome !== "unmatched")) return [];
      const says = outcomes.includes("passed")
        ? "is no longer needed: the gate passed"
        : "is unused: the gate matches no request there";
      return waiverNotice(waiver, says, "Remove it.");
    })
  );
}

function wrongBase({ tests }: RunPlan, { results }: RunState): Problem[] {
  const generated = tests.filter(({ metadata }) => metadata.values.get("source") === "openapi");
  const statuses = generated.flatMap(({ index }) =>
    results[index]?.requests.flatMap(({ status }) => status ?? []) ?? []
  );
  const isLost = statuses.length > 0 && statuses.every((status) => status === 404);
  return isLost && generated[0] ? [wrongBaseNotice(generated[0].metadata)] : [];
}
