// Which of the recorded exchanges a command works on.
import type { ProjectFiles } from "../platform/project_files.ts";
import { TrafficStore } from "../platform/traffic_store.ts";
import { ProblemError } from "../problems/problem.ts";
import { globMatcher } from "../suite/glob.ts";
import { suggestAmong } from "../problems/suggest.ts";
import type { ExchangeRow, Session } from "./exchange.ts";

export interface TrafficRequest {
  session?: string;
  includeHost?: string[];
  excludeHost?: string[];
  includeMethod?: string[];
  excludeMethod?: string[];
  includePath?: string[];
  excludePath?: string[];
  /** Only these rows. */
  ids?: number[];
}

export interface Selected {
  session: Session;
  /** The host of its target; without one, the host that was called most. */
  primaryHost: string;
  /** In the order in which they began. */
  rows: ExchangeRow[];
}

export function openTraffic(files: ProjectFiles): TrafficStore {
  const store = TrafficStore.read(files);
  if (store) return store;
  throw noTraffic();
}

function noTraffic(): ProblemError {
  return new ProblemError({
    message: "no traffic has been recorded",
    hint: "Record some with: entroping watch --target URL",
  });
}

/** Without a session's name, the `usual` ones. Never empty. */
export function selectTraffic(
  store: TrafficStore,
  request: TrafficRequest,
  usual: "latest" | "all",
): [Selected, ...Selected[]] {
  const all = store.sessions();
  if (all.length === 0) throw noTraffic();
  const sessions = request.session === undefined
    ? all.slice(usual === "latest" ? -1 : 0)
    : all.filter(({ name }) => name === request.session);
  if (sessions.length === 0) {
    const hint = suggestAmong(request.session ?? "", all.map(({ name }) => name).reverse());
    throw new ProblemError({ message: `there is no session "${request.session}"`, hint });
  }
  const isWanted = filterOf(request);
  const [first, ...others] = sessions.map((session) => {
    const rows = store.rows(session.id);
    const primaryHost = session.target?.split("/")[2] ?? commonest(rows.map(({ host }) => host));
    return {
      session,
      primaryHost,
      rows: rows.filter(isWanted).sort((a, b) =>
        a.captured_at < b.captured_at ? -1 : Number(a.captured_at > b.captured_at)
      ),
    };
  }).filter(({ rows }) => rows.length > 0);
  if (first) return [first, ...others];
  throw new ProblemError({
    message: "the filters leave no exchange",
    hint: "See what was recorded with: entroping map",
  });
}

export function commonest(values: string[]): string {
  return [...Map.groupBy(values, (value) => value)].reduce(
    (most, next) => next[1].length > most[1].length ? next : most,
    ["", []],
  )[0];
}

export function isHost(host: string, written: string): boolean {
  return [host, host.replace(/:\d+$/, "")].includes(written.toLowerCase());
}

/** An exclusion wins. */
function filterOf(request: TrafficRequest): (row: ExchangeRow) => boolean {
  const onPath = (written: string) => {
    const pattern = written.replace(/^(?![/*])/, "/");
    const matches = pattern.includes("*")
      ? globMatcher(pattern, { dot: true, bash: true })
      : (path: string) => `${path}/`.startsWith(pattern.replace(/\/?$/, "/"));
    return ({ path }: ExchangeRow) => matches(path);
  };
  const onHost = (written: string) => ({ host }: ExchangeRow) => isHost(host, written);
  const onMethod = (written: string) => ({ method }: ExchangeRow) => method === written.toUpperCase();
  const includes = [
    request.includeHost?.map(onHost),
    request.includeMethod?.map(onMethod),
    request.includePath?.map(onPath),
  ];
  const excludes = [
    request.excludeHost?.map(onHost),
    request.excludeMethod?.map(onMethod),
    request.excludePath?.map(onPath),
  ].flatMap((tests) => tests ?? []);
  const ids = request.ids && new Set(request.ids);
  return (row) =>
    (ids?.has(row.id) ?? true) && includes.every((tests) => tests?.some((test) => test(row)) ?? true) &&
    !excludes.some((test) => test(row));
}
