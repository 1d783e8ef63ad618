// One request on its way through http-mitm-proxy, which by itself would join repeated headers, buffer without bound,
// and end a broken response as if it were whole.
import { Buffer } from "node:buffer";
import type { IncomingMessage, OutgoingMessage } from "node:http";
import type { IContext } from "http-mitm-proxy";
import type { RawBody, RawExchange } from "../../core/traffic/exchange.ts";
import { HEADERS_TOO_LARGE, headOf, pairsOf, passingHeaders } from "./headers.ts";
import { isOffer, join } from "./upgrade.ts";

/** Keeps the start of what flows from `source`, which waits whenever `sink` is full. Hands on its trailers. */
function tap(source: IncomingMessage, sink: () => OutgoingMessage | undefined, limit: number): () => RawBody {
  const chunks: Uint8Array[] = [];
  let size = 0;
  source.on("data", (chunk: Buffer) => {
    if (size < limit) chunks.push(chunk.subarray(0, limit - size));
    size += chunk.length;
    if (!sink()?.writableNeedDrain) return;
    source.pause();
    sink()?.once("drain", () => source.resume());
  });
  source.on("end", () => source.rawTrailers.length > 0 && sink()?.addTrailers(pairsOf(source.rawTrailers)));
  // A view would take its whole pooled buffer along to the other thread.
  return () => ({ bytes: new Uint8Array(chunks.length === 1 ? chunks[0] as Uint8Array : Buffer.concat(chunks)), size });
}

/** Calls `send`, and then `onEnd` once: when the response has ended or broken, or at once if it is a stream. */
export function relay(
  context: IContext,
  send: () => void,
  exchange: RawExchange,
  limit: number,
  onEnd: () => void,
): void {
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
    exchange.responseHeaders = passingHeaders(upstream);
    response.sendDate = false;
    response.writeHead(upstream.statusCode ?? 502, upstream.statusMessage, exchange.responseHeaders.flat());
    response.writeHead = () => response;
    exchange.isStream = upstream.headers["content-type"]?.includes("text/event-stream") || undefined;
    responseBody = tap(upstream, () => response, exchange.isStream ? 0 : limit);
    upstream.on("end", () => end());
    // flushHeaders would write them as UTF-8.
    if (exchange.isStream || upstream.headers["content-length"] === undefined) response.write("", "latin1");
    if (exchange.isStream) end();
    proceed();
  });
  context.onError((_, error) => {
    const { code } = Object(error);
    end(
      code === "HPE_HEADER_OVERFLOW"
        ? `the response's ${HEADERS_TOO_LARGE}`
        : error?.message || code || "the connection broke",
    );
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

  send();
  const sent = context.proxyToServerRequest;
  // node:http queues the head of such a request at once, as UTF-8.
  if (request.headers.expect) { for (const queued of Object(sent).outputData ?? []) queued.encoding ??= "latin1"; }
  sent?.on("information", (interim) => {
    // node:http has already told the client to continue.
    if (interim.statusCode !== 100 && request.httpVersion !== "1.0") response.socket?.write(headOf(interim));
  });
  sent?.on("upgrade", (answer, upstream, head) => {
    if (!isOffer(request)) {
      upstream.destroy();
      return void sent.emit("error", new Error("the server changed protocol unasked"));
    }
    const responseHeaders = passingHeaders(answer);
    Object.assign(exchange, { status: answer.statusCode, responseHeaders, isStream: true });
    end();
    request.socket.write(Buffer.concat([headOf(answer), head]));
    join(request.socket, upstream.setTimeout(0));
  });
}
