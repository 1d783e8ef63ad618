import { redactedChange } from "../openapi/build_document.ts";
import { TrafficStore } from "../platform/traffic_store.ts";
import type { RunPorts } from "../run/run.ts";
import type { Exchange, ExchangeRow, Session } from "../traffic/exchange.ts";
import { type FreezePlan, type FreezeRequest, planFreeze, writeFreeze } from "../traffic/freeze/freeze.ts";
import { type HostUsage, mapOf } from "../traffic/map.ts";
import { selectTraffic } from "../traffic/selection.ts";

/** What a page needs of the store. Only a window of rows ever leaves it. */
export interface TrafficQuery {
  session?: number;
  window?: { filter: string; beforeId: number; chosenId?: number };
}

export interface TrafficView {
  /** The latest first, as the rows are. */
  sessions: Session[];
  session?: number;
  hosts?: HostUsage[];
  rows?: ExchangeRow[];
  chosen?: { id: number; exchange: Exchange };
}

export type FreezePreview = Pick<FreezePlan, "paths" | "changes" | "warnings" | "variables">;

export const WINDOW_ROWS = 500;
const ROUTES_SHOWN = 50;
const PREVIEW_LENGTH = 100_000;

/** Recorded traffic for a project that is kept open, whichever process records it. */
export class LiveTraffic {
  #store?: TrafficStore;
  #known = { revision: -1, query: "", sessions: [] as Session[] };
  #plan?: FreezePlan;

  constructor(private ports: () => RunPorts) {}

  /** Nothing when neither the query nor the store has changed. */
  look(query: TrafficQuery): TrafficView | undefined {
    const store = this.#store ??= TrafficStore.read(this.ports().files);
    const [before, revision, key] = [this.#known, store?.revision ?? 0, JSON.stringify(query)];
    if (revision === before.revision && key === before.query) return undefined;
    // A store that was opened before its first writer had set it up is opened again.
    if (revision !== before.revision && before.sessions.every(({ id }) => id === 0)) this.#reopen();
    const sessions = revision === before.revision ? before.sessions : this.#store?.sessions().reverse() ?? [];
    this.#known = { revision: this.#store?.revision ?? 0, query: key, sessions };
    const session = sessions.find(({ id }) => id === (query.session ?? id));
    if (!this.#store || !session) return { sessions, session: query.session, rows: [] };
    if (!query.window) {
      const hosts = mapOf(selectTraffic(this.#store, { session: session.name }, "all"));
      return {
        sessions,
        session: session.id,
        hosts: hosts.map((host) => ({ ...host, routes: host.routes.slice(0, ROUTES_SHOWN) })),
      };
    }
    const { filter, beforeId, chosenId } = query.window;
    const rows = this.#store.lastRows(
      session.id,
      filter.toLowerCase().split(" ").filter(Boolean),
      beforeId,
      WINDOW_ROWS,
    ).reverse();
    const id = chosenId ?? rows[0]?.id ?? 0;
    const [exchange] = this.#store.exchanges([id]);
    return { sessions, session: session.id, rows, chosen: exchange && { id, exchange } };
  }

  async preview(request: FreezeRequest): Promise<FreezePreview> {
    const { paths, changes, warnings, variables } = this.#plan = await planFreeze(request, this.ports());
    const shortened = (text?: string) =>
      text && text.length > PREVIEW_LENGTH ? `${text.slice(0, PREVIEW_LENGTH)}\n… and more\n` : text;
    const shown = changes.map((change) =>
      redactedChange({ ...change, before: shortened(change.before), after: shortened(change.after) })
    );
    return { paths, changes: shown, warnings: warnings.slice(0, ROUTES_SHOWN), variables };
  }

  write(): void {
    if (this.#plan) writeFreeze(this.ports().files, this.#plan);
  }

  #reopen(): void {
    this.#store?.[Symbol.dispose]();
    this.#store = TrafficStore.read(this.ports().files);
  }
}
