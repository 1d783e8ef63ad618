// Text with variables in it, in each of Hurl's spellings. The text itself can never become syntax.

export type Part = string | { variable: string };
export type Pair = [name: string, value: Part[]];

export function spell(parts: Part[], escape: (text: string) => string): string {
  const merged: Part[] = [];
  for (const part of parts) {
    if (typeof part === "string" && typeof merged.at(-1) === "string") merged.push(merged.pop() + part);
    else merged.push(part);
  }
  return merged.map((part) => typeof part === "string" ? escape(part) : `{{${part.variable}}}`).join("");
}

const coded = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;

export function quoted(parts: Part[]): string {
  return `"${spell(parts, (text) => text.replace(/["\\]/g, "\\$&").replace(/\{(?=\{|$)|\p{Cc}/gu, coded))}"`;
}

export function backticked(parts: Part[]): string {
  return `\`${spell(parts, (text) => text.replace(/[`\\]/g, "\\$&").replace(/\{(?=\{|$)|\p{Cc}/gu, coded))}\``;
}

export function unquoted(parts: Part[]): string {
  return spell(parts, (text) => text.replace(/[#\\]/g, "\\$&").replace(/\{(?=\{|$)|\p{Cc}/gu, coded)).replace(
    /^ | $/g,
    coded,
  );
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
