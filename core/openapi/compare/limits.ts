// Compares the keywords that limit the values of a type.
import type { Flat } from "../flatten.ts";
import type { JsonType } from "../spec.ts";
import type { AddDifference, Direction } from "./difference.ts";

interface Limit {
  type?: JsonType;
  keys: (keyof Flat)[];
  /** Whether the first allows all that the second does. */
  covers(wide: Flat, narrow: Flat): boolean;
}

/** They say how to show a text, and allow any. */
const DISPLAY_FORMATS = /^(?:password|string|text|textarea|html|markdown|commonmark)$/;
/** For a format, those that allow nothing more. */
const COVERED_FORMATS = new Map([
  ["int64", /^(?:|u?int(?:8|16|32))$/],
  ["double", /^(?:|float|int32|int64)$/],
  ["url", /^uri$/],
  ["uri", /^url$/],
  ["uri-reference", /^ur[il]$/],
  ["iri", /^ur[il]$/],
  ["idn-email", /^email$/],
  ["idn-hostname", /^hostname$/],
]);

const LIMITS: Limit[] = [
  ...([["string", "Length"], ["array", "Items"], ["array", "Contains"], ["object", "Properties"]] as const).flatMap(
    ([type, noun]): Limit[] => {
      const [least, most] = [`min${noun}`, `max${noun}`] as const;
      return [
        { type, keys: [least], covers: (wide, narrow) => (wide[least] ?? 0) <= (narrow[least] ?? 0) },
        { type, keys: [most], covers: (wide, narrow) => (wide[most] ?? Infinity) >= (narrow[most] ?? Infinity) },
      ];
    },
  ),
  bound(1, "minimum", "exclusiveMinimum"),
  bound(-1, "maximum", "exclusiveMaximum"),
  {
    type: "number",
    keys: ["multipleOf"],
    covers(wide, narrow) {
      const times = (narrow.multipleOf ?? (isWhole(narrow) ? 1 : NaN)) / (wide.multipleOf ?? NaN);
      return !wide.multipleOf || Number.isInteger(Number(times.toPrecision(12)));
    },
  },
  { type: "string", keys: ["pattern"], covers: (wide, narrow) => !wide.pattern || wide.pattern === narrow.pattern },
  { type: "array", keys: ["uniqueItems"], covers: (wide, narrow) => !wide.uniqueItems || Boolean(narrow.uniqueItems) },
  {
    keys: ["format"],
    covers: (wide, narrow) =>
      !formatOf(wide) || wide.format === narrow.format ||
      Boolean(COVERED_FORMATS.get(formatOf(wide))?.test(formatOf(narrow))),
  },
];

/** `mayBe` says whether both schemas allow a type. */
export function compareLimits(
  before: Flat,
  after: Flat,
  direction: Direction,
  mayBe: (type: JsonType) => boolean,
  add: AddDifference,
): void {
  for (const { type, keys, covers } of LIMITS) {
    if (keys.every((key) => before[key] === after[key]) || (type && !mayBe(type))) continue;
    const [hasLost, hasGained] = [!covers(after, before), !covers(before, after)];
    if (!hasLost && !hasGained) continue;
    const stated = (flat: Flat) =>
      keys.flatMap((key) => flat[key] === undefined ? [] : `${key} ${flat[key]}`).join(" and ") || `no ${keys[0]}`;
    const says = `had ${stated(before)}, and has ${stated(after)}`;
    if (direction === "request") add(hasLost ? "narrowed" : "widened", says);
    // A client parses by the format, so another one is as good as another type.
    else add(!hasGained ? "narrowed" : keys[0] === "format" && formatOf(after) ? "retyped" : "widened", says);
  }
  const [was, is] = [before, after].map((flat) =>
    flat.enum && new Set(flat.enum.map((value) => JSON.stringify(value)))
  );
  const [lost, gained] = [[...was?.difference(is ?? was) ?? []], [...is?.difference(was ?? is) ?? []]];
  if (lost.length > 0 || (is && !was)) {
    add("narrowed", was ? `may no longer be ${lost.join(", ")}` : "is now limited to a list of values");
  }
  if (gained.length > 0 || (was && !is)) {
    add("widened", is ? `may now be ${gained.join(", ")}` : "is no longer limited to a list of values");
  }
}

/** `sign` turns an upper bound into a lower one. */
function bound(sign: number, closed: "minimum" | "maximum", open: "exclusiveMinimum" | "exclusiveMaximum"): Limit {
  const edgeOf = (flat: Flat) => {
    const [from, above] = [sign * (flat[closed] ?? -sign * Infinity), sign * (flat[open] ?? -sign * Infinity)];
    return isWhole(flat)
      ? { at: Math.max(Math.ceil(from), Math.floor(above) + 1), isOpen: false }
      : { at: Math.max(from, above), isOpen: above >= from && isFinite(above) };
  };
  const covers = (wide: Flat, narrow: Flat) => {
    const [outer, inner] = [edgeOf(wide), edgeOf(narrow)];
    return outer.at < inner.at || (outer.at === inner.at && (!outer.isOpen || inner.isOpen));
  };
  return { type: "number", keys: [closed, open], covers };
}

function isWhole({ type }: Flat): boolean {
  return Boolean(type?.includes("integer") && !type.includes("number"));
}

function formatOf({ format = "" }: Flat): string {
  return DISPLAY_FORMATS.test(format) ? "" : format;
}
