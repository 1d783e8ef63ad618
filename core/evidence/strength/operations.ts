import { Routes } from "../../openapi/routes.ts";
import type { Spec } from "../../openapi/spec.ts";
import type { Redactor } from "../../secrets/redactor.ts";
import { templatesFor } from "../../traffic/map.ts";
import { looksMadeUp } from "./expectation.ts";
import type { Recorded } from "./recording.ts";
import type { AuditedRequest } from "./stored.ts";

export type Locator = (request: Recorded) => Pick<AuditedRequest, "path" | "operation">;

/** Names what a request called: the spec's operation, or else its route among those of `requests`. */
export function locatorFor(requests: Recorded[], spec: Spec | undefined, redactor: Redactor): Locator {
  const routes = spec && new Routes(spec);
  const shown = new Map(requests.map(({ url }) => [url, redactor.redact(pathOf(url))]));
  const general = (url: string) => shown.get(url)?.replace(/[^/]+/g, (it) => looksMadeUp(it) ? "{id}" : it) ?? "";
  const templateOf = templatesFor([...shown.keys()].map((url) => ({ path: general(url) })));
  return ({ method, url, exchange: { baseUrls } }) => {
    const operation = routes?.findOrSpanning(method, pathOf(url), baseUrls.map(pathOf));
    return { path: shown.get(url) ?? "", operation: operation?.id ?? `${method} ${templateOf(general(url))}` };
  };
}

function pathOf(url: string): string {
  return URL.parse(url)?.pathname ?? "";
}
