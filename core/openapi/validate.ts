import { type OutputUnit, type SchemaObject, Validator } from "@cfworker/json-schema";
import { TIME_LIMIT_MS, withinTime } from "../platform/time_limit.ts";
import { flatten } from "./flatten.ts";
import { type Place, type Schema, SCHEMA_LISTS, SCHEMA_MAPS, SUBSCHEMAS } from "./spec.ts";

export interface Violation {
  /** A JSON pointer into the value; empty for the value itself. */
  pointer: string;
  /** It follows the pointer in a sentence, and quotes nothing from the value but a field's name. */
  message: string;
  /** The keyword's place in the spec. */
  place: string;
}

/** A value can be said neither to fit nor not to. The message says why. */
export class Undecidable extends Error {}

/** The library knows no `byte`, and its `url` refuses local hosts. Either alphabet of base64 will do. */
const RESPONSE_FORMATS = {
  byte: (text: string) => /^[\w+/\r\n-]*={0,2}[\r\n]*$/.test(text) && text.replace(/[=\r\n]/g, "").length % 4 !== 1,
  url: (text: string) => URL.canParse(text) && !/\s/.test(text),
};

/** Checks values that travel one way. A request need not hold a `readOnly` field; a response holds no `writeOnly` one. */
export class SchemaValidator {
  readonly #validator: Validator;
  readonly #addresses = new Map<Schema, string>();
  readonly #unregistered: Schema[] = [];
  /** What has run out of time is not tried again, or a thousand values would each wait for it. */
  readonly #endless = new Set<Schema | string>();

  constructor(private direction: "request" | "response") {
    this.#validator = new Validator({}, {
      shortCircuit: false,
      formats: direction === "response" ? RESPONSE_FORMATS : {},
    });
  }

  fits(schema: Schema, value: unknown): boolean {
    return this.#errors(schema, value, 0).length === 0;
  }

  /** A long value gets more time, by its `length` as text. */
  violations(schema: Schema, value: unknown, length = 0): Violation[] {
    return causesAmong(this.#errors(schema, value, length)).map((error) =>
      describe(error, schema, value, this.#standIn)
    );
  }

  #errors(schema: Schema, value: unknown, length: number): OutputUnit[] {
    const address = this.#addressOf(schema);
    for (let next; (next = this.#unregistered.pop());) {
      this.#validator.addSchema(this.#translate(next, []), { retrievalURI: this.#addresses.get(next) });
    }
    const culprit = schema.pattern ?? schema;
    const giveUp = (): never => {
      this.#endless.add(culprit);
      const cause = "a pattern backtracks without end, or its choices multiply";
      throw new Undecidable(`checking a value against ${schema.place} takes too long: ${cause}`);
    };
    if (this.#endless.has(culprit)) giveUp();
    try {
      return withinTime(() => this.#validator.validateAt(value, address).errors, giveUp, TIME_LIMIT_MS + length / 500);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw new Undecidable(`the body is nested too deeply, or ${schema.place} includes itself`);
    }
  }

  readonly #standIn = (schema: Schema): Schema => this.direction === "response" && schema.bySubtype || schema;

  #addressOf(schema: Schema): string {
    let address = this.#addresses.get(schema);
    if (address) return address;
    this.#addresses.set(schema, address = `schema:/${this.#addresses.size}`);
    this.#unregistered.push(schema);
    return address;
  }

  /** Keeps the structure, so that an error's keyword location can be followed through the original. */
  #translate(written: Schema, excusedAbove: string[]): SchemaObject {
    const schema = this.#standIn(written);
    const { place: _, name: _name, examples: _examples, description: _description, bySubtype: _by, ...keywords } =
      schema;
    const flag = this.direction === "request" ? "readOnly" : "writeOnly";
    const properties = schema.required || schema.allOf ? [...flatten(schema).properties] : [];
    const excused = [...excusedAbove, ...properties.flatMap(([name, inner]) => flatten(inner)[flag] ? name : [])];
    const inner = (part: Schema) => part.name ? { $ref: this.#addressOf(part) } : this.#translate(part, []);
    const result: Record<string, unknown> = { ...keywords };
    result.required = schema.required?.filter((name) => !excused.includes(name));
    for (const key of SUBSCHEMAS) if (schema[key]) result[key] = inner(schema[key]);
    for (const key of SCHEMA_LISTS) if (schema[key]) result[key] = schema[key].map(inner);
    for (const key of SCHEMA_MAPS) {
      if (schema[key]) result[key] = Object.fromEntries([...schema[key]].map(([name, part]) => [name, inner(part)]));
    }
    if (this.direction === "response") {
      for (const [name, part] of schema.properties ?? []) {
        if (flatten(part).writeOnly) Object(result.properties)[name] = { not: {} };
      }
      Object.assign(result, boundsOf(schema));
    }
    // One part of an allOf may require what another marks.
    const requiresExcused = (part: Schema) => flatten(part).required.some((name) => excused.includes(name));
    if (schema.allOf?.some(requiresExcused)) result.allOf = schema.allOf.map((part) => this.#translate(part, excused));
    return Object.fromEntries(Object.entries(result).filter(([, value]) => value !== undefined));
  }
}

/** Its own bounds, within those of a format such as `int32`. */
function boundsOf({ format = "", minimum = -Infinity, maximum = Infinity }: Schema): Partial<Schema> {
  const [, unsigned, bits] = /^(u?)int(8|16|32|64)$/.exec(format) ?? [];
  if (!bits) return {};
  const size = 2 ** (Number(bits) - (unsigned ? 0 : 1));
  return { minimum: Math.max(minimum, unsigned ? 0 : -size), maximum: Math.min(maximum, size - 1) };
}

/** The errors that no other explains. Where no branch of a choice fits, they are those of the one that comes closest. */
function causesAmong(errors: OutputUnit[]): OutputUnit[] {
  const causes: OutputUnit[] = [];
  for (let at = 0; at < errors.length;) {
    const error = errors[at++] as OutputUnit;
    const isBelow = (other?: OutputUnit) => other?.keywordLocation.startsWith(`${error.keywordLocation}/`);
    const isChoice = error.keyword === "anyOf" || error.keyword === "oneOf";
    if (!isChoice) {
      // The errors of `then` or `else` follow that of their `if`.
      if (!isBelow(errors[at]) && error.keyword !== "if") causes.push(error);
      continue;
    }
    const first = at;
    while (isBelow(errors[at])) at++;
    const branchOf = ({ keywordLocation }: OutputUnit) =>
      parseInt(keywordLocation.slice(error.keywordLocation.length + 1));
    const branches = [...Map.groupBy(errors.slice(first, at), branchOf).values()].map(causesAmong);
    const distance = (branch: OutputUnit[]) =>
      branch.reduce(
        (sum, { keyword, instanceLocation }) =>
          sum + (keyword === "enum" || (keyword === "type" && instanceLocation === error.instanceLocation) ? 100 : 1),
        0,
      );
    const closest = /\([1-9]\d* matches/.test(error.error)
      ? undefined
      : branches.sort((a, b) => distance(a) - distance(b))[0];
    for (const cause of closest ?? [error]) causes.push(cause);
  }
  return causes;
}

function stepsOf(location: string): string[] {
  return location.split("/").slice(1).map((step) =>
    decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~")
  );
}

function describe(
  { keyword, keywordLocation, instanceLocation, error }: OutputUnit,
  root: Schema,
  whole: unknown,
  standIn: (schema: Schema) => Schema,
): Violation {
  const { schema, via } = schemaAt(root, stepsOf(keywordLocation).slice(0, -1), standIn);
  const value = stepsOf(instanceLocation).reduce((outer, step) => Object(outer)[step], whole);
  const pointer = decodeURIComponent(instanceLocation.slice(1));
  const at = (place: Place, message: string) => ({ pointer, message, place: String(place) });
  const place = `${schema.place}/${keyword}`;
  const limit = schema[keyword as keyof Schema];
  if (/^m..imum$/.test(keyword) && (boundsOf(schema)[keyword as keyof Schema] ?? limit) !== limit) {
    return at(`${schema.place}/format`, `breaks format: ${schema.format}`);
  }
  switch (keyword) {
    case "type":
      return at(place, `is ${kindOf(value)}, not ${schema.type?.join(" or ")}`);
    case "required": {
      const name = /"(.*)"/s.exec(error)?.[1] ?? "";
      return { ...at(place, "is missing"), pointer: `${pointer}/${name.replaceAll("~", "~0").replaceAll("/", "~1")}` };
    }
    case "not":
      if (via === "properties" && flatten(schema).writeOnly) {
        return at(schema.place, "is writeOnly, and must not be sent");
      }
      return at(schema.place, /Properties$/.test(via) ? "is not a documented field" : "is not allowed");
    case "enum":
      return at(place, `is not ${schema.enum?.length === 1 ? "" : "one of "}${JSON.stringify(limit).slice(1, -1)}`);
    case "oneOf":
      return at(place, "fits more than one branch of oneOf");
    default:
      return at(place, `breaks ${keyword}${typeof limit === "object" || limit === undefined ? "" : `: ${limit}`}`);
  }
}

function schemaAt(root: Schema, steps: string[], standIn: (schema: Schema) => Schema): { schema: Schema; via: string } {
  let [schema, via] = [root, ""];
  while (steps.length > 0) {
    const step = steps.shift() as keyof Schema | "$ref";
    if (step === "$ref") continue;
    const inner = standIn(schema)[via = step];
    const next = inner instanceof Map
      ? inner.get(steps.shift() ?? "")
      : Array.isArray(inner)
      ? inner[Number(steps.shift())]
      : inner;
    schema = next as Schema | undefined ?? schema;
  }
  return { schema, via };
}

function kindOf(value: unknown): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}
