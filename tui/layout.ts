import type { Inline } from "../core/document/blocks.ts";
import { inside, type Size } from "./components/panel.tsx";
import { wrapped } from "./components/text.ts";
import { isList, type Page } from "./page.ts";
import type { View } from "./state/navigation.ts";

/** Narrower than this, the list goes above the detail. */
const SIDE_BY_SIDE_COLUMNS = 110;

/** Where a page's two panels go, and their text once wrapped. A panel without a size is not shown. */
export interface Layout {
  isStacked: boolean;
  side?: Size;
  sideLines: Inline[];
  detail?: Size;
  detailLines: Inline[];
}

export function layOut({ side, detail }: Page, { focus }: View, { columns, rows }: Size): Layout {
  const isStacked = columns < SIDE_BY_SIDE_COLUMNS;
  const sideColumns = isStacked || !detail ? columns : Math.min(80, Math.floor(columns * 0.42));
  const detailColumns = isStacked ? columns : columns - sideColumns;
  const sideLines = isList(side) ? [] : wrapped(side, inside({ columns: sideColumns, rows }).columns);
  const detailLines = wrapped(detail?.blocks ?? [], inside({ columns: detailColumns, rows }).columns);
  const needed = (isList(side) ? side.length : sideLines.length) + 2;
  const sideRows = !isStacked || !detail ? rows : focus === "detail" ? 0 : Math.min(needed, Math.ceil(rows * 0.55));
  const detailRows = isStacked ? rows - sideRows : rows;
  return {
    isStacked,
    side: sideRows > 0 ? { columns: sideColumns, rows: sideRows } : undefined,
    sideLines,
    detail: detail && { columns: detailColumns, rows: detailRows },
    detailLines,
  };
}
