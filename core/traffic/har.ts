// A browser's HAR file, as exchanges that have yet to be redacted.
import * as z from "zod/mini";
import { someOf } from "../document/wording.ts";
import { policyOf } from "../policy/load.ts";
import { ProblemError } from "../problems/problem.ts";
import { parseJsonFile } from "../project/json_file.ts";
import type { CapturePorts } from "./capture.ts";
import type { Header, RawBody, RawExchange } from "./exchange.ts";
import { Recorder } from "./recorder.ts";
import { scopeOf, type ScopeRequest, treatmentBy } from "./scope.ts";

const text = z.nullish(z.string());
const pairs = z.nullish(z.array(z.object({ name: z.string(), value: text })));
const harSchema = z.object({
  log: z.object({
    creator: z.nullish(z.object({ name: text })),
    entries: z.array(z.object({
      startedDateTime: z.string().check(z.refine((time) => !isNaN(Date.parse(time)))),
      time: z.nullish(z.number()),
      request: z.object({
        method: z.string().check(z.regex(/^[A-Za-z-]+$/)),
        url: z.string(),
        headers: pairs,
        postData: z.nullish(z.object({ mimeType: text, text, params: pairs })),
      }),
      response: z.nullish(z.object({
        status: z.nullish(z.number()),
        headers: pairs,
        content: z.nullish(z.object({ mimeType: text, text, encoding: text, size: z.nullish(z.number()) })),
      })),
    })),
  }),
});

const encoder = new TextEncoder();

export async function importHar(
  source: string,
  file: string,
  request: ScopeRequest & { session?: string },
  { files, download }: Pick<CapturePorts, "files" | "download">,
) {
  const policy = await policyOf({ files, download });
  const all = exchangesInHar(source, file);
  const origins = [...Map.groupBy(all, ({ url }) => new URL(url).origin)].sort(([, a], [, b]) => b.length - a.length)
    .map(([origin]) => origin);
  const hint = origins.length > 0 ? `Give --target one of: ${someOf(origins, 8)}` : "It holds no HTTP request.";
  const isScoped = request.target ?? request.scopeHost ?? request.scopeUrlPrefix;
  const scope = isScoped ? scopeOf(request) : undefined;
  const treatmentOf = scope && treatmentBy(scope);
  const wanted = all.filter(({ url }) => treatmentOf?.(new URL(url)) === "record");
  if (!scope || wanted.length === 0) {
    throw new ProblemError({
      file,
      message: scope ? "none of its requests is in the scope" : "nothing says what to import",
      hint,
    });
  }
  using recorder = new Recorder(files, policy, scope, request.session);
  // As one batch, so that every secret is known before the first row is stored.
  recorder.add(wanted);
  return { session: recorder.name, ...recorder.counts, unrecorded: all.length - wanted.length };
}

/** In the order in which they began. Entries such as `data:` URLs are left out. */
function exchangesInHar(source: string, file: string): RawExchange[] {
  const { log } = parseJsonFile(
    source,
    file,
    harSchema,
    "a HAR file",
    "Export it again from the browser's network panel.",
  );
  return log.entries.flatMap(({ startedDateTime, time, request, response }): RawExchange[] => {
    const url = URL.parse(request.url.replace(/^ws/, "http").replace(/#.*/s, ""));
    if (!url || !/^https?:$/.test(url.protocol)) return [];
    const { postData } = request;
    const { content, status } = response ?? {};
    const isStream = status === 101 || content?.mimeType?.includes("event-stream");
    const isEncoded = content?.encoding === "base64";
    return [{
      startedAt: Date.parse(startedDateTime),
      durationMs: Math.max(0, time ?? 0),
      method: request.method.toUpperCase(),
      url: url.href,
      requestHeaders: headersOf(request.headers, postData?.mimeType, false),
      requestBody: bodyOf(postData?.text || formOf(postData?.params, log.creator?.name)),
      status: status && status > 0 ? status : undefined,
      responseHeaders: headersOf(response?.headers, content?.mimeType, isEncoded),
      responseBody: isStream ? undefined : bodyOf(content?.text, isEncoded, content?.size),
      isStream: isStream || undefined,
    }];
  }).sort((a, b) => a.startedAt - b.startedAt);
}

/** Chrome ("WebInspector") writes the fields as they were sent, and Firefox decoded. For others, the text must tell. */
function formOf(params: z.output<typeof pairs>, creator: string | null | undefined): string {
  const fields = (params ?? []).map(({ name, value }) => [name, value ?? ""]);
  const all = fields.flat().join("");
  const isEncoded = creator !== "Firefox" && !/[^!-~]|&|%(?![0-9a-f]{2})/i.test(all) &&
    (creator === "WebInspector" || all.includes("%"));
  return isEncoded ? fields.map((field) => field.join("=")).join("&") : String(new URLSearchParams(fields));
}

/** A HAR holds bodies decompressed and, unless they are base64, decoded. Some browsers join repeated headers by line. */
function headersOf(
  written: z.output<typeof pairs>,
  mimeType: string | null | undefined,
  keepsCharset: boolean,
): Header[] {
  const headers = (written ?? []).filter(({ name }) => !/^(?::|content-encoding$)/i.test(name))
    .flatMap(({ name, value }) => (value ?? "").split("\n").map((line): Header => [name, line]));
  if (mimeType && !headers.some(([name]) => /^content-type$/i.test(name))) headers.push(["Content-Type", mimeType]);
  return headers.map((
    [name, value],
  ) => [
    name,
    /^content-type$/i.test(name) && !keepsCharset
      ? value.replace(/charset="?(?!utf-8)[\w-]+"?/i, "charset=utf-8")
      : value,
  ]);
}

/** One that the browser did not keep has only its size. */
function bodyOf(written: string | null | undefined, isEncoded = false, size?: number | null): RawBody | undefined {
  try {
    const bytes = isEncoded ? Uint8Array.fromBase64(written ?? "") : encoder.encode(written ?? "");
    return { bytes, size: bytes.length || Math.max(0, size ?? 0) };
  } catch {
    return { bytes: new Uint8Array(), size: written?.length ?? 0 };
  }
}
