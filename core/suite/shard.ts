import { sha256 } from "../platform/digest.ts";
import { testKey } from "../run/result.ts";
import type { TestCase } from "./gather.ts";
import { lockGroups } from "./locks.ts";

export interface ShardRequest {
  /** From 1. */
  index: number;
  count: number;
  /** Earlier durations, by test key. */
  timings?: Map<string, number>;
}

/** Shards belong to one run when all but their `index` is equal. */
export interface Shard {
  index: number;
  count: number;
  /** Of every selected test's name, text and data, in all the shards. */
  tests_sha256: string;
  /** Of which shard has which test. */
  split_sha256: string;
}

/** Deals the longest tests first, each to the shard that has least. It depends on nothing but its arguments. */
export async function takeShard(
  tests: TestCase[],
  phased: TestCase[],
  { index, count, timings = new Map() }: ShardRequest,
): Promise<{ tests: TestCase[]; shard: Shard }> {
  const known = tests.flatMap((test) => timings.get(testKey(test)) ?? []);
  const typical = known.reduce((sum, ms) => sum + ms, 0) / Math.max(1, known.length);
  // Hurl rounds down to whole milliseconds.
  const weigh = (group: TestCase[]) =>
    group.reduce((sum, test) => sum + 1 + (timings.get(testKey(test)) ?? typical), 0);
  const groups = lockGroups(tests).map((group) => ({ group, ms: weigh(group) })).sort((a, b) => b.ms - a.ms);
  const loads = new Array<number>(count).fill(0);
  const dealt = new Map<TestCase, number>();
  for (const { group, ms } of groups) {
    const lightest = loads.indexOf(Math.min(...loads));
    loads[lightest] = (loads[lightest] ?? 0) + ms;
    for (const test of group) dealt.set(test, lightest + 1);
  }

  const contents = [...phased, ...tests].map((test, at, all) => [
    testKey(test),
    test.path === all[at - 1]?.path ? "" : test.source.replaceAll("\r\n", "\n"),
    ...test.row?.variables ?? [],
  ]);
  const tests_sha256 = await sha256(JSON.stringify(contents));
  const split_sha256 = await sha256(tests.map((test) => dealt.get(test)).join());
  return {
    tests: tests.filter((test) => dealt.get(test) === index),
    shard: { index, count, tests_sha256, split_sha256 },
  };
}
