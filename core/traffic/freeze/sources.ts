// What a response gives out that a later request may send back.
import { quote } from "../../hurl/template.ts";
import { jsonPathOf } from "../../hurl/write.ts";
import { isIdWord, nounOf, referentOf, snakeCase } from "../../names/words.ts";
import { decoded } from "../../policy/address.ts";
import { type Exchange, headerOf } from "../exchange.ts";
import { type Leaf, nameOf } from "../json_text.ts";

export interface Source {
  value: string;
  /** The Hurl query that finds it. */
  query: string;
  /** For the variable. */
  name: string;
  /** What kinds of object it is the key of; none if it is no key. */
  nouns: string[];
  /** It is the key of what the request made. */
  isCreated: boolean;
  isNumber?: boolean;
}

const MASK = /^\[REDACTED-\d+\]$/;
const WRAPPER = /^(?:data|results?|items?|records?|content|value|payload|rows|entries|list|attributes|_embedded)$/;
const SIGN_UP = /^(?:register|registration|sign_?up)$/;
const UNINTERESTING_HEADER =
  /^(?:date|server|content-.*|vary|cache-control|expires|age|via|access-control-.*|x-request-id|transfer-encoding)$/i;

export function isMask(text: string): boolean {
  return MASK.test(text);
}

/** Nobody would send it by coincidence. */
export function isDistinctive(text: string): boolean {
  return isMask(text) || /^\d{9,}$/.test(text) ||
    (text.length >= 8 && /\d/.test(text) && /[a-z]/i.test(text) && !/\s|^\d{4}-\d\d-\d\d/.test(text));
}

/** The kind of object that a path is about: its last segment that is a word. */
export function nounAt(segments: string[]): string {
  const noun = nounOf(
    segments.findLast((it) => /^[a-z][a-z_-]*(?:\.json)?$/i.test(it) && !/^(?:new|create|add)$/i.test(it))?.replace(
      ".json",
      "",
    ) ?? "",
  );
  return SIGN_UP.test(noun) ? "user" : noun;
}

export function segmentsOf(url: string): string[] {
  return url.replace(/^\w+:\/\/[^/]*|[?#].*/g, "").split("/").slice(1);
}

export function signsUp({ request }: Exchange): boolean {
  return segmentsOf(request.url).some((segment) => SIGN_UP.test(snakeCase(segment)));
}

/** A POST that logs in or searches answers with what was there before. */
export function createsSomething(exchange: Exchange): boolean {
  const { request: { method, url }, response } = exchange;
  const status = response?.status_code ?? 0;
  const last = snakeCase(segmentsOf(url).findLast(Boolean) ?? "");
  if (/(?:^|_)(?:log_?in|sign_?in|auth[a-z]*|search|query|find|filter|graphql|lookup)(?:_|$)/.test(last)) return false;
  if (method !== "POST") return method === "PUT" && status === 201;
  const isCollection = nounOf(last) !== last || /^(?:new|create|add)$/.test(last) || signsUp(exchange);
  return status === 201 || (status >= 200 && status < 304 && isCollection);
}

/** `leaves` are those of its body, if that is JSON. */
export function sourcesIn(exchange: Exchange, leaves: Leaf[]): Source[] {
  const { request, response } = exchange;
  const segments = segmentsOf(request.url);
  const noun = nounAt(segments);
  const creates = createsSomething(exchange);
  // `POST /checkout` does not say what it makes.
  const ownNouns = creates && noun === snakeCase(segments.at(-1) ?? "") && !signsUp(exchange) ? [noun, "*"] : [noun];
  const sources = leaves.flatMap((leaf): Source | [] => {
    const path = jsonPathOf(leaf.path);
    if (!path || (leaf.kind !== "string" && leaf.kind !== "number") || !leaf.text || leaf.text.length > 2000) return [];
    const field = nameOf(leaf);
    const { noun: named, by } = referentOf(field);
    const holder = leaf.path.slice(0, -1).findLast((step) => typeof step === "string" && !WRAPPER.test(step));
    const nouns = !isIdWord(by) && !/^(?:number|index|iid|slug)$/.test(by)
      ? []
      : named
      ? [named]
      : holder
      ? [referentOf(String(holder)).noun]
      : ownNouns;
    const isOwn = nouns.some((it) => ownNouns.includes(it)) ||
      (ownNouns.includes("*") && nouns.length > 0 && leaf.path.length === 1);
    const name = nouns[0] && !named ? `${nouns[0]}_${snakeCase(field)}` : snakeCase(field);
    return {
      value: leaf.text,
      query: `jsonpath ${quote(path)}`,
      name,
      nouns,
      isCreated: creates && isOwn && leaf.path.every((it) => typeof it === "string"),
      isNumber: leaf.kind === "number",
    };
  });
  const plain = (value: string, query: string, name: string) =>
    sources.push({ value, query, name: snakeCase(name), nouns: [], isCreated: false });
  for (const [name, value] of response?.headers ?? []) {
    const [, cookie, content = ""] = /^set-cookie$/i.test(name) && /^\s*([^=;]+)=([^;]*)/.exec(value) || [];
    if (cookie) plain(content, `cookie ${quote(cookie)}`, cookie);
    else if (/^location$/i.test(name)) {
      const around = segmentsOf(value).filter(Boolean);
      const [key = "", owner] = [around.at(-1), nounAt(around.slice(0, -1))];
      const query = 'header "Location" regex "([^/?]+)/?(?:[?].*)?$"';
      const isInBody = sources.some(({ value, isCreated }) => isCreated && value === decoded(key));
      if (/\d/.test(key) && !isInBody) {
        sources.push({ value: decoded(key), query, name: `${owner}_id`, nouns: [owner], isCreated: creates });
      }
      for (const [, field = "", given = ""] of value.matchAll(/[?&](\w+)=([^&#]+)/g)) {
        plain(decoded(given), `header "Location" regex "[?&]${field}=([^&#]+)" urlDecode`, field);
      }
    } else if (!UNINTERESTING_HEADER.test(name)) {
      const credentials = /^(?:Bearer|Token) +(.+)/i.exec(value)?.[1];
      plain(
        credentials ?? value,
        `header ${quote(name)}${credentials ? ' regex " +(.+)"' : ""}`,
        name.replace(/^x-/i, ""),
      );
    }
  }
  const page = headerOf(response?.headers ?? [], "content-type")?.includes("html") ? response?.body?.text ?? "" : "";
  for (const [tag, element = ""] of page.matchAll(/<(input|meta)\s[^<>]{1,2000}>/gi)) {
    const attribute = element.toLowerCase() === "meta" ? "content" : "value";
    const [name, value] = ["name", attribute].map((wanted) =>
      new RegExp(`\\s${wanted}=["']([^"']+)`, "i").exec(tag)?.[1]
    );
    if (name && value) {
      plain(value, `xpath ${quote(`string(//${element.toLowerCase()}[@name='${name}']/@${attribute})`)}`, name);
    }
  }
  return sources.filter(({ value, nouns, query }) => nouns.length > 0 || isDistinctive(value) || /etag"$/i.test(query));
}
