// The boundary between core and the worker that holds the sockets.
import type { RawExchange } from "./exchange.ts";
import type { Scope } from "./scope.ts";

/** The project's certificate authority, as PEM. */
export interface Authority {
  certificate: string;
  key: string;
}

export interface ProxySettings {
  port: number;
  scope: Scope;
  /** Every request goes to the scope's target. */
  isReverse: boolean;
  authority: Authority;
  /** PEM certificates to trust upstream; without them, Deno's own. */
  trusted?: string;
  /** How much of each body to hand over. */
  bodyBytes: number;
}

export interface ProxyBatch {
  exchanges: RawExchange[];
  /** What could not be passed on, in words. */
  incidents: string[];
  unrecorded: number;
  isLast: boolean;
}

/** What a relay does to the calls to a dependency. */
export interface Injection {
  /** Without it, every call is passed on. */
  fault?: "500" | "delay" | "reset";
  delayMs?: number;
  /** How many calls are passed on first. */
  spared?: number;
}

/** A call that reached the relay. */
export interface Hit {
  /** In milliseconds since 1970, well within the time that its caller waited. */
  at: number;
  wasFaulted: boolean;
  /** Why it could not be passed on. */
  error?: string;
}

export interface Proxy {
  /** Passes the calls to a loopback port on to `origin`, and records none. */
  relay(port: number, origin: string): Promise<void>;
  /** Changes what the relay does. Resolves to the hits since the last change. */
  inject(injection: Injection): Promise<Hit[]>;
  createAuthority(project: string): Promise<Authority>;
  /** Resolves to the port. */
  listen(settings: ProxySettings): Promise<number>;
  /** Waits for traffic. New requests are held back while too much has not been taken, so none is ever dropped. */
  take(): Promise<ProxyBatch>;
  stop(): Promise<void>;
}
