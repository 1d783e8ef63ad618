// Compares schemas by what they allow, so that moving or renaming a definition is no change.
import { type Flat, flatten } from "../flatten.ts";
import type { Schema } from "../spec.ts";
import { type Difference, type Direction, isBreaking } from "./difference.ts";
import { compareLevel, type Level, type Part } from "./level.ts";

const [SAME, CHANGED, BROKEN] = [0, 1, 2];

interface Pair extends Level {
  /** The worst that is known of it and of all that it holds. */
  rank: number;
  /** The pairs whose rank rests on this one's. Absent until its parts are looked at. */
  holders?: Set<Pair>;
  /** The parts that differ, each as the pair that comes closest. */
  changed?: [field: string, pair: Pair][];
}

/** For values that travel one way. Each pair of schemas is compared once, however many operations lead to it. */
export class SchemaComparer {
  readonly #pairs = new Map<Flat, Map<Flat, Pair>>();

  constructor(readonly direction: Direction) {}

  /** Each difference once, by the shortest path that leads to it. */
  compare(before: Schema, after: Schema): Difference[] {
    const differences: Difference[] = [];
    const paths = new Map([[this.#pairOf(flatten(before), flatten(after)), ""]]);
    for (const [pair, path] of paths) {
      const below = (name: string) => path && name && !name.startsWith("[") ? `${path}.${name}` : path + name;
      for (const it of pair.differences) differences.push({ ...it, field: below(it.field) });
      pair.changed ??= pair.parts.map((part): [string, Pair] => [part.field, this.#closest(part)])
        .filter(([, { rank }]) => rank > SAME);
      for (const [field, inner] of pair.changed) if (!paths.has(inner)) paths.set(inner, below(field));
    }
    return differences;
  }

  #pairOf(before: Flat, after: Flat): Pair {
    const known = this.#pairs.get(before) ?? new Map<Flat, Pair>();
    let pair = known.get(after);
    if (pair) return pair;
    const level = compareLevel(before, after, this.direction);
    const ranks = level.differences.map((it) => isBreaking(it, this.direction) ? BROKEN : CHANGED);
    this.#pairs.set(before, known.set(after, pair = { ...level, rank: Math.max(SAME, ...ranks) }));
    return pair;
  }

  /** The others matter only once the likeliest is known to differ. */
  #candidates({ likeliest, others }: Part): Pair[] {
    const first = this.#pairOf(...likeliest);
    return first.rank === SAME || !others ? [first] : [first, ...others().map((it) => this.#pairOf(...it))];
  }

  #closest(part: Part): Pair {
    this.#settle(this.#pairOf(...part.likeliest));
    const candidates = this.#candidates(part);
    for (const pair of candidates) this.#settle(pair);
    return this.#eligible(part, candidates).reduce((best, it) =>
      (it.rank - best.rank || this.#distance(it) - this.#distance(best)) < 0 ? it : best
    );
  }

  /** Where the likeliest is plainly the same branch, a loose fit with another would hide what has become of it. */
  #eligible({ isNamesake }: Part, candidates: Pair[]): Pair[] {
    const isPlain = candidates.length > 1 && (isNamesake || this.#distance(candidates[0] as Pair) === 0);
    return isPlain ? candidates.filter(({ rank }, at) => at === 0 || rank === SAME) : candidates;
  }

  /** How much it differs in itself and its fields. Another type is the furthest. */
  #distance({ differences, parts }: Pair): number {
    if (differences.some(({ kind }) => kind === "retyped")) return Number.MAX_SAFE_INTEGER;
    const differs = ({ likeliest }: Part) => this.#pairOf(...likeliest).differences.length > 0;
    return differences.length + parts.filter(differs).length;
  }

  /** Takes pairs to be the same until shown otherwise, which ends cycles. A rank only rises, so at most twice. */
  #settle(root: Pair): void {
    if (root.holders) return;
    root.holders = new Set();
    const queue = new Set([root]);
    for (const pair of queue) {
      queue.delete(pair);
      const known = pair.rank;
      for (const part of pair.parts) {
        if (pair.rank === BROKEN) break;
        const candidates = this.#candidates(part);
        for (const inner of candidates) {
          if (!inner.holders) queue.add(inner);
          (inner.holders ??= new Set()).add(pair);
        }
        pair.rank = Math.max(pair.rank, Math.min(...this.#eligible(part, candidates).map(({ rank }) => rank)));
      }
      if (pair.rank > known) pair.holders?.forEach((holder) => queue.add(holder));
    }
  }
}
