import { Text } from "ink";
import { createContext, use } from "react";
import { type Inline, type Span, textOf } from "../../core/document/blocks.ts";
import { paint } from "../../core/document/terminal.ts";

/** Only the terminal's own sixteen colours are used, and no background, so light and dark themes both work. */
export const Colour = createContext(false);

/** One row of the screen, with `edge` at both ends. Its spans are printable, and fit. */
export function Line({ spans, edge = "", inverse }: { spans: Inline; edge?: Span; inverse?: boolean }) {
  const colour = use(Colour);
  const ends = paint([edge], colour);
  const text = colour && inverse ? `\x1b[7m${spans.map(textOf).join("")}\x1b[27m` : paint(spans, colour);
  return <Text wrap="truncate">{ends + text + ends || " "}</Text>;
}
