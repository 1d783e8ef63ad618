import type { ProjectFiles } from "../platform/project_files.ts";
import { TrafficStore } from "../platform/traffic_store.ts";
import type { Policy } from "../policy/load.ts";
import { type ExchangeRow, headerOf, type RawExchange } from "./exchange.ts";
import { isSafeName, unsafeName } from "./name.ts";
import { TrafficRedactor } from "./redact.ts";
import { type Scope, underTargetName } from "./scope.ts";

const ASSET = /^[^?]*\.(?:css|m?js|map|png|jpe?g|gif|svg|ico|webp|avif|woff2?|ttf|otf)(?:\?|$)/i;
/** How far back a secret that is recognised late is looked for at once. Older rows follow, as many at a time. */
const RECENT_ROWS = 300;
/** Secrets come in bursts, and one search should serve them all. */
const SWEEP_DELAY_MS = 500;

export interface RecordingCounts {
  recorded: number;
  noise: number;
  /** Older exchanges that retention has dropped. */
  dropped: number;
}

/** One session's way into the store. Nothing else writes traffic. */
export class Recorder implements Disposable {
  readonly counts: RecordingCounts = { recorded: 0, noise: 0, dropped: 0 };
  readonly name: string;
  readonly session: number;
  readonly #store: TrafficStore;
  readonly #redactor: TrafficRedactor;
  readonly #target?: URL;
  #recent: number[] = [];
  /** The rows up to this one were stored before some secret was known. */
  #unsearchedTo = 0;
  #sweeping?: ReturnType<typeof setTimeout>;

  constructor(files: ProjectFiles, private policy: Policy, scope: Scope, name?: string) {
    if (name !== undefined && !isSafeName(name)) throw unsafeName(name, "session");
    const { redaction, capture } = policy.document;
    this.#redactor = new TrafficRedactor(redaction.names, capture.body_kilobytes * 1024);
    this.#target = scope.target === undefined ? undefined : new URL(scope.target);
    this.#store = TrafficStore.write(files);
    try {
      this.name = name ?? new Date().toISOString().replace(/[-:Z]/g, "").replace(/[T.]/g, "-");
      this.session = this.#store.startSession(this.name, scope.target);
    } catch (error) {
      this.#store[Symbol.dispose]();
      throw error;
    }
  }

  add(batch: RawExchange[]): ExchangeRow[] {
    const worthwhile = batch.filter((raw) => !isNoise(raw));
    this.counts.noise += batch.length - worthwhile.length;
    if (worthwhile.length === 0) return [];
    const brought = this.#redactor.broughtSecrets;
    const examined = worthwhile.map((raw) =>
      this.#redactor.examine({ ...raw, url: underTargetName(raw.url, this.#target) })
    );
    if (this.#redactor.broughtSecrets > brought) {
      this.#revise(this.#recent);
      this.#unsearchedTo = (this.#recent[0] ?? 1) - 1;
      this.#sweepIn(SWEEP_DELAY_MS);
    }
    const rows = this.#store.add(this.session, examined.map((exchange) => this.#redactor.finish(exchange)));
    this.#recent = [...this.#recent, ...rows.map(({ id }) => id)].slice(-RECENT_ROWS);
    this.counts.recorded += rows.length;
    const { keep_exchanges: exchanges, keep_megabytes: megabytes } = this.policy.document.capture;
    this.counts.dropped += this.#store.trim({ exchanges, megabytes });
    return rows;
  }

  [Symbol.dispose](): void {
    using _ = this.#store;
    clearTimeout(this.#sweeping);
    while (this.#unsearchedTo > 0) this.#sweep();
  }

  #sweepIn(ms: number): void {
    clearTimeout(this.#sweeping);
    this.#sweeping = setTimeout(() => {
      try {
        this.#sweep();
        if (this.#unsearchedTo > 0) this.#sweepIn(0);
      } catch {
        // The session's end tries again, and reports what is wrong.
      }
    }, ms);
  }

  #sweep(): void {
    const ids = this.#store.lastRows(this.session, [], this.#unsearchedTo + 1, RECENT_ROWS).map(({ id }) => id);
    this.#revise(ids);
    this.#unsearchedTo = (ids[0] ?? 1) - 1;
  }

  #revise(ids: number[]): void {
    this.#store.revise(this.session, ids, (exchange) => this.#redactor.finish(exchange));
  }
}

/** A page's assets, and a browser's CORS preflights. */
function isNoise({ method, url, requestHeaders, responseHeaders }: RawExchange): boolean {
  if (method === "OPTIONS") return headerOf(requestHeaders, "access-control-request-method") !== undefined;
  return method === "GET" && ASSET.test(url) &&
    (/\.map(?:\?|$)/.test(url) || !headerOf(responseHeaders, "content-type")?.includes("json"));
}
