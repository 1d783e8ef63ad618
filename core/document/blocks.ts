// What a report says, apart from how it is shown. Text here is raw: only renderers escape.
import { grouped } from "./wording.ts";

export type Tone = "good" | "bad" | "warn" | "muted" | "accent";

export type Span = string | { text: string; tone?: Tone; strong?: boolean; code?: boolean };
export type Inline = Span[];

export type Block =
  | { kind: "text"; spans: Inline }
  /** Labelled values. A value may span lines. */
  | { kind: "fields"; rows: [label: string, value: Span][] }
  /** A source line, with a caret when `column` is known. */
  | { kind: "excerpt"; line: number; text: string; column?: number }
  /** Text to be copied or read as it is, such as a command or a response. */
  | { kind: "listing"; text: string; language: "sh" | "http" | "text" }
  | { kind: "figures"; figures: { value: string; label: string; tone?: Tone }[] }
  /** Where a page can, a heat map fills each cell with its tone. */
  | { kind: "table"; columns: string[]; rows: Row[]; isHeatMap?: boolean }
  | { kind: "section"; title: Inline; blocks: Block[]; folded?: boolean; facet?: string }
  /** Where a page can, a search box and a button per facet, which narrow the rows and sections that have a facet. */
  | { kind: "filter"; placeholder: string; facets: string[] };

export interface Row {
  cells: Span[];
  facet?: string;
}

export function toned(tone: Tone, text: string): Span {
  return { text, tone };
}

export function code(text: string): Span {
  return { text, code: true };
}

export function paragraph(...spans: Inline): Block {
  return { kind: "text", spans };
}

/** Leaves out the rows that have no value. */
export function fields(rows: [label: string, value: Span | undefined][]): Block {
  return { kind: "fields", rows: rows.filter((row): row is [string, Span] => Boolean(row[1])) };
}

export function section(title: string, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [{ kind: "section", title: [{ text: title, strong: true }], blocks }] : [];
}

/** Nothing when there is no row. */
export function table(columns: string[], rows: Span[][]): Block[] {
  return rows.length > 0 ? [{ kind: "table", columns, rows: rows.map((cells) => ({ cells })) }] : [];
}

/** Says where the rest of a list that was cut short can be found. Nothing when `count` is not above 0. */
export function leftOut(count: number, where: string): Block[] {
  return count > 0 ? [paragraph(toned("muted", `… and ${grouped(count)} more, in ${where}.`))] : [];
}

/** Other text in the span's style. */
export function restyled(span: Span, text: string): Span {
  return typeof span === "string" ? text : { ...span, text };
}

export function textOf(span: Span): string {
  return typeof span === "string" ? span : span.text;
}
