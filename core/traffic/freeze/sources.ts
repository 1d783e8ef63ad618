// What a response gives out that a later request may send back.
import { jsonPathOf, quote } from "../../hurl/write.ts";
import { isIdWord, referentOf, snakeCase } from "../../names/words.ts";
import { decoded } from "../../policy/address.ts";
import { type Exchange, headerOf } from "../exchange.ts";
import { type Leaf, nameOf } from "../json_text.ts";
import { type Intent, nounAt, nounIn, segmentsOf } from "./intent.ts";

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
const WITH_QUERY = /^(?:https?:\/)?\/\S*\?/;
const WRAPPER = /^(?:data|results?|items?|records?|content|value|payload|rows|entries|list|attributes|_embedded)$/;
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

/** `leaves` are those of its body, if that is JSON. */
export function sourcesIn({ response }: Exchange, { noun, creates, isVague }: Intent, leaves: Leaf[]): Source[] {
  const ownNouns = isVague ? [noun, "*"] : [noun];
  const sources = leaves.flatMap((leaf): Source | [] => {
    if ((leaf.kind !== "string" && leaf.kind !== "number") || !leaf.text || leaf.text.length > 2000) return [];
    const field = nameOf(leaf);
    const { noun: named, by } = referentOf(field);
    const isKey = isIdWord(by) || /^(?:number|index|iid|slug)$/.test(by);
    const mayComeBack = isKey || isDistinctive(leaf.text) || WITH_QUERY.test(leaf.text) || /etag$/i.test(field);
    const path = mayComeBack && jsonPathOf(leaf.path);
    if (!path) return [];
    const holder = leaf.path.slice(0, -1).findLast((step) => typeof step === "string" && !WRAPPER.test(step));
    const nouns = !isKey ? [] : named ? [named] : holder ? [referentOf(nounIn(String(holder))).noun] : ownNouns;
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
  /** A cursor or a code in an address. `after` is what must follow it there. */
  const parameters = (address: string, query: string, after = "") => {
    for (const [, field = "", given = ""] of address.matchAll(/[?&](\w+)=([^&#]+)/g)) {
      plain(decoded(given), `${query} regex ${quote(`[?&]${field}=([^&#>]+)${after}`)} urlDecode`, field);
    }
  };
  for (const { value, query } of sources.filter(({ value }) => WITH_QUERY.test(value))) {
    parameters(value, query);
  }
  for (const [name, value] of response?.headers ?? []) {
    const [, cookie, content = ""] = /^set-cookie$/i.test(name) && /^\s*([^=;]+)=([^;]*)/.exec(value) || [];
    if (cookie) plain(content, `cookie ${quote(cookie)}`, cookie);
    else if (/^location$/i.test(name)) {
      const around = segmentsOf(value).filter(Boolean);
      const at = around.findLastIndex((it) => /\d/.test(it) && !/^v\d+$/.test(it));
      const [key, owner] = [decoded(around[at] ?? ""), nounAt(around.slice(0, at))];
      const query = `header "Location" regex "([^/?]+)${"/[^/?]+".repeat(around.length - 1 - at)}/?(?:[?].*)?$"`;
      const isInBody = sources.some(({ value, isCreated }) => isCreated && value === key);
      // `POST /posts/3/comments` may well redirect to the post.
      const isCreated = creates &&
        (isVague || owner === noun || (at === around.length - 1 && response?.status_code === 201));
      if (key && !isInBody) sources.push({ value: key, query, name: `${owner}_id`, nouns: [owner], isCreated });
      parameters(value, 'header "Location"');
    } else if (/^link$/i.test(name)) {
      for (const [, address = "", relation] of value.matchAll(/<([^<>]*)>; *rel="?(\w+)/g)) {
        parameters(address, 'header "Link"', `[^>]*>; *rel=.?${relation}`);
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
  const text = leaves.length > 0 ? "" : response?.body?.text ?? "";
  const page = headerOf(response?.headers ?? [], "content-type")?.includes("html") ? text : "";
  if (/^[^\s<"=]{1,2000}\s*$/.test(text)) plain(text.trim(), 'regex "([^[:space:]]+)"', "token");
  for (const [, element = "", content = ""] of page ? [] : text.matchAll(/<([\w:-]{1,80})>([^\s<]{1,2000})</g)) {
    plain(content, `regex "<${element}>([^<]+)"`, element);
  }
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
