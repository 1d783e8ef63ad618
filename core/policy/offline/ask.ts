// Has Hurl judge one gate on a sample, unless the answer would depend on something that the sample lacks.
import type { HurlRunner } from "../../hurl/runner.ts";
import { type Assert, literalOf } from "../../hurl/syntax.ts";
import type { Value } from "../../hurl/variables.ts";
import type { Contract } from "../../openapi/contract.ts";
import { remembering } from "../../platform/remembering.ts";
import { type Exchange, questionFor, readsBody, wholeTextEnd } from "../../replay/question.ts";
import type { Answer } from "../../replay/replay.ts";
import type { ReplayQueue } from "../../replay/replay_queue.ts";
import { ANY_MASK, MASK } from "../../secrets/value_set.ts";
import { type Header, headerOf } from "../../traffic/exchange.ts";
import { replaceLeaves } from "../../traffic/json_text.ts";
import type { Sample } from "./sample.ts";

const REDACTED = unjudged("it reads a value that was redacted");
const BYTE_QUERIES = new Set(["bytes", "rawbytes", "sha256", "md5"]);
const encoder = new TextEncoder();

export function unjudged(reason: string): Answer {
  return { verdict: "unjudged", reason };
}

export function hasMask(text: string): boolean {
  return text.search(ANY_MASK) !== -1;
}

export class Examination {
  /** The sample's URL is whole. */
  constructor(
    private sample: Sample,
    private baseUrls: string[],
    private variable: (name: string) => Value | undefined,
    private queue: ReplayQueue,
  ) {}

  ask(assert: Assert): Answer | Promise<Answer> {
    const { name } = assert.query;
    const { body, durationMs, httpVersion } = this.sample;
    if (name === "duration" && durationMs === undefined) return unjudged("there is no duration_ms");
    if (name === "version" && httpVersion === undefined) return unjudged("there is no http_version");
    if (name === "ip" || name === "certificate") return unjudged(`"${name}" can only be judged live`);
    if (!readsBody(assert)) return this.#readsMask(assert) ? REDACTED : this.#replay(assert);
    if (typeof body !== "string") return unjudged(body.omitted);
    if (BYTE_QUERIES.has(name) && !this.#hasBytes(body, name)) return unjudged("only the decoded body is known");
    if (!hasMask(body)) return this.#replay(assert, body);
    return name === "jsonpath" ? this.#askMaskedJson(assert, body) : this.#askMaskedText(assert, body);
  }

  async askContract(contract: Contract, hurl: HurlRunner): Promise<Answer> {
    const { body } = this.sample;
    const lack = typeof body !== "string" ? unjudged(body.omitted) : hasMask(body) ? REDACTED : undefined;
    // Without a body, the route, the status and the content type are still judged.
    const exchange = this.#exchange(lack || typeof body !== "string" ? undefined : body);
    const answer = await contract.judge(exchange, hurl);
    return answer.verdict === "unjudged" ? lack ?? answer : answer;
  }

  #readsMask(assert: Assert): boolean {
    const { name, argument } = assert.query;
    if (name === "url") return hasMask(this.sample.url);
    if ((name !== "header" && name !== "cookie") || readsOnlyPresence(assert)) return false;
    const wanted = literalOf(argument);
    if (name === "cookie" && /\[(?!value)\w[\w-]*\]$/i.test(wanted ?? "")) return false;
    return this.sample.headers.some(([header, value]) =>
      hasMask(value) &&
      (wanted === undefined ||
        (name === "header"
          ? header.toLowerCase() === wanted.toLowerCase()
          : /^set-cookie$/i.test(header) && value.startsWith(`${wanted.replace(/\[.*/, "")}=`)))
    );
  }

  #hasBytes(body: string, query: string): boolean {
    const { headers } = this.sample;
    if (query === "rawbytes" && headerOf(headers, "content-encoding")) return false;
    const charset = /charset="?([\w-]+)/i.exec(headerOf(headers, "content-type") ?? "")?.[1] ?? "utf-8";
    return /^utf-?8$/i.test(charset) || (!/^u(?:tf|cs)/i.test(charset) && !/\P{ASCII}/u.test(body));
  }

  /** Hurl shows what the path selects, by way of an assert that must fail. */
  async #askMaskedJson(assert: Assert, body: string): Promise<Answer> {
    const { text, query } = assert;
    if (literalOf(query.argument)?.includes("?") !== false) return REDACTED;
    const json = replaceLeaves(body, ({ kind, text }) => kind === "number" && hasMask(text) ? `"${MASK}"` : undefined);
    if (readsOnlyPresence(assert)) return this.#replay(assert, json);
    const probe = { ...assert, text: `${text.slice(0, query.end)} not exists\n` };
    const [answer, selected] = await Promise.all([this.#replay(assert, json), this.#replay(probe, json)]);
    if (selected.verdict !== "failed") return selected.verdict === "passed" ? answer : selected;
    const { actual, detail } = selected.message;
    // Hurl does not show what is in an object, where a filter could go on to read.
    const isOpaque = assert.filters.length > 0 && /object/i.test(actual?.replace(/^string[^]*/, "") ?? "");
    return isOpaque || hasMask(`${actual}${detail}`) ? REDACTED : answer;
  }

  /** What a search finds in the readable text is there. What it does not find may lie behind a mask. */
  async #askMaskedText(assert: Assert, body: string): Promise<Answer> {
    const { query, filters, predicate, operand = "", negated } = assert;
    const isSearch = predicate === "contains" || (predicate === "matches" && !/(?<![[\\])[$^]/.test(operand));
    if (wholeTextEnd(assert) !== (filters.at(-1) ?? query).end || !isSearch) return REDACTED;
    const answer = await this.#replay(assert, body.replace(ANY_MASK, "***"));
    return answer.verdict === (negated ? "passed" : "failed") ? REDACTED : answer;
  }

  #replay(assert: Assert, body?: string): Answer | Promise<Answer> {
    const question = questionFor(assert, this.#exchange(body));
    return "reason" in question ? unjudged(question.reason) : this.queue.ask(question);
  }

  /** A body is text by now, so it comes without the headers that would have it decoded again. */
  readonly #exchange = remembering((body: string | undefined): Exchange => {
    const { headers } = this.sample;
    if (body === undefined) return this.#exchangeWith(headers);
    const type = headerOf(headers, "content-type")?.replace(/;.*/, "");
    const base64 = encoder.encode(body).toBase64();
    return { ...this.#exchangeWith(type ? [["Content-Type", type]] : []), body: { base64 } };
  });

  #exchangeWith(headers: Header[]): Exchange {
    const { method, url, status, httpVersion, durationMs = 0 } = this.sample;
    const time = (ms: number) => new Date(ms).toISOString().replace("Z", "000Z");
    const call = {
      request: { method, url, headers: [] },
      response: {
        status,
        http_version: `HTTP/${httpVersion}`,
        headers: headers.map(([name, value]) => ({ name, value })),
      },
      timings: { begin_call: time(0), end_call: time(durationMs) },
    };
    return { call, redirects: [], baseUrls: this.baseUrls, variable: this.variable };
  }
}

function readsOnlyPresence({ filters: [first], predicate }: Assert): boolean {
  return first ? first.name === "count" : predicate === "exists";
}
