// Where the value that identifies a new object can be found.
import { branchesOf, type Flat, flatten, typeOf } from "../flatten.ts";
import type { Operation, Schema } from "../spec.ts";
import { answerOf, requestOf, successOf } from "./intent.ts";
import { isIdWord, nounOf, plain, referentOf } from "../../names/words.ts";

export type JsonPath = (string | number)[];

/** In the order of preference, where several are set. */
export interface Key {
  /** A parameter of the maker's own path. */
  parameter?: string;
  /** A field that the maker is sent. */
  sent?: string;
  answered?: JsonPath;
  header?: string;
  isNumber?: boolean;
}

/** A server wants these back as it last gave them out. */
export const VERSION_FIELD = /^(?:sha|version|etag|rev|revision|lockversion|resourceversion|rowversion)$/;
export const ENVELOPE = /^(?:data|result|results|item|items|value|payload|record|records|content|attributes)$/;
const NAMES = ["name", "slug", "username", "login", "handle", "key", "code"];
const IDS = ["id", "uuid", "uid", "pk"];

/** The fields of a value, then those inside its envelope, which may be named after `noun`. A list stands for its first item. */
export function fieldsIn(flat: Flat | undefined, noun: string, path: JsonPath = []): { path: JsonPath; flat: Flat }[] {
  if (!flat || path.length > 3) return [];
  if (flat.items) return fieldsIn(flatten(flat.items), noun, [...path, 0]);
  const own = [...(branchesOf(flat)[0] ?? flat).properties].map(([name, schema]) => ({
    path: [...path, name],
    flat: flatten(schema),
  }));
  const isEnvelope = (name: string) => ENVELOPE.test(name) || nounOf(name) === noun;
  return [...own, ...own.flatMap((it) => isEnvelope(String(it.path.at(-1))) ? fieldsIn(it.flat, noun, it.path) : [])];
}

/** How to learn, from a call of `maker`, the value that `name` stands for. `noun` is what the maker makes. */
export function keyFor(maker: Operation, noun: string, name: string, schema: Schema): Key | undefined {
  const wanted = typeOf(flatten(schema));
  const fits = ({ flat }: { flat: Flat }) => {
    const type = typeOf(flat);
    return type === undefined
      ? flat.choices.length === 0 || !flat.properties.size
      : /^(?:integer|number)$/.test(type) ||
        (type === "string" && wanted !== "integer" && wanted !== "number");
  };
  const answer = answerOf(maker);
  const answered = fieldsIn(answer, noun).filter((field) => fits(field) && !field.flat.writeOnly);
  const sendable = fieldsIn(requestOf(maker), noun).filter((field) => fits(field) && !field.flat.readOnly);
  const { by } = referentOf(name);
  for (const candidate of candidatesFor(name, noun)) {
    const isNamed = ({ path }: { path: JsonPath }) => plain(String(path.at(-1))) === candidate;
    const [back, sent] = [answered.find(isNamed)?.path, sendable.find(isNamed)?.path.at(-1)];
    // A server may pass over an id that it is sent.
    const isNumber = answered.some((field) => isNamed(field) && typeOf(field.flat) === "integer");
    if (back || sent) {
      return { answered: back, isNumber, sent: back && /id$/.test(candidate) ? undefined : sent?.toString() };
    }
  }
  if (successOf(maker)?.headers.includes("location")) return { header: "Location" };
  if (answer && typeOf(answer) && fits({ flat: answer }) && isIdWord(by)) return { answered: [] };
}

/** For a parameter that says where the object is, as `owner` does in `/repos/{owner}/{repo}`. */
export function qualifierFor(maker: Operation, noun: string, name: string): Key | undefined {
  if (maker.parameters.some((it) => it.in === "path" && it.name === name)) return { parameter: name };
  const field = fieldsIn(answerOf(maker), noun).find(({ path }) => plain(String(path.at(-1))) === plain(name));
  if (!field?.flat.properties.size) return field && { answered: field.path };
  const inner = ["login", "username", "slug", "name", "id"].find((key) => field.flat.properties.has(key));
  return inner === undefined ? undefined : { answered: [...field.path, inner] };
}

/** An OpenAPI link's runtime expression. */
export function linkedKey(expression: string): Key | undefined {
  const [, source, rest = ""] =
    /^\{?\$(response\.body#|response\.header\.|request\.path\.|request\.body#)(.*?)\}?$/.exec(expression) ?? [];
  const path = rest.split("/").slice(1).map((step) =>
    /^\d+$/.test(step) ? Number(step) : step.replaceAll("~1", "/").replaceAll("~0", "~")
  );
  if (source === "response.body#") return { answered: path };
  if (source === "request.body#") return { sent: String(path.at(-1)) };
  return source === undefined ? undefined : source === "request.path." ? { parameter: rest } : { header: rest };
}

function candidatesFor(name: string, noun: string): string[] {
  const { by, noun: named } = referentOf(name);
  const prefixes = [plain(noun), ...noun.split("_"), `new${plain(noun)}`];
  const withNoun = (key: string) => prefixes.map((prefix) => prefix + key);
  const names = [...withNoun("name"), ...named === "user" ? ["username", "login"] : [], ...NAMES];
  if (isIdWord(by)) return [plain(name), by, ...withNoun("id"), ...IDS];
  if (/^(?:number|num|index|iid)$/.test(by)) return [plain(name), by, "number", "index", "iid"];
  if (by) return [plain(name), by, ...withNoun(by), ...names, ...by === "name" ? ["title"] : []];
  // A parameter such as `sha` names a field; one such as `repo` names the object itself.
  const isTheObject = named === "user" ||
    noun.split("_").some((word) => word.startsWith(named) || named.startsWith(word));
  return [
    plain(name),
    plain(name).replace(plain(noun), ""),
    `${plain(name)}name`,
    ...isTheObject ? [...names, ...IDS] : [],
  ];
}
