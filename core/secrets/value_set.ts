export const MASK = "[REDACTED]";

const SHORTEST_VALUE = 3;
/** A value shorter than this may be part of an ordinary word or number, so it is found only where it stands alone. */
const SELF_EVIDENT_LENGTH = 8;
const WORD_CHARACTER = /[A-Za-z0-9]/;

/** Finds any of many values in text, in time that does not grow with their number. */
export class ValueSet {
  readonly #values = new Set<string>();
  /** By the hash of a value's first three characters: the lengths of those values, longest first. */
  readonly #lengths: (number[] | undefined)[] = new Array(4096);

  get size(): number {
    return this.#values.size;
  }

  has(value: string): boolean {
    return this.#values.has(value);
  }

  add(value: string): void {
    if (value.length < SHORTEST_VALUE) return;
    this.#values.add(value);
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
      if (at >= copiedTo) output += text.slice(copiedTo, at) + MASK;
      copiedTo = Math.max(copiedTo, at + length);
    }
    return output + text.slice(copiedTo);
  }

  #standsAt(text: string, at: number, length: number): boolean {
    if (at + length > text.length || !this.#values.has(text.slice(at, at + length))) return false;
    if (length >= SELF_EVIDENT_LENGTH) return true;
    const followsEscape = /(?:%[0-9A-F]{2}|\\[nrt])$/i.test(text.slice(Math.max(0, at - 3), at));
    return (followsEscape || !WORD_CHARACTER.test(text[at - 1] ?? "")) && !WORD_CHARACTER.test(text[at + length] ?? "");
  }
}

function hashAt(text: string, at: number): number {
  return (text.charCodeAt(at) * 961 + text.charCodeAt(at + 1) * 31 + text.charCodeAt(at + 2)) & 4095;
}
