// The parts of a run's summary that the terminal and the HTML report share.
import { type Block, type Inline, type Span, type Tone, toned } from "../document/blocks.ts";
import { counted, elapsed, grouped } from "../document/wording.ts";
import type { GateInfo } from "../policy/gate.ts";
import type { Outcome, TestResult, TestStatus } from "../run/result.ts";
import type { RunState } from "../run/state.ts";

export const STATUS_MARKS: Record<TestStatus, { text: string; tone: Tone }> = {
  passed: { text: "✓", tone: "good" },
  failed: { text: "✗", tone: "bad" },
  timeout: { text: "✗", tone: "bad" },
  error: { text: "✗", tone: "bad" },
  blocked: { text: "⊘", tone: "bad" },
  skipped: { text: "○", tone: "muted" },
};

const OUTCOME_MARKS = { passed: "✓", failed: "✗", waived: "~", not_exercised: "○" };

/** How an outcome of this gate is shown. `count` replaces the mark. */
export function outcomeSpan(outcome: Outcome, { enforcement }: GateInfo, count?: number): Span {
  const failedTone = ({ block: "bad", warn: "warn", audit_only: "muted" } as const)[enforcement];
  const tone = ({ passed: "good", failed: failedTone, waived: "muted", not_exercised: "muted" } as const)[outcome];
  return toned(tone, `${count === undefined ? OUTCOME_MARKS[outcome] : grouped(count)} ${outcome.replace("_", " ")}`);
}

export function warningsIn({ failures }: TestResult): number {
  return failures.filter(({ level }) => level === "warn").length;
}

export function resultLine(result: TestResult): Inline {
  const { status, path, duration_ms, retry, requests } = result;
  const warnings = warningsIn(result);
  const remarks = [
    requests.length > 0 && elapsed(duration_ms),
    status !== "passed" && status !== "failed" && status,
    retry && counted(retry.attempts.length, "attempt"),
  ];
  return [
    STATUS_MARKS[status],
    ` ${path}  `,
    toned("muted", remarks.filter(Boolean).join(", ")),
    toned("warn", warnings > 0 ? `  ${counted(warnings, "warning")}` : ""),
  ];
}

/** One row per gate, with how its checks ended. */
export function gateTable(
  { gateCounts }: RunState,
  gates: GateInfo[],
  extra: (gate: GateInfo) => Span[] = () => [],
  extraColumns: string[] = [],
): Block {
  const outcomes = (Object.keys(OUTCOME_MARKS) as Outcome[])
    .filter((outcome) => gates.some(({ id }) => gateCounts.get(id)?.[outcome]));
  const rows = gates.map((gate) => {
    const counts = gateCounts.get(gate.id);
    const results = counts
      ? outcomes.map((outcome) => counts[outcome] > 0 ? outcomeSpan(outcome, gate, counts[outcome]) : "")
      : [toned("warn", "matched no request"), ...outcomes.slice(1).map(() => "")];
    return { cells: [gate.id, toned("muted", gate.enforcement), ...extra(gate), ...results] };
  });
  const lead = extraColumns.length > 0 ? ["Gate", "Level", ...extraColumns, "Requests"] : ["", "", ""];
  return { kind: "table", columns: [...lead, ...outcomes.slice(1).map(() => "")], rows };
}

export function runFigures(state: RunState, durationMs?: number): Block {
  const { counts: { passed, failed, skipped, finished }, selected, results } = state;
  let warnings = 0;
  let unstable = 0;
  for (const result of results) {
    warnings += result ? warningsIn(result) : 0;
    if (result?.status === "passed" && result.retry) unstable++;
  }
  const figure = (count: number, label: string, tone: Tone) =>
    count > 0 ? [{ value: grouped(count), label, tone }] : [];
  return {
    kind: "figures",
    figures: [
      ...figure(failed, "failed", "bad"),
      { value: grouped(passed), label: "passed", tone: passed > 0 ? "good" : "muted" },
      ...figure(unstable, "passed only on a retry", "warn"),
      ...figure(skipped, "skipped", "muted"),
      ...figure(selected.length - finished, "not run", "muted"),
      ...figure(warnings, warnings === 1 ? "warning" : "warnings", "warn"),
      ...(durationMs === undefined ? [] : [{ value: elapsed(durationMs), label: "in all" }]),
    ],
  };
}
