// A recorded request as Hurl text.
import {
  backticked,
  encodedLine,
  inJsonString,
  line,
  type Pair,
  type Part,
  spell,
  unquoted,
} from "../../hurl/write.ts";
import { referentOf, snakeCase } from "../../names/words.ts";
import { decoded } from "../../policy/address.ts";
import { type Exchange, headerOf } from "../exchange.ts";
import { isJsonCollection, isJsonText, isLoneNumber, leavesOf, nameOf } from "../json_text.ts";
import type { Chain, Use } from "./chain.ts";
import { type Intent, nounAt } from "./intent.ts";

/** Hurl sets these itself, or they are about the client that was recorded. */
const DROPPED_HEADER =
  /^(?:host|connection|keep-alive|content-(?:length|encoding)|transfer-encoding|expect|te|user-agent|accept-(?:encoding|language|charset)|cache-control|pragma|priority|dnt|sec-.*|upgrade-insecure-requests|if-(?:un)?modified-since|trace(?:parent|state)|baggage|sentry-trace|postman-token|x-b3-.*)$/i;
const ANALYTICS_COOKIE = /^(?:_g(?:a|id|at|cl)|_fb[pc]|__utm|_hj|_pk_|_uet|_cl[cs]k|ajs_|amp_|mp_|ph_|optanon)/i;
const ONE_TIME_HEADER = /^(?:x-)?(?:idempotency-key|request-id|correlation-id)$/i;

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
  const { method, url, headers, body } = exchange.request;
  const { noun, creates } = intent;
  const printed: PrintedRequest = { lines: [], isOwn: false, hasStaleTag: false };
  const send = (name: string, value: string) => chain.send(value, { name, noun });
  const namesOwn: boolean[] = [];
  const hasSlug = creates && exchange.response?.body?.text?.includes('"slug"');
  const sendField = (value: string, use: Use, mayBeFresh: boolean) => {
    // A title need be unique only where the server makes a slug of it.
    const link = chain.send(value, use, mayBeFresh && (use.name !== "title" || hasSlug));
    const { noun: named, by } = referentOf(use.name);
    const isKey = use.name === "query" ? link.isOwn !== undefined : by ? [noun, ""].includes(named) : named === noun;
    if (isKey) namesOwn.push(Boolean(link.isOwn));
    return link;
  };
  const pathOf = (address: string): Part[] => {
    const segments = address.slice(baseUrl.length).replace(/\?.*/s, "").split("/");
    return [
      { variable: "base_url" },
      ...segments.flatMap((segment, at): Part[] => {
        const [, text = segment, ending = ""] = /^(.+?)(\.(?:json|xml))$/.exec(segment) ?? [];
        const isCollection = at === 1 && !/\d/.test(text);
        const link = isCollection
          ? undefined
          : chain.send(decoded(text), { name: "", noun: nounAt(segments.slice(0, at)) });
        const varies = link?.parts.some((part) => typeof part !== "string");
        // The last key in the path decides whose object it is.
        if (address === url && (varies || /^\d+$/.test(text))) printed.isOwn = Boolean(link?.isOwn);
        return [
          at > 0 ? "/" : "",
          ...link && varies
            ? [
              ...link.parts.map((part) =>
                typeof part === "string" ? encodeURIComponent(part).replaceAll("%3A", ":") : part
              ),
              ending,
            ]
            : [segment],
        ];
      }),
    ];
  };
  const pairsIn = (text: string, mayBeFresh: boolean): string[] =>
    [...new URLSearchParams(text)].map(([name, value]) => {
      return encodedLine([
        name,
        sendField(value, { name: /(\w+)\W*$/.exec(name)?.[1] ?? name, noun }, mayBeFresh).parts,
      ]);
    });

  const query = /\?(.*)/s.exec(url)?.[1] ?? "";
  const isOrdinary = (text: string) =>
    text.split("&").every((pair) => /^[^=]+=/.test(pair)) && !String(new URLSearchParams(text)).includes("%EF%BF%BD");
  const target = [...pathOf(url), ...query && !isOrdinary(query) ? ["?", ...send("key", query).parts] : []];
  const sections: Record<string, string[]> = {
    BasicAuth: [],
    Query: query && isOrdinary(query) ? pairsIn(query, false) : [],
    Cookies: [],
    Form: [],
  };
  const type = headerOf(headers, "content-type") ?? "";
  const text = body?.text ?? "";
  const isForm = type.includes("urlencoded") && isOrdinary(text) && !isJsonText(text);
  const leaves = !isForm && isJsonCollection(text) ? leavesOf(text) : undefined;
  // Hurl sends the key of a JSON body without its escapes.
  const isJsonBody = leaves && !/\\|\{\{/.test(text.replace(/(?<=[:,[]\s*)"(?:[^"\\]|\\.)*"(?!\s*:)/g, ""));

  const kept: Pair[] = [];
  for (const [name, value] of headers) {
    const [, user, password = ""] = /^authorization$/i.test(name) && /^Basic +([^:]*):(.*)/i.exec(value) || [];
    const isImplied = /^content-type$/i.test(name) && (isForm || (isJsonBody && value === "application/json"));
    if (user !== undefined) {
      const [who, secret] = [send(password ? "username" : "api_key", user).parts, send("password", password).parts];
      sections.BasicAuth?.push(
        `${spell(who, (it) => it.replace(/[^\w.@$-]/gu, (odd) => `\\u{${odd.codePointAt(0)?.toString(16)}}`))}: ${
          unquoted(secret)
        }`.trimEnd(),
      );
    } else if (/^cookie$/i.test(name)) {
      for (const [, cookie = "", content = ""] of value.matchAll(/([^=;\s]+)=([^;]*)/g)) {
        if (!jar.has(cookie) && !ANALYTICS_COOKIE.test(cookie)) {
          sections.Cookies?.push(line([cookie, send(cookie, content).parts]));
        }
      }
    } else if (/^(?:origin|referer)$/i.test(name)) {
      // Only a check against forged requests reads these.
      if (method !== "GET" && value.startsWith(baseUrl)) kept.push([name, pathOf(value)]);
    } else if (ONE_TIME_HEADER.test(name)) kept.push([name, [{ variable: "newUuid" }]]);
    else if (!DROPPED_HEADER.test(name) && !isImplied && !(/^accept$/i.test(name) && value === "*/*")) {
      const [, scheme = "", credentials = value] = /^((?:Bearer|Token|JWT) +)(.+)/i.exec(value) ?? [];
      const { parts } = send(name, credentials);
      if (/^if-none-match$/i.test(name) && value !== "*" && parts.every((part) => typeof part === "string")) {
        printed.hasStaleTag = true;
      } else kept.push([name, [scheme, ...parts]]);
    }
  }

  let content: string[] = [];
  if (isForm) sections.Form = pairsIn(text, creates);
  else if (leaves) {
    let copiedTo = 0;
    const parts = leaves.flatMap((leaf): Part[] => {
      if (leaf.kind !== "string" && leaf.kind !== "number") return [];
      const holder = leaf.path.slice(0, -1).findLast((step) => typeof step === "string");
      const isNested = holder !== undefined && !/^(?:data|attributes|variables|params|input)$/.test(String(holder)) &&
        snakeCase(String(holder)) !== noun;
      const name = nameOf(leaf) === "id" && isNested ? `${holder}_id` : nameOf(leaf);
      // The `id` of a JSON-RPC envelope only numbers the call.
      const isCallId = leaf.path.join() === "id" && text.includes('"jsonrpc"');
      const use = { name, noun, isLoneNumber: isLoneNumber(leaf) };
      const link = isCallId ? { parts: [] } : sendField(leaf.text, use, creates && !isNested && leaf.kind === "string");
      const between = text.slice(copiedTo, leaf.start);
      const source = text.slice(leaf.start, copiedTo = leaf.end);
      if (link.parts.every((part) => typeof part === "string")) {
        return [between, isJsonBody ? source.replace(/\{(?=\{)/g, "\\u007b") : source];
      }
      const inner = link.parts.map((part) => typeof part === "string" ? inJsonString(part) : part);
      return leaf.kind === "string" ? [between, '"', ...inner, '"'] : [between, ...inner];
    });
    parts.push(text.slice(copiedTo));
    content = [isJsonBody ? spell(parts, (it) => it).trim() : backticked(parts)];
  } else if (text) {
    const pieces = text.split(/(\[REDACTED(?:-\d+)?\])/);
    content = [
      backticked(
        pieces.flatMap((piece, at) =>
          at % 2 ? send(/(\w+)\W*$/.exec(pieces[at - 1]?.slice(-100) ?? "")?.[1] ?? "", piece).parts : piece
        ),
      ),
    ];
  }
  const filled = Object.entries(sections).flatMap(([name, lines]) => lines.length > 0 ? [`[${name}]`, ...lines] : []);
  printed.isOwn ||= intent.isAboutMany && namesOwn.length > 0 && namesOwn.every(Boolean);
  return { ...printed, lines: [`${method} ${unquoted(target)}`, ...kept.map(line), ...filled, ...content] };
}
