// How two schemas differ in themselves, and which of the schemas inside them are to be compared next.
import { type Flat, flatten } from "../flatten.ts";
import { anything, type JsonType, type Schema } from "../spec.ts";
import { alternativesOf, listedTypesOf, typesOf } from "./alternatives.ts";
import type { AddDifference, Difference, Direction } from "./difference.ts";
import { compareLimits } from "./limits.ts";

type Sides = [before: Flat, after: Flat];

export interface Part {
  field: string;
  likeliest: Sides;
  /** For a branch of a choice, which need fit only one of the other side's. */
  others?(): Sides[];
  /** The likeliest has the branch's name. */
  isNamesake?: boolean;
}

export interface Level {
  differences: Difference[];
  parts: Part[];
}

/** One object, so that a walk through a schema that holds itself can tell when it is going round. */
const ANYTHING = anything("");

export function compareLevel(before: Flat, after: Flat, direction: Direction): Level {
  const { differences, parts }: Level = { differences: [], parts: [] };
  const add: AddDifference = (kind, says, field = "") => differences.push({ kind, field, says });
  if (before.nullable !== after.nullable && decidesNull(before) && decidesNull(after)) {
    add(
      after.nullable ? direction === "response" ? "retyped" : "widened" : "narrowed",
      after.nullable ? "may now be null" : "may no longer be null",
    );
  }
  if (before.choices.length + after.choices.length > 0) {
    return { differences, parts: compareChoices(before, after, direction, add) };
  }
  if (!compareTypes(before, after, direction, add)) return { differences, parts };

  const [was, is] = [typesOf(before), typesOf(after)];
  const mayBe = (type: JsonType) =>
    [was, is].every((types) => types?.some((it) => it.replace("integer", "number") === type) ?? true);
  const descend = (field: string, old = ANYTHING, fresh = ANYTHING) => {
    if (old !== fresh) parts.push({ field, likeliest: [flatten(old), flatten(fresh)] });
  };
  compareLimits(before, after, direction, mayBe, add);
  if (mayBe("object")) compareFields(before, after, direction, add, descend);
  if (mayBe("array")) descend("[]", before.items, after.items);
  for (const [at, item] of before.prefixItems?.entries() ?? []) {
    if (after.prefixItems?.[at]) descend(`[${at}]`, item, after.prefixItems[at]);
  }
  const conditions = (flat: Flat) =>
    (["not", "if", "prefixItems", "patternProperties"] as const).filter((key) => flat[key]).join();
  if (conditions(before) !== conditions(after)) {
    add("unanalyzed", `has changed in ${conditions(after) || conditions(before)}, which is not compared`);
  }
  return { differences, parts };
}

/** A schema that leaves out its type lets null in by oversight. */
function decidesNull(flat: Flat): boolean {
  return (flat.choices.length > 0 ? alternativesOf(flat) : [flat]).every((it) => it.type ?? it.enum);
}

/** Each branch that was sent must still be taken, and each that is answered must fit one that was known. */
function compareChoices(before: Flat, after: Flat, direction: Direction, add: AddDifference): Part[] {
  const isRequest = direction === "request";
  const [old, fresh] = [alternativesOf(before), alternativesOf(after)];
  const [needed, offered] = isRequest ? [old, fresh] : [fresh, old];
  if (offered.length > needed.length) {
    add(isRequest ? "widened" : "narrowed", `had ${old.length} alternatives, and has ${fresh.length}`);
  }
  const named = new Map(offered.map((other) => [other.name, other]));
  return needed.map((branch, at) => {
    const sides = (other: Flat): Sides => isRequest ? [branch, other] : [other, branch];
    const namesake = branch.name ? named.get(branch.name) : undefined;
    // A side that allows only null has no alternative.
    const partner = namesake ?? offered[at] ?? offered[0] ?? { ...flatten(ANYTHING), type: [] };
    return { field: "", likeliest: sides(partner), others: () => offered.map(sides), isNamesake: Boolean(namesake) };
  });
}

/** Whether every value that may be given is of a type that is taken. */
function compareTypes(before: Flat, after: Flat, direction: Direction, add: AddDifference): boolean {
  const [was, is] = [before, after].map((flat) => (typesOf(flat)?.toSorted().join(" or ") ?? "anything") || "null");
  if (was === is) return true;
  const [giver, taken] = direction === "request" ? [before, typesOf(after)] : [after, typesOf(before)];
  const isSafe = !taken ||
    (listedTypesOf(giver) ?? typesOf(giver))?.every((type) =>
      taken.includes(type) || (type === "integer" && taken.includes("number"))
    );
  add(!isSafe ? "retyped" : direction === "request" ? "widened" : "narrowed", `was ${was}, and is ${is}`);
  return Boolean(isSafe);
}

function compareFields(
  before: Flat,
  after: Flat,
  direction: Direction,
  add: AddDifference,
  descend: (field: string, old?: Schema, fresh?: Schema) => void,
): void {
  const hidden = direction === "request" ? "readOnly" : "writeOnly";
  const visible = ({ properties, required }: Flat) => {
    const all = new Map([...required.map((name): [string, Schema] => [name, ANYTHING]), ...properties]);
    return new Map([...all].filter(([, schema]) => !flatten(schema)[hidden]));
  };
  const [old, fresh] = [visible(before), visible(after)];
  const [wasClosed, isClosed] = [before, after].map((flat) => Boolean(flat.additionalProperties?.not));
  for (const [name, schema] of old) {
    const [wasRequired, isRequired] = [before.required.includes(name), after.required.includes(name)];
    if (!fresh.has(name)) {
      const kind = direction === "request" && isClosed ? "narrowed" : "removed";
      add(kind, `${wasRequired ? "was required, and " : ""}is gone`, name);
      continue;
    }
    if (wasRequired !== isRequired) {
      add(isRequired ? "required" : "optional", `is ${isRequired ? "now" : "no longer"} required`, name);
    }
    descend(name, schema, fresh.get(name));
  }
  for (const name of fresh.keys().filter((name) => !old.has(name))) {
    if (after.required.includes(name)) add("added_required", "is new, and required", name);
    else add("added", "is new", name);
  }
  if (wasClosed === isClosed) descend("*", before.additionalProperties, after.additionalProperties);
  else add(isClosed ? "narrowed" : "widened", `${isClosed ? "no longer takes" : "now takes"} further fields`);
}
