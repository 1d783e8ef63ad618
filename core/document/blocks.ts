// What a report says, apart from how it is shown. Text here is raw: only renderers escape.

export type Tone = "good" | "bad" | "warn" | "muted" | "accent";

export type Span = string | { text: string; tone?: Tone; strong?: boolean; code?: boolean };
export type Inline = Span[];

export type Block =
  | { kind: "text"; spans: Inline }
  /** Labelled values. A value may span lines. */
  | { kind: "fields"; rows: [label: string, value: Span][] }
  /** A source line, with a caret when `column` is known. */
  | { kind: "excerpt"; line: number; text: string; column?: number }
  | { kind: "figures"; figures: { value: string; label: string; tone?: Tone }[] }
  | { kind: "table"; columns: string[]; rows: Row[] }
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

/** Other text in the span's style. */
export function restyled(span: Span, text: string): Span {
  return typeof span === "string" ? text : { ...span, text };
}

export function textOf(span: Span): string {
  return typeof span === "string" ? span : span.text;
}
