import type { GateInfo } from "../policy/gate.ts";
import type { Problem } from "../problems/problem.ts";
import type { ReportFormat } from "../project/layout.ts";
import type { TestResult } from "./result.ts";

export interface RunStarted {
  event: "run_started";
  run_id: string;
  started_at: string;
  environment: string;
  selection: string;
  tag_filters: string[];
  tag_expression: string | null;
  operation_ids: string[];
  changed_from: string | null;
  report_formats: ReportFormat[];
  parallel: boolean;
  fail_fast: boolean;
  drift_check: false;
}

export interface RunPlanned {
  event: "run_planned";
  project: string;
  gates: GateInfo[];
  lanes: number;
  hurl_version: string;
}

export interface TestSelected {
  event: "test_selected";
  path: string;
  tags: string[];
  operation_id: string | null;
  rule_ids: string[];
}

export interface RunCompleted {
  event: "run_completed";
  status: "passed" | "failed" | "error" | "no_match" | "cancelled";
  exit_code: number;
  duration_ms: number;
  total: number;
  passed: number;
  failed: number;
}

/** A run is one stream of these, from `run_started` to exactly one `run_completed`. `index` counts selected tests. */
export type RunEvent =
  | RunStarted
  | RunPlanned
  | TestSelected
  | ({ event: "notice" } & Problem)
  | { event: "lane_changed"; lane: number; index: number | null }
  | { event: "test_result"; index: number; result: TestResult }
  /** The result again, masked with secrets that were learned after it. It is not logged: the log is rewritten. */
  | { event: "result_revised"; index: number; result: TestResult }
  | { event: "artifact_written"; path: string; artifact_type: "latest-run" | `${ReportFormat}-report` }
  | { event: "selection_no_match"; message: string; selected_count: 0; skipped_count: number; discovered_count: number }
  | { event: "run_error"; error_type: string; message: string; problems: Problem[] }
  | RunCompleted;
