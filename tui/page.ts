// What a pane shows, apart from how it is laid out. Text here is raw: the components make it printable.
import type { Block, Inline } from "../core/document/blocks.ts";
import type { Binding } from "./keymap.ts";
import type { Session } from "./session.ts";
import type { View } from "./state/navigation.ts";
import type { Studio } from "./state/studio.ts";

export interface Pane {
  name: string;
  route: Route;
}

/** Makes a page from the current state, so an open page stays live. */
export type Route = (studio: Studio, view: View, session: Session) => Page;

export interface Detail {
  title: string;
  blocks: Block[];
}

/** `left` is cut to make room for `right`. */
export interface Row {
  left: Inline;
  right?: Inline;
}

export interface List {
  length: number;
  cursor: number;
  keyAt(index: number): string;
  rowAt(index: number): Row;
}

export interface Page {
  title: Inline;
  /** What stands beside the detail: a list, or text. */
  side: List | Block[];
  /** Absent when the list is empty; `side` then says why, and which key to press. */
  detail?: Detail;
  /** Whether `/` and failures-only apply. */
  narrows?: { failures: boolean };
  bindings: Binding[];
}

export interface ListSource<Item> {
  title: Inline;
  items: Item[];
  keyOf(item: Item): string;
  rowOf(item: Item): Row;
  detailOf(item: Item): Detail;
  bindingsOf(item: Item): Binding[];
  /** Where the cursor starts. */
  isFirst?(item: Item): boolean;
  /** Why there is nothing to list, when narrowing is not the reason. */
  empty: Block[];
  narrows?: Page["narrows"];
}

/** Only the visible rows, and the chosen item's detail, are ever made. */
export function listPage<Item>(view: View, source: ListSource<Item>): Page {
  const { title, items, keyOf, narrows } = source;
  const cursor = cursorIn(view, source);
  const item = items[cursor];
  if (item === undefined) return { title, narrows, side: whyEmpty(view, source.empty), bindings: [] };
  const side: List = {
    length: items.length,
    cursor,
    keyAt: (index) => keyOf(items[index] as Item),
    rowAt: (index) => source.rowOf(items[index] as Item),
  };
  return { title, narrows, side, detail: source.detailOf(item), bindings: source.bindingsOf(item) };
}

function cursorIn<Item>({ cursor }: View, { items, keyOf, isFirst }: ListSource<Item>): number {
  if (!cursor) return Math.max(0, isFirst ? items.findIndex(isFirst) : 0);
  const expected = items[cursor.index];
  if (expected !== undefined && keyOf(expected) === cursor.key) return cursor.index;
  const moved = items.findIndex((item) => keyOf(item) === cursor.key);
  return moved === -1 ? Math.min(cursor.index, items.length - 1) : moved;
}

function whyEmpty({ filter, failuresOnly }: View, otherwise: Block[]): Block[] {
  if (filter) return [advice(`Nothing matches "${filter}".`, "Esc", "clears the filter")];
  return failuresOnly ? [advice("Nothing here has failed.", "f", "shows everything again")] : otherwise;
}

/** A sentence, then the key to press. */
export function advice(sentence: string, key: string, does: string): Block {
  return {
    kind: "text",
    spans: [sentence && `${sentence} `, { text: key, tone: "accent", strong: true }, ` ${does}.`],
  };
}

/** Whether the text has every word of the filter, in any letter case. */
export function filterFor(filter: string): (text: string) => boolean {
  const words = filter.toLowerCase().split(" ").filter(Boolean);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

export function isList(side: Page["side"]): side is List {
  return !Array.isArray(side);
}
