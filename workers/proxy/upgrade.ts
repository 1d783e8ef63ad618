// An offer to change protocol is an ordinary exchange until the server answers 101.
import http from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Header } from "../../core/traffic/exchange.ts";

const offers = new WeakSet<http.IncomingMessage>();

/** Makes `server` tell of an upgrade as a request, on a connection that ends with the response. */
export function serveUpgrades(server: http.Server): void {
  // HTTP/2 could not be recorded, and node:http does not parse the body of a request that it upgrades.
  const shouldUpgradeCallback = ({ method, headers }: http.IncomingMessage) =>
    method === "CONNECT" ||
    !(/\bh2c\b/i.test(headers.upgrade ?? "") || Number(headers["content-length"]) || headers["transfer-encoding"]);
  Object.assign(server, { shouldUpgradeCallback }).on("upgrade", (request, socket: Socket, head) => {
    offers.add(request);
    request.url = request.url?.replace(/^ws/, "http");
    socket.on("error", () => {}).unshift(head);
    const response = new http.ServerResponse(request);
    response.shouldKeepAlive = false;
    response.assignSocket(socket);
    // The server no longer does these for a socket that it has given up.
    response.on("finish", () => socket.destroySoon());
    socket.on("drain", () => response.emit("drain"));
    Object.defineProperty(response, "writableNeedDrain", { get: () => socket.writableNeedDrain });
    server.emit("request", request, response);
  });
}

/** Renews the request's offer for the next hop, or declines it. */
export function withOffer(request: http.IncomingMessage, headers: Header[]): Header[] {
  if (request.headers.upgrade === undefined) return headers;
  if (offers.has(request)) return [...headers, ["Connection", "Upgrade"]];
  return headers.filter(([name]) => !/^(?:upgrade|http2-settings)$/i.test(name));
}

export function isOffer(request: http.IncomingMessage): boolean {
  return offers.has(request);
}

export function join(client: Duplex, upstream: Duplex): void {
  for (const [from, to] of [[client, upstream], [upstream, client]] as const) {
    from.on("error", () => to.destroy()).on("close", () => to.destroyed || to.end()).pipe(to);
  }
  client.on("close", () => upstream.destroy());
}
