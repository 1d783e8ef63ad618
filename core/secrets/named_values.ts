// The ways in which text gives a value a name. Each pattern is bounded, or stops where its next match could start.

/** A text that lacks `sign` is not searched. `name` captures the name, and ends where `value` starts. */
type NamedValue = [sign: string, name: RegExp, value: RegExp];

const ELEMENT = String.raw`<(?:\w{1,80}:)?([\w.-]{1,80})(?: [^<>]{0,200})?>`;
const NAME_ATTRIBUTE = String.raw`\bname=\\?["']([\w.[\]-]{1,80})\\?["']`;
const VALUE_ATTRIBUTE = String.raw`\s(?:value|content)=\\?["']`;
/** The text after these HTML tags is a caption. */
const NAMED_ELEMENT = String.raw`<(?!(?:input|meta|a|button|form|label|select)\s)\w[^<>]{0,200}?` +
  String.raw`${NAME_ATTRIBUTE}[^<>]{0,200}>\s{0,80}(?:<value>)?`;
const CDATA = String.raw`\s{0,80}<!\[CDATA\[`;
const IN_CDATA = /[^]*?(?=\]\]>|$)/y;
const IN_ATTRIBUTE = /[^"'\\\n]*/y;
const joined = (...parts: string[]) => new RegExp(parts.join(""), "g");

export const NAMED_VALUES: NamedValue[] = [
  ['"', /"([^"\\\n]{1,80})"\s*:\s*"/g, /(?:[^"\\\n]|\\.)*/y],
  ['\\"', /\\"([^"\\\n]{1,80})\\"\s*:\s*\\"/g, /[^"\\\n]*/y],
  ['"', /"([^"\\\n]{1,80})"\s*:\s*/g, /-?\d[\d.]*/y],
  ["<![", joined(ELEMENT, CDATA), IN_CDATA],
  ["<![", joined(NAMED_ELEMENT, CDATA), IN_CDATA],
  ["<", joined(ELEMENT), /[^<>\n]+(?=<\/)/y],
  ["name=", joined(NAMED_ELEMENT), /[^<]*[^<\s](?=\s*<\/)/y],
  ['"', /(?<![\w"-])(\w{1,80})(?:: ?| = )\\{0,3}"/g, /[^"\\\n]*/y],
  ["'", /(?<![\w"-])(\w{1,80})(?:: ?| ?= ?)'(?!\s)/g, /[^'\\\n]*(?=['\\])/y],
  ["name=", joined(NAME_ATTRIBUTE, "[^<>]{0,200}?", VALUE_ATTRIBUTE), IN_ATTRIBUTE],
  ["name=", joined(VALUE_ATTRIBUTE, `(?=[^"']*["'][^<>]{0,200}?${NAME_ATTRIBUTE})`), IN_ATTRIBUTE],
  ["--form", /--form \$?'([^'=]{1,80})=(?!@)/g, /(?:[^'\\]|\\.)*/y],
  ["=", /(?<![\w.%[\]-])([\w.%[\]-]{1,80})=(?!=)"?/g, /[^&\s"'<>;]*/y],
];
