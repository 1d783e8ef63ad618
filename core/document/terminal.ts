import picocolors from "picocolors";
import type { Block, Inline, Span } from "./blocks.ts";
import { linesOf, printable } from "./lines.ts";

const COLOURS = { good: "green", bad: "red", warn: "yellow", muted: "dim", accent: "cyan" } as const;
/** GitHub Actions obeys a line that starts with "::". */
const COMMAND_START = /^(\s*):(?=:)/;
const palettes = [picocolors.createColors(false), picocolors.createColors(true)] as const;

export function renderTerminal(blocks: Block[], colour: boolean): string {
  return linesOf(blocks, (text) => text.length)
    .map(({ lead, spans }) => `${paint([...lead, ...spans], colour).trimEnd().replace(COMMAND_START, "$1\\u{3a}")}\n`)
    .join("");
}

/** Always one line. */
export function renderInline(spans: Inline, colour: boolean): string {
  return paint(spans.map(printable), colour);
}

/** For spans that are already printable. */
export function paint(spans: Inline, colour: boolean): string {
  const palette = palettes[colour ? 1 : 0];
  const painted = (span: Span) => {
    if (typeof span === "string") return span;
    const coloured = span.tone && span.text ? palette[COLOURS[span.tone]](span.text) : span.text;
    return span.strong && coloured ? palette.bold(coloured) : coloured;
  };
  return spans.map(painted).join("");
}
