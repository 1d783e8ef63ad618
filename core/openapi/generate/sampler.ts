// Values that fit a schema: what is required, and little more.
import { branchesOf, type Flat, flatten, typeOf } from "../flatten.ts";
import { anything, type JsonType, type Schema } from "../spec.ts";
import type { SchemaValidator } from "../validate.ts";
import { ENVELOPE } from "./keys.ts";
import { extremesOf, isProse, isRealMaterial, textsFor, uniqueNumbers } from "./texts.ts";
import {
  Dynamic,
  type Fields,
  firstPossible,
  isFields,
  Obstacle,
  sampleOf,
  unlessHindered,
  unsupported,
  Upload,
  type Value,
} from "./value.ts";
import { isIdWord, nounOf, referentOf, snakeCase, wordsOf } from "../../names/words.ts";

/** What the test knows, beyond the schema. */
export interface Circumstances {
  validator: SchemaValidator;
  /** What the request is about. */
  noun: string;
  stem: string;
  isUpdate: boolean;
  /** The fields that identify the object, which are always sent. */
  keys: string[];
  /** What the object's name must end in, if it is a file. */
  extension: string;
  isResource(noun: string): boolean;
  /** A value that is settled already, such as the policy's. */
  given(name: string): Value | undefined;
  /** The key of the object that the field refers to, made for the purpose; nothing if it refers to none. */
  reference(name: string, schema: Schema, example: unknown): Value | undefined;
}

/** Stands for a name where the value is a whole body. */
export const BODY = "the body";
const MOST_VALUES = 5000;
const MOST_DEPTH = 100;
const ANY = flatten(anything(""));
const DESCRIPTIVE = /^(?:name|title|username|emails?|password)$/;

export class Sampler {
  readonly #trail: Schema[] = [];
  #count = 0;

  constructor(private known: Circumstances) {}

  /** `examples` come before the schema's own. `variant` tells the items of a list apart. */
  sample(schema: Schema, name: string, examples: unknown[] = [], variant = 0): Value {
    const given = name === BODY ? undefined : this.known.given(name);
    if (given !== undefined) return this.#typed(given, schema, name);
    const flat = flatten(schema);
    if (++this.#count > MOST_VALUES) throw unsupported(`its request would hold more than ${MOST_VALUES} values`);
    if (this.#trail.includes(schema)) {
      if (flat.nullable && flat.type) return null;
      throw unsupported(`the required field "${name}" leads back to its own schema, ${flat.place}`, name);
    }
    if (this.#trail.length === MOST_DEPTH) throw unsupported(`its request would nest more than ${MOST_DEPTH} levels`);
    this.#trail.push(schema);
    try {
      return this.#choose(flat, schema, name, [...examples, ...flat.examples], variant);
    } finally {
      this.#trail.pop();
    }
  }

  /** An example for which there is no schema to go by. Its texts are chosen as any other field's are. */
  copy(example: unknown, name: string): Value {
    if (++this.#count > MOST_VALUES) throw unsupported(`its example holds more than ${MOST_VALUES} values`);
    if (Array.isArray(example)) return example.map((item) => this.copy(item, name));
    if (isFields(example)) {
      return Object.fromEntries(Object.entries(example).map(([key, item]) => [key, this.copy(item, key)]));
    }
    if (typeof example !== "string" || example === "") return example as Value;
    const [text = ""] = textsFor({ ...this.known, name, flat: ANY, examples: [example], isKey: false });
    return text;
  }

  #choose(flat: Flat, schema: Schema, name: string, examples: unknown[], variant: number): Value {
    if (flat.choices.length === 0) return this.#ofType(flat, schema, name, examples, variant);
    if (++this.#count > MOST_VALUES) throw unsupported(`the choices of ${flat.place} are too many to try`, name);
    const misfit = () => unsupported(`no value was found for "${name}" that fits ${flat.place}`, name);
    const attempts = [examples, []].flatMap((shown) => branchesOf(flat).map((branch) => ({ branch, shown })));
    return firstPossible(attempts, ({ branch, shown }) => {
      const value = this.#choose(
        branch,
        schema,
        name,
        [...shown, ...branch.examples.slice(flat.examples.length)],
        variant,
      );
      if (this.#fits(schema, value)) return value;
      throw misfit();
    }, misfit);
  }

  #ofType(flat: Flat, schema: Schema, name: string, examples: unknown[], variant: number): Value {
    const type = typeOf(flat) ?? flat.type?.[0] ?? impliedType(flat, examples[0]);
    if (type === "object") return this.#object(flat, name, examples.find(isFields), variant);
    if (type === "array" && !flat.enum) return this.#list(flat, name, examples.find(Array.isArray));
    if (flat.format === "binary") return new Upload(name);
    const referred = flat.enum || type === "boolean" ? undefined : this.known.reference(name, schema, examples[0]);
    if (referred !== undefined && !typeOf(flat)) return referred;
    const isKey = this.known.keys.includes(name) ||
      (nounOf(name) === this.known.noun && !isProse(name) && examples.length === 0);
    if (referred === undefined && type === "string" && !flat.enum && isRealMaterial(name, flat)) {
      throw new Obstacle(`it needs a real ${name}`, name);
    }
    const stem = this.known.stem + "x".repeat(variant);
    const candidates: Iterable<Value> = flat.enum
      ? [...examples.filter((it) => flat.enum?.includes(it)), ...flat.enum].slice(variant % flat.enum.length) as Value[]
      : type === "string"
      ? textsFor({
        ...this.known,
        name,
        flat,
        examples: variant > 0 ? [] : examples,
        stem,
        isKey: isKey || variant > 0,
      })
      : type === "boolean"
      ? [...asksToInitialise(name) ? [true] : [], ...examples.filter((it) => typeof it === "boolean"), variant > 0]
      : type === "null"
      ? [null]
      : [
        ...this.known.keys.includes(name) || name === "id" ? uniqueNumbers() : [],
        ...numbersFor(flat, examples, type, variant + Number(this.known.isUpdate)),
      ];
    const isBound = flat.pattern ?? flat.format ?? flat.minLength ?? flat.maxLength ?? flat.not ?? type !== "string";
    for (const candidate of candidates) {
      if (isBound && !this.#fits(schema, candidate)) continue;
      return referred instanceof Dynamic ? new Dynamic(referred.parts, sampleOf(candidate)) : referred ?? candidate;
    }
    throw unsupported(`no value was found for "${name}" that fits ${flat.place}`, name);
  }

  #fits(schema: Schema, value: Value): boolean {
    const extremes = value instanceof Dynamic &&
      value.parts.some((part) => Object(part).variable?.startsWith("unique"));
    const samples = !extremes
      ? [sampleOf(value)]
      : extremesOf(value).map((text) => typeof value.sample === "number" ? Number(text) : text);
    return samples.every((sample) => this.known.validator.fits(schema, sample));
  }

  /** A settled value in the type that the schema wants. One with variables is taken on trust. */
  #typed(given: Value, schema: Schema, name: string): Value {
    const flat = flatten(schema);
    if (flat.items && !Array.isArray(given)) return [this.#typed(given, flat.items, name)];
    if (given instanceof Dynamic) {
      const trusting = new Sampler({ ...this.known, given: () => undefined, reference: () => given });
      return new Dynamic(given.parts, sampleOf(unlessHindered(() => trusting.sample(schema, name)) ?? "text"));
    }
    if (typeOf(flat) === "string" && typeof given !== "object") return String(given);
    return given;
  }

  #object(flat: Flat, name: string, example: Fields | undefined, variant: number): Fields {
    const fields: [string, Value][] = [];
    const writable = [...flat.properties].filter(([, schema]) => !flatten(schema).readOnly);
    const sample = (field: string, schema: Schema) => {
      const shown = example && Object.hasOwn(example, field) ? [example[field]] : [];
      const owner = field === "id" && name !== BODY ? kindOf(flat, name) : undefined;
      return this.sample(schema, owner && nounOf(owner) !== this.known.noun ? `${owner}_id` : field, shown, variant);
    };
    const addIfPossible = (field: string, schema: Schema) => {
      const value = this.#trail.includes(schema) ? undefined : unlessHindered(() => sample(field, schema));
      if (value !== undefined) fields.push([field, value]);
    };
    const has = (field: string) => fields.some(([sent]) => sent === field);
    for (const [field, schema] of writable) {
      if (flat.required.includes(field)) fields.push([field, sample(field, schema)]);
      else if (this.#isWorthSending(field, flatten(schema), flat, example)) addIfPossible(field, schema);
    }
    const further = flat.additionalProperties ?? anything(flat.place);
    const demanded = [...flat.required, ...fields.flatMap(([field]) => flat.dependentRequired?.[field] ?? [])];
    for (const field of demanded) {
      const schema = flat.properties.get(field) ?? further;
      if (!has(field) && !flatten(schema).readOnly) fields.push([field, sample(field, schema)]);
    }
    if (writable.length === 0 && example) {
      return { ...this.copy(example, name) as Fields, ...Object.fromEntries(fields) };
    }
    if (writable.length === 0 && /\brequired\b/i.test(flat.description ?? "")) {
      throw new Obstacle(`only prose says what "${name}" must hold`, name);
    }
    if (fields.length === 0 && this.#trail.length === 1) {
      // An empty body is valid then, but shows little.
      const chosen = writable.length === 1
        ? writable[0]
        : writable.find(([field, schema]) => isSelfEvident(field, schema));
      const inner = this.known.isUpdate ? writable.find(([field]) => ENVELOPE.test(field)) : undefined;
      for (const [field, schema] of [chosen ?? inner].filter((it) => it !== undefined)) {
        if (!isSwitch(field)) addIfPossible(field, schema);
      }
      const [first] = writable;
      if (fields.length === 0 && first && !this.known.isUpdate && writable.every(([, schema]) => isBare(schema))) {
        throw new Obstacle("the spec requires no field of its body, and none is plain enough to guess", first[0]);
      }
    }
    for (const [field, schema] of writable) {
      if (fields.length < (flat.minProperties ?? 0) && !has(field)) fields.push([field, sample(field, schema)]);
    }
    while (fields.length < (flat.minProperties ?? 0)) {
      fields.push([`field${fields.length + 1}`, this.sample(further, "value")]);
    }
    return Object.fromEntries(fields.slice(0, flat.maxProperties));
  }

  #isWorthSending(name: string, flat: Flat, owner: Flat, example: Fields | undefined): boolean {
    const { isUpdate, keys, noun } = this.known;
    const snake = snakeCase(name);
    if (keys.includes(name)) return true;
    if (this.known.given(name) !== undefined) return true;
    const referent = referentOf(name);
    if (referent.noun === noun && owner.required.length === 0 && flat.items) return true;
    if (isIdWord(referent.by)) return false;
    // An example's assignee or labels do not exist on this server.
    const isElsewhere = referent.noun !== noun && !isProse(name) && this.known.isResource(referent.noun);
    if (example) {
      return Object.hasOwn(example, name) && example[name] !== null && (!isElsewhere || DESCRIPTIVE.test(snake));
    }
    if (owner.required.length === 0 && /^(?:redirect_|callback_)?ur[il]s?$/.test(snake)) return true;
    if (/^\W*required\b(?! (?:if|when|for|unless|only))/i.test(flat.description ?? "")) return true;
    if (typeOf(flat) === "boolean") return !isUpdate && asksToInitialise(name);
    // Words from a vocabulary that only the example gives away, such as scopes.
    if (flat.items) return !isUpdate && flat.examples.length > 0 && typeOf(flatten(flat.items)) === "string";
    if (typeOf(flat) !== "string" || flat.enum) return false;
    if (flat.format === "binary") return true;
    return isProse(name) || (isUpdate ? /^(?:name|title)$/ : DESCRIPTIVE).test(snake);
  }

  #list(flat: Flat, name: string, example: unknown[] | undefined): Value[] {
    const leading = flat.prefixItems?.map((schema, at) => this.sample(schema, name, example?.slice(at, at + 1))) ?? [];
    const schema = flat.items ?? flat.contains ?? { place: flat.place, examples: [] };
    const least = flat.minItems ?? 0;
    const count = Math.min(
      flat.maxItems ?? Infinity,
      Math.max(least, leading.length > 0 ? 0 : Math.min(example?.length ?? 1, 10) || 1),
    );
    const items = [...leading];
    try {
      for (let at = items.length; at < count; at++) {
        const shown = example?.slice(at, at + 1) ?? [];
        const item = this.sample(schema, name, shown, shown.length > 0 ? 0 : at);
        if (at < least || !items.some((other) => JSON.stringify(other) === JSON.stringify(item))) items.push(item);
      }
    } catch (error) {
      if (!(error instanceof Obstacle) || !error.isUnsupported || items.length < least) throw error;
    }
    return items;
  }
}

/** Whose id an object holds: the category's in `category: { id }`, and an author's in `{ type: "authors", id }`. */
function kindOf({ properties }: Flat, name: string): string | undefined {
  const type = properties.keys().every((field) => /^(?:l?id|type|meta)$/.test(field)) && properties.get("type");
  const [stated] = type ? flatten(type).enum ?? flatten(type).examples : [];
  if (!ENVELOPE.test(name)) return name;
  return typeof stated === "string" ? nounOf(stated) : undefined;
}

/** An object that starts out empty gives later requests little to work on. */
function asksToInitialise(name: string): boolean {
  return wordsOf(name).some((word) => /^(?:init|initiali[sz]e|agree|terms)$/.test(word));
}

/** Any value that fits it is as good as another. */
function isSelfEvident(name: string, schema: Schema): boolean {
  const flat = flatten(schema);
  const isTold = flat.enum ?? flat.format?.match(/^date|binary|email|uri/) ?? flat.minimum ?? flat.examples[0] ??
    undefined;
  return !isSwitch(name) && !isIdWord(referentOf(name).by) && (isTold !== undefined || typeOf(flat) === "boolean");
}

/** Setting one of these could lock the test out of its own object. */
function isSwitch(name: string): boolean {
  return /active|enable|disable|admin|super|verified|archive|delete|lock|role/i.test(name);
}

/** Nothing about it says that it may be left out, so the spec has probably only failed to list what is required. */
function isBare(schema: Schema): boolean {
  const flat = flatten(schema);
  return !flat.nullable && flat.examples.length === 0 && typeOf(flat) !== "object";
}

function impliedType(flat: Flat, example: unknown): JsonType {
  if (flat.required.length > 0 || isFields(example)) return "object";
  if (Array.isArray(example) || flat.minItems !== undefined) return "array";
  return typeof example === "boolean"
    ? "boolean"
    : typeof example === "number" || flat.minimum !== undefined
    ? "number"
    : "string";
}

function numbersFor(flat: Flat, examples: unknown[], type: JsonType, variant: number): number[] {
  const step = flat.multipleOf ?? 1;
  const least = flat.exclusiveMinimum ?? flat.minimum;
  const most = flat.exclusiveMaximum ?? flat.maximum;
  const near = [1, least, most].flatMap((bound) =>
    bound === undefined
      ? []
      : [variant, 0, 1, -1].map((offset) => Number(((Math.ceil(bound / step) + offset) * step).toPrecision(15)))
  );
  const between = least === undefined || most === undefined || type === "integer" ? [] : [(least + most) / 2];
  return [...variant > 0 ? [] : examples.filter((it) => typeof it === "number"), ...near, ...between];
}
