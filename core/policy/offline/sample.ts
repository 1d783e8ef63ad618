import type { Value } from "../../hurl/variables.ts";
import type { Exchange, Header } from "../../traffic/exchange.ts";

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** An exchange as gates see it, from a fixture or from captured traffic. Its texts may hold masks. */
export interface Sample {
  method: string;
  /** Whole, or a path after the base URL. */
  url: string;
  status: number;
  httpVersion?: string;
  durationMs?: number;
  headers: Header[];
  /** Decoded text, or the reason why there is none. */
  body: string | { omitted: string };
  tags?: string[];
  meta?: Map<string, string>;
  variables?: Map<string, Value>;
}

/** Nothing for a request that got no response. `target` is that of its session. */
export function sampleOf(exchange: Exchange, target: string | null): Sample | undefined {
  const { request: { method, url }, response, duration_ms } = exchange;
  if (!response || !URL.canParse(url)) return undefined;
  const hasBasePath = target && /\/\/[^/]+\/[^/]/.test(target);
  return {
    method,
    url,
    status: response.status_code,
    durationMs: duration_ms ?? undefined,
    // A HAR file may hold HTTP/2's pseudo-headers, and several values on lines of one.
    headers: response.headers.filter(([name]) => HEADER_NAME.test(name))
      .flatMap(([name, value]) => value.split(/[\r\n\0]+/).map((line): Header => [name, line])),
    body: bodyOf(exchange),
    variables: hasBasePath ? new Map([["base_url", { text: target, typed: false }]]) : undefined,
  };
}

function bodyOf({ response, stream, error }: Exchange): Sample["body"] {
  const body = response?.body;
  if (stream) return { omitted: "the body is a stream" };
  if (error) return { omitted: "the body did not arrive whole" };
  if (!body) return "";
  if (body.truncated) return { omitted: "the body was not stored whole" };
  return body.text ?? { omitted: "the body is not text, so it was not stored" };
}
