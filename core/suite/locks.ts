import type { Metadata } from "../hurl/metadata.ts";

/** The tests in groups that share no lock with one another. Order is kept, within groups and by their first tests. */
export function lockGroups<Test extends { metadata: Metadata }>(tests: Test[]): Test[][] {
  const joinedTo = new Map<string, string>();
  const rootOf = (lock: string) => {
    while (joinedTo.has(lock)) lock = joinedTo.get(lock) as string;
    return lock;
  };
  for (const { metadata: { locks } } of tests) {
    if (locks.length < 2) continue;
    const [root = "", ...others] = new Set(locks.map(rootOf));
    for (const other of others) joinedTo.set(other, root);
  }
  return [...Map.groupBy(tests, ({ metadata: { locks: [lock] } }, at) => lock ? rootOf(lock) : at).values()];
}
