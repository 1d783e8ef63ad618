// Compares schemas by what they allow, so that moving or renaming a definition is no change.
import { branchesOf, type Flat, flatten, typeOf } from "./flatten.ts";
import { anything, type JsonType, LOWER_BOUNDS, type Schema, UPPER_BOUNDS } from "./spec.ts";

export type Direction = "request" | "response";

export interface Difference {
  /** `narrowed` and `widened` are about the values that are allowed. */
  kind:
    | "removed"
    | "added"
    | "added_required"
    | "required"
    | "optional"
    | "retyped"
    | "narrowed"
    | "widened"
    | "unanalyzed";
  /** As `author.name` or `items[].id`; empty for the value itself. */
  field: string;
  says: string;
}

/** Deeper than this, choices within choices would multiply. */
const MOST_CHOICES = 4;

export function isBreaking({ kind }: Difference, direction: Direction): boolean {
  const breaking = direction === "request" ? /^(?:added_required|required|narrowed)$/ : /^(?:removed|optional)$/;
  return kind === "retyped" || breaking.test(kind);
}

/** Each difference once, by the shortest path that leads to it. */
export function compareSchemas(before: Schema, after: Schema, direction: Direction): Difference[] {
  return compare(flatten(before), flatten(after), direction, new Map(), 0);
}

function compare(
  first: Flat,
  second: Flat,
  direction: Direction,
  seen: Map<Flat, Set<Flat>>,
  choices: number,
): Difference[] {
  const differences: Difference[] = [];
  const queue: [Flat, Flat, string][] = [[first, second, ""]];
  const hidden = direction === "request" ? "readOnly" : "writeOnly";
  for (const [before, after, field] of queue) {
    if (seen.get(before)?.has(after)) continue;
    const isNested = before.properties.size > 0 || before.items || before.choices.length > 0 ||
      before.additionalProperties;
    if (isNested) seen.set(before, (seen.get(before) ?? new Set()).add(after));
    const add = (kind: Difference["kind"], says: string, at = field) => differences.push({ kind, field: at, says });
    const below = (name: string) => field && name && !name.startsWith("[") ? `${field}.${name}` : field + name;

    if (before.nullable !== after.nullable && before.type && after.type) {
      add(
        after.nullable ? direction === "response" ? "retyped" : "widened" : "narrowed",
        after.nullable ? "may now be null" : "may no longer be null",
      );
    }
    if (before.choices.length + after.choices.length > 0) {
      if (choices >= MOST_CHOICES) continue;
      for (const it of compareChoices(before, after, direction, seen, choices + 1)) {
        add(it.kind, it.says, below(it.field));
      }
      continue;
    }
    const [was, is] = [typesOf(before), typesOf(after)];
    if (was?.toSorted().join() !== is?.toSorted().join()) {
      const [given, taken] = direction === "request" ? [was, is] : [is, was];
      const isSafe = !taken ||
        given?.every((type) => taken.includes(type) || (type === "integer" && taken.includes("number")));
      add(
        !isSafe ? "retyped" : direction === "request" ? "widened" : "narrowed",
        `was ${was?.join(" or ") ?? "anything"}, and is ${is?.join(" or ") ?? "anything"}`,
      );
      if (!isSafe) continue;
    }
    compareLimits(before, after, add);

    const visible = ({ properties, required, place }: Flat) => {
      const all = new Map([...required.map((name): [string, Schema] => [name, anything(place)]), ...properties]);
      return new Map([...all].filter(([, schema]) => !flatten(schema)[hidden]));
    };
    const [old, fresh] = [visible(before), visible(after)];
    for (const [name, schema] of old) {
      const [wasRequired, isRequired, now] = [
        before.required.includes(name),
        after.required.includes(name),
        fresh.get(name),
      ];
      const isRefused = direction === "request" && after.additionalProperties?.not;
      if (!now) {
        add(isRefused ? "narrowed" : "removed", `${wasRequired ? "was required, and " : ""}is gone`, below(name));
      } else {
        if (wasRequired !== isRequired) {
          add(isRequired ? "required" : "optional", `is ${isRequired ? "now" : "no longer"} required`, below(name));
        }
        queue.push([flatten(schema), flatten(now), below(name)]);
      }
    }
    for (const name of fresh.keys().filter((name) => !old.has(name))) {
      if (after.required.includes(name)) add("added_required", "is new, and required", below(name));
      else add("added", "is new", below(name));
    }
    if (!before.additionalProperties?.not !== !after.additionalProperties?.not) {
      add(
        after.additionalProperties?.not ? "narrowed" : "widened",
        `${after.additionalProperties?.not ? "no longer takes" : "now takes"} further fields`,
      );
    } else if (before.additionalProperties && after.additionalProperties) {
      queue.push([flatten(before.additionalProperties), flatten(after.additionalProperties), below("*")]);
    }
    if (before.items ?? after.items) {
      queue.push([
        flatten(before.items ?? anything(before.place)),
        flatten(after.items ?? anything(after.place)),
        below("[]"),
      ]);
    }
    const conditions = (flat: Flat) =>
      (["not", "if", "prefixItems", "patternProperties"] as const).filter((key) => flat[key]).join();
    if (conditions(before) !== conditions(after)) {
      add("unanalyzed", `has changed in ${conditions(after) || conditions(before)}, which is not compared`);
    }
    for (const [at, item] of before.prefixItems?.entries() ?? []) {
      if (after.prefixItems?.[at]) queue.push([flatten(item), flatten(after.prefixItems[at]), below(`[${at}]`)]);
    }
  }
  return differences;
}

function typesOf(flat: Flat): JsonType[] | undefined {
  const implied = typeOf(flat);
  return flat.type ?? (implied && [implied]);
}

function compareLimits(before: Flat, after: Flat, add: (kind: Difference["kind"], says: string) => void): void {
  for (const key of [...LOWER_BOUNDS, ...UPPER_BOUNDS]) {
    const sign = LOWER_BOUNDS.some((lower) => lower === key) ? 1 : -1;
    const none = sign > 0 && !/imum$/.test(key) ? 0 : -sign * Infinity;
    const [was, is] = [before[key] ?? none, after[key] ?? none];
    if (was !== is) {
      add(
        sign * is > sign * was ? "narrowed" : "widened",
        `had ${key} ${before[key] ?? "unset"}, and has ${after[key] ?? "none"}`,
      );
    }
  }
  for (const key of ["pattern", "format", "multipleOf"] as const) {
    if (before[key] === after[key]) continue;
    const isWider = after[key] === undefined || /^(?:int64|double)$/.test(String(after[key]));
    add(isWider ? "widened" : "narrowed", `had ${key} ${before[key] ?? "unset"}, and has ${after[key] ?? "none"}`);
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

/** Each branch that was sent must still be taken, and each that is answered must fit one that was known. */
function compareChoices(
  before: Flat,
  after: Flat,
  direction: Direction,
  seen: Map<Flat, Set<Flat>>,
  choices: number,
): Difference[] {
  const isRequest = direction === "request";
  const [old, fresh] = [before, after].map((flat) =>
    branchesOf(flat).map((branch) => ({ ...branch, nullable: false }))
  ) as [Flat[], Flat[]];
  const [needed, offered] = isRequest ? [old, fresh] : [fresh, old];
  const cost = (found: Difference[]) => found.reduce((sum, it) => sum + (isBreaking(it, direction) ? 1000 : 1), 0);
  const differences = needed.flatMap((branch, at) => {
    let best: Difference[] | undefined;
    // The branch in the same position is the likeliest.
    for (const other of new Set([...offered.slice(at, at + 1), ...offered])) {
      const trial = new Map(seen.entries().map(([key, values]) => [key, new Set(values)]));
      const found = compare(isRequest ? branch : other, isRequest ? other : branch, direction, trial, choices);
      if (!best || cost(found) < cost(best)) best = found;
      if (best.length === 0) break;
    }
    return best ?? [];
  });
  if (differences.length === 0 && old.length !== fresh.length) {
    differences.push({
      kind: fresh.length > old.length ? "widened" : "narrowed",
      field: "",
      says: `had ${old.length} alternatives, and has ${fresh.length}`,
    });
    if (isBreaking(differences[0] as Difference, direction)) return [];
  }
  return [...new Map(differences.map((it) => [it.field + it.says, it])).values()];
}
