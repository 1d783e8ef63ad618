import type { HurlRunner } from "../hurl/runner.ts";

const COPIES_PER_MESSAGE = 50;

/** A run's execution copies. The Hurl worker writes them out while the rest are still being planned. */
export class Copies {
  readonly folder = crypto.randomUUID().slice(0, 8);
  #unsent: [position: number, text: string][] = [];
  readonly #writes: Promise<void>[] = [];

  constructor(private hurl: HurlRunner) {}

  add(position: number, text: string): void {
    if (this.#unsent.push([position, text]) === COPIES_PER_MESSAGE) this.#send();
  }

  async written(): Promise<void> {
    if (this.#unsent.length > 0) this.#send();
    await Promise.all(this.#writes);
  }

  /** Never fails: the whole temporary folder is removed at exit anyway. */
  async remove(): Promise<void> {
    if (this.#writes.splice(0).length > 0) await this.hurl.release(this.folder).catch(() => {});
  }

  #send(): void {
    const write = this.hurl.stage(this.folder, this.#unsent);
    // A failure is raised by `written`, unless the run has stopped for another reason by then.
    write.catch(() => {});
    this.#writes.push(write);
    this.#unsent = [];
  }
}
