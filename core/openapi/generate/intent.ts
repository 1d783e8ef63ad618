// What an operation does, as far as its method, path, id and summary tell.
import { remembering } from "../../platform/remembering.ts";
import { isWriting } from "../../suite/safety.ts";
import { type Flat, flatten } from "../flatten.ts";
import { isJson, type Media, type Operation, type Response } from "../spec.ts";
import { nounOf, snakeCase, wordsOf } from "../../names/words.ts";

const set = (words: string) => new Set(words.split(" "));

const CREATING = set("create add new register signup insert place upsert");
const READING = set(
  "get list search query find lookup fetch read retrieve render validate check preview calculate convert count " +
    "filter paginate compute evaluate parse compare describe",
);
/** These are seldom nouns, so they count wherever they stand. */
const DESTROYING = set("reset delete remove clear purge flush wipe truncate destroy revoke restart shutdown reload");
/** Where the object is not the test's own, these may harm what was there before. */
const CHANGING = DESTROYING.union(set(
  "update edit set change modify patch replace drop rotate regenerate refresh stop kill import migrate disable " +
    "enable activate deactivate cancel trigger execute restore rename mark bulk batch refund deploy install " +
    "uninstall upgrade send invite",
));
/** These answer something that was begun by another party. */
const ANSWERING = set(
  "accept reject approve decline deny sync merge verify confirm retry rerun redeliver dismissals undismissals",
);
const MOVING = set("transfer move");
const OPPOSITES: Record<string, string> = { stop: "start", resume: "pause", restore: "archive", reopen: "close" };

/** Its last segment, unless that is a parameter. */
export function endingOf({ path }: Operation): string {
  return /([^/{}:]*)\/?$/.exec(path)?.[1] ?? "";
}

/** The verb may be anywhere in an id, such as `repoCreateTag`, but leads a summary. */
function verbsOf(operation: Operation): string[] {
  const { id, method } = operation;
  return [...wordsOf(id).filter((word, at) => at > 0 || word !== method.toLowerCase()), ...leadOf(operation)];
}

function leadOf({ summary = "" }: Operation): string[] {
  return wordsOf(summary.split(" ", 1)[0] ?? "").map((word) => word.replace(/s$/, ""));
}

function endsIn(operation: Operation, verbs: Set<string>): boolean {
  return wordsOf(endingOf(operation)).some((word) => verbs.has(word));
}

export function endsInAChange(operation: Operation): boolean {
  return CHANGING.has(wordsOf(endingOf(operation)).at(-1) ?? "");
}

/** As `/books` and `/books/new` do. There is only one of `/settings`. */
export function endsInAPlural(operation: Operation): boolean {
  const ending = snakeCase(endingOf({ ...operation, path: operation.path.replace(/\/(?:new|create|add)\/?$/, "") }));
  return nounOf(ending) !== ending && !/(?:settings|preferences|options|defaults|details)$/.test(ending);
}

export function says(operation: Operation, pattern: RegExp): boolean {
  return pattern.test([...verbsOf(operation), ...wordsOf(endingOf(operation))].join(" "));
}

export function endsSession(operation: Operation): boolean {
  return says(operation, /\b(?:log|sign) ?(?:out|off)\b/) ||
    (operation.method === "DELETE" && /^(?:sessions?|login|auth|token)$/i.test(endingOf(operation)));
}

/** A GET such as `/cache/clearAll`, or one called `disableUser`, is no read. */
export const onlyReads = remembering((operation: Operation): boolean => {
  if (isWriting(operation.method) || endsSession(operation)) return false;
  const inPath = wordsOf(operation.path.replace(/\{[^}]*\}/g, ""));
  const [inId, led] = [wordsOf(operation.id), leadOf(operation)];
  if ([...inPath, ...inId.slice(0, 1), ...led].some((word) => DESTROYING.has(word))) return false;
  if (/^(?:stop|kill|drop|enable|disable|(?:de)?activate|cancel)(?:_?all)?$/i.test(endingOf(operation))) return false;
  // The others may be nouns, as in `getDeployKey`.
  const words = [...inId, ...led];
  return words.some((word) => READING.has(word)) ||
    !words.some((word) => CHANGING.has(word) || /^(?:create|add|save)$/.test(word));
});

/** `hasItems` says that the spec has a path for one item below this one. */
export function creates(operation: Operation, hasItems: boolean): boolean {
  if (operation.method !== "POST" && operation.method !== "PUT") return false;
  if (!hasItems && [CHANGING, ANSWERING, MOVING, READING].some((verbs) => endsIn(operation, verbs))) return false;
  const verbs = verbsOf(operation);
  if (verbs.some((verb) => CREATING.has(verb)) || operation.responses.some(({ status }) => status === "201")) {
    return true;
  }
  return hasItems && !verbs.some((verb) => READING.has(verb) || CHANGING.has(verb));
}

/**
 * Whether a POST says that it only computes an answer. `hasReader` says that its path has a GET too, which is a sign
 * of stored state.
 */
export function onlyComputes(operation: Operation, hasReader: boolean): boolean {
  const verbs = [...verbsOf(operation), ...wordsOf(endingOf(operation))];
  if (operation.method !== "POST" || verbs.some((verb) => CHANGING.has(verb) || MOVING.has(verb))) return false;
  if (says(operation, /\b(?:or create|save|check (?:in|out))\b/)) return false;
  // Only a word in a verb's place counts: `lockList` lists nothing, and `/messages/read` marks them.
  const inPath = wordsOf(operation.path);
  const named = [verbs[0] ?? "", ...leadOf(operation)].filter((word) => !inPath.includes(word));
  const [ending = ""] = wordsOf(endingOf(operation));
  // Some frameworks end the id of every POST in `_create`.
  if ([...wordsOf(operation.id.replace(/_create$/, "")), ...named].some((verb) => CREATING.has(verb))) return false;
  return (READING.has(ending) && ending !== "read") ||
    (!hasReader && Boolean(operation.body) && named.some((verb) => READING.has(verb)));
}

/** Why a test could not bring this about or clean up after it, even on an object of its own. */
export function unreachableState(operation: Operation): string | undefined {
  if (onlyReads(operation) || operation.method === "DELETE") return undefined;
  if (endsIn(operation, ANSWERING)) return "it needs a state that the spec does not say how to reach";
  if (endsIn(operation, MOVING)) return "it would move the object out of reach of the clean-up";
}

/** The path of the action that this one undoes: `/start` for `/stop`, `/lock` for `/unlock`. */
export function undonePath(operation: Operation): string | undefined {
  const ending = endingOf(operation);
  const opposite = Object.hasOwn(OPPOSITES, ending) ? OPPOSITES[ending] : /^un(\w{3,})/.exec(ending)?.[1];
  return opposite && operation.path.replace(/[^/:]*\/?$/, opposite);
}

/** The responses that mean success, in order. */
export function successesOf({ responses }: Operation): Response[] {
  const starting = (digit: string) => responses.filter(({ status }) => status.startsWith(digit));
  return [starting("2"), starting("3").filter(({ status }) => status !== "304"), starting("d")]
    .find((found) => found.length > 0) ?? [];
}

/** The one that a first call should get. */
export function successOf(operation: Operation): Response | undefined {
  const successes = successesOf(operation);
  return (operation.method === "POST" && successes.find(({ status }) => status === "201")) || successes[0];
}

export function jsonIn(content: Media[] = []): Media | undefined {
  return content.find(({ type }) => type === "application/json") ??
    content.find(({ type, schema }) =>
      isJson(type) || (type === "*/*" && schema && flatten(schema).format !== "binary")
    );
}

/** What a success answers, if that is JSON. */
export function answerOf(operation: Operation): Flat | undefined {
  const schema = jsonIn(successOf(operation)?.content)?.schema;
  return schema && flatten(schema);
}

/** The kind of body that is sent, of those that the operation takes. */
export function requestMediaOf({ body }: Operation): Media | undefined {
  const content = body?.content ?? [];
  const fitting = (pattern: RegExp) => content.find(({ type }) => pattern.test(type));
  return jsonIn(content.filter(({ type }) => !/json-patch/.test(type))) ?? fitting(/urlencoded/) ??
    fitting(/^multipart\/form-data/) ?? fitting(/^text\/(?!xml)/) ?? fitting(/^(?!.*xml)/) ?? content[0];
}

export function requestOf(operation: Operation): Flat | undefined {
  const schema = requestMediaOf(operation)?.schema;
  return schema && flatten(schema);
}
