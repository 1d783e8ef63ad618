// One request on its way through http-mitm-proxy, which by itself would join repeated headers, buffer without bound,
// and end a broken response as if it were whole.
import { Buffer } from "node:buffer";
import type { Readable, Writable } from "node:stream";
import type { IContext } from "http-mitm-proxy";
import type { Header, RawBody, RawExchange } from "../../core/traffic/exchange.ts";

/** These are about one connection, not about the message. */
const HOP_HEADER = /^(?:proxy-.*|keep-alive|connection)$/i;

export function pairsOf(rawHeaders: string[]): Header[] {
  const pairs: Header[] = [];
  for (let at = 0; at < rawHeaders.length; at += 2) {
    pairs.push([rawHeaders[at] as string, rawHeaders[at + 1] as string]);
  }
  return pairs;
}

export function withoutHopHeaders(headers: Header[]): Header[] {
  return headers.filter(([name]) => !HOP_HEADER.test(name));
}

/** Keeps the start of what flows from `source`, which waits whenever `sink` is full. */
function tap(source: Readable, sink: () => Writable | undefined, limit: number): () => RawBody {
  const chunks: Uint8Array[] = [];
  let size = 0;
  source.on("data", (chunk: Buffer) => {
    if (size < limit) chunks.push(chunk.subarray(0, limit - size));
    size += chunk.length;
    if (!sink()?.writableNeedDrain) return;
    source.pause();
    sink()?.once("drain", () => source.resume());
  });
  // A view would take its whole pooled buffer along to the other thread.
  return () => ({ bytes: new Uint8Array(chunks.length === 1 ? chunks[0] as Uint8Array : Buffer.concat(chunks)), size });
}

/** Calls `onEnd` once: when the response has ended or broken, or at once if it is a stream. */
export function relay(context: IContext, exchange: RawExchange, limit: number, onEnd: () => void): void {
  const { clientToProxyRequest: request, proxyToClientResponse: response } = context;
  const startedAt = performance.now();
  const requestBody = tap(request, () => context.proxyToServerRequest, limit);
  let responseBody: (() => RawBody) | undefined;
  let hasEnded = false;
  const end = (error?: string) => {
    if (hasEnded) return;
    hasEnded = true;
    Object.assign(exchange, { durationMs: performance.now() - startedAt, requestBody: requestBody(), error });
    if (!exchange.isStream) exchange.responseBody = responseBody?.();
    onEnd();
  };

  context.onResponse((_, proceed) => {
    const upstream = context.serverToProxyResponse as NonNullable<IContext["serverToProxyResponse"]>;
    exchange.status = upstream.statusCode;
    exchange.responseHeaders = withoutHopHeaders(pairsOf(upstream.rawHeaders));
    response.sendDate = false;
    response.writeHead(upstream.statusCode ?? 502, upstream.statusMessage, exchange.responseHeaders.flat());
    response.writeHead = () => response;
    exchange.isStream = upstream.headers["content-type"]?.includes("text/event-stream") || undefined;
    responseBody = tap(upstream, () => response, exchange.isStream ? 0 : limit);
    upstream.on("end", () => end());
    if (exchange.isStream || upstream.headers["content-length"] === undefined) response.flushHeaders();
    if (exchange.isStream) end();
    proceed();
  });
  context.onError((_, error) => {
    end(error?.message || Object(error).code || "the connection broke");
    context.proxyToServerRequest?.destroy();
    if (response.headersSent) return void response.socket?.destroySoon();
    response.writeHead(502, { "content-type": "text/plain", connection: "close" });
    response.end(`Entroping could not get an answer from ${new URL(exchange.url).host}: ${exchange.error}\n`);
  });
  response.on("close", () => {
    if (response.writableFinished) return;
    end("the client hung up");
    context.proxyToServerRequest?.destroy();
  });
}
