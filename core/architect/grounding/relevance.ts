// Chooses what a prompt is about, and as much of it as fits.
import { nounOf, wordsOf } from "../../names/words.ts";

const COMMON = new Set(
  "an and are as at be by for from in is it its of on or should that the then this to with test check".split(" "),
);

/** `name` says what it is; `about` counts for less. */
export interface Described {
  name: string;
  about?: string;
}

function termsIn(text: string): Set<string> {
  return new Set(
    (text.match(/[\p{L}\p{N}]{2,40}/gu) ?? []).flatMap(wordsOf).filter((word) => !COMMON.has(word)).map(nounOf),
  );
}

/** The best first; equal ones keep their order. A rare word counts for more, and so does a name that says little else. */
export function ranked<T>(items: T[], describe: (item: T) => Described, prompt: string): { item: T; score: number }[] {
  const wanted = termsIn(prompt);
  const counts = new Map<string, number>();
  const matches = items.map((item) => {
    const { name, about = "" } = describe(item);
    const own = termsIn(name);
    const [named, mentioned] = [own.intersection(wanted), termsIn(about).intersection(wanted).difference(own)];
    for (const term of [...named, ...mentioned]) counts.set(term, (counts.get(term) ?? 0) + 1);
    return { item, size: own.size, named, mentioned };
  });
  const weigh = (terms: Set<string>) =>
    [...terms].reduce((sum, term) => sum + Math.log(1 + items.length / (counts.get(term) ?? 1)), 0);
  return matches.map(({ item, size, named, mentioned }) => ({
    item,
    score: weigh(named) * (0.5 + 0.5 * named.size / (size || 1)) + weigh(mentioned) / 3,
  })).sort((a, b) => b.score - a.score);
}

/** The heading and the first texts that fit in `room` characters; nothing if none does. Later ones are never made. */
export function fitted(heading: string, texts: Iterable<string>, room: number): string {
  const empty = `## ${heading}\n`;
  let section = empty;
  for (const text of texts) {
    if (section.length + text.length + 2 > room) break;
    section += `${text}\n`;
  }
  return section === empty ? "" : `${section}\n`;
}
