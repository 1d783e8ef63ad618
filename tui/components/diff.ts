import { diffWordsWithSpace } from "diff";
import { type Block, type Inline, paragraph, section, toned } from "../../core/document/blocks.ts";

/** Shorter values can be compared by eye. */
const WORTH_A_DIFF = 40;
const MOST_EDITS = 200;
const CONTEXT = 30;

/** Where two long texts part, marked as `[-removed-]` and `{+added+}`. Nothing when they have little in common. */
export function differenceBlocks(expected: string, actual: string): Block[] {
  if (Math.min(expected.length, actual.length) < WORTH_A_DIFF) return [];
  const changes = diffWordsWithSpace(expected, actual, { maxEditLength: MOST_EDITS }) ?? [];
  const shared = changes.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : value.length), 0);
  if (shared < expected.length / 2) return [];
  const spans: Inline = changes.map(({ added, removed, value }) => {
    if (added || removed) return added ? toned("bad", `{+${value}+}`) : toned("good", `[-${value}-]`);
    return value.length > 2 * CONTEXT + 3 ? `${value.slice(0, CONTEXT)} … ${value.slice(-CONTEXT)}` : value;
  });
  return section("Difference, [-expected-] {+actual+}", [paragraph(...spans)]);
}
