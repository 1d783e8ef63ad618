// Reads the schemas of every OpenAPI version as JSON Schema 2020-12.
import { posix } from "node:path";
import { type Problem, ProblemError } from "../../problems/problem.ts";
import { suggestAmong } from "../../problems/suggest.ts";
import {
  type JsonType,
  LOWER_BOUNDS,
  type Schema,
  SCHEMA_LISTS,
  SCHEMA_MAPS,
  SUBSCHEMAS,
  UPPER_BOUNDS,
} from "../spec.ts";
import { isRecord, MOST_DEPTH, type Node } from "./node.ts";
import { type Base, linkSubtypes } from "./subtypes.ts";

const TYPES: JsonType[] = ["string", "number", "integer", "boolean", "array", "object", "null"];
const NUMBERS = [...LOWER_BOUNDS, ...UPPER_BOUNDS, "multipleOf"] as const;
/** Beside a `$ref`, these change nothing about it. */
const REMARKS = /^(?:\$ref|\$comment|summary|title|deprecated|x-(?!nullable).*)$/;

function isAmong<Word extends string>(words: readonly Word[], word: string): word is Word {
  return words.includes(word as Word);
}

export class SchemaReader {
  readonly #known = new Map<unknown, Schema>();
  /** Each schema is filled in after it is handed out, so that neither cycles nor long chains recurse. */
  readonly #unread: [Node, Schema][] = [];
  readonly #unions: [Node, Schema][] = [];
  readonly #bases: Base[] = [];

  constructor(private warnings: Problem[]) {}

  read(written: Node): Schema {
    const { value } = written;
    if (typeof value === "boolean" || written.isAbsent) {
      return { place: written, examples: [], not: value === false ? { place: written, examples: [] } : undefined };
    }
    const isAlias = isRecord(value) && "$ref" in value && Object.keys(value).every((key) => REMARKS.test(key));
    if (isAlias) return this.#referred(written);
    let schema = this.#known.get(value);
    if (schema) return schema;
    this.#known.set(value, schema = { place: written, examples: [] });
    this.#unread.push([written, schema]);
    return schema;
  }

  /** Call it once, after the last `read`. */
  finish(definitions: Node): void {
    const defined = new Map(definitions.fields().map((node) => [this.read(node), node.key]));
    const filled = (): void => {
      for (let next; (next = this.#unread.pop());) this.#fill(...next);
    };
    filled();
    for (const [node, union] of this.#unions) {
      const mapping = this.#mappingOf(node.get("discriminator"));
      filled();
      separate(union, node.get("discriminator").record().propertyName, mapping);
    }
    demandShallow(this.#known.values());
    linkSubtypes(this.#bases, defined);
  }

  #referred(reference: Node): Schema {
    reference.resolved();
    const target = reference.target() as Node;
    const schema = this.read(target);
    schema.name ??= target.key || posix.parse(target.file).name;
    return schema;
  }

  #fill(node: Node, whole: Schema): void {
    const raw = node.record();
    let schema = whole;
    const isNullable = node.get("nullable").flag() || node.get("x-nullable").flag();
    if (isNullable && (raw.$ref ?? raw.allOf ?? raw.oneOf ?? raw.anyOf)) {
      schema = { place: node, examples: [] };
      whole.anyOf = [schema, { place: node, examples: [], type: ["null"] }];
    }
    for (const field of node.fields()) this.#readKeyword(field, schema);
    if ("default" in raw) schema.examples.push(raw.default);
    if (raw.$ref !== undefined) schema.allOf = [this.#referred(node), ...schema.allOf ?? []];
    if (raw.exclusiveMinimum === true) schema.exclusiveMinimum = schema.minimum;
    if (raw.exclusiveMaximum === true) schema.exclusiveMaximum = schema.maximum;
    if (isNullable) {
      schema.type &&= [...new Set([...schema.type, "null" as const])];
      schema.enum &&= [...new Set([...schema.enum, null])];
    }
    // YAML makes numbers of `enum: [1, 2]` even where the type says that they are text.
    if (schema.enum && schema.type?.every((type) => type === "string" || type === "null")) {
      schema.enum = schema.enum.map((value) => typeof value === "object" ? value : String(value));
    }
    if (isRecord(raw.discriminator) && (schema.oneOf ?? schema.anyOf)) this.#unions.push([node, schema]);
    else if (raw.discriminator) this.#readBase(node.get("discriminator"), whole);
  }

  /** In Swagger 2, a discriminator is just the property's name. */
  #readBase(discriminator: Node, schema: Schema): void {
    const { propertyName = discriminator.value, mapping } = Object(discriminator.value);
    try {
      this.#bases.push({
        schema,
        property: String(propertyName),
        mapping: mapping ? this.#mappingOf(discriminator) : [],
      });
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      this.warnings.push(discriminator.problem(`the children are not checked: ${error.message}`, "Mend the mapping."));
    }
  }

  #readKeyword(field: Node, schema: Schema): void {
    const { key, value } = field;
    if (key === "const") schema.enum = [value];
    else if (field.isAbsent) return;
    else if (key === "description" || key === "format") schema[key] = typeof value === "string" ? value : undefined;
    else if (key === "type") readType(field, schema);
    else if (key === "example" || key === "x-example") schema.examples.push(value);
    else if (key === "examples") schema.examples.push(...Array.isArray(value) ? value : []);
    else if (key === "enum") schema.enum ??= field.items().map((item) => item.value);
    // `required: true` on a property is a common slip that says nothing in any version.
    else if (key === "required" && typeof value !== "boolean") {
      schema.required = field.items().map((it) => it.text() ?? "");
    } else if (key === "readOnly" || key === "writeOnly" || key === "uniqueItems") schema[key] = field.flag();
    else if (key === "pattern") schema.pattern = this.#patternOf(field, field.text() ?? "");
    else if (key === "contentMediaType" || key === "contentEncoding") {
      if (key === "contentEncoding") schema.format = /base64/i.test(String(value)) ? "byte" : schema.format;
      else if (!/json/.test(String(value))) schema.format ??= "binary";
    } else if (key === "dependentRequired") {
      const lists = field.fields().map((list) => [list.key, list.items().map((name) => name.requiredText())]);
      schema.dependentRequired = Object.fromEntries(lists);
    } else if (isAmong(NUMBERS, key)) schema[key] = typeof value === "boolean" ? undefined : field.number();
    else if (isAmong(SCHEMA_LISTS, key) || (key === "items" && Array.isArray(value))) {
      schema[key === "items" ? "prefixItems" : key] = field.items().map((item) => this.read(item));
    } else if (isAmong(SUBSCHEMAS, key)) schema[key] = this.read(field);
    else if (isAmong(SCHEMA_MAPS, key)) {
      schema[key] = new Map(
        field.fields().flatMap((inner) => {
          const name = key === "patternProperties" ? this.#patternOf(inner, inner.key) : inner.key;
          return name === undefined ? [] : [[name, this.read(inner)]];
        }),
      );
    } else if (key === "$dynamicRef" || key === "$recursiveRef") {
      this.warnings.push(field.problem(`${key} is not followed, so any value passes here`, "Use $ref."));
    }
  }

  /** As a Unicode regular expression, which is stricter about escapes than those that specs are written for. */
  #patternOf(field: Node, written: string): string | undefined {
    const respelled = written.replace(/\\(.)/g, (escape, character) => {
      if (/[_\W]/.test(character)) return `\\u{${character.codePointAt(0).toString(16)}}`;
      return { A: "^", z: "$", Z: "$" }[String(character)] ?? escape;
    }).replace(/(\\[wds])-(?!\])/g, "$1\\-");
    const usable = [written, respelled].find((pattern) => {
      try {
        return new RegExp(pattern, "u");
      } catch {
        return false;
      }
    });
    if (usable === undefined) {
      this.warnings.push(field.problem("this pattern is not checked", "Write it as JavaScript would."));
    }
    return usable;
  }

  #mappingOf(discriminator: Node): [value: string, target: Schema | string][] {
    return discriminator.get("mapping").fields().map((entry) => {
      const target = entry.requiredText();
      return [entry.key, /[#/]|\.(?:json|ya?ml)$/.test(target) ? this.#referred(entry.asReference()) : target];
    });
  }
}

/** Schemas that extend one another are merged by recursion, which a chain without end would overflow. */
function demandShallow(schemas: Iterable<Schema>): void {
  const heights = new Map<Schema, number>();
  const heightOf = (schema: Schema, depth: number): number => {
    let height = heights.get(schema) ?? 0;
    if (depth + height > MOST_DEPTH) {
      const message = `invalid spec: allOf, anyOf and oneOf nest more than the limit of ${MOST_DEPTH} levels here`;
      throw new ProblemError({ file: String(schema.place), message, hint: "Merge some of these schemas." });
    }
    if (heights.has(schema)) return height;
    heights.set(schema, 0);
    for (const parts of [schema.allOf, schema.anyOf, schema.oneOf]) {
      for (const part of parts ?? []) height = Math.max(height, 1 + heightOf(part, depth + 1));
    }
    heights.set(schema, height);
    return height;
  };
  for (const schema of schemas) if (schema.allOf ?? schema.anyOf ?? schema.oneOf) heightOf(schema, 0);
}

function readType(field: Node, schema: Schema): void {
  schema.type = (Array.isArray(field.value) ? field.items() : [field]).map((item) => {
    const word = (item.text() ?? "null").toLowerCase();
    if (isAmong(TYPES, word)) return word;
    if (word !== "file") item.fail(`there is no type "${item.value}"`, suggestAmong(word, TYPES));
    schema.format = "binary";
    return "string";
  });
}

/** Makes each branch demand its own value of the discriminating property, as the discriminator means it to. */
function separate(union: Schema, property: unknown, mapping: [string, Schema | string][]): void {
  const keyword = union.oneOf ? "oneOf" : "anyOf";
  const common = { ...union, name: undefined, [keyword]: undefined };
  union[keyword] = union[keyword]?.map((branch) => {
    // A branch that extends the union itself would lead back into every branch.
    branch.allOf &&= branch.allOf.map((part) => part === union ? common : part);
    const mapped = mapping.flatMap(([value, target]) => target === branch || target === branch.name ? value : []);
    const parts = [branch, ...branch.allOf ?? []].filter((part) => part !== common);
    const statesItsOwn = parts.some(({ properties }) => properties?.get(String(property))?.enum);
    const values = mapped.length > 0 || !branch.name ? mapped : [branch.name];
    if (values.length === 0 || (statesItsOwn && mapped.length === 0)) return branch;
    const { place } = union;
    const properties = new Map([[String(property), { place, examples: [], enum: values }]]);
    return { place, examples: [], allOf: [branch, { place, examples: [], properties, required: [String(property)] }] };
  });
}
