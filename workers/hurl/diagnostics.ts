/** Hurl writes a file's errors before its result, so they are already on their way; this only rules out a hang. */
const PATIENCE_MS = 2000;

/** One Hurl process's stderr, handed out file by file. It is a pipe of its own, so it can lag behind the results. */
export class Diagnostics {
  #text = "";
  #closed = false;
  #onGrowth?: () => void;
  readonly done: Promise<void>;

  /** Every error display points into `folder`, whose name no response can know. */
  constructor(stream: ReadableStream<Uint8Array>, private folder: string) {
    this.done = this.#collect(stream);
  }

  /** What has not been handed out. */
  get rest(): string {
    return this.#text;
  }

  /** Everything written about the file, up to the end of its first error. */
  async take(path: string): Promise<string> {
    let timer;
    let waiting = true;
    while (true) {
      const pointer = this.#text.indexOf(`--> ${path}:`);
      const end = pointer === -1 ? -1 : this.#text.indexOf("\n\n", pointer);
      if (end !== -1 || this.#closed || !waiting) {
        clearTimeout(timer);
        return end === -1 ? "" : this.#cut(pointer, end);
      }
      const { promise, resolve } = Promise.withResolvers<void>();
      this.#onGrowth = resolve;
      clearTimeout(timer);
      timer = setTimeout(() => (waiting = false, resolve()), PATIENCE_MS);
      await promise;
      // Searching a large body again for every piece of it would take quadratic time.
      if (this.#text.length > 1_000_000) await new Promise((resume) => setTimeout(resume, this.#text.length / 500_000));
    }
  }

  #cut(pointer: number, end: number): string {
    const earlierError = this.#text.lastIndexOf(`--> ${this.folder}`, pointer - 1);
    const start = earlierError === -1 ? 0 : this.#text.indexOf("\n\n", earlierError);
    const text = this.#text.slice(start, end);
    this.#text = this.#text.slice(end);
    return text;
  }

  async #collect(stream: ReadableStream<Uint8Array>): Promise<void> {
    const decoder = new TextDecoder();
    for await (const bytes of stream) {
      this.#text += decoder.decode(bytes, { stream: true });
      this.#onGrowth?.();
    }
    this.#closed = true;
    this.#onGrowth?.();
  }
}
