import picocolors from "picocolors";
import { type Block, type Inline, type Span, textOf } from "./blocks.ts";
import { visible } from "./visible.ts";

const COLOURS = { good: "green", bad: "red", warn: "yellow", muted: "dim", accent: "cyan" } as const;
const EXCERPT_WIDTH = 160;
const palettes = [picocolors.createColors(false), picocolors.createColors(true)] as const;

export function renderTerminal(blocks: Block[], colour: boolean): string {
  return blocks.flatMap((block) => linesOf(block, colour)).map((line) => `${line.trimEnd()}\n`).join("");
}

/** Always one line. */
export function renderInline(spans: Inline, colour: boolean): string {
  return spans.map((span) => paint(oneLine(textOf(span)), span, colour)).join("");
}

function oneLine(text: string): string {
  return visible(text).replaceAll("\n", "\\n");
}

function paint(text: string, span: Span, colour: boolean): string {
  if (typeof span === "string" || text === "") return text;
  const palette = palettes[colour ? 1 : 0];
  const coloured = span.tone ? palette[COLOURS[span.tone]](text) : text;
  return span.strong ? palette.bold(coloured) : coloured;
}

function linesOf(block: Block, colour: boolean): string[] {
  const muted = (text: string) => paint(text, { text, tone: "muted" }, colour);
  switch (block.kind) {
    case "text":
      return [renderInline(block.spans, colour)];
    case "fields": {
      const width = Math.max(...block.rows.map(([label]) => label.length));
      // The bar keeps a later line of a value from starting a line, where CI would read "::" as a command.
      return block.rows.flatMap(([label, value]) =>
        visible(textOf(value)).split("\n").map((line, at) =>
          muted(at === 0 ? `${label.padEnd(width)}  ` : `${" ".repeat(width)}│ `) + paint(line, value, colour)
        )
      );
    }
    case "excerpt": {
      const { text, column } = excerptWindow(block.text, block.column);
      const gutter = String(block.line);
      const lines = [muted(`${gutter} │ `) + oneLine(text)];
      if (column === undefined) return lines;
      const lead = oneLine(text.slice(0, column - 1)).replace(/[^\t]/gu, " ");
      return [
        ...lines,
        `${muted(`${" ".repeat(gutter.length)} │ `)}${lead}${paint("^", { text, tone: "bad" }, colour)}`,
      ];
    }
    case "figures":
      return [
        block.figures.map(({ value, label, tone }) => renderInline([{ text: `${value} ${label}`, tone }], colour))
          .join(muted(" · ")),
      ];
    case "table": {
      const header = block.columns.map((text): Span => ({ text, tone: "muted" }));
      const rows = [...(block.columns.some(Boolean) ? [header] : []), ...block.rows.map(({ cells }) => cells)];
      const widthOf = (span: Span | undefined) => oneLine(textOf(span ?? "")).length;
      const widths = block.columns.map((_, at) => rows.reduce((most, cells) => Math.max(most, widthOf(cells[at])), 0));
      return rows.map((cells) =>
        cells.map((cell, at) => renderInline([cell], colour) + " ".repeat((widths[at] ?? 0) - widthOf(cell))).join("  ")
      );
    }
    case "section":
      return [
        "",
        renderInline(block.title, colour),
        ...block.blocks.flatMap((inner) => linesOf(inner, colour)).map((line) => `  ${line}`),
      ];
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
