import http from "node:http";
import https from "node:https";
import { type AddressInfo, connect, isIP } from "node:net";
import type { Duplex } from "node:stream";
import tls from "node:tls";
import { type IContext, Proxy } from "http-mitm-proxy";
import unusedAuthority from "http-mitm-proxy/dist/lib/ca.js";
import { ProblemError } from "../../core/problems/problem.ts";
import type { RawExchange } from "../../core/traffic/exchange.ts";
import type { ProxySettings } from "../../core/traffic/proxy.ts";
import { isLoopback, type Treatment, treatmentBy } from "../../core/traffic/scope.ts";
import { LOOPBACK } from "../grants.ts";
import { issuerFor } from "./certificates.ts";
import { skipEmptyTlsWrites } from "./empty_writes.ts";
import { decoded, HEADERS_TOO_LARGE, MOST_HEADER_BYTES, passingHeaders } from "./headers.ts";
import type { Outbox } from "./outbox.ts";
import { relay } from "./relay.ts";
import { addressedTo, leadsAround } from "./reverse.ts";
import { join, serveUpgrades, withOffer } from "./upgrade.ts";

/** Shorter than most servers keep an idle connection, so that we seldom write to one that is being closed. */
const IDLE_MS = 1000;

/** Starts listening. Its `close` breaks off whatever is still going on. */
export async function startServer(
  settings: ProxySettings,
  outbox: Outbox,
): Promise<{ port: number; close(): Promise<void> }> {
  const { scope, isReverse, bodyBytes, trusted: ca } = settings;
  skipEmptyTlsWrites();
  const certificateFor = await issuerFor(settings.authority);
  const treatmentOf = treatmentBy(scope);
  const pooling = { keepAlive: true, timeout: IDLE_MS };
  const agents = {
    "http:": neverResending(new http.Agent(pooling)),
    "https:": neverResending(new https.Agent({ ...pooling, ca })),
  };
  const origins = new WeakMap<Duplex, string>();
  const sockets = new Set<Duplex>();
  const target = isReverse ? new URL(scope.target ?? "") : undefined;
  let port = settings.port;
  let lastStart = 0;

  /** Says why not, in a response, if the request may not go where it wants to. */
  const route = (url: URL | null, refuse: (status: number, text: string) => void): Treatment | undefined => {
    const treatment = url && treatmentOf(url);
    if (!url || (isLoopback(url) && Number(url.port) === port)) {
      outbox.report(
        url
          ? "A client called the proxy as if it were the API. For that, add --reverse."
          : "A client sent a request with no valid address.",
      );
      return void refuse(400, "This is Entroping's proxy. Use it as a proxy, or start it with --reverse.");
    }
    if (treatment !== "refuse") return treatment ?? undefined;
    const advice =
      `${url.host} is outside the capture scope. Record it with --scope-host, or let it by with --passthrough.`;
    outbox.report(`Refused: ${advice}`);
    return void refuse(403, advice);
  };
  const addressOf = ({ url = "", headers, socket }: http.IncomingMessage, named?: string) => {
    const path = url.replace(/^\w+:\/\/[^/?]*\/?/, "/");
    const origin = target?.origin ?? origins.get(socket) ?? named ?? /^\w+:\/\/[^/?]*/.exec(url)?.[0] ??
      `http://${headers.host}`;
    const parsed = path.startsWith("/") ? URL.parse(origin + path) : null;
    return { path, origin, url: parsed && /^https?:$/.test(parsed.protocol) ? parsed : null };
  };
  const begin = (request: http.IncomingMessage, url: URL, path: string): RawExchange => {
    const headers = withOffer(request, passingHeaders(request));
    return {
      // The clock may be set back, and a flow is frozen in this order.
      startedAt: lastStart = Math.max(lastStart, Date.now()),
      durationMs: 0,
      method: request.method ?? "",
      url: (url.username ? url.href.slice(0, url.href.indexOf("/", 8)) : url.origin) + path,
      requestHeaders: target ? addressedTo(target, headers, request.headers.host) : headers,
      responseHeaders: [],
    };
  };
  const finish = (treatment: Treatment, exchange: RawExchange) => {
    if (target && leadsAround(target, exchange.responseHeaders)) {
      outbox.report(
        `A Location header points at ${target.origin}, so a client that follows it is no longer recorded. ` +
          `Set the server's public URL to http://${LOOPBACK}:${port}, or record without --reverse.`,
      );
    }
    if (treatment !== "record") return outbox.countUnrecorded();
    exchange.requestHeaders = decoded(exchange.requestHeaders);
    exchange.responseHeaders = decoded(exchange.responseHeaders);
    outbox.add(exchange);
  };

  const proxy = new Proxy();
  // The library would print each error, and append it to the response.
  proxy._onError = (kind, context, error) => context?.onErrorHandlers.forEach((handle) => handle(context, error, kind));
  proxy._onSocketError = () => {};
  // It would also make an authority of its own, and leave that key readable by all.
  Object.assign(Object(unusedAuthority).default ?? unusedAuthority, {
    create: (_: string, done: () => void) => done(),
  });

  const named = new WeakMap<http.IncomingMessage, string | undefined>();
  proxy.onRequest((context: IContext, proceed) => {
    const { clientToProxyRequest: request, proxyToClientResponse: response } = context;
    const { url, path } = addressOf(request, named.get(request));
    const treatment = route(
      url,
      (status, text) =>
        response.writeHead(status, { "content-type": "text/plain", connection: "close" }).end(`${text}\n`),
    );
    if (!url || !treatment) return;
    const exchange = begin(request, url, path);
    context.isSSL = url.protocol === "https:";
    Object.assign(context.proxyToServerRequestOptions ?? {}, {
      ...endpointOf(url),
      path,
      headers: exchange.requestHeaders.flat(),
      // Otherwise a POST without a body would gain a chunked one.
      setDefaultHeaders: false,
      maxHeaderSize: MOST_HEADER_BYTES,
      agent: agents[context.isSSL ? "https:" : "http:"],
    });
    outbox.whenThereIsRoom(() =>
      relay(context, proceed, exchange, treatment === "record" ? bodyBytes : 0, () => finish(treatment, exchange))
    );
  });

  proxy.onConnect((request, socket, head) => {
    const url = isReverse ? null : URL.parse(`https://${request.url}`);
    const treatment = route(url, (status, text) => refuseOn(socket, status, text));
    if (!url || !treatment) return;
    const accept = () => socket.write("HTTP/1.1 200 OK\r\n\r\n");
    if (treatment === "tunnel") {
      outbox.countUnrecorded();
      const upstream = connect(endpointOf(url), () => (accept(), upstream.write(head)));
      return join(socket, upstream);
    }
    const serve = async (first: Uint8Array) => {
      const isTls = first[0] === 0x16;
      socket.pause().unshift(first);
      const inner = isTls
        ? new tls.TLSSocket(socket, { isServer: true, secureContext: await certificateFor(endpointOf(url).host) })
        : socket;
      inner.on(
        "error",
        (error) =>
          /alert|certificate|unknown ?ca/i.test(error.message) &&
          outbox.report(`A client of ${url.host} does not trust the capture's certificate.`),
      );
      origins.set(inner, isTls ? url.origin : `http://${request.url}`);
      proxy.httpServer?.emit("connection", inner);
      inner.resume();
    };
    accept();
    if (head.length > 0) serve(head).catch(() => socket.destroy());
    else socket.once("data", (first) => serve(first).catch(() => socket.destroy()));
  });

  await new Promise<void>((listening, failed) => {
    proxy.listen({ host: LOOPBACK, port, keepAlive: true }, () => listening());
    // It would answer a WebSocket handshake itself, before the server has.
    proxy.wsServer?.close();
    proxy.httpServer?.once("error", (error) => {
      const cause = Object(error).code === "EADDRINUSE" ? "it is in use" : error.message;
      failed(
        new ProblemError({ message: `cannot listen on port ${port}: ${cause}`, hint: "Choose another with --port." }),
      );
    });
  });
  const server = proxy.httpServer as http.Server;
  port = (server.address() as AddressInfo).port;
  server.requestTimeout = server.keepAliveTimeout = 0;
  // The library cuts the origin off the URL before its hooks see it.
  server.prependListener("request", (request) => named.set(request, /^\w+:\/\/[^/?]*/.exec(request.url ?? "")?.[0]));
  Object.assign(server, { maxHeaderSize: MOST_HEADER_BYTES });
  serveUpgrades(server);
  server.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  server.on("clientError", (error, socket) => {
    if (!String(Object(error).code).startsWith("HPE_")) return void socket.destroy();
    if (Object(error).code === "HPE_HEADER_OVERFLOW") {
      outbox.report(`A request's ${HEADERS_TOO_LARGE}.`);
      return refuseOn(socket, 431, `The request's ${HEADERS_TOO_LARGE}.`);
    }
    outbox.report("A client sent a malformed request.");
    refuseOn(socket, 400, "The request is malformed.");
  });
  return {
    port,
    async close() {
      server.close();
      const closing = [...sockets].map((socket) => new Promise((closed) => socket.once("close", closed).destroy()));
      await Promise.all(closing);
    },
  };
}

function endpointOf(url: URL): { host: string; port: number; servername?: string } {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  return {
    host,
    port: Number(url.port) || (url.protocol === "https:" ? 443 : 80),
    servername: isIP(host) ? undefined : host,
  };
}

/** Deno's node:http sends a request again by itself when a reused connection resets, even a POST. */
function neverResending<Agent extends http.Agent>(agent: Agent): Agent {
  const reuse = agent.reuseSocket.bind(agent);
  agent.reuseSocket = (socket, request) => {
    reuse(socket, request);
    request.reusedSocket = false;
  };
  return agent;
}

function refuseOn(socket: Duplex, status: number, text: string): void {
  socket.end(
    `HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n${text}\n`,
  );
}
