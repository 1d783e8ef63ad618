import { type Block, paragraph, section, toned } from "../../core/document/blocks.ts";
import { renderTerminal } from "../../core/document/terminal.ts";
import { counted, grouped } from "../../core/document/wording.ts";
import { driftDocument } from "../../core/drift/drift_document.ts";
import { DRIFT_CANDIDATE, LATEST_RUN } from "../../core/project/layout.ts";
import { groupBlock, groupFailures } from "../../core/reports/failure_document.ts";
import { problemBlock } from "../../core/reports/problem_document.ts";
import { gateTable, runFigures } from "../../core/reports/run_summary.ts";
import { finishedResults, hasPassed, type RunState } from "../../core/run/state.ts";

const MOST_GROUPS = 15;

/** What follows the list of tests: each cause of failure once, the gates, and the totals. */
export function runEnding(state: RunState, verbose: boolean, colour: boolean): string {
  const notes = state.notices.map((notice) => problemBlock("note", notice));
  if (state.noMatch) return renderTerminal([paragraph(state.noMatch), ...notes], colour);
  if (state.counts.finished === 0 && state.completed?.status === "error") return renderTerminal(notes, colour);
  return renderTerminal([
    ...causes(state, verbose),
    ...gates(state),
    ...drift(state, verbose),
    ...notes,
    paragraph(),
    ...totals(state),
  ], colour);
}

function causes(state: RunState, verbose: boolean): Block[] {
  const groups = groupFailures(finishedResults(state))
    .filter(([{ failure }]) => failure.level === "block" || failure.level === "warn");
  const shown = verbose ? groups : groups.slice(0, MOST_GROUPS);
  const blocks: Block[] = shown.map((group) => groupBlock(group, state.planned?.gates ?? [], verbose));
  if (shown.length === groups.length) return blocks;
  const more = `… and ${counted(groups.length - shown.length, "other cause")}; --verbose or --report html shows all.`;
  return [...blocks, paragraph(), paragraph(toned("muted", more))];
}

function gates(state: RunState): Block[] {
  const shown = state.planned?.gates.filter(({ enforcement }) => enforcement !== "audit_only") ?? [];
  if (shown.length === 0 || state.completed?.status === "cancelled") return [];
  return [{
    kind: "section",
    title: [{ text: "Gates", strong: true }, toned("muted", ", by request")],
    blocks: [gateTable(state, shown)],
  }];
}

function drift({ drift, artifacts }: RunState, verbose: boolean): Block[] {
  if (!drift) return [];
  const next = artifacts.includes(DRIFT_CANDIDATE) && drift.findings.length > 0
    ? [paragraph(toned("muted", "To make this run the baseline: entroping report promote-drift-baseline"))]
    : [];
  return section("Drift", [...driftDocument(drift, verbose ? Infinity : MOST_GROUPS), ...next]);
}

function totals(state: RunState): Block[] {
  const { completed, counts, selected, artifacts } = state;
  const reports = artifacts.filter((path) => path !== LATEST_RUN);
  const remarks = [
    completed?.status === "cancelled" && toned("warn", "Cancelled. The earlier reports were left as they were."),
    completed?.status === "failed" && counts.failed === 0 && !hasPassed(state) &&
    toned("bad", "Every request was skipped, so nothing was proved."),
    completed?.status === "failed" && counts.finished < selected.length &&
    toned(
      "muted",
      `Stopped at the first failure, after ${grouped(counts.finished)} of ${counted(selected.length, "test")}.`,
    ),
    completed?.status === "failed" && hasPassed(state) && toned("bad", "The tests passed, but the drift check failed."),
    reports.length > 0 && toned("muted", `Wrote ${reports.join(", ")}`),
  ];
  return [runFigures(state, completed?.duration_ms), ...remarks.flatMap((remark) => remark ? paragraph(remark) : [])];
}
