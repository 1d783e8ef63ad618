import type { RawExchange } from "../../core/traffic/exchange.ts";
import type { ProxyBatch } from "../../core/traffic/proxy.ts";

/** Exchanges that end within this time share one message and one transaction. */
const GATHER_MS = 100;
const MOST_BYTES = 8 * 1024 * 1024;
const BYTES_PER_EXCHANGE = 1024;

const emptyBatch = (): ProxyBatch => ({ exchanges: [], incidents: [], unrecorded: 0, isLast: false });

/** What the recorder has yet to take. */
export class Outbox {
  #batch = emptyBatch();
  #bytes = 0;
  #hasNews = false;
  #wake?: () => void;
  readonly #held: (() => void)[] = [];

  add(exchange: RawExchange): void {
    this.#batch.exchanges.push(exchange);
    this.#bytes += BYTES_PER_EXCHANGE + (exchange.requestBody?.bytes.length ?? 0) +
      (exchange.responseBody?.bytes.length ?? 0);
    this.#announce();
  }

  report(incident: string): void {
    this.#batch.incidents.push(incident);
    this.#announce();
  }

  countUnrecorded(): void {
    this.#batch.unrecorded++;
    this.#announce();
  }

  close(): void {
    this.#batch.isLast = true;
    this.#announce();
  }

  whenThereIsRoom(proceed: () => void): void {
    if (this.#bytes < MOST_BYTES) proceed();
    else this.#held.push(proceed);
  }

  async take(): Promise<ProxyBatch> {
    if (!this.#hasNews) await new Promise<void>((wake) => this.#wake = wake);
    if (!this.#batch.isLast && this.#batch.exchanges.length < 200 && this.#bytes < MOST_BYTES) {
      await new Promise((resume) => setTimeout(resume, GATHER_MS));
    }
    const batch = this.#batch;
    [this.#batch, this.#bytes, this.#hasNews] = [emptyBatch(), 0, false];
    for (const proceed of this.#held.splice(0)) proceed();
    return batch;
  }

  #announce(): void {
    this.#hasNews = true;
    this.#wake?.();
    this.#wake = undefined;
  }
}
