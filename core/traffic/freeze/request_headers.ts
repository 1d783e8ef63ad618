// Of a recorded request's headers, those that a test should send.
import { line, type Pair, type Part, spell, unquoted } from "../../hurl/write.ts";
import type { Exchange } from "../exchange.ts";

/** Hurl sets these itself, or they are about the client that was recorded. */
const DROPPED_HEADER =
  /^(?:host|connection|keep-alive|content-(?:length|encoding)|transfer-encoding|expect|te|user-agent|accept-(?:encoding|language|charset)|cache-control|pragma|priority|dnt|sec-.*|upgrade-insecure-requests|if-(?:un)?modified-since|trace(?:parent|state)|baggage|sentry-trace|postman-token|x-b3-.*)$/i;
const ANALYTICS_COOKIE = /^(?:_g(?:a|id|at|cl)|_fb[pc]|__utm|_hj|_pk_|_uet|_cl[cs]k|ajs_|amp_|mp_|ph_|optanon)/i;
const ONE_TIME_HEADER = /^(?:x-)?(?:idempotency-key|request-id|correlation-id)$/i;

/** What is sent in place of a recorded value. */
export type Send = (name: string, value: string) => Part[];

export interface PrintedHeaders {
  lines: string[];
  basicAuth: string[];
  cookies: string[];
  hasStaleTag: boolean;
}

interface Surroundings {
  send: Send;
  /** Nothing for an address outside the base URL. */
  addressOf(url: string): Part[] | undefined;
  /** Whether Hurl sends this content type by itself, given the body. */
  isImplied(type: string): boolean;
  jar: Set<string>;
}

export function printHeaders(
  { method, headers }: Exchange["request"],
  { send, addressOf, isImplied, jar }: Surroundings,
): PrintedHeaders {
  const printed: PrintedHeaders = { lines: [], basicAuth: [], cookies: [], hasStaleTag: false };
  const keep = (...pair: Pair) => printed.lines.push(line(pair));
  for (const [name, value] of headers) {
    const [, user, password = ""] = /^authorization$/i.test(name) && /^Basic +([^:]*):(.*)/i.exec(value) || [];
    const isNeedless = /^content-type$/i.test(name) ? isImplied(value) : /^accept$/i.test(name) && value === "*/*";
    if (user !== undefined) printed.basicAuth.push(credentialsLine(user, password, send));
    else if (/^cookie$/i.test(name)) {
      for (const [, cookie = "", content = ""] of value.matchAll(/(?<![^=;\s])([^=;\s]+)=([^;]*)/g)) {
        if (jar.has(cookie) || ANALYTICS_COOKIE.test(cookie)) continue;
        printed.cookies.push(line([cookie, send(cookie, content)]));
      }
    } else if (/^(?:origin|referer)$/i.test(name)) {
      // Only a check against forged requests reads these.
      const address = method !== "GET" && addressOf(value);
      if (address) keep(name, address);
    } else if (ONE_TIME_HEADER.test(name)) keep(name, [{ variable: "newUuid" }]);
    else if (!DROPPED_HEADER.test(name) && !isNeedless) {
      const [, scheme = "", credentials = value] = /^((?:Bearer|Token|JWT) +)(.+)/i.exec(value) ?? [];
      const parts = send(name, credentials);
      if (/^if-none-match$/i.test(name) && value !== "*" && parts.every((part) => typeof part === "string")) {
        printed.hasStaleTag = true;
      } else keep(name, [scheme, ...parts]);
    }
  }
  return printed;
}

function credentialsLine(user: string, password: string, send: Send): string {
  const escape = (text: string) => text.replace(/[^\w.@$-]/gu, (odd) => `\\u{${odd.codePointAt(0)?.toString(16)}}`);
  const who = spell(send(password ? "username" : "api_key", user), escape);
  return `${who}: ${unquoted(send("password", password))}`.trimEnd();
}
