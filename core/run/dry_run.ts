import { policyOf } from "../policy/load.ts";
import type { Problem } from "../problems/problem.ts";
import { LATEST_RUN, REPORT_FILES, RUN_PLAN } from "../project/layout.ts";
import { renderJson } from "../reports/json.ts";
import { planReport } from "../reports/plan_report.ts";
import type { PlanReport } from "../reports/schemas/plan.ts";
import { formatsOf, resolveSelection, type RunRequest } from "../suite/selection.ts";
import { redactProblem } from "../secrets/problems.ts";
import { planRun } from "./plan.ts";
import type { RunPorts } from "./run.ts";
import { redactorFor } from "./test_secrets.ts";

export interface DryRun {
  report: PlanReport;
  notices: Problem[];
  /** What would stop the run, or keep a test from being sent. */
  problems: Problem[];
  written?: string;
  exitCode: number;
}

/** Plans a run exactly as `runTests` does, without starting Hurl. */
export async function dryRun(request: RunRequest, { files, download, shell }: Omit<RunPorts, "hurl">): Promise<DryRun> {
  const policy = await policyOf({ files, download });
  const plan = await planRun(files, policy, resolveSelection(files, request), shell);
  const formats = formatsOf(plan.selection);
  const redactor = redactorFor(plan);
  const report = planReport(plan, formats, [LATEST_RUN, ...formats.map((format) => REPORT_FILES[format])], redactor);
  const refusals = [...new Map(plan.tests.map((test) => [test.path, test])).values()].flatMap(
    ({ path, refusal }): Problem[] => {
      if (!refusal) return [];
      const { title, detail = title, line, column, source, hint } = refusal;
      return [{ file: path, line, column, excerpt: source, message: detail, hint }];
    },
  );
  const written = formats.includes("json") ? RUN_PLAN : undefined;
  if (written) files.write([[written, renderJson(report)]]);
  const redacted = (problems: Problem[]) => problems.map((problem) => redactProblem(redactor, problem));
  return {
    report,
    notices: redacted(plan.notices),
    problems: redacted([...plan.missing.map(({ problem }) => problem), ...refusals]),
    written,
    exitCode: report.status === "ready" || plan.noMatch?.expected ? 0 : 1,
  };
}
