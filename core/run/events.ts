import type { DriftReport } from "../drift/formats.ts";
import type { GateInfo } from "../policy/gate.ts";
import type { Problem } from "../problems/problem.ts";
import type { ReportFormat } from "../project/layout.ts";
import type { Shard } from "../suite/shard.ts";
import type { TestId, TestResult } from "./result.ts";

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
  drift_check: boolean;
}

export interface RunPlanned {
  event: "run_planned";
  project: string;
  gates: GateInfo[];
  lanes: number;
  hurl_version: string;
  shard?: Shard;
}

export interface TestSelected extends TestId {
  event: "test_selected";
  tags: string[];
  operation_id: string | null;
  rule_ids: string[];
}

export interface ArtifactWritten {
  event: "artifact_written";
  path: string;
  artifact_type: "latest-run" | `${ReportFormat}-report` | "drift-baseline-candidate";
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
  /** Why nothing seems to happen: the service is not ready, or a cancelled run is tearing down. */
  | { event: "run_waiting"; message: string }
  | { event: "lane_changed"; lane: number; index: number | null }
  | { event: "test_result"; index: number; result: TestResult }
  /** The result again, masked with secrets that were learned after it. It is not logged: the log is rewritten. */
  | { event: "result_revised"; index: number; result: TestResult }
  | { event: "drift_compared"; report: DriftReport }
  | ArtifactWritten
  | { event: "selection_no_match"; message: string; selected_count: 0; skipped_count: number; discovered_count: number }
  | { event: "run_error"; error_type: string; message: string; problems: Problem[] }
  | RunCompleted;

/** Stands in for the ending of a run whose process or worker has died. */
export const BROKEN_OFF: RunCompleted = {
  event: "run_completed",
  status: "error",
  exit_code: 1,
  duration_ms: 0,
  total: 0,
  passed: 0,
  failed: 0,
};
