// Where the value that identifies a new object can be found.
import { branchesOf, type Flat, flatten, typeOf } from "../flatten.ts";
import type { Operation, Schema } from "../spec.ts";
import { answerOf, onlyReads, requestOf, successOf } from "./intent.ts";
import { describes, telling } from "./likeness.ts";
import { isIdWord, nounOf, plain, referentOf, schemaNounOf } from "../../names/words.ts";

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
  /** What is answered may be a whole resource name, `shelves/147`, of which the key is the end. */
  isPath?: boolean;
}

interface Field {
  path: JsonPath;
  flat: Flat;
  /** The object that has it. */
  owner: Flat;
}

/** A server wants these back as it last gave them out. */
export const VERSION_FIELD = /^(?:sha|version|etag|rev|revision|lockversion|resourceversion|rowversion)$/;
export const ENVELOPE = /^(?:data|result|results|item|items|value|payload|record|records|content|attributes)$/;
const NAMES = ["name", "slug", "username", "login", "handle", "key", "code"];
const IDS = ["id", "uuid", "uid", "pk"];

/** The fields of a value, then those inside its envelope, which may be named after `noun`. A list stands for its first item. */
export function fieldsIn(flat: Flat | undefined, noun: string, path: JsonPath = []): Field[] {
  if (!flat || path.length > 3) return [];
  if (flat.items) return fieldsIn(flatten(flat.items), noun, [...path, 0]);
  const owner = { ...branchesOf(flat)[0] ?? flat, name: flat.name };
  const own = [...owner.properties].map(([name, schema]) => ({
    path: [...path, name],
    flat: flatten(schema),
    owner,
  }));
  const isEnvelope = (name: string) => ENVELOPE.test(name) || nounOf(name) === noun;
  return [...own, ...own.flatMap((it) => isEnvelope(String(it.path.at(-1))) ? fieldsIn(it.flat, noun, it.path) : [])];
}

/**
 * How to learn, from a call of `maker`, the value that `name` stands for. `noun` is what the maker makes, and `shown`
 * what a GET of one answers.
 */
export function keyFor(maker: Operation, noun: string, name: string, schema: Schema, shown?: Flat): Key | undefined {
  const wanted = typeOf(flatten(schema));
  const fits = ({ flat }: { flat: Flat }) => {
    const type = typeOf(flat);
    return type === undefined
      ? flat.choices.length === 0 || !flat.properties.size
      : /^(?:integer|number)$/.test(type) ||
        (type === "string" && wanted !== "integer" && wanted !== "number");
  };
  const answer = answerOf(maker);
  const namesIn = (flat?: Flat) => telling(fieldsIn(flat, noun).map(({ path }) => String(path.at(-1))));
  const isItsOwn = ({ path, owner }: Field) =>
    onlyReads(maker) || (!!shown?.name && owner.name === shown.name) || nounOf(String(path.at(-2))) === noun ||
    idsOf(noun).includes(plain(String(path.at(-1)))) ||
    describes({ path, owner }, maker, noun, [namesIn(requestOf(maker)), namesIn(shown)]);
  const answered = fieldsIn(answer, noun).filter((field) => fits(field) && !field.flat.writeOnly);
  const sendable = fieldsIn(requestOf(maker), noun).filter((field) => fits(field) && !field.flat.readOnly);
  // A parameter such as `customer` takes an id, unless something says that it takes a name.
  const id = answered.find(({ path }) => path.at(-1) === "id");
  const { description = "", pattern } = flatten(schema);
  const isById = id !== undefined && !/name|slug|login|handle/i.test(description) &&
    (!pattern || pattern === id.flat.pattern) && !(wanted === "string" && typeOf(id.flat) === "integer");
  // Beside a `serverId`, an `id` is the server's only if the answer is called a server.
  const isNamedSo = plain(schemaNounOf(id?.owner.name ?? "")).endsWith(plain(noun));
  for (const candidate of candidatesFor(name, noun, isById, isNamedSo)) {
    const isNamed = ({ path }: Field) => plain(String(path.at(-1))) === candidate;
    const back = answered.find((field) => isNamed(field) && isItsOwn(field));
    const sent = sendable.find(isNamed)?.path.at(-1)?.toString();
    if (!back && !sent) continue;
    const isPath = back && candidate === "name" && mayBeAPath(back.flat);
    // A server may pass over an id or a resource name that it is sent.
    const isAssigned = back && (isPath || /id$/.test(candidate));
    const isNumber = back && typeOf(back.flat) === "integer";
    return { answered: back?.path, isNumber, isPath, sent: isAssigned ? undefined : sent };
  }
  // What a 202 points to is the job.
  const { status, headers } = successOf(maker) ?? {};
  if (status === "202") return undefined;
  if (headers?.includes("location")) return { header: "Location" };
  // A bare number may as well count the rows that were written.
  const isBareKey = answer && fits({ flat: answer }) && typeOf(answer) &&
    (typeOf(answer) === "string" || status === "201");
  if (isBareKey && isIdWord(referentOf(name).by)) return { answered: [] };
}

function mayBeAPath({ readOnly, description = "", pattern, examples }: Flat): boolean {
  return readOnly || /resource name|\w\/[{*]/i.test(description) ||
    /^\^?[a-z]+\\?\//i.test(`${pattern ?? examples[0]}`);
}

/** What another object would call this one's id: `cartitemid` and `itemid`, but not `cartid`. */
function idsOf(noun: string): string[] {
  return [`new_${noun}`, ...noun.split("_").map((_, at, words) => words.slice(at).join(""))].map((it) =>
    `${plain(it)}id`
  );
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

function candidatesFor(name: string, noun: string, isById: boolean, isNamedSo: boolean): string[] {
  const { by, noun: named } = referentOf(name);
  const prefixes = [plain(noun), ...noun.split("_"), `new${plain(noun)}`];
  const withNoun = (key: string) => prefixes.map((prefix) => prefix + key);
  const names = [...withNoun("name"), ...named === "user" ? ["username", "login"] : [], ...NAMES];
  const ids = isNamedSo ? ["id", ...idsOf(noun), ...IDS] : [...idsOf(noun), ...IDS];
  if (isIdWord(by)) return [...named ? [plain(name)] : [], ...by === "id" ? [] : [by], ...ids];
  if (/^(?:number|num|index|iid)$/.test(by)) return [plain(name), by, "number", "index", "iid"];
  if (by) return [plain(name), by, ...withNoun(by), ...names, ...by === "name" ? ["title"] : []];
  // A parameter such as `sha` names a field; one such as `repo` names the object itself.
  const isTheObject = named === "user" ||
    noun.split("_").some((word) => word.startsWith(named) || named.startsWith(word));
  return [
    plain(name),
    plain(name).replace(plain(noun), ""),
    ...isTheObject && isById ? ids : [],
    `${plain(name)}name`,
    ...isTheObject ? [...names, ...ids] : [],
  ];
}
