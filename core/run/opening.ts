// How every run begins, whether or not it is published.
import type { HurlRunner } from "../hurl/runner.ts";
import { hurlSupport } from "../hurl/version.ts";
import type { Policy } from "../policy/load.ts";
import { ProblemError } from "../problems/problem.ts";
import { DEFAULT_ENVIRONMENT } from "../project/layout.ts";
import { verifyGates } from "../replay/verify_gates.ts";
import { redactGate } from "../secrets/policy.ts";
import { redactProblem } from "../secrets/problems.ts";
import type { Redactor } from "../secrets/redactor.ts";
import { describeSelection, type RunRequest, type Selection } from "../suite/selection.ts";
import { hurlProgramOf } from "./connection.ts";
import type { Copies } from "./copies.ts";
import type { RunEvent, RunStarted } from "./events.ts";
import { planRun, type RunPlan } from "./plan.ts";
import { plannedGateIds } from "./prepare.ts";
import type { RunPorts } from "./run.ts";

/** The plan, once Hurl is known to be fit for it, with Hurl's version. */
export async function checkedPlan(
  policy: Policy,
  selection: Selection,
  { files, shell }: Pick<RunPorts, "files" | "shell">,
  hurl: HurlRunner,
  copies: Copies,
): Promise<{ plan: RunPlan; version: string }> {
  // Hurl examines the gates while the tests are read.
  const [support, verified, planned] = await Promise.allSettled([
    hurl.version("hurl").then((line) => hurlSupport(line, hurlProgramOf(files, policy))),
    verifyGates(hurl, policy.gates),
    planRun(files, policy, selection, shell, (index, text) => copies.add(index, text)),
  ]);
  const { version = "", problem } = settled(support);
  if (problem) throw new ProblemError(problem);
  settled(verified);
  return { plan: settled(planned), version };
}

function settled<T>(result: PromiseSettledResult<T>): T {
  if (result.status === "rejected") throw result.reason;
  return result.value;
}

export function started(request: RunRequest): RunStarted {
  return {
    event: "run_started",
    run_id: crypto.randomUUID(),
    started_at: new Date().toISOString(),
    environment: request.env ?? DEFAULT_ENVIRONMENT,
    selection: describeSelection(request),
    tag_filters: request.tags ?? [],
    tag_expression: request.tagExpression ?? null,
    operation_ids: request.operationIds ?? [],
    changed_from: request.changedFrom ?? null,
    report_formats: request.reports ?? [],
    parallel: request.parallel ?? false,
    fail_fast: request.failFast ?? false,
    drift_check: request.driftCheck ?? false,
  };
}

export function announce(
  emit: (event: RunEvent) => void,
  plan: RunPlan,
  hurl_version: string,
  redactor: Redactor,
): void {
  const gates = plan.gates.map(({ info }) => redactGate(redactor, info));
  const { policy: { document: { project } }, lanes, shard } = plan;
  emit({ event: "run_planned", project, gates, lanes, hurl_version, shard });
  for (const notice of plan.notices) emit({ event: "notice", ...redactProblem(redactor, notice) });
  for (const test of plan.tests) {
    const { path, metadata: { tags, values, phase } } = test;
    const row = test.row && { file: test.row.file, line: test.row.line };
    const operation_id = values.get("operation_id") ?? null;
    emit({ event: "test_selected", path, phase, row, tags, operation_id, rule_ids: plannedGateIds(test) });
  }
  if (!plan.noMatch) return;
  const discovered_count = plan.selection.candidates.length;
  const counts = { selected_count: 0, skipped_count: discovered_count, discovered_count } as const;
  emit({ event: "selection_no_match", message: plan.noMatch.message, ...counts });
}
