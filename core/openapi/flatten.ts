import { type JsonType, LOWER_BOUNDS, type Schema, UPPER_BOUNDS } from "./spec.ts";

/** A schema with its `allOf` merged in, and null set apart. For reading a schema; `validate.ts` judges by one. */
export interface Flat extends Omit<Schema, "allOf" | "anyOf" | "oneOf"> {
  properties: Map<string, Schema>;
  required: string[];
  nullable: boolean;
  /** A value must also fit one schema from each of these lists. */
  choices: Schema[][];
}

const flattened = new WeakMap<Schema, Flat>();

export function flatten(schema: Schema): Flat {
  let flat = flattened.get(schema);
  if (flat) return flat;
  flat = { place: schema.place, examples: [], properties: new Map(), required: [], nullable: false, choices: [] };
  flattened.set(schema, flat);
  flat.nullable = merge(flat, schema, new Set());
  return flat;
}

/** Each way to fit the schema, as far as its first choice goes. One that has none is its own only branch. */
export function branchesOf(flat: Flat): Flat[] {
  const [choice, ...choices] = flat.choices;
  return choice?.map((branch) => {
    const merged = { ...flat, name: undefined, properties: new Map(flat.properties), choices: [...choices] };
    merged.nullable = merge(merged, branch, new Set());
    merged.choices = merged.choices.filter((other) => other[0] !== choice[0]);
    return merged;
  }) ?? [flat];
}

/** The one type that the schema states or implies; nothing when it allows several, or any. */
export function typeOf(flat: Flat): JsonType | undefined {
  if (flat.type) return flat.type.length === 1 ? flat.type[0] : undefined;
  if (flat.properties.size > 0 || flat.additionalProperties) return "object";
  if (flat.items) return "array";
  return flat.enum?.every((value) => typeof value === "string") ? "string" : undefined;
}

/** Returns whether null fits `part`. */
function merge(flat: Flat, part: Schema, seen: Set<Schema>): boolean {
  if (seen.has(part)) return true;
  seen.add(part);
  const { allOf = [], anyOf, oneOf, properties = [], required = [], examples, type, enum: values, ...rest } = part;
  let nullable = (type?.includes("null") ?? true) && (values?.includes(null) ?? true);
  for (const key of Object.keys(rest) as (keyof typeof rest)[]) {
    if (flat[key] === undefined) Object.assign(flat, { [key]: rest[key] });
  }
  for (const key of LOWER_BOUNDS) if (part[key] !== undefined) flat[key] = Math.max(flat[key] ?? -Infinity, part[key]);
  for (const key of UPPER_BOUNDS) if (part[key] !== undefined) flat[key] = Math.min(flat[key] ?? Infinity, part[key]);
  if (part.items && flat.items && flat.items !== part.items) flat.items = both(flat.items, part.items);
  if (type) {
    const kinds = type.filter((kind) => kind !== "null" || type.length === 1);
    const allows = (list: JsonType[], kind: JsonType) =>
      list.includes(kind) || (kind === "integer" && list.includes("number"));
    const earlier = flat.type ?? kinds;
    flat.type = [...new Set([...earlier, ...kinds])].filter((kind) => allows(earlier, kind) && allows(kinds, kind));
  }
  if (values) flat.enum = values.filter((value) => value !== null && (flat.enum?.includes(value) ?? true));
  if (examples.length > 0) flat.examples = [...flat.examples, ...examples];
  if (required.length > 0) flat.required = [...new Set([...flat.required, ...required])];
  for (const inner of allOf) nullable = merge(flat, inner, seen) && nullable;
  for (const [name, property] of properties) {
    const earlier = flat.properties.get(name);
    flat.properties.set(name, earlier && earlier !== property ? both(property, earlier) : property);
  }
  for (const choice of [anyOf, oneOf]) {
    if (!choice?.length) continue;
    const others = choice.filter((branch) => branch.type?.join() !== "null");
    const [only] = others;
    let allowsNull = others.length < choice.length;
    if (only && others.length === 1) allowsNull = merge(flat, only, seen) || allowsNull;
    else if (only) {
      flat.choices.push(others);
      allowsNull ||= others.some((branch) => flatten(branch).nullable);
    }
    nullable &&= allowsNull;
  }
  return nullable;
}

const pairs = new WeakMap<Schema, WeakMap<Schema, Schema>>();

/** The same object each time, so that a walk through merged schemas can tell when it is going round. */
function both(first: Schema, second: Schema): Schema {
  const known = pairs.get(first) ?? new WeakMap<Schema, Schema>();
  const pair = known.get(second) ?? { place: first.place, examples: [], allOf: [first, second] };
  pairs.set(first, known.set(second, pair));
  return pair;
}
