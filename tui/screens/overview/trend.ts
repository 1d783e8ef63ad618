import { type Block, paragraph, toned } from "../../../core/document/blocks.ts";
import { counted, elapsed, grouped, moment } from "../../../core/document/wording.ts";
import type { PastRun } from "../../../core/run/history.ts";

const CHARTED = 24;
const LISTED = 20;
const BARS = "▁▂▃▄▅▆▇█";

function markOf({ passed, failed }: PastRun) {
  return failed === 0 && passed > 0 ? toned("good", "✓") : toned("bad", "✗");
}

/** A verdict and a bar of time for each recent run, oldest first. */
export function trendBlocks(history: PastRun[]): Block[] {
  const runs = history.slice(-CHARTED);
  if (runs.length < 2) return [];
  const longest = Math.max(1, ...runs.map(({ duration_ms }) => duration_ms));
  const bar = ({ duration_ms }: PastRun) => `${BARS[Math.round(duration_ms / longest * (BARS.length - 1))]} `;
  const clean = runs.filter(({ passed, failed }) => failed === 0 && passed > 0).length;
  return [
    paragraph(
      ...runs.flatMap((run) => [markOf(run), " "]),
      toned("muted", ` ${clean} of ${counted(runs.length, "run")} passed`),
    ),
    paragraph(toned("accent", runs.map(bar).join("")), toned("muted", ` longest ${elapsed(longest)}`)),
  ];
}

export function historyTable(history: PastRun[]): Block {
  const rows = history.slice(-LISTED).reverse().map((run) => ({
    cells: [
      markOf(run),
      toned("muted", moment(run.started_at)),
      run.failed > 0 ? toned("bad", `${grouped(run.failed)} failed`) : `${grouped(run.passed)} passed`,
      toned("muted", elapsed(run.duration_ms)),
      toned("muted", `${run.environment} · ${run.selection}`),
    ],
  }));
  return { kind: "table", columns: ["", "", "", "", ""], rows };
}
