import { durationOf, type HurlCall } from "../hurl/output.ts";
import type { Playback, StoredBody } from "../hurl/runner.ts";
import { type Assert, literalOf } from "../hurl/syntax.ts";
import { FUNCTIONS } from "../hurl/template.ts";
import { assignment, type Value } from "../hurl/variables.ts";
import { quote } from "../hurl/write.ts";

/** What was recorded of one request. */
export interface Exchange {
  /** The redirects that were followed, in order, then the final call. */
  redirects: HurlCall[];
  call: HurlCall;
  body?: StoredBody;
  /** Those whose path may stand before the API's own paths. */
  baseUrls: string[];
  /** A variable's value at that moment; nothing if it was unset, or is of a kind that Hurl cannot be handed. */
  variable(name: string): Value | undefined;
}

/** An assert with only what it reads, so that equal questions are equal whichever request raised them. */
export interface Question {
  /** Ends in a line break. With a `fact`, it is what follows the query, which the fact replaces. */
  assert: string;
  /** `name=value`, as the `variable` option spells it. */
  variables: string[];
  /** The query's value, spelled likewise. */
  fact?: string;
  playback?: Playback;
  /** Made first, in order, for the variables that depend on a response. The `assert` of each has no predicate. */
  captures?: (Question & { name: string })[];
}

const BODY_QUERIES = new Set(["body", "bytes", "rawbytes", "sha256", "md5", "jsonpath", "xpath", "regex"]);
/** These see the body as text, and mean the same as filters on that text. */
const TEXT_FILTERS = new Set(["jsonpath", "regex"]);
/** Of base64. Hurl copies a file's text for each failure in it, so a longer body is played back instead. */
const LONGEST_FACT = 1400;
const decoder = new TextDecoder();

/** The contract gate, which has no assert, does. */
export function readsBody(assert: Assert | undefined): boolean {
  return !assert || BODY_QUERIES.has(assert.query.name);
}

/** Where the part of the assert ends that gives an ASCII body as its text, if it has one. Latin-1 takes any bytes. */
export function wholeTextEnd({ query, filters: [first] }: Assert): number | undefined {
  if (query.name === "body") return query.end;
  const isLatin = query.name === "bytes" && first?.name === "decode" && literalOf(first.argument) === "latin1";
  return isLatin ? first.end : undefined;
}

export function keyOf({ assert, variables, fact, playback, captures }: Question): string {
  const first = captures?.map((capture) => `${capture.name}: ${keyOf(capture)}\n`).join("") ?? "";
  const body = playback?.body && ("path" in playback.body ? `#${playback.body.sha256}` : playback.body.base64);
  return `${first}${assert}${variables.join("\n")}\n${fact ?? `${playback?.headers}${body}`}`;
}

export function variablesReadBy({ placeholders, query }: Assert): string[] {
  const names = placeholders.map(({ name }) => name).filter((name) => !FUNCTIONS.has(name));
  return query.name === "variable" ? [...names, literalOf(query.argument) ?? ""] : names;
}

/**
 * The question that has Hurl judge `assert` as it would have live, or the reason why there is none. It is given the
 * variables in `names`.
 */
export function questionFor(
  assert: Assert,
  exchange: Exchange,
  names = variablesReadBy(assert),
): Question | { reason: string } {
  const { query, text } = assert;
  const { call, body } = exchange;
  const variables: string[] = [];
  for (const name of names) {
    const value = exchange.variable(name);
    if (!value) return { reason: `the variable "${name}" was not set, or is not text, a number or a boolean` };
    variables.push(assignment(name, value));
  }

  if (query.name === "variable") return { assert: text, variables };
  if (query.name === "header" || query.name === "cookie") {
    const wanted = query.name === "cookie" ? "set-cookie" : literalOf(query.argument)?.toLowerCase();
    const headers = headersOf(call, (name) => name === (wanted ?? name));
    // To Hurl, a header that came once is plain text.
    const only = query.name === "header" && wanted && /^[^:]+: ([!-~](?:[ -~]*[!-~])?)\r\n$/.exec(headers)?.[1];
    if (!only) return { assert: text, variables, playback: { headers } };
    const isAnyValue = assert.predicate === "exists" && !assert.negated && assert.filters.length === 0;
    return { assert: text.slice(query.end), variables, fact: quote(isAnyValue ? "any" : only) };
  }
  if (readsBody(assert)) {
    if (!body) return { reason: "the response body was not kept" };
    const headers = headersOf(call, (name) => name === "content-type" || name === "content-encoding");
    const textEnd = wholeTextEnd(assert);
    const plain = textEnd || TEXT_FILTERS.has(query.name) ? plainText(body, headers) : undefined;
    if (plain === undefined) return { assert: text, variables, playback: { headers, body } };
    return { assert: textEnd ? text.slice(textEnd) : ` ${text}`, variables, fact: quote(plain) };
  }
  const measured = measuredFact(assert, exchange);
  if (!measured) return { reason: `this "${query.name}" query can only be judged live, by a block gate` };
  const fact = typeof measured.value === "string" ? quote(measured.value) : String(measured.value);
  return { assert: text.slice(measured.end), variables, fact };
}

/** A small body that leaves Hurl nothing to decode. Handing it over is much quicker than playing it back. */
function plainText(body: StoredBody, headers: string): string | undefined {
  if ("path" in body || body.base64.length > LONGEST_FACT) return undefined;
  if (/^content-encoding:|charset=(?!utf-8\r)/im.test(headers)) return undefined;
  const bytes = Uint8Array.fromBase64(body.base64);
  return bytes.every((byte) => byte < 0x80) ? decoder.decode(bytes) : undefined;
}

function headersOf({ response }: HurlCall, isWanted: (lowerCaseName: string) => boolean): string {
  let lines = "";
  for (const { name, value } of response.headers) if (isWanted(name.toLowerCase())) lines += `${name}: ${value}\r\n`;
  return lines;
}

/** A fact that playing the response back would falsify, and where the part of the assert that reads it ends. */
function measuredFact(
  { query, filters: [first, second] }: Assert,
  { call, redirects }: Exchange,
): { value: string | number; end: number } | undefined {
  switch (query.name) {
    case "status":
      return { value: call.response.status, end: query.end };
    case "duration":
      return { value: durationOf(call), end: query.end };
    case "url":
      return { value: call.request.url, end: query.end };
    case "version":
      return { value: call.response.http_version.replace("HTTP/", ""), end: query.end };
    case "redirects": {
      if (first?.name === "count") return { value: redirects.length, end: first.end };
      const position = { first: 0, last: -1, nth: Number(literalOf(first?.argument)) }[first?.name ?? ""];
      const target = Number.isInteger(position) ? [...redirects, call].slice(1).at(position ?? 0) : undefined;
      return target && second?.name === "location" ? { value: target.request.url, end: second.end } : undefined;
    }
  }
}
