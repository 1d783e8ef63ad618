// Drift in which routes of other services are called, as the latest recorded session shows them.
import { shapeOf } from "../openapi/spec.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import { TrafficStore } from "../platform/traffic_store.ts";
import { DEPENDENCY_BASELINE } from "../project/layout.ts";
import { mapOf } from "../traffic/map.ts";
import { isHost, selectTraffic } from "../traffic/selection.ts";
import type { DependencyBaseline, DriftFinding } from "./formats.ts";

type Route = DependencyBaseline["routes"][number];

/** The target's own routes count only if the baseline lists its host. Nothing when no traffic is recorded. */
export function recordedRoutes(files: ProjectFiles, baseline: Route[]): Route[] | undefined {
  using store = TrafficStore.read(files);
  if (!store?.sessions().some(({ record_count }) => record_count > 0)) return undefined;
  return mapOf(selectTraffic(store, {}, "latest"))
    .filter(({ host, isTarget }) => !isTarget || baseline.some((it) => isHost(host, it.destination_host)))
    .flatMap(({ host, routes }) =>
      routes.map(({ method, path }) => ({ destination_host: host, method, path_template: path }))
    )
    .sort((a, b) => nameOf(a) < nameOf(b) ? -1 : 1);
}

export function compareRoutes(baseline: Route[], recorded: Route[] | undefined): DriftFinding[] {
  if (!recorded) {
    const message = `no traffic is recorded, so ${DEPENDENCY_BASELINE} was not checked`;
    return [{ kind: "dependencies_not_checked", severity: "info", path: "*", message, baseline: {}, current: {} }];
  }
  const [listed, called] = [baseline, recorded].map((routes) => Map.groupBy(routes, callOf));
  const gone = baseline.filter((it) =>
    !called?.get(callOf(it))?.some((seen) => isHost(seen.destination_host, it.destination_host))
  );
  const added = recorded.filter((it) =>
    !listed?.get(callOf(it))?.some((old) => isHost(it.destination_host, old.destination_host))
  );
  const finding = (kind: string, route: Route, says: string) => ({
    kind,
    severity: "warning" as const,
    path: `dependency:${nameOf(route)}`,
    message: `${nameOf(route)} ${says}`,
  });
  return [
    ...gone.map((it) => ({
      ...finding("missing_dependency_route", it, "is no longer called"),
      baseline: it,
      current: {},
    })),
    ...added.map((it) => ({ ...finding("new_dependency_route", it, "is newly called"), baseline: {}, current: it })),
  ];
}

function nameOf({ destination_host, method, path_template }: Route): string {
  return `${destination_host} ${method.toUpperCase()} ${path_template}`;
}

function callOf({ method, path_template }: Route): string {
  return `${method.toUpperCase()} ${shapeOf(path_template)}`;
}
