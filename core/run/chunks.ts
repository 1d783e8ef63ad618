import { posix } from "node:path";
import type { PlannedTest } from "./plan.ts";

/** Starting Hurl costs about 10 ms, so a chunk should last much longer. */
const FLOOR_MS = 250;
/** Gates on bodies are judged only when a chunk ends, and Hurl holds a chunk's bodies in memory until then. */
const CAP_MS = 2000;
const CAP_FILES = 500;
/** Assumed of each request until the run has timed some. */
const GUESS_MS = 5;
/** Ordering quicker files by time would only be ordering by noise. */
const SLOW_MS = 50;

export interface Chunk {
  tests: PlannedTest[];
  /** The folder of the tests that name files. Hurl takes one such root per process. */
  folder?: string;
}

/** Hands lanes their next files: large chunks while much remains, smaller ones so that all lanes end together. */
export class ChunkQueue {
  readonly #tests: PlannedTest[];
  #next = 0;
  #knownMs = 0;
  #untimedRequests = 0;
  #observed = { ms: 0, requests: 0 };
  readonly #firstShareMs: number;

  /** `timings` are earlier durations by path. One lane keeps path order; several take the slowest first. */
  constructor(
    tests: PlannedTest[],
    private lanes: number,
    private timings: Map<string, number>,
    private single: boolean,
  ) {
    const slowness = ({ path }: PlannedTest) => Math.max(SLOW_MS, timings.get(path) ?? 0);
    this.#tests = lanes > 1 ? tests.toSorted((a, b) => slowness(b) - slowness(a)) : tests;
    for (const test of tests) this.#account(test, 1);
    this.#firstShareMs = this.#remainingMs() / lanes;
  }

  take(): Chunk | undefined {
    const share = this.lanes > 1
      ? Math.max(Math.min(FLOOR_MS, this.#firstShareMs), this.#remainingMs() / (2 * this.lanes))
      : CAP_MS;
    const chunk: Chunk = { tests: [] };
    let budget = Math.min(CAP_MS, share);
    // A small remainder is not worth a process of its own.
    if (this.#remainingMs() < budget * 1.25) budget = Infinity;
    for (let test; (test = this.#tests[this.#next]) && chunk.tests.length < (this.single ? 1 : CAP_FILES);) {
      const folder = test.plan?.files.length ? posix.dirname(test.path) : chunk.folder;
      const ms = this.#knownOf(test) ?? requestsIn(test) * this.#msPerRequest();
      const fits = ms / 2 <= budget && folder === (chunk.folder ?? folder);
      if (chunk.tests.length > 0 && !fits) break;
      chunk.tests.push(test);
      chunk.folder = folder;
      budget -= ms;
      this.#next++;
      this.#account(test, -1);
    }
    return chunk.tests.length > 0 ? chunk : undefined;
  }

  /** Improves the estimate for files that have no earlier timing. */
  record(test: PlannedTest, durationMs: number): void {
    this.#observed.ms += durationMs + 1;
    this.#observed.requests += requestsIn(test);
  }

  /** Hurl rounds down to whole milliseconds, and does not count reading the file. */
  #knownOf({ path }: PlannedTest): number | undefined {
    const ms = this.timings.get(path);
    return ms === undefined ? undefined : ms + 1;
  }

  #msPerRequest(): number {
    return this.#observed.requests > 0 ? this.#observed.ms / this.#observed.requests : GUESS_MS;
  }

  #remainingMs(): number {
    return this.#knownMs + this.#untimedRequests * this.#msPerRequest();
  }

  #account(test: PlannedTest, sign: 1 | -1): void {
    const known = this.#knownOf(test);
    if (known === undefined) this.#untimedRequests += sign * requestsIn(test);
    else this.#knownMs += sign * known;
  }
}

function requestsIn({ plan }: PlannedTest): number {
  return plan?.requests.length ?? 0;
}
