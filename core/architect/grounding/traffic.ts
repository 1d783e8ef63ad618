import { clipped } from "../../document/wording.ts";
import type { ProjectFiles } from "../../platform/project_files.ts";
import { TrafficStore } from "../../platform/traffic_store.ts";
import type { Message } from "../../traffic/exchange.ts";
import { templatesFor } from "../../traffic/map.ts";
import { selectTraffic } from "../../traffic/selection.ts";

const MOST_ROUTES = 2000;
const BODY_LENGTH = 300;

export interface RecordedRoute {
  method: string;
  /** With `{id}` for what varies. */
  path: string;
  /** Its latest exchange, redacted, in a few lines. */
  example: string;
}

/** The routes of the target that the latest session has. */
export function recordedExamples(files: ProjectFiles): RecordedRoute[] {
  using store = TrafficStore.read(files);
  if (!store?.sessions().length) return [];
  const [{ rows, primaryHost }] = selectTraffic(store, {}, "latest");
  const own = rows.filter(({ host, status_code }) => host === primaryHost && status_code);
  const templateOf = templatesFor(own);
  const latest = new Map(own.map((row) => [`${row.method} ${templateOf(row.path)}`, row]));
  const bodyOf = (label: string, message?: Message | null) =>
    message?.body?.text ? `\n  ${label} ${clipped(message.body.text.replace(/\s+/g, " "), BODY_LENGTH)}` : "";
  return latest.values().take(MOST_ROUTES).flatMap(({ id, method, path, status_code }) =>
    store.exchanges([id]).map(({ request, response }) => ({
      method,
      path: templateOf(path),
      example: `${method} ${path} answered ${status_code}${bodyOf("sent", request)}${bodyOf("got", response)}`,
    }))
  ).toArray();
}
