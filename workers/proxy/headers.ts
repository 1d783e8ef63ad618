// node:http holds a header as one character for each byte, so whatever writes one must write Latin-1.
import { Buffer, isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import type { Header } from "../../core/traffic/exchange.ts";

export const MOST_HEADER_BYTES = 256 * 1024;
export const HEADERS_TOO_LARGE = `headers are larger than the proxy's limit of ${MOST_HEADER_BYTES / 1024} KB`;

/** These are about one connection, not about the message. */
const HOP_HEADER = /^(?:proxy-.*|keep-alive|connection)$/i;

export function pairsOf(rawHeaders: string[]): Header[] {
  const pairs: Header[] = [];
  for (let at = 0; at < rawHeaders.length; at += 2) {
    pairs.push([rawHeaders[at] as string, rawHeaders[at + 1] as string]);
  }
  return pairs;
}

/** node:http throws on a `Trailer` header unless a chunked body follows. */
export function passingHeaders({ rawHeaders, headers, statusCode }: IncomingMessage): Header[] {
  const dropsTrailer = headers.trailer !== undefined &&
    (statusCode === 204 || statusCode === 304 || !/\bchunked\b/i.test(headers["transfer-encoding"] ?? ""));
  return pairsOf(rawHeaders).filter(([name]) => !HOP_HEADER.test(name) && !(dropsTrailer && /^trailer$/i.test(name)));
}

/** For the record, not the wire: values that are valid UTF-8 become that text. */
export function decoded(headers: Header[]): Header[] {
  return headers.map((header) => {
    if (!/[\x80-\xff]/.test(header[1])) return header;
    const bytes = Buffer.from(header[1], "latin1");
    return isUtf8(bytes) ? [header[0], bytes.toString()] : header;
  });
}

export function headOf(answer: { statusCode?: number; statusMessage?: string; rawHeaders: string[] }): Buffer {
  const lines = pairsOf(answer.rawHeaders).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`HTTP/1.1 ${answer.statusCode} ${answer.statusMessage}\r\n${lines.join("")}\r\n`, "latin1");
}
