// Text with variables in it, in each of Hurl's spellings. The text itself can never become syntax.

export type Part = string | { variable: string };
export type Pair = [name: string, value: Part[]];

/** With neighbouring texts as one. */
export function merged(parts: Part[]): Part[] {
  const all: Part[] = [];
  for (const part of parts) {
    all.push(typeof part === "string" && typeof all.at(-1) === "string" ? all.pop() + part : part);
  }
  return all;
}

export function spell(parts: Part[], escape: (text: string) => string): string {
  return merged(parts).map((part) => typeof part === "string" ? escape(part) : `{{${part.variable}}}`).join("");
}

const coded = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;

/** `special` are the characters that take a backslash. */
function escaping(special: RegExp): (text: string) => string {
  return (text) => text.replace(special, "\\$&").replace(/\{(?=\{|$)|\p{Cc}/gu, coded);
}

const inQuotes = escaping(/["\\]/g);

/** A double-quoted string that evaluates to exactly `text`. */
export function quote(text: string): string {
  return `"${inQuotes(text)}"`;
}

export function quoted(parts: Part[]): string {
  return `"${spell(parts, inQuotes)}"`;
}

export function backticked(parts: Part[]): string {
  return `\`${spell(parts, escaping(/[`\\]/g))}\``;
}

export function unquoted(parts: Part[]): string {
  return spell(parts, escaping(/[#\\]/g)).replace(/^ | $/g, coded);
}

export function line([name, value]: Pair): string {
  return `${name.replace(/^\[|[^\w.[\]@$-]/gu, coded)}: ${unquoted(value)}`.trimEnd();
}

/** For a query or a form, whose values Hurl encodes, but not their names. */
export function encodedLine([name, value]: Pair): string {
  return line([encodeURIComponent(name.toWellFormed()).replace(/%(?:5B|5D|24|40)/g, decodeURIComponent), value]);
}

/** Within the quotes of a JSON body's string. */
export function inJsonString(text: string): string {
  return JSON.stringify(text).slice(1, -1).replace(/\{(?=\{|$)/g, "\\u007b");
}

export function jsonPathOf(path: (string | number)[]): string | undefined {
  // No supported Hurl reads a quote, a backslash or a control character in a key as the others do.
  if (path.some((step) => /['\\\p{Cc}]/u.test(String(step)))) return undefined;
  const spelled = path.map((step) =>
    typeof step === "number" ? `[${step}]` : /^[A-Za-z_]\w*$/.test(step) ? `.${step}` : `['${step}']`
  );
  return `$${spelled.join("")}`;
}

/** Nothing when there is no line. */
export function sectionLines(name: string, lines: string[]): string[] {
  return lines.length > 0 ? [`[${name}]`, ...lines] : [];
}
