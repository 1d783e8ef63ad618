// The lines under the panels: how the run is going, or how it ended.
import { type Inline, textOf, toned } from "../../core/document/blocks.ts";
import { linesOf, printable } from "../../core/document/lines.ts";
import { progressBar, progressFigures, runFigures } from "../../core/reports/run_summary.ts";
import { testName } from "../../core/run/result.ts";
import type { RunState } from "../../core/run/state.ts";
import { memoized } from "../state/memo.ts";
import { isRunning } from "../state/project.ts";
import type { Studio } from "../state/studio.ts";
import type { Size } from "./panel.tsx";
import { cut, inlineWidth, spread, widthOf } from "./text.ts";

const LANE_COLUMNS = 38;

export function statusLines({ project, ownRun, message }: Studio, { columns, rows }: Size): Inline[] {
  const { run, origin, outage } = project;
  const running = isRunning(project);
  const where = [run.started?.selection, origin === "elsewhere" && "in another terminal"].filter(Boolean).join(" · ");
  let line: Inline = running ? progress(run) : ownRun ? [toned("muted", "Starting…")] : ending(run);
  if (ownRun === "cancelling") line = [toned("warn", "Cancelling… "), ...line];
  if (running && run.waiting) line = [toned("warn", run.waiting)];
  if (outage) line = [toned("bad", `✗ ${outage[0]?.message}`)];
  const hasRoom = running || inlineWidth([...line, where]) < columns;
  const first = message
    ? cut([printable(toned(message.tone, message.text))], columns)
    : spread(line.map(printable), hasRoom ? [printable(toned("muted", where))] : [], columns);
  return [first, ...(running ? laneLines(run, columns, Math.floor(rows / 12)) : [])];
}

function progress(run: RunState): Inline {
  if (run.selected.length === 0) return [toned("muted", "Reading the tests…")];
  return [...progressBar(run), " ", ...progressFigures(run, Date.now() - Date.parse(run.started?.started_at ?? ""))];
}

export const ending = memoized((run: RunState): Inline => {
  const { completed, problems: [problem], noMatch } = run;
  if (!completed) return [];
  if (noMatch) return [toned("warn", noMatch)];
  if (completed.status === "error") return [toned("bad", `✗ The run stopped${problem ? `: ${problem.message}` : ""}`)];
  const marks = { passed: toned("good", "✓ "), cancelled: toned("warn", "Cancelled · ") };
  const mark = completed.status === "passed" || completed.status === "cancelled"
    ? marks[completed.status]
    : toned("bad", "✗ ");
  return [mark, ...linesOf([runFigures(run, completed.duration_ms)], widthOf).flatMap(({ spans }) => spans)];
});

/** Each lane keeps its place, so that the panels above do not move as lanes fall idle. */
function laneLines({ planned, lanes, selected }: RunState, columns: number, mostRows: number): Inline[] {
  const count = planned?.lanes ?? 0;
  const across = Math.min(
    count,
    Math.max(Math.floor(columns / LANE_COLUMNS), Math.ceil(count / Math.max(1, mostRows))),
  );
  const width = Math.floor(columns / across);
  const cell = (lane: number) => {
    const path = textOf(printable(testName(selected[lanes[lane] ?? -1] ?? { path: "" })));
    const name = widthOf(path) > width - 3 ? path.slice(path.lastIndexOf("/") + 1) : path;
    return spread(
      lane >= count ? [] : name ? [toned("accent", "● "), name] : [toned("muted", "○ idle")],
      [],
      width - 1,
    );
  };
  return Array.from(
    { length: count && Math.ceil(count / across) },
    (_, row) => Array.from({ length: across }, (_, column) => [...cell(row * across + column), " "]).flat(),
  );
}
