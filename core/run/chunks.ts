import { posix } from "node:path";
import { lockGroups } from "../suite/locks.ts";
import type { PlannedTest } from "./prepare.ts";
import { testKey } from "./result.ts";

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

/**
 * Hands lanes their next files: large chunks while much remains, smaller ones so that all lanes end together.
 * Tests that share a lock all go to one lane.
 */
export class ChunkQueue {
  /** Lock groups, and the tests in each, are kept last first. */
  readonly #groups: PlannedTest[][];
  /** What is left of the group that each lane has begun. */
  readonly #begun: (PlannedTest[] | undefined)[] = [];
  #knownMs = 0;
  #untimedRequests = 0;
  #observed = { ms: 0, requests: 0 };
  readonly #firstShareMs: number;

  /** `timings` are earlier durations by test key. One lane keeps path order; several take the slowest first. */
  constructor(
    tests: PlannedTest[],
    private lanes: number,
    private timings: Map<string, number>,
    private single: boolean,
  ) {
    const slowness = (group: PlannedTest[]) =>
      Math.max(SLOW_MS, group.reduce((sum, test) => sum + this.#expectedMs(test), 0));
    const groups = (lanes > 1 ? lockGroups(tests) : [tests]).map((group) => ({ group, ms: slowness(group) }));
    this.#groups = groups.sort((a, b) => b.ms - a.ms).map(({ group }) => group.toReversed()).reverse();
    for (const test of tests) this.#account(test, 1);
    this.#firstShareMs = this.#remainingMs() / lanes;
  }

  take(lane: number): Chunk | undefined {
    const share = this.lanes > 1
      ? Math.max(Math.min(FLOOR_MS, this.#firstShareMs), this.#remainingMs() / (2 * this.lanes))
      : CAP_MS;
    const chunk: Chunk = { tests: [] };
    let budget = Math.min(CAP_MS, share);
    // A small remainder is not worth a process of its own.
    if (this.#remainingMs() < budget * 1.25) budget = Infinity;
    while (chunk.tests.length < (this.single ? 1 : CAP_FILES)) {
      const group = this.#begun[lane]?.length ? this.#begun[lane] : this.#groups.at(-1);
      const test = group?.at(-1);
      if (!group || !test) break;
      const folder = test.plan?.files.length ? posix.dirname(test.path) : chunk.folder;
      const ms = this.#expectedMs(test);
      const fits = ms / 2 <= budget && folder === (chunk.folder ?? folder);
      if (chunk.tests.length > 0 && !fits) break;
      chunk.tests.push(test);
      chunk.folder = folder;
      budget -= ms;
      if (group !== this.#begun[lane]) this.#begun[lane] = this.#groups.pop();
      group.pop();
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
  #knownOf(test: PlannedTest): number | undefined {
    const ms = this.timings.get(testKey(test));
    return ms === undefined ? undefined : ms + 1;
  }

  #expectedMs(test: PlannedTest): number {
    return this.#knownOf(test) ?? requestsIn(test) * this.#msPerRequest();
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
