import type { TrafficStore } from "../../platform/traffic_store.ts";
import { templatesFor } from "../../traffic/map.ts";
import { pathIn } from "../../traffic/exchange.ts";
import type { Selected } from "../../traffic/selection.ts";
import { type Sample, sampleOf } from "./sample.ts";

export interface Call {
  /** As `GET /users/{id}`, with the host before the path unless it is the session's own. */
  route: string;
  sample: Sample;
}

/** The selected exchanges that got a response, read as they are needed. */
export function* callsIn(store: TrafficStore, { session, primaryHost, rows }: Selected): Generator<Call> {
  for (const [host, own] of Map.groupBy(rows, ({ host }) => host)) {
    const templateOf = templatesFor(own);
    for (const exchange of store.exchanges(own.map(({ id }) => id))) {
      const sample = sampleOf(exchange, session.target);
      if (!sample) continue;
      yield { route: `${sample.method} ${host === primaryHost ? "" : host}${templateOf(pathIn(sample.url))}`, sample };
    }
  }
}
