// Stands between an API and one of its dependencies, and fails on demand.
import { createServer, type IncomingMessage, request as httpRequest, type ServerResponse } from "node:http";
import { request as httpsRequest } from "node:https";
import { setTimeout as pause } from "node:timers/promises";
import { ProblemError } from "../../core/problems/problem.ts";
import type { Hit, Injection } from "../../core/traffic/proxy.ts";
import { LOOPBACK } from "../grants.ts";

/** A call is held this long before and after its time is taken, so that no clock's rounding gives it to another request. */
const MARGIN_MS = 4;

export interface FaultRelay {
  inject(injection: Injection): Hit[];
  close(): Promise<void>;
}

export async function startFaultRelay(port: number, target: URL): Promise<FaultRelay> {
  let current: Injection & { calls: number; hits: Hit[] } = { calls: 0, hits: [] };
  const server = createServer(async (request, response) => {
    const { fault, delayMs, spared = 0, hits } = current;
    const wasFaulted = ++current.calls > spared && fault !== undefined;
    await pause(MARGIN_MS);
    const hit: Hit = { at: Date.now(), wasFaulted };
    hits.push(hit);
    await pause(wasFaulted && fault === "delay" ? delayMs : MARGIN_MS);
    if (!wasFaulted || fault === "delay") passOn(request, response, target, hit);
    else if (fault === "reset") request.socket.destroy();
    else response.writeHead(500, { "content-type": "application/json" }).end('{"error":"a fault from Entroping"}');
  });
  await new Promise<void>((resolve, reject) => {
    server.once("error", ({ code, message }: NodeJS.ErrnoException) =>
      reject(
        new ProblemError({
          message: `cannot listen on port ${port}: ${code === "EADDRINUSE" ? "it is in use" : message}`,
          hint: "Stop what listens there, or change the dependency's faults.port in the policy.",
        }),
      ));
    server.listen(port, LOOPBACK, resolve);
  });
  return {
    inject(injection) {
      const { hits } = current;
      current = { ...injection, calls: 0, hits: [] };
      return hits;
    },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function passOn(request: IncomingMessage, response: ServerResponse, target: URL, hit: Hit): void {
  const send = target.protocol === "https:" ? httpsRequest : httpRequest;
  const headers = { ...request.headers, host: target.host, connection: "close" };
  const upstream = send(target, { method: request.method, path: request.url, headers, agent: false }, (answer) => {
    response.writeHead(answer.statusCode ?? 502, answer.headers);
    answer.on("error", () => response.destroy()).pipe(response);
  });
  upstream.on("error", ({ message }) => {
    hit.error = message;
    response.destroy();
  });
  request.on("error", () => upstream.destroy()).pipe(upstream);
}
