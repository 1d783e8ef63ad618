// One request and its response: as seen on the wire, and as stored.

export type Header = [name: string, value: string];

/** `bytes` may be only the start of the body, which was `size` long. */
export interface RawBody {
  bytes: Uint8Array;
  size: number;
}

/** It holds secrets in clear, and exists only in memory. */
export interface RawExchange {
  startedAt: number;
  durationMs: number;
  method: string;
  url: string;
  requestHeaders: Header[];
  requestBody?: RawBody;
  /** Absent when no response came. */
  status?: number;
  responseHeaders: Header[];
  responseBody?: RawBody;
  /** An event stream or a WebSocket, of which only the start is recorded. */
  isStream?: boolean;
  /** Why it did not end well. */
  error?: string;
}

export interface Body {
  content_type: string | null;
  size_bytes: number;
  /** Decompressed. Null for one that is binary, multipart or cannot be decoded. */
  text: string | null;
  truncated: boolean;
}

export interface Message {
  headers: Header[];
  body: Body | null;
}

export interface Exchange {
  captured_at: string;
  duration_ms: number | null;
  request: Message & { method: string; url: string };
  response: (Message & { status_code: number }) | null;
  stream?: boolean;
  error?: string;
  redacted: boolean;
}

/** What can be known of an exchange without reading it whole. */
export interface ExchangeRow {
  id: number;
  captured_at: string;
  method: string;
  /** With its port, unless that is the usual one. */
  host: string;
  path: string;
  status_code: number | null;
  duration_ms: number | null;
}

export interface Session {
  id: number;
  name: string;
  target: string | null;
  started_at: string;
  ended_at: string;
  record_count: number;
}

/** As it was sent: `URL` would resolve dots and encode a mask. */
export function pathIn(url: string): string {
  return url.replace(/^\w+:\/\/[^/]*|\?.*/gs, "");
}

export function headerOf(headers: Header[], lowerCaseName: string): string | undefined {
  return headers.find(([name]) => name.length === lowerCaseName.length && name.toLowerCase() === lowerCaseName)?.[1];
}

/** Also reads the rows of the Python Entroping, whose headers are a map, and whose masks in URLs are percent-encoded. */
export function parseExchange(json: string): Exchange {
  const exchange: Exchange = JSON.parse(json);
  if (Array.isArray(exchange.request.headers)) return exchange;
  for (const message of [exchange.request, exchange.response]) {
    if (!message) continue;
    message.headers = Object.entries(message.headers ?? {}).map(([name, value]) => [name, String(value)]);
    if (message.body?.content_type?.startsWith("multipart/")) message.body.text = null;
  }
  exchange.request.url = exchange.request.url.replaceAll("%5BREDACTED%5D", "[REDACTED]");
  return exchange;
}

/** The exchange with every text that came from the wire mapped. */
export function mapExchange(exchange: Exchange, map: (text: string) => string): Exchange {
  const mapped = <M extends Message>({ headers, body, ...rest }: M) => ({
    ...rest,
    headers: headers.map(([name, value]): Header => [name, map(value)]),
    body: body && { ...body, text: body.text && map(body.text) },
  });
  const { request, response, error } = exchange;
  // The origin is the scope's own, and may well be spelled like a weak password.
  const pathStart = request.url.indexOf("/", 8);
  return {
    ...exchange,
    request: { ...mapped(request), url: request.url.slice(0, pathStart) + map(request.url.slice(pathStart)) },
    response: response && mapped(response),
    error: error && map(error),
  };
}
