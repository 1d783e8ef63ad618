// One form for every way of writing a choice: anyOf, oneOf, a list of types, or an enum spread over branches.
import { branchesOf, type Flat, flatten, typeOf } from "../flatten.ts";
import type { JsonType } from "../spec.ts";

/** Deeper than this, choices within the choices of one value would multiply. */
const MOST_CHOICES = 4;
const LIMITS_NOTHING = /^(?:place|name|description|examples|readOnly|writeOnly|nullable|choices|properties|required)$/;

const known = new WeakMap<Flat, Flat[]>();

/** Each has at most one type, no choice and no null. They are the same objects each time. */
export function alternativesOf(flat: Flat): Flat[] {
  let alternatives = known.get(flat);
  if (alternatives) return alternatives;
  let branches = [flat];
  for (let depth = 0; depth < MOST_CHOICES; depth++) branches = branches.flatMap(sharedBranchesOf);
  const { listed = [], open = [] } = Object.groupBy(branches, (branch) => branch.enum ? "listed" : "open");
  const values = Map.groupBy(listed.flatMap((branch) => branch.enum ?? []), jsonTypeOf);
  alternatives = [
    ...open.flatMap((branch) => {
      const plain = branch.nullable || branch.choices.length > 0 ? { ...branch, nullable: false, choices: [] } : branch;
      return plain.type && plain.type.length > 1 ? plain.type.map((type) => ({ ...plain, type: [type] })) : plain;
    }),
    ...[...values].map(([type, values]) => flatten({ place: flat.place, examples: [], type: [type], enum: values })),
  ];
  known.set(flat, alternatives);
  return alternatives;
}

/** Where a schema is nothing but a choice, its branches are the definitions themselves, so each is compared once. */
function sharedBranchesOf(flat: Flat): Flat[] {
  const isBare = flat.choices.length === 1 && flat.properties.size + flat.required.length === 0 &&
    Object.entries(flat).every(([key, value]) => value === undefined || LIMITS_NOTHING.test(key));
  const own = isBare ? flat.choices[0]?.map(flatten) : undefined;
  return own?.every(({ choices }) => choices.length === 0) ? own : branchesOf(flat);
}

/** Those that it states or implies, other than null; nothing when it allows any. */
export function typesOf(flat: Flat): JsonType[] | undefined {
  const implied = typeOf(flat);
  return flat.type?.filter((type) => type !== "null") ?? listedTypesOf(flat) ?? (implied && [implied]);
}

export function listedTypesOf(flat: Flat): JsonType[] | undefined {
  return flat.enum && [...new Set(flat.enum.map(jsonTypeOf))];
}

function jsonTypeOf(value: unknown): JsonType {
  return Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value as JsonType;
}
