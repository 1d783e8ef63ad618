import { distance } from "fastest-levenshtein";

/** "Did you mean …?" for the candidate nearest to `typed`, or nothing when none is close. */
export function didYouMean(typed: string, candidates: Iterable<string>): string | undefined {
  let nearest: string | undefined;
  let allowed = Math.max(2, Math.floor(typed.length / 3));
  for (const candidate of candidates) {
    const edits = distance(typed.toLowerCase(), candidate.toLowerCase());
    if (edits > allowed || edits >= candidate.length || candidate === typed) continue;
    nearest = candidate;
    allowed = edits - 1;
  }
  return nearest && `Did you mean "${nearest}"?`;
}

/** The nearest candidate when one is close, otherwise the candidates themselves. */
export function suggestAmong(typed: string, candidates: Iterable<string>): string | undefined {
  const all = [...candidates];
  if (all.length === 0) return undefined;
  return didYouMean(typed, all) ?? `Use one of: ${all.slice(0, 20).join(", ")}${all.length > 20 ? ", …" : "."}`;
}
