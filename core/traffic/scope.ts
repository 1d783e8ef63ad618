// What a capture may reach, and what it records. The proxy worker's net grant is made from it.
import { ProblemError } from "../problems/problem.ts";

export interface ScopeRequest {
  target?: string;
  scopeHost?: string[];
  scopeUrlPrefix?: string[];
  /** `true` is every host. */
  passthrough?: string[] | boolean;
}

export interface Scope {
  target?: string;
  /** Each is `name` or `name:port`, in lower case. */
  hosts: string[];
  prefixes: string[];
  /** Hosts that are reached without being decrypted or recorded; `true` for all. */
  passthrough: string[] | true;
}

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

export function isLoopback({ hostname }: URL): boolean {
  return LOOPBACK_NAMES.includes(hostname);
}

export function scopeOf({ target, scopeHost = [], scopeUrlPrefix = [], passthrough = [] }: ScopeRequest): Scope {
  if (!target && scopeHost.length + scopeUrlPrefix.length === 0) {
    throw new ProblemError({
      message: "nothing says what to record",
      hint: "Give --target URL, --scope-host HOST or --scope-url-prefix URL.",
    });
  }
  const url = target === undefined ? undefined : urlIn(target, "--target");
  return {
    target: url && url.origin + url.pathname.replace(/\/+$/, ""),
    hosts: [...url ? [hostAndPortOf(url)] : [], ...scopeHost.map((host) => hostIn(host, "--scope-host"))],
    prefixes: scopeUrlPrefix.map((prefix) => urlIn(prefix, "--scope-url-prefix").href),
    passthrough: passthrough === true || (passthrough || []).map((host) => hostIn(host, "--passthrough")),
  };
}

function urlIn(written: string, flag: string): URL {
  const url = URL.parse(written.trim());
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search && !url.hash) return url;
  throw new ProblemError({
    message: `${flag} must be an http(s) URL with no user, query or fragment`,
    hint: "For example: http://localhost:3000",
  });
}

function hostIn(written: string, flag: string): string {
  const [, name, port = ""] = /^(?:https?:\/\/)?([^/:@\s*]+|\[[\da-f:]+\])(:\d+)?\/?$/i.exec(written.trim()) ?? [];
  const url = name && URL.parse(`http://${name}${port}`);
  if (url) return url.hostname + port;
  throw new ProblemError({
    message: `${flag} ${written} is not a host`,
    hint: "Write it as api.example.com, or with a port.",
  });
}

export function hostAndPortOf(url: URL): string {
  return `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
}

/** A client may call this machine by any of its names. */
function withAliases(hosts: string[]): string[] {
  return hosts.flatMap((host) => {
    const port = /:\d+$/.exec(host)?.[0] ?? "";
    return LOOPBACK_NAMES.includes(host.slice(0, host.length - port.length))
      ? LOOPBACK_NAMES.map((name) => name + port)
      : host;
  });
}

/** Every host that the scope lets the proxy reach; `true` for all. */
export function reachOf({ hosts, prefixes, passthrough }: Scope): string[] | true {
  return passthrough === true ||
    withAliases([...hosts, ...prefixes.map((prefix) => hostAndPortOf(new URL(prefix))), ...passthrough]);
}

export type Treatment = "record" | "forward" | "tunnel" | "refuse";

/** `forward` is for a request beside a prefix in scope, whose connection has been decrypted already. */
export function treatmentBy(scope: Scope): (url: URL) => Treatment {
  const [hosts, prefixHosts, passing] = [
    scope.hosts,
    scope.prefixes.map((it) => hostAndPortOf(new URL(it))),
    scope.passthrough === true ? [] : scope.passthrough,
  ]
    .map((list) => new Set(withAliases(list)));
  return (url) => {
    const isIn = (set?: Set<string>) => set?.has(hostAndPortOf(url)) || set?.has(url.hostname);
    if (isIn(hosts)) return "record";
    if (!isIn(prefixHosts)) return scope.passthrough === true || isIn(passing) ? "tunnel" : "refuse";
    const isUnder = (prefix: URL) =>
      withAliases([hostAndPortOf(prefix)]).includes(hostAndPortOf(url)) &&
      `${url.pathname}/`.startsWith(prefix.pathname.replace(/\/?$/, "/"));
    return scope.prefixes.some((prefix) => isUnder(new URL(prefix))) ? "record" : "forward";
  };
}

/** The URL under the target's own name, if it calls the target by another of this machine's. */
export function underTargetName(url: string, target: URL | undefined): string {
  if (!target || url.startsWith(target.origin) || !isLoopback(target)) return url;
  const parsed = new URL(url);
  return isLoopback(parsed) && parsed.port === target.port && !parsed.username
    ? target.origin + url.slice(url.indexOf("/", 8))
    : url;
}
