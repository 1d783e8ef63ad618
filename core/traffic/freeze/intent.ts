// What a recorded request does, and to what: from its method and path, or from the name of an RPC or GraphQL call.
import { nounOf, snakeCase, wordsOf } from "../../names/words.ts";
import { type Exchange, headerOf } from "../exchange.ts";

export interface Intent {
  /** The kind of object that it is about. */
  noun: string;
  creates: boolean;
  deletes: boolean;
  /** Its path names no one object, so its query or its body must. */
  isAboutMany: boolean;
  /** As `POST /checkout`, it makes something without saying what. */
  isVague: boolean;
}

const CREATES = /^(?:create|add|insert|new)$/;
const DELETES = /^(?:delete|destroy|remove|purge)$/;
const FILLER = /^(?:get|update|edit|set|one|by|pk|id|service)$/;
const SIGN_UP = /^(?:register|registration|sign_?up)$/;
/** It answers with what was there before. */
const LOOKS_UP = /(?:^|_)(?:log_?in|sign_?in|auth[a-z]*|search|query|find|filter|graphql|lookup)(?:_|$)/;
const GRAPHQL_FIELD = /"query"\s*:\s*"[^{"]*\{(?:\s|\\[nrt])*(?:\w+\s*:\s*)?(\w+)/;
const RPC_METHOD = /^\s*\{[^{]*"(?:method|action)"\s*:\s*"([\w./]+)"/;

export function segmentsOf(url: string): string[] {
  return url.replace(/^\w+:\/\/[^/]*|[?#].*/g, "").split("/").slice(1);
}

/** `createNote`, `note.delete` and `insert_notes_one` are all about a note. */
export function nounIn(name: string): string {
  const noun = nounOf(
    wordsOf(name).filter((it) => ![CREATES, DELETES, FILLER].some((kind) => kind.test(it))).join("_"),
  );
  return SIGN_UP.test(noun) ? "user" : noun;
}

/** The kind of object that a path is about: its last segment that is a word, and not a mere verb. */
export function nounAt(segments: string[]): string {
  const words = segments.map((it) => it.replace(/\.json$/, "")).filter((it) => /^[a-z][a-z_.-]*$/i.test(it));
  return words.map(nounIn).findLast(Boolean) ?? "";
}

export function intentOf({ request: { method, url, headers, body }, response }: Exchange): Intent {
  const segments = segmentsOf(url).filter(Boolean);
  const last = snakeCase(segments.at(-1) ?? "");
  const text = method === "POST" ? body?.text ?? "" : "";
  const isCollection = nounOf(last) !== last;
  const call = isCollection ? undefined : (GRAPHQL_FIELD.exec(text) ?? RPC_METHOD.exec(text))?.[1];
  // In `/posts/how-to-delete-files` the word is no verb.
  const named = call ?? segments.at(-1)?.replace(/.*:/, "").replace(/\.json$/, "") ?? "";
  const ends = method === "POST" ? [wordsOf(named)[0] ?? "", wordsOf(named).at(-1) ?? ""] : [];
  const says = (verb: RegExp) => ends.some((word) => verb.test(word));
  const override = headerOf(headers, "x-http-method-override") ?? /(?:^|[?&])_method=(\w+)/.exec(`${url}&${text}`)?.[1];
  const deletes = (override ?? method).toUpperCase() === "DELETE" || says(DELETES);
  const status = response?.status_code ?? 0;
  const signsUp = segments.some((segment) => SIGN_UP.test(snakeCase(segment)));
  const mayCreate = says(CREATES) || (!LOOKS_UP.test(last) && (status === 201 || isCollection || signsUp));
  const creates = method === "POST"
    ? !deletes && mayCreate && status >= 200 && status < 304
    : method === "PUT" && status === 201;
  const noun = (call && nounIn(call)) || nounAt(segments);
  const holder = snakeCase(segments.at(-2) ?? "");
  return {
    noun,
    creates,
    deletes,
    isAboutMany: isCollection || Boolean(call) ||
      (says(DELETES) && (nounIn(named) !== "" || nounOf(holder) !== holder)),
    isVague: creates && noun === last && !signsUp,
  };
}
