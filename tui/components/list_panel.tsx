import { useRef } from "react";
import { printable } from "../../core/document/lines.ts";
import { grouped } from "../../core/document/wording.ts";
import type { List } from "../page.ts";
import { inside, Panel, type PanelProps } from "./panel.tsx";
import { spread } from "./text.ts";

/** A window on a list, which moves only when the cursor would leave it. */
export function ListPanel({ list, ...panel }: PanelProps & { list: Pick<List, "length" | "cursor" | "rowAt"> }) {
  const { columns, rows } = inside(panel.size);
  const { length, cursor } = list;
  const window = useRef(0);
  const top = window.current = Math.max(0, cursor - rows + 1, Math.min(window.current, cursor, length - rows));
  const lines = Array.from({ length: Math.min(rows, length - top) }, (_, at) => {
    const { left, right = [] } = list.rowAt(top + at);
    return spread(left.map(printable), right.map(printable), columns);
  });
  const position = length > rows ? `${grouped(cursor + 1)} of ${grouped(length)}` : undefined;
  return <Panel {...panel} lines={lines} chosen={cursor - top} position={position} />;
}
