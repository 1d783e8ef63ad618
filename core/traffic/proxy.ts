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

export interface Proxy {
  createAuthority(project: string): Promise<Authority>;
  /** Resolves to the port. */
  listen(settings: ProxySettings): Promise<number>;
  /** Waits for traffic. New requests are held back while too much has not been taken, so none is ever dropped. */
  take(): Promise<ProxyBatch>;
  stop(): Promise<void>;
}
