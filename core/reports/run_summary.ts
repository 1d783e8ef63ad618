// The parts of a run's summary that the terminal, Studio and the HTML report share.
import { type Block, type Inline, type Span, type Tone, toned } from "../document/blocks.ts";
import { counted, elapsed, grouped } from "../document/wording.ts";
import type { GateInfo } from "../policy/gate.ts";
import { type Outcome, OUTCOMES, testName, type TestResult, type TestStatus } from "../run/result.ts";
import type { RunState } from "../run/state.ts";

export const STATUS_MARKS: Record<TestStatus, { text: string; tone: Tone }> = {
  passed: { text: "✓", tone: "good" },
  failed: { text: "✗", tone: "bad" },
  timeout: { text: "✗", tone: "bad" },
  error: { text: "✗", tone: "bad" },
  blocked: { text: "⊘", tone: "bad" },
  skipped: { text: "○", tone: "muted" },
};

const BAR_WIDTH = 24;
const OUTCOME_MARKS = { passed: "✓", failed: "✗", waived: "~", not_exercised: "○" };

export function outcomeMark(outcome: Outcome, { enforcement }: GateInfo): { text: string; tone: Tone } {
  const failed = ({ block: "bad", warn: "warn", audit_only: "muted" } as const)[enforcement];
  return {
    text: OUTCOME_MARKS[outcome],
    tone: outcome === "passed" ? "good" : outcome === "failed" ? failed : "muted",
  };
}

/** How an outcome of this gate is shown. `count` replaces the mark. */
export function outcomeSpan(outcome: Outcome, gate: GateInfo, count?: number): Span {
  const { text, tone } = outcomeMark(outcome, gate);
  return toned(tone, `${count === undefined ? text : grouped(count)} ${outcome.replace("_", " ")}`);
}

export function warningsIn({ failures }: TestResult): number {
  return failures.filter(({ level }) => level === "warn").length;
}

export function resultLine(result: TestResult): Inline {
  const { status, phase, duration_ms, retry, requests } = result;
  const warnings = warningsIn(result);
  const remarks = [
    phase,
    requests.length > 0 && elapsed(duration_ms),
    status !== "passed" && status !== "failed" && status,
    retry && counted(retry.attempts.length, "attempt"),
  ];
  return [
    STATUS_MARKS[status],
    ` ${testName(result)}  `,
    toned("muted", remarks.filter(Boolean).join(", ")),
    toned("warn", warnings > 0 ? `  ${counted(warnings, "warning")}` : ""),
  ];
}

/** One row per gate, with how its checks ended. */
export function gateTable(
  { gateCounts }: Pick<RunState, "gateCounts">,
  gates: GateInfo[],
  extra: (gate: GateInfo) => Span[] = () => [],
  extraColumns: string[] = [],
): Block {
  const outcomes = OUTCOMES.filter((outcome) => gates.some(({ id }) => gateCounts.get(id)?.[outcome]));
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

export function progressBar({ counts, selected }: RunState): Inline {
  const filled = Math.floor(BAR_WIDTH * counts.finished / selected.length);
  return [
    toned(counts.failed > 0 ? "bad" : "good", "━".repeat(filled)),
    toned("muted", "─".repeat(BAR_WIDTH - filled)),
  ];
}

export function progressFigures({ counts, selected }: RunState, elapsedMs: number): Inline {
  return [
    `${grouped(counts.finished)} of ${grouped(selected.length)}`,
    toned("bad", counts.failed > 0 ? ` · ${grouped(counts.failed)} failed` : ""),
    toned("muted", ` · ${elapsed(elapsedMs)}`),
  ];
}

export function runFigures(state: RunState, durationMs?: number): Block {
  const { counts: { passed, failed, skipped, finished }, selected, results } = state;
  let warnings = 0;
  let unstable = 0;
  let blocked = 0;
  for (const result of results) {
    warnings += result ? warningsIn(result) : 0;
    if (result?.status === "passed" && result.retry) unstable++;
    if (result?.status === "blocked") blocked++;
  }
  const figure = (count: number, label: string, tone: Tone) =>
    count > 0 ? [{ value: grouped(count), label, tone }] : [];
  return {
    kind: "figures",
    figures: [
      ...figure(failed - blocked, "failed", "bad"),
      ...figure(blocked, "blocked", "bad"),
      { value: grouped(passed), label: "passed", tone: passed > 0 ? "good" : "muted" },
      ...figure(unstable, "passed only on a retry", "warn"),
      ...figure(skipped, "skipped", "muted"),
      ...figure(selected.length - finished, "not run", "muted"),
      ...figure(warnings, warnings === 1 ? "warning" : "warnings", "warn"),
      ...(durationMs === undefined ? [] : [{ value: elapsed(durationMs), label: "in all" }]),
    ],
  };
}
