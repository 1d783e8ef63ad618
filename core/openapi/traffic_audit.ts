// The recorded routes of each session's target, against the spec. The field names are traffic-openapi-audit.v1's.
import type { ProjectFiles } from "../platform/project_files.ts";
import { TrafficStore } from "../platform/traffic_store.ts";
import { lengthsOf } from "../reports/comparison.ts";
import type { ExchangeRow } from "../traffic/exchange.ts";
import { hasFailed, templatesFor } from "../traffic/map.ts";
import { selectTraffic } from "../traffic/selection.ts";
import type { AuditReport } from "./audit.ts";
import type { Routes } from "./routes.ts";
import type { Spec } from "./spec.ts";

/** Nothing when no traffic has been recorded. */
export function auditTraffic(
  files: ProjectFiles,
  spec: Spec,
  routes: Routes,
  ignoredHosts: string[],
): AuditReport["traffic_routes"] {
  using store = TrafficStore.read(files);
  if (!store || store.sessions().length === 0) return undefined;
  const calls = selectTraffic(store, {}, "all").flatMap(({ session, primaryHost, rows }) => {
    const prefixes = [URL.parse(session.target ?? "")?.pathname ?? ""];
    return rows.filter(({ host }) => host === primaryHost && !ignoredHosts.includes(host)).map((row) => ({
      ...row,
      operation: routes[row.status_code === 404 ? "find" : "findOrSpanning"](row.method, row.path, prefixes),
    }));
  });
  const counted = (rows: ExchangeRow[]) => ({ call_count: rows.length, failure_count: rows.filter(hasFailed).length });
  const byOperation = Map.groupBy(calls, ({ operation }) => operation);
  // A server that denies having a route agrees with the spec.
  const strays =
    byOperation.get(undefined)?.filter(({ status_code }) =>
      status_code && status_code !== 404 && status_code !== 405
    ) ?? [];
  const templateOf = templatesFor(strays);
  const lists = {
    documented_routes: [...byOperation].flatMap(([it, rows]) =>
      it ? { method: it.method, path_template: it.path, operation_ids: [it.id], ...counted(rows) } : []
    ),
    ambiguous_routes: [],
    undocumented_routes: [...Map.groupBy(strays, ({ method, path }) => `${method} ${templateOf(path)}`).values()]
      .map((rows) => ({
        method: rows[0]?.method ?? "",
        path_template: templateOf(rows[0]?.path ?? ""),
        ...counted(rows),
      })),
    spec_only_routes: spec.operations.filter((it) => !byOperation.has(it)).map(({ method, path, id }) => ({
      method,
      path_template: path,
      operation_id: id,
    })),
  };
  return {
    schema_version: "entroping.traffic-openapi-audit.v1",
    status: strays.length > 0 ? "fail" : "pass",
    summary: lengthsOf(lists),
    ...lists,
  };
}
