import { renderTerminal } from "../document/terminal.ts";
import { HURL_EXIT } from "../hurl/output.ts";
import type { GateInfo } from "../policy/gate.ts";
import type { Problem } from "../problems/problem.ts";
import { type Outcome, outcomeIn, type TestId, testName, type TestResult } from "../run/result.ts";
import { finishedResults, hasPassed, type OutcomeCounts, type RunState } from "../run/state.ts";
import type { Shard } from "../suite/shard.ts";
import { failureBlocks, failureTitle } from "./failure_document.ts";

export interface ReportedTest extends TestResult {
  /** The path, and for a data row its number and name. */
  name: string;
  execution_path: string;
  stdout: "";
  /** The failures that failed the test, as plain text. */
  stderr: string;
  gate_results: { rule_id: string; enforcement: GateInfo["enforcement"]; result: Outcome; exit_code: number }[];
}

export interface RunReport {
  schema_version: "entroping.run-report.v1";
  project: string;
  environment: string;
  run_id: string;
  selection: string;
  shard?: Shard;
  generated_at: string;
  hurl_version: string;
  summary: {
    total: number;
    passed: number;
    failed: number;
    skipped: number;
    exit_code: number;
    selected: number;
    executed: number;
    not_scheduled: number;
    fail_fast: boolean;
    duration_ms: number;
  };
  gates: (GateInfo & { outcomes: OutcomeCounts })[];
  notices: Problem[];
  tests: ReportedTest[];
  /** Those that --fail-fast kept from starting. */
  not_scheduled: TestId[];
}

export function runReport(state: RunState, now: Date, durationMs: number): RunReport {
  const { started, planned, selected, counts: { finished, passed, failed, skipped } } = state;
  const gates = planned?.gates ?? [];
  const none = { passed: 0, failed: 0, waived: 0, not_exercised: 0 };
  return {
    schema_version: "entroping.run-report.v1",
    project: planned?.project ?? "",
    environment: started?.environment ?? "",
    run_id: started?.run_id ?? "",
    selection: started?.selection ?? "",
    shard: planned?.shard,
    generated_at: now.toISOString(),
    hurl_version: planned?.hurl_version ?? "",
    summary: {
      total: finished,
      passed,
      failed,
      skipped,
      exit_code: hasPassed(state) ? 0 : 1,
      selected: selected.length,
      executed: finished,
      not_scheduled: selected.length - finished,
      fail_fast: started?.fail_fast ?? false,
      duration_ms: durationMs,
    },
    gates: gates.map((gate) => ({ ...gate, outcomes: state.gateCounts.get(gate.id) ?? none })),
    notices: state.notices,
    tests: finishedResults(state).map((test) => ({
      name: testName(test),
      ...test,
      execution_path: test.path,
      stdout: "",
      stderr: failureText(test, gates, (level) => level === "block"),
      gate_results: gates.flatMap(({ id, enforcement }) => {
        const result = outcomeIn(test, id);
        return result
          ? { rule_id: id, enforcement, result, exit_code: result === "failed" ? HURL_EXIT.assert : 0 }
          : [];
      }),
    })),
    not_scheduled: selected.flatMap(({ path, phase, row }, at) => state.results[at] ? [] : { path, phase, row }),
  };
}

export function failureText(test: TestResult, gates: GateInfo[], isWanted: (level: string) => boolean): string {
  const failures = test.failures.filter(({ level }) => isWanted(level));
  if (failures.length === 0) return "";
  const sections = failures.map((failure) => ({
    kind: "section" as const,
    title: failureTitle(failure),
    blocks: failureBlocks({ test, failure }, gates, false),
  }));
  return renderTerminal(sections, false).trimStart();
}
