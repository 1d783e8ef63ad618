import { durationOf, type HurlCall } from "../hurl/output.ts";
import type { Playback, StoredBody } from "../hurl/runner.ts";
import { type Assert, literalOf } from "../hurl/syntax.ts";
import { FUNCTIONS, quote } from "../hurl/template.ts";
import type { Value } from "../hurl/variables.ts";

/** What was recorded of one request. */
export interface Exchange {
  /** The redirects that were followed, in order, then the final call. */
  redirects: HurlCall[];
  call: HurlCall;
  body?: StoredBody;
  /** A variable's value at that moment; nothing if it was unset, or is of a kind that Hurl cannot be handed. */
  variable(name: string): Value | undefined;
}

/** An assert with only what it reads, so that equal questions have equal keys whichever request raised them. */
export interface Question {
  key: string;
  assert: string;
  /** `name=value`, as the `variable` option spells it. */
  variables: string[];
  playback: Playback;
}

const MEASURED = "entroping_measured";
const BODY_QUERIES = new Set(["body", "bytes", "rawbytes", "sha256", "md5", "jsonpath", "xpath", "regex"]);

export function readsBody({ query }: Assert): boolean {
  return BODY_QUERIES.has(query.name);
}

/** The question that has Hurl judge `assert` as it would have live, or the reason why there is none. */
export function questionFor(assert: Assert, exchange: Exchange): Question | { reason: string } {
  const { query } = assert;
  const names = assert.placeholders.map(({ name }) => name).filter((name) => !FUNCTIONS.has(name));
  if (query.name === "variable") names.push(literalOf(query.argument) ?? "");
  const variables: string[] = [];
  for (const name of names) {
    const value = exchange.variable(name);
    if (!value) return { reason: `the variable "${name}" was not set, or is not text, a number or a boolean` };
    variables.push(`${name}=${value.typed ? value.text : quote(value.text)}`);
  }

  let text = assert.text;
  let headers = "";
  const body = readsBody(assert) ? exchange.body : undefined;
  if (readsBody(assert)) {
    if (!body) return { reason: "the response body was not kept" };
    headers = headersOf(exchange.call, (name) => name === "content-type" || name === "content-encoding");
  } else if (query.name === "header" || query.name === "cookie") {
    const wanted = query.name === "cookie" ? "set-cookie" : literalOf(query.argument)?.toLowerCase();
    headers = headersOf(exchange.call, (name) => wanted === undefined || name === wanted);
  } else if (query.name !== "variable") {
    const fact = measuredFact(assert, exchange);
    if (!fact) return { reason: `this "${query.name}" query can only be judged live, by a block gate` };
    variables.push(`${MEASURED}=${typeof fact.value === "string" ? quote(fact.value) : fact.value}`);
    text = `variable "${MEASURED}"${text.slice(fact.end)}`;
  }
  const key = `${text}${variables.join("\n")}\n${headers}${body?.digest ?? ""}`;
  return { key, assert: text, variables, playback: { headers, bodyPath: body?.path } };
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
