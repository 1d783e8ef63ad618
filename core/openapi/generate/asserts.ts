// What a generated test demands of a response.
import { isCredentialName } from "../../secrets/shapes.ts";
import { branchesOf, type Flat, flatten, typeOf } from "../flatten.ts";
import { isJson, type Operation, type Response, type Schema } from "../spec.ts";
import { answerOf, jsonIn, requestOf, successesOf, successOf } from "./intent.ts";
import { fieldsIn, type JsonPath, VERSION_FIELD } from "./keys.ts";
import { jsonPathOf, quote, quoted } from "../../hurl/write.ts";
import { sentIn, type Step } from "./step.ts";
import { Dynamic, partsOf, type Value } from "./value.ts";
import { plain } from "../../names/words.ts";

const PREDICATES = {
  string: "isString",
  integer: "isInteger",
  number: "isNumber",
  boolean: "isBoolean",
  array: "isCollection",
  object: "isCollection",
  null: "== null",
};
const MOST_ASSERTS = 300;
/** A server may spell these otherwise than it was given them. */
const RESPELLED = /colou?r|date|time|_at$|url|uri|phone|content|base64|path/i;

/** The documented status, content type and required fields. With `hasItems`, the list that it answers is not empty. */
export function expectSuccess(step: Step, creates: boolean, hasItems = false): void {
  const { operation } = step;
  const successes = successesOf(operation);
  const usual = successes.find(({ status }) => status === (creates ? "201" : operation.method === "GET" && "200"));
  const possible = usual ? [usual] : successes;
  step.statuses = [...new Set(possible.map(({ status }) => status === "default" ? "2XX" : status))];
  if (step.statuses.length === 0) step.statuses = ["2XX"];
  const schemaOf = ({ content }: Response) => (jsonIn(content) ?? content[0])?.schema?.place.toString();
  const [response] = possible;
  const isAlike = (other: Response) => response && other.content.length > 0 && schemaOf(other) === schemaOf(response);
  // A default response is as likely to describe errors.
  if (
    !response || !possible.every(isAlike) || /^(?:default|204|205|3..)$/.test(response.status) ||
    operation.method === "HEAD"
  ) return;
  const media = jsonIn(response.content) ?? response.content[0];
  if (!media) return;
  if (response.content.length > 1 && !media.type.includes("*")) step.accept = media.type;
  if (!media.type.includes("*")) step.asserts.push(`header "Content-Type" contains ${quote(media.type)}`);
  const isStructured = media.schema && /object|array/.test(typeOf(flatten(media.schema)) ?? "object");
  if (
    !media.schema || !(isJson(media.type) || (media.type === "*/*" && isStructured)) ||
    flatten(media.schema).format === "binary"
  ) return;
  step.hasJson = true;
  addShape(step.asserts, media.schema, [], [], hasItems);
}

/**
 * For a request that only prepares a test: the object is as it was asked for. The exact status and the content type
 * are left to the operation's own test, so that a slip of the spec's there fails one test and not all.
 */
export function expectMade(step: Step, noun: string): void {
  const { statuses, accept } = step;
  expectSuccess(step, true);
  expectEcho(step, step, noun);
  Object.assign(step, { statuses, accept, asserts: step.asserts.filter((it) => it.startsWith("jsonpath")) });
}

/** The required fields of a refusal's body, where each of its statuses documents the same JSON and nothing else. */
export function refusalAsserts({ responses }: Operation, statuses: string[]): string[] {
  const schemas = statuses.map((wanted) => {
    const [media, other] = responses.find(({ status }) => status === wanted)?.content ?? [];
    return media && !other && isJson(media.type) ? media.schema : undefined;
  });
  const [schema] = schemas;
  const asserts: string[] = [];
  const isAgreed = schema && schemas.every((it) => it?.place.toString() === schema.place.toString());
  if (isAgreed && flatten(schema).required.length > 0) addShape(asserts, schema, [], [], false);
  return asserts;
}

function addShape(asserts: string[], schema: Schema, path: JsonPath, trail: Schema[], hasItems: boolean): void {
  const query = jsonPathOf(path);
  if (!query || asserts.length >= MOST_ASSERTS) return;
  const flat = common(flatten(schema));
  const type = typeOf(flat);
  const add = (predicate: string) => asserts.push(`jsonpath ${quote(query)} ${predicate}`);
  if (flat.nullable && flat.type?.join() !== "null" && (flat.type || !type)) {
    return void (path.length > 0 && add("exists"));
  }
  const before = asserts.length;
  if (!trail.includes(schema)) {
    for (const name of flat.required) {
      const inner = flat.properties.get(name) ?? { place: flat.place, examples: [] };
      const holdsTheList = hasItems && !path.includes(0) && path.length < 2 && onlyListIn(flat) === name;
      if (!flatten(inner).writeOnly) addShape(asserts, inner, [...path, name], [...trail, schema], holdsTheList);
    }
    if (flat.items && (hasItems || flat.minItems)) {
      addShape(asserts, flat.items, [...path, 0], [...trail, schema], false);
    }
  }
  if (asserts.length > before) return;
  const [only, ...others] = flat.enum ?? [];
  if (only !== undefined && others.length === 0 && typeof only !== "object") add(`== ${literal(only as Value)}`);
  else if (flat.enum?.every((it) => typeof it === "string" && /^[\w -]+$/.test(it)) && only && others.length < 8) {
    add(`matches /^(${flat.enum.join("|")})$/`);
  } else if (type || path.length > 0) add(type ? PREDICATES[type] : "exists");
}

function onlyListIn({ properties }: Flat): string | undefined {
  const lists = [...properties].filter(([, schema]) => flatten(schema).items);
  return lists.length === 1 ? lists[0]?.[0] : undefined;
}

/** What holds whichever branch of a choice the value takes. */
function common(flat: Flat): Flat {
  if (flat.choices.length === 0) return flat;
  const branches = branchesOf(flat);
  const [first = flat] = branches;
  const { place } = flat;
  const required = first.required.filter((name) => branches.every((branch) => branch.required.includes(name)));
  const properties = new Map(required.map((name): [string, Schema] => {
    const anyOf = [...new Set(branches.map(({ properties }) => properties.get(name) ?? { place, examples: [] }))];
    return [
      name,
      anyOf.length === 1 && anyOf[0]
        ? anyOf[0]
        : { place, examples: [], anyOf, writeOnly: anyOf.some((it) => flatten(it).writeOnly) },
    ];
  }));
  const type = typeOf(first);
  const isAgreed = type && branches.every((branch) => typeOf(branch) === type && branch.choices.length === 0);
  return {
    ...flat,
    type: isAgreed ? [type] : undefined,
    required: isAgreed ? required : [],
    properties: isAgreed ? properties : new Map(),
    choices: [],
  };
}

/** Demands that the answer to `step` holds the plain values that `written` sent. Returns whether there are any. */
export function expectEcho(step: Step, written: Step, noun: string): boolean {
  const answer = answerOf(step.operation);
  if (!step.hasJson || answer?.items || successOf(step.operation)?.status === "202") return false;
  const sendable = new Map(
    fieldsIn(requestOf(written.operation), noun).map(({ path, flat }) => [String(path.at(-1)), flat]),
  );
  let echoes = false;
  for (const { path, flat } of fieldsIn(answer, noun)) {
    const name = String(path.at(-1));
    const [sent, query, asked] = [sentIn(written, name), jsonPathOf(path), sendable.get(name)];
    if (
      !asked || sent === undefined || !query || path.includes(0) ||
      (typeof sent === "object" && !(sent instanceof Dynamic))
    ) continue;
    sendable.delete(name);
    // A key that an update only repeats from its path was not written.
    if (
      written.parameters.values().some((value) =>
        value instanceof Dynamic && sent instanceof Dynamic && value.parts === sent.parts
      )
    ) continue;
    const isFresh = sent instanceof Dynamic && sent.parts.some((part) => /^new[A-Z]/.test(Object(part).variable));
    const isRespelled = RESPELLED.test(name) || VERSION_FIELD.test(plain(name)) ||
      /^(?:date|time|byte|binary|password|uri|decimal)/.test(flat.format ?? "");
    if (
      flat.writeOnly || flat.readOnly || isFresh || isRespelled || name === "id" || isCredentialName(name) ||
      typeOf(flat) !== typeOf(asked)
    ) continue;
    const start = `jsonpath ${quote(query)} `;
    const at = step.asserts.findIndex((assert) => assert.startsWith(start));
    step.asserts.splice(at === -1 ? Infinity : at, 1, `${start}== ${literal(sent)}`);
    echoes = true;
  }
  if (echoes) step.asserts = step.asserts.filter((assert) => assert !== 'jsonpath "$" isCollection');
  return echoes;
}

function literal(value: Value): string {
  if (!(value instanceof Dynamic)) {
    return typeof value === "string"
      ? quote(value)
      : typeof value === "number" && /e/.test(String(value))
      ? value.toFixed(20)
      : String(value);
  }
  return typeof value.sample === "string" ? quoted(partsOf(value)) : quoted(value.parts).slice(1, -1);
}
