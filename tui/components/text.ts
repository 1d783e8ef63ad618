// Fits styled text to columns. Ink would do it too, but then could not be told which lines are in view.
import stringWidth from "string-width";
import { type Block, type Inline, restyled, type Span, textOf } from "../../core/document/blocks.ts";
import { linesOf } from "../../core/document/lines.ts";

/** Every character in these ranges takes one column: ASCII, arrows, box drawing, blocks and our marks. */
const NARROW = /^[ -~·…›←-↓─-▟▸▾■○●⊘✓✗]*$/;
const segmenter = new Intl.Segmenter();

export function widthOf(text: string): number {
  return NARROW.test(text) ? text.length : stringWidth(text);
}

export function inlineWidth(spans: Inline): number {
  return spans.reduce((sum: number, span) => sum + widthOf(textOf(span)), 0);
}

/** The longest start of the text that fits. */
function head(text: string, columns: number): string {
  if (NARROW.test(text.slice(0, columns + 1))) return text.slice(0, Math.max(0, columns));
  let used = 0;
  for (const { segment, index } of segmenter.segment(text)) {
    if ((used += widthOf(segment)) > columns) return text.slice(0, index);
  }
  return text;
}

function withoutTabs(span: Span): Span {
  return textOf(span).includes("\t") ? restyled(span, textOf(span).replaceAll("\t", "  ")) : span;
}

/** Ends in an ellipsis if it was too long. */
export function cut(inline: Inline, columns: number): Inline {
  const spans = inline.map(withoutTabs);
  if (inlineWidth(spans) <= columns) return spans;
  const kept: Inline = [];
  let room = columns - 1;
  for (const span of spans) {
    const text = head(textOf(span), room);
    if (text !== textOf(span)) return columns > 0 ? [...kept, restyled(span, `${text}…`)] : [];
    kept.push(span);
    room -= widthOf(text);
  }
  return kept;
}

/** `left`, then `right` against the far edge. `right` gives way first, down to a third of the room. */
export function spread(left: Inline, right: Inline, columns: number): Inline {
  const end = cut(right, Math.max(Math.floor(columns / 3), columns - inlineWidth(left) - 1));
  const endWidth = inlineWidth(end);
  const start = cut(left, columns - (endWidth && endWidth + 1));
  return [...start, " ".repeat(Math.max(0, columns - inlineWidth(start) - endWidth)), ...end];
}

/** The blocks as lines no wider than `columns`, broken between words where there is one. */
export function wrapped(blocks: Block[], columns: number): Inline[] {
  const lines = linesOf(blocks, widthOf).flatMap(({ lead, spans }) => {
    const indent = inlineWidth(lead);
    // A lead that leaves no room to hang under is wrapped with the rest.
    if (indent > columns - 12) return breakUp([...lead, ...spans], columns);
    return breakUp(spans, columns - indent).map((line, at) => [...(at === 0 ? lead : [" ".repeat(indent)]), ...line]);
  });
  return lines[0] && inlineWidth(lines[0]) === 0 ? lines.slice(1) : lines;
}

function breakUp(spans: Inline, columns: number): Inline[] {
  const lines: Inline[] = [];
  let line: Inline = [];
  let room = columns;
  for (const span of spans.map(withoutTabs)) {
    for (let rest = textOf(span); rest;) {
      let text = head(rest, room);
      if (text !== rest && rest[text.length] !== " ") {
        const wordStart = text.lastIndexOf(" ") + 1;
        const wordFitsBelow = widthOf(/\S*/.exec(rest.slice(wordStart, wordStart + columns + 1))?.[0] ?? "") <= columns;
        if (wordFitsBelow) text = text.slice(0, wordStart);
      }
      if (!text && room === columns) text = [...rest][0] ?? "";
      line.push(restyled(span, text));
      room -= widthOf(text);
      if (text === rest) break;
      rest = rest.slice(text.length).replace(/^ /, "");
      lines.push(line);
      [line, room] = [[], columns];
    }
  }
  return line.length > 0 || lines.length === 0 ? [...lines, line] : lines;
}
