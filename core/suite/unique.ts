// Variables that Entroping fills with random characters, afresh for each test of each run.
import type { Value } from "../hurl/variables.ts";

/** Without vowels, so that no value spells a word. */
export const ALPHABETS = { letters: "bcdfghjkmnpqrstvwxz", capitals: "BCDFGHJKMNPQRSTVWXZ", digits: "123456789" };
export type Alphabet = keyof typeof ALPHABETS;
export const USUAL_LENGTH = 8;

/** Unlike Hurl's `newUuid`, it stays the same throughout the test. */
export const UNIQUE_UUID = "unique_uuid";

const NAME = /^unique(?:_(capitals|digits))?(?:_([1-9]\d?))?$/;

export function uniqueName(alphabet: Alphabet, length: number): string {
  return ["unique", alphabet !== "letters" && alphabet, length !== USUAL_LENGTH && length].filter(Boolean).join("_");
}

/** A fresh value, if the name is one of these. `pick` chooses a position below its argument. */
export function uniqueValue(
  name: string,
  pick = (count: number) => Math.floor(Math.random() * count),
): Value | undefined {
  if (name.replace(/_\d+$/, "") === UNIQUE_UUID) return { text: crypto.randomUUID(), typed: false };
  const [isOurs, alphabet = "letters", length = USUAL_LENGTH] = NAME.exec(name) ?? [];
  if (!isOurs) return undefined;
  const characters = ALPHABETS[alphabet as Alphabet];
  const text = Array.from({ length: Number(length) }, () => characters[pick(characters.length)]).join("");
  return { text, typed: alphabet === "digits" };
}
