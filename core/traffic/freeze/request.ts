// A recorded request as Hurl text.
import { type Part, sectionLines, unquoted } from "../../hurl/write.ts";
import { referentOf } from "../../names/words.ts";
import { decoded } from "../../policy/address.ts";
import { type Exchange, headerOf } from "../exchange.ts";
import type { Chain } from "./chain.ts";
import { type Intent, nounAt } from "./intent.ts";
import { arePairs, bodyKindOf, printJson, printPairs, printText, type SendField } from "./request_body.ts";
import { printHeaders, type Send } from "./request_headers.ts";

export interface PrintedRequest {
  lines: string[];
  /** The flow made what it names: in its path or, failing that, in its query and body. */
  isOwn: boolean;
  /** It asks whether something has changed, by a tag that no response in the flow gave. */
  hasStaleTag: boolean;
}

export interface Surroundings {
  chain: Chain;
  baseUrl: string;
  /** The cookies that a response has set, which Hurl's jar sends. */
  jar: Set<string>;
}

export function printRequest(
  exchange: Exchange,
  intent: Intent,
  { chain, baseUrl, jar }: Surroundings,
): PrintedRequest {
  const { request, response } = exchange;
  const { noun, creates } = intent;
  const send: Send = (name, value) => chain.send(value, { name, noun }).parts;
  const namesOwn: boolean[] = [];
  const hasSlug = creates && response?.body?.text?.includes('"slug"');
  const sendField: SendField = (value, use, mayBeFresh) => {
    // A title need be unique only where the server makes a slug of it.
    const link = chain.send(value, use, mayBeFresh && (use.name !== "title" || hasSlug));
    const { noun: named, by } = referentOf(use.name);
    const isKey = use.name === "query" ? link.isOwn !== undefined : by ? [noun, ""].includes(named) : named === noun;
    if (isKey) namesOwn.push(Boolean(link.isOwn));
    return link.parts;
  };

  const path = pathOf(request.url.slice(baseUrl.length), chain);
  const query = /\?(.*)/s.exec(request.url)?.[1] ?? "";
  const pairs = arePairs(query) ? printPairs(query, noun, false, sendField) : [];
  const target = [...path.parts, ...query && pairs.length === 0 ? ["?", ...send("key", query)] : []];
  const text = request.body?.text ?? "";
  const kind = bodyKindOf(text, headerOf(request.headers, "content-type") ?? "");
  const headers = printHeaders(request, {
    send,
    jar,
    addressOf: (url) => url.startsWith(baseUrl) ? pathOf(url.slice(baseUrl.length), chain).parts : undefined,
    isImplied: (type) => kind === "form" || (kind === "json" && type === "application/json"),
  });
  const body = kind === "form"
    ? sectionLines("Form", printPairs(text, noun, creates, sendField))
    : kind !== "text"
    ? [printJson(text, kind, intent, sendField)]
    : text
    ? [printText(text, send)]
    : [];
  return {
    lines: [
      `${request.method} ${unquoted(target)}`,
      ...headers.lines,
      ...sectionLines("BasicAuth", headers.basicAuth),
      ...sectionLines("Query", pairs),
      ...sectionLines("Cookies", headers.cookies),
      ...body,
    ],
    isOwn: path.isOwn || (intent.isAboutMany && namesOwn.length > 0 && namesOwn.every(Boolean)),
    hasStaleTag: headers.hasStaleTag,
  };
}

/** `rest` is what follows the base URL. The last key in the path decides whose object it is. */
function pathOf(rest: string, chain: Chain): { parts: Part[]; isOwn: boolean } {
  const segments = rest.replace(/\?.*/s, "").split("/");
  const encode = (part: Part) => typeof part === "string" ? encodeURIComponent(part).replaceAll("%3A", ":") : part;
  let [isOwn, noun] = [false, ""];
  const parts = segments.flatMap((segment, at): Part[] => {
    const [, text = segment, ending = ""] = /^(.+?)(\.(?:json|xml))$/.exec(segment) ?? [];
    const isCollection = at === 1 && !/\d/.test(text);
    const link = isCollection ? undefined : chain.send(decoded(text), { name: "", noun });
    noun = nounAt([segment]) || noun;
    const varies = link?.parts.some((part) => typeof part !== "string");
    if (varies || /^\d+$/.test(text)) isOwn = Boolean(link?.isOwn);
    return [at > 0 ? "/" : "", ...link && varies ? [...link.parts.map(encode), ending] : [segment]];
  });
  return { parts: [{ variable: "base_url" }, ...parts], isOwn };
}
