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
import { snakeCase } from "../../names/words.ts";
import { decoded } from "../../policy/address.ts";
import { isCredentialName } from "../../secrets/shapes.ts";
import { type Exchange, headerOf } from "../exchange.ts";
import { isJsonText, isLoneNumber, leavesOf, nameOf } from "../json_text.ts";
import type { Chain } from "./chain.ts";
import { createsSomething, nounAt, segmentsOf } from "./sources.ts";

/** Hurl sets these itself, or they are about the client that was recorded. */
const DROPPED_HEADER =
  /^(?:host|connection|keep-alive|content-(?:length|encoding)|transfer-encoding|expect|te|user-agent|accept-(?:encoding|language|charset)|cache-control|pragma|priority|dnt|sec-.*|upgrade-insecure-requests|if-(?:un)?modified-since|trace(?:parent|state)|baggage|sentry-trace|postman-token|x-b3-.*)$/i;
const ONE_TIME_HEADER = /^(?:x-)?(?:idempotency-key|request-id|correlation-id)$/i;

export interface PrintedRequest {
  lines: string[];
  /** Its path or its query names something that the flow made. */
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

export function printRequest(exchange: Exchange, { chain, baseUrl, jar }: Surroundings): PrintedRequest {
  const { method, url, headers, body } = exchange.request;
  const noun = nounAt(segmentsOf(url));
  const creates = createsSomething(exchange);
  const printed: PrintedRequest = { lines: [], isOwn: false, hasStaleTag: false };
  const send = (name: string, value: string, mayBeFresh = false) => chain.send(value, { name, noun }, mayBeFresh);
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
        if (address === url && (varies || /^\d+$/.test(text))) {
          printed.isOwn = Boolean(link?.isOwn) || (printed.isOwn && method !== "DELETE");
        }
        return [
          at > 0 ? "/" : "",
          ...link && varies
            ? [...link.parts.map((part) => typeof part === "string" ? encodeURIComponent(part) : part), ending]
            : [segment],
        ];
      }),
    ];
  };
  const pairsIn = (text: string, mayBeFresh: boolean): string[] =>
    [...new URLSearchParams(text)].map(([name, value]) => {
      const link = send(/(\w+)\W*$/.exec(name)?.[1] ?? name, value, mayBeFresh);
      printed.isOwn ||= Boolean(link.isOwn) && !/\d/.test(segmentsOf(url).at(-1) ?? "");
      return encodedLine([name, link.parts]);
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
  const leaves = text && !isForm && /^\s*[[{]/.test(text) && isJsonText(text) ? leavesOf(text) : undefined;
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
        if (!jar.has(cookie) && isCredentialName(cookie)) {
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
      const isNested = holder !== undefined && !/^(?:data|attributes)$/.test(String(holder)) &&
        snakeCase(String(holder)) !== noun;
      const name = nameOf(leaf) === "id" && isNested ? `${holder}_id` : nameOf(leaf);
      const link = chain.send(
        leaf.text,
        { name, noun, isLoneNumber: isLoneNumber(leaf) },
        creates && !isNested && leaf.kind === "string",
      );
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
  return { ...printed, lines: [`${method} ${unquoted(target)}`, ...kept.map(line), ...filled, ...content] };
}
