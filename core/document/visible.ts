/** Control characters but tab and line feed, direction overrides, and what XML 1.0 forbids. */
const INVISIBLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069\ufffe\uffff]|\p{Cs}/gu;

/** Spells out the characters that would act on a terminal or break a document, as Hurl writes them: `\u{1b}`. */
export function visible(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return text.replaceAll("\r\n", "\n").replace(
    INVISIBLE,
    (character) => `\\u{${character.charCodeAt(0).toString(16)}}`,
  );
}
