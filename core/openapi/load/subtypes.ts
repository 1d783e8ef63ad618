// A discriminator without oneOf or anyOf: its children are the schemas that extend it by allOf.
import type { Schema } from "../spec.ts";

export interface Base {
  schema: Schema;
  property: string;
  mapping: [value: string, target: Schema | string][];
}

/** Gives each base its `bySubtype`. `defined` are the spec's schemas, with their names. */
export function linkSubtypes(bases: Base[], defined: Map<Schema, string>): void {
  if (bases.length === 0) return;
  const mapped = bases.flatMap(({ mapping }) =>
    mapping.flatMap(([, target]) => typeof target === "string" ? [] : target)
  );
  const lineages = new Map([...defined.keys(), ...mapped].map((schema) => [schema, lineageOf(schema)]));
  const plain = new Map(bases.map(({ schema }) => [schema, { ...schema }]));
  for (const { schema: base, property, mapping } of bases) {
    const { place } = base;
    for (const [child, lineage] of lineages) {
      if (child === base || !lineage.has(base)) continue;
      const name = defined.get(child);
      const values = mapping.flatMap(([value, target]) => target === child || target === name ? value : []);
      const properties = new Map([[property, { place, examples: [], enum: values.length > 0 ? values : [name] }]]);
      const test: Schema = { place, examples: [], type: ["object"], properties, required: [property] };
      base.bySubtype = { place, examples: [], if: test, then: child, else: base.bySubtype ?? plain.get(base) };
    }
  }
  // A child extends the plain base, or it would lead back to itself. The lists are shared with the plain copies.
  for (const { allOf = [] } of lineages.values().flatMap((lineage) => lineage)) {
    for (const [at, part] of allOf.entries()) allOf[at] = plain.get(part) ?? part;
  }
}

function lineageOf(schema: Schema): Set<Schema> {
  const lineage = new Set([schema]);
  for (const { allOf = [] } of lineage) for (const part of allOf) lineage.add(part);
  return lineage;
}
