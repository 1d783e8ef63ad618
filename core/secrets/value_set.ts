export const MASK = "[REDACTED]";
/** Recorded traffic numbers its masks, so that equal secrets can be told from different ones. */
export const ANY_MASK = /\[REDACTED(?:-\d+)?\]/g;

const SHORTEST_VALUE = 3;
/** A value shorter than this may be part of an ordinary word or number, so it is found only where it stands alone. */
const SELF_EVIDENT_LENGTH = 8;
const WORD_CHARACTER = /[A-Za-z0-9]/;
/** A word that is this much longer than the secret in it, and no longer than a token, is a secret of its own. */
const WORD = { extra: 12, longest: 200 };

/** Finds any of many values in text, in time that does not grow with their number. */
export class ValueSet {
  /** What stands in for each value. */
  readonly #values = new Map<string, string>();
  /** By the hash of a value's first three characters: the lengths of those values, longest first. */
  readonly #lengths: (number[] | undefined)[] = new Array(4096);

  /** `hide` learns a token that gave itself away by holding a secret, such as its own last digits, and gives its mask. */
  constructor(private hide: (token: string) => string) {}

  get size(): number {
    return this.#values.size;
  }

  maskOf(value: string): string | undefined {
    return this.#values.get(value);
  }

  add(value: string, mask: string): void {
    if (value.length < SHORTEST_VALUE || this.#values.has(value)) return;
    this.#values.set(value, mask);
    const lengths = this.#lengths[hashAt(value, 0)] ??= [];
    if (lengths.includes(value.length)) return;
    lengths.push(value.length);
    lengths.sort((a, b) => b - a);
  }

  /** Values that overlap are masked as one. */
  mask(text: string): string {
    if (this.#values.size === 0) return text;
    let output = "";
    let copiedTo = 0;
    for (let at = 0; at <= text.length - SHORTEST_VALUE; at++) {
      const lengths = this.#lengths[hashAt(text, at)];
      const length = lengths?.find((length) => this.#standsAt(text, at, length));
      if (length === undefined) continue;
      const [start, end] = tokenAround(text, at, at + length);
      const found = text.slice(start, end);
      if (at >= copiedTo) output += text.slice(copiedTo, start) + (this.#values.get(found) ?? this.hide(found));
      copiedTo = Math.max(copiedTo, end);
    }
    return output + text.slice(copiedTo);
  }

  #standsAt(text: string, at: number, length: number): boolean {
    if (at + length > text.length || !this.#values.has(text.slice(at, at + length))) return false;
    if (text.endsWith("[REDACTED-", at)) return false;
    if (length >= SELF_EVIDENT_LENGTH) return true;
    const followsEscape = /(?:%[0-9A-F]{2}|\\[nrt])$/i.test(text.slice(Math.max(0, at - 3), at));
    return (followsEscape || !WORD_CHARACTER.test(text[at - 1] ?? "")) && !WORD_CHARACTER.test(text[at + length] ?? "");
  }
}

/** The bounds of the token that holds this part of the text, or else those of the part. */
function tokenAround(text: string, from: number, to: number): [number, number] {
  let [start, end] = [from, to];
  while (from - start < WORD.longest && WORD_CHARACTER.test(text[start - 1] ?? "")) start--;
  while (end - to < WORD.longest && WORD_CHARACTER.test(text[end] ?? "")) end++;
  // What follows a % or a backslash belongs to that escape.
  start = Math.min(from, start + (text[start - 1] === "%" ? 2 : text[start - 1] === "\\" ? 1 : 0));
  const rest = text.slice(start, from) + text.slice(to, end);
  return rest.length >= WORD.extra && end - start < WORD.longest && /\d/.test(rest) ? [start, end] : [from, to];
}

function hashAt(text: string, at: number): number {
  return (text.charCodeAt(at) * 961 + text.charCodeAt(at + 1) * 31 + text.charCodeAt(at + 2)) & 4095;
}
