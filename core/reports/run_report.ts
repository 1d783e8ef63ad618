import { renderTerminal } from "../document/terminal.ts";
import { HURL_EXIT } from "../hurl/output.ts";
import type { GateInfo } from "../policy/gate.ts";
import { outcomeIn, testName, type TestResult } from "../run/result.ts";
import { finishedResults, hasPassed, type RunState } from "../run/state.ts";
import { failureBlocks, failureTitle } from "./failure_document.ts";
import type { RunPart } from "./schemas/run.ts";

export type RunReport = RunPart<"report">;
export type ReportedTest = RunReport["tests"][number];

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
