// A response's body, for the few things that read it without Hurl.
import type { HurlCall } from "../hurl/output.ts";
import type { HurlRunner, StoredBody } from "../hurl/runner.ts";
import { MEGABYTE } from "../platform/project_files.ts";

const BODY_SIZE_LIMIT = 64 * MEGABYTE;
const decoder = new TextDecoder("utf-8", { fatal: true });

export type BodyReading =
  | { text: string }
  /** Why we do not have it. */
  | { unseen: string }
  /** Why what the server sent is no text. */
  | { undecodable: string };

export async function readBodyText(
  call: HurlCall,
  body: StoredBody | undefined,
  hurl: HurlRunner,
): Promise<BodyReading> {
  if (!body) return { unseen: "the response body was not kept" };
  const sent = "path" in body ? await hurl.readBody(body.path, BODY_SIZE_LIMIT) : Uint8Array.fromBase64(body.base64);
  if (!sent) return { unseen: `the body is larger than the limit of ${BODY_SIZE_LIMIT / MEGABYTE} MB` };
  const encoding = headerOf(call, "content-encoding");
  const charset = /charset="?([\w-]+)/i.exec(headerOf(call, "content-type"))?.[1];
  try {
    const bytes = encoding && sent.length > 0
      ? (await import("../platform/compression.ts")).decompress(sent, encoding, BODY_SIZE_LIMIT)
      : sent;
    return { text: (charset && !/^utf-?8$/i.test(charset) ? new TextDecoder(charset) : decoder).decode(bytes) };
  } catch (error) {
    return { undecodable: Object(error).message };
  }
}

/** `wanted` is in lower case. Empty when the response has none. */
export function headerOf({ response }: HurlCall, wanted: string): string {
  return response.headers.filter(({ name }) => name.toLowerCase() === wanted).map(({ value }) => value).join(", ");
}
