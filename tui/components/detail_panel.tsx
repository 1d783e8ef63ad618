import type { Inline } from "../../core/document/blocks.ts";
import { inside, Panel, type PanelProps, type Size } from "./panel.tsx";

export function lastScroll(lines: Inline[], size: Size): number {
  return Math.max(0, lines.length - inside(size).rows);
}

/** A window on wrapped lines. */
export function DetailPanel({ lines, scroll = 0, ...panel }: PanelProps & { lines: Inline[]; scroll?: number }) {
  const last = lastScroll(lines, panel.size);
  const top = Math.min(scroll, last);
  const shown = lines.slice(top, top + inside(panel.size).rows);
  const position = last > 0
    ? `${top > 0 ? "↑" : ""}${top < last ? "↓" : ""} ${top + shown.length} of ${lines.length}`
    : "";
  return <Panel {...panel} lines={shown} position={position} />;
}
