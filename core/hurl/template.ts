import type { Scanner } from "./scanner.ts";
import type { Placeholder, Template } from "./syntax.ts";

const NAME = String.raw`[\w\u0080-\uffff-]+`;
const PLACEHOLDER = String.raw`\{\{[ \t]*${NAME}[ \t]*\}\}`;
const BARE_PLACEHOLDER = new RegExp(PLACEHOLDER, "y");
const PLACEHOLDER_NAME = new RegExp(String.raw`\{\{[ \t]*(${NAME})`, "y");
export const VARIABLE_NAME = new RegExp(NAME, "y");

/** Hurl evaluates these itself; they are never variables. */
export const FUNCTIONS = new Set(["newDate", "newUuid"]);

/** One of Hurl's ways to write text: where it ends, and what may follow a backslash in it. */
export interface TextForm {
  extent: RegExp;
  escape?: RegExp;
}

const textUpTo = (stops: string) => new RegExp(String.raw`[^${stops}\\]*(?:\\.[^${stops}\\]*)*`, "y");
const escapeOf = (characters: string) => new RegExp(String.raw`\\(?:u\{([0-9a-fA-F]+)\}|([${characters}]))`, "y");
const CONTROLS = String.raw`\b\f\n\r\t`;
const STRING_ESCAPE = escapeOf('#"`\\\\/bfnrt');
const KEY_PART = String.raw`(?:[\w\u0080-\uffff.[\]@$-]|\\u\{[0-9a-fA-F]+\}|\\[#:\\/bfnrt]|${PLACEHOLDER})`;

export const UNQUOTED: TextForm = {
  extent: new RegExp(String.raw`(?: *(?:[^ #${CONTROLS}\\]+|\\.))*`, "y"),
  escape: STRING_ESCAPE,
};
export const QUOTED: TextForm = { extent: textUpTo(`"${CONTROLS}`), escape: STRING_ESCAPE };
export const BACKTICKED: TextForm = { extent: textUpTo(`\`${CONTROLS}`), escape: STRING_ESCAPE };
export const JSON_STRING: TextForm = { extent: QUOTED.extent, escape: /\\(?:u([0-9a-fA-F]{4})|(["\\/bfnrt]))/y };
export const MULTILINE: TextForm = { extent: /[^`]*(?:`(?!``)[^`]*)*/y };
/** Matches only when a colon follows, which is how a field is told from whatever comes after the fields. */
export const KEY: TextForm = {
  extent: new RegExp(String.raw`(?!\[)${KEY_PART}+(?=[ \t]*:)`, "y"),
  escape: escapeOf(String.raw`#:\\/bfnrt`),
};
export const FILENAME: TextForm = {
  extent: new RegExp(String.raw`(?:[^#;{} \r\n\\]+|\\u\{[0-9a-fA-F]+\}|\\.|${PLACEHOLDER})*`, "y"),
  escape: escapeOf(String.raw`#;:{} \\bfnrt`),
};

const ESCAPED_CONTROLS: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

export function readTemplate(scanner: Scanner, form: TextForm): Template {
  const start = scanner.offset;
  const raw = scanner.take(form.extent) ?? "";
  if (!raw.includes("{{") && !raw.includes("\\")) return raw ? [raw] : [];
  const special = form.escape ? /\\|\{\{/g : /\{\{/g;
  const parts: Template = [];
  let text = "";
  let at = 0;
  for (let found = special.exec(raw); found; special.lastIndex = at, found = special.exec(raw)) {
    text += raw.slice(at, found.index);
    if (form.escape && found[0] === "\\") {
      scanner.doubtful ||= raw[found.index + 1] === "u";
      text += decodeEscape(scanner, form.escape, start + found.index);
      at = form.escape.lastIndex - start;
      continue;
    }
    if (text) parts.push(text);
    text = "";
    parts.push(notePlaceholder(scanner, start + found.index));
    // Hurl ends a placeholder at its second closing brace, adjacent or not.
    const firstBrace = raw.indexOf("}", found.index);
    at = firstBrace === -1 ? 0 : raw.indexOf("}", firstBrace + 1) + 1;
    if (at === 0) scanner.fail('this "{{" is never closed with "}}"', start + found.index);
  }
  text += raw.slice(at);
  if (text) parts.push(text);
  return parts;
}

/** Reads a field's name and the colon after it. */
export function readKey(scanner: Scanner): Template {
  scanner.doubtful ||= scanner.sees(/[ -9;-~]*[^ -~]/y);
  const key = readTemplate(scanner, KEY);
  scanner.skip(/[ \t]*:[ \t]*/y);
  return key;
}

/** Reads a `{{name}}` that stands alone as a value, if one is next. */
export function readPlaceholder(scanner: Scanner): Placeholder | undefined {
  const start = scanner.offset;
  return scanner.skip(BARE_PLACEHOLDER) ? notePlaceholder(scanner, start) : undefined;
}

function notePlaceholder(scanner: Scanner, offset: number): Placeholder {
  PLACEHOLDER_NAME.lastIndex = offset;
  const name = PLACEHOLDER_NAME.exec(scanner.source)?.[1] ?? scanner.fail("expected a variable name", offset + 2);
  BARE_PLACEHOLDER.lastIndex = offset;
  scanner.doubtful ||= /[^ -~]/.test(name) || !BARE_PLACEHOLDER.test(scanner.source);
  const placeholder = { name, offset: PLACEHOLDER_NAME.lastIndex - name.length };
  scanner.placeholders.push(placeholder);
  return placeholder;
}

function decodeEscape(scanner: Scanner, escape: RegExp, offset: number): string {
  escape.lastIndex = offset;
  const [, hex, character] = escape.exec(scanner.source) ??
    scanner.fail("invalid escape sequence", offset, "Write a backslash as \\\\.");
  if (character) return ESCAPED_CONTROLS[character] ?? character;
  const codePoint = parseInt(hex ?? "", 16);
  return codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : scanner.fail("invalid Unicode escape", offset);
}

/** The template's text as far as `valueOf` knows its variables, and whether that is all of it. */
export function renderKnown(
  template: Template,
  valueOf: (name: string) => string | undefined,
): { text: string; complete: boolean } {
  let text = "";
  for (const part of template) {
    const value = typeof part === "string" ? part : valueOf(part.name);
    if (value === undefined) return { text, complete: false };
    text += value;
  }
  return { text, complete: true };
}
