// Reads a JSON run report back.
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { parseJsonFile } from "../project/json_file.ts";
import type { RunEvent } from "../run/events.ts";
import { type Failure, isFailing, type TestResult } from "../run/result.ts";
import { foldRun, hasPassed, NO_RUN } from "../run/state.ts";
import { Redactor } from "../secrets/redactor.ts";
import { type RunPart, runSchemas } from "./schemas/run.ts";

export const REPORT_SIZE_LIMIT = 400 * MEGABYTE;

export type StoredRun = RunPart<"stored">;

export function readRunReport(files: ProjectFiles, file: string): StoredRun {
  return parseRunReport(files.read(file, REPORT_SIZE_LIMIT), file);
}

export function parseRunReport(source: string, file: string): StoredRun {
  return parseJsonFile(source, file, runSchemas().stored, "a run report", "Run the tests again to replace it.");
}

/** The events that fold into the run that the report describes. */
export function eventsOf(report: StoredRun): RunEvent[] {
  const { project, environment, run_id, selection, generated_at, hurl_version, summary, gates } = report;
  const results = report.tests.map(resultOf);
  const events: RunEvent[] = [
    {
      event: "run_started",
      run_id,
      started_at: new Date(Date.parse(generated_at) - summary.duration_ms).toJSON() ?? "",
      environment,
      selection,
      tag_filters: [],
      tag_expression: null,
      operation_ids: [],
      changed_from: null,
      report_formats: [],
      parallel: false,
      fail_fast: summary.fail_fast,
      drift_check: false,
    },
    { event: "run_planned", project, gates, lanes: 1, hurl_version, shard: report.shard },
    ...report.notices.map((notice): RunEvent => ({ event: "notice", ...notice })),
    ...results.map(({ path, phase, row, tags, operation_id = null, rule_ids }): RunEvent => {
      return { event: "test_selected", path, phase, row, tags, operation_id, rule_ids };
    }),
    ...report.not_scheduled.map((id): RunEvent => {
      return { event: "test_selected", ...id, tags: [], operation_id: null, rule_ids: [] };
    }),
    ...results.map((result, index): RunEvent => ({ event: "test_result", index, result })),
  ];
  const state = foldRun(NO_RUN, events);
  const { finished: total, passed, failed } = state.counts;
  const [status, exit_code] = hasPassed(state) ? ["passed", 0] as const : ["failed", 1] as const;
  return [...events, {
    event: "run_completed",
    status,
    exit_code,
    duration_ms: summary.duration_ms,
    total,
    passed,
    failed,
  }];
}

/** The Python Entroping lists no failures: they are made from its gate results and from Hurl's output. */
export function resultOf({ stderr, gate_results, ...result }: StoredRun["tests"][number]): TestResult {
  if (result.failures.length > 0) return result;
  const failures = gate_results.filter((it) => it.result === "failed" && it.enforcement !== "block").map(
    ({ rule_id, enforcement }): Failure => ({
      kind: "gate",
      level: enforcement,
      title: `Gate ${rule_id} failed`,
      rule_id,
    }),
  );
  if (isFailing(result.status)) {
    const detail = new Redactor().redact(stderr);
    failures.unshift({ kind: "error", level: "block", title: `Ended as ${result.status}`, detail });
  }
  return { ...result, failures };
}
