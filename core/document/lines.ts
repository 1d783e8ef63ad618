import { type Block, type Inline, restyled, type Span, textOf, toned } from "./blocks.ts";
import { visible } from "./visible.ts";

/** A line for a terminal, its text printable. When it is wrapped, `spans` hang under their own start. */
export interface Line {
  lead: Inline;
  spans: Inline;
}

/** The columns that a text takes. */
export type Measure = (text: string) => number;

const EXCERPT_WIDTH = 160;

/** With nothing that would act on a terminal or start another line. */
export function printable(span: Span): Span {
  return restyled(span, oneLine(textOf(span)));
}

function oneLine(text: string): string {
  // CI runners obey "##[" and "##vso[" anywhere in a line.
  return visible(text).replaceAll("\n", "\\n").replace(/#(?=#(?:vso)?\[)/g, "\\u{23}");
}

export function linesOf(blocks: Block[], measure: Measure): Line[] {
  return blocks.flatMap((block) => blockLines(block, measure));
}

function blockLines(block: Block, measure: Measure): Line[] {
  const line = (spans: Inline, lead = ""): Line => ({ lead: [toned("muted", lead)], spans: spans.map(printable) });
  switch (block.kind) {
    case "text":
      return [line(block.spans)];
    case "fields": {
      const width = Math.max(...block.rows.map(([label]) => label.length));
      // The bar keeps a later line of a value from starting a line, where CI would read "::" as a command.
      return block.rows.flatMap(([label, value]) =>
        visible(textOf(value)).split("\n").map((text, at) =>
          line([restyled(value, text)], at === 0 ? `${label.padEnd(width)}  ` : `${" ".repeat(width)}│ `)
        )
      );
    }
    case "excerpt": {
      const { text, column } = excerptWindow(block.text, block.column);
      const gutter = String(block.line);
      const source = line([text], `${gutter} │ `);
      if (column === undefined) return [source];
      const indent = oneLine(text.slice(0, column - 1)).replace(/[^\t]+/g, (run) => " ".repeat(measure(run)));
      return [source, line([indent, toned("bad", "^")], `${" ".repeat(gutter.length)} │ `)];
    }
    case "listing":
      return visible(block.text).split("\n").map((text) => line([text], "│ "));
    case "figures":
      return [line(block.figures.flatMap(({ value, label, tone }, at) => [
        toned("muted", at > 0 ? " · " : ""),
        { text: `${value} ${label}`, tone },
      ]))];
    case "table": {
      const header = block.columns.map((text) => toned("muted", text));
      const rows = [...(block.columns.some(Boolean) ? [header] : []), ...block.rows.map(({ cells }) => cells)];
      const widthOf = (span: Span | undefined) => measure(oneLine(textOf(span ?? "")));
      const widths = block.columns.map((_, at) => rows.reduce((most, cells) => Math.max(most, widthOf(cells[at])), 0));
      return rows.map((cells) => {
        const spans = cells.flatMap((cell, at) => [printable(cell), " ".repeat((widths[at] ?? 0) - widthOf(cell) + 2)]);
        return { lead: spans.slice(0, -2), spans: spans.slice(-2, -1) };
      });
    }
    case "section": {
      const body = linesOf(block.blocks, measure).map(({ lead, spans }) => ({ lead: ["  ", ...lead], spans }));
      return [line([]), line(block.title), ...body];
    }
    case "filter":
      return [];
  }
}

/** Of a very long line, only the part around the caret. */
function excerptWindow(text: string, column?: number): { text: string; column?: number } {
  if (text.length <= EXCERPT_WIDTH) return { text, column };
  const start = Math.max(0, (column ?? 0) - EXCERPT_WIDTH / 2);
  const end = start + EXCERPT_WIDTH;
  const before = start > 0 ? "…" : "";
  return {
    text: `${before}${text.slice(start, end)}${end < text.length ? "…" : ""}`,
    column: column && column - start + before.length,
  };
}
