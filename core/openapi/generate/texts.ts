// Text for a field, chosen by its format, its name and its description.
import RandExp from "randexp";
import type { Part } from "../../hurl/write.ts";
import { isCredentialName, TOKEN_SHAPES } from "../../secrets/shapes.ts";
import { type Alphabet, ALPHABETS, UNIQUE_UUID, uniqueName, uniqueValue, USUAL_LENGTH } from "../../suite/unique.ts";
import type { Flat } from "../flatten.ts";
import { PNG_BASE64 } from "./fixtures.ts";
import { Dynamic, type Value, variable } from "./value.ts";
import { snakeCase, spoken } from "../../names/words.ts";

export interface TextNeed {
  name: string;
  flat: Flat;
  examples: unknown[];
  /** Letters that tell this object from the test's others, such as `order`. */
  stem: string;
  isUpdate: boolean;
  extension: string;
  /** It identifies the object, whatever its name. */
  isKey: boolean;
}

const LONGEST_TEXT = 100_000;
const UNIQUE: Part = { variable: "unique" };
const SOME_UUID = "0f8e2a54-1b3c-4d6e-8f70-9a1b2c3d4e5f";
const IDENTITY = /^(?:new_)?(?:(?:user|display|login|nick|file)_?)?(?:name|title|slug|login|handle|alias|sku|isbn|id)$/;
const LIKE_AN_IDENTITY = /(?:^|_)(?:name|title|slug|code|key|id|reference|label|tag)$/;
const LATE = /(?:^|_)(?:end|ends|until|due|to|before|expir[a-z]*|deadline|check_?out)(?:_|$)/;
const PAST = /(?:^|_)(?:birth[a-z]*|born|dob|since|created|updated|published)(?:_|$)/;

/** By format, or else by name. */
const KINDS: [format: RegExp, name: RegExp, text: (need: TextNeed) => Part[]][] = [
  [/email$/, /(?:^|_)e_?mails?(?:_address)?$/, ({ stem }) => [stem, UNIQUE, "@example.com"]],
  [
    /^[ui]r[il]/,
    /(?:^|_)(?:ur[il]s?|website|homepage|link|href|endpoint|callback|webhook)$/,
    ({ stem }) => [`https://example.invalid/${stem}`, UNIQUE],
  ],
  [/hostname$/, /(?:^|_)(?:host|hostname|domain)$/, ({ stem }) => [stem, UNIQUE, ".invalid"]],
  [/^ipv4$/, /(?:^|_)ip(?:_address)?$/, () => ["192.0.2.1"]],
  [/^ipv6$/, /^ipv6$/, () => ["2001:db8::1"]],
  [/^uuid/, /(?:^|_)[ug]uid$/, ({ isKey }) => [{ variable: isKey ? UNIQUE_UUID : "newUuid" }]],
  [/^password$/, /(?:^|_)(?:password|passphrase|secret)(?:_?(?:confirm[a-z]*|\d))?$/, () => ["Pw-7", UNIQUE, "!"]],
  [/^date$/, /(?:^|_)(?:date|dob|birthday)$/, ({ name }) => [dayFor(name)]],
  [/^date-?time$/, /_at$|^timestamp$/, ({ name }) => [`${dayFor(name)}T12:00:00Z`]],
];
/** For these, an example of the spec's knows better. */
const GUESSES: [RegExp, string][] = [
  [/^time$/, "12:00:00Z"],
  [/^duration$/, "P1D"],
  [/^json-pointer$/, "/name"],
  [/^(?:int32|int64|decimal|number)$|(?:^|_)(?:amount|price|quantity|count)$/, "1"],
  [/(?:^|_)(?:phone|mobile|telephone)(?:_number)?$/, "+12025550142"],
  [/(?:^|_)colou?r$/, "#336699"],
  [/(?:^|_)country(?:_code)?$/, "US"],
  [/(?:^|_)currency(?:_code)?$/, "USD"],
  [/(?:^|_)(?:language|lang|locale)(?:_code)?$/, "en"],
  [/(?:^|_)(?:time_?zone|tz)$/, "UTC"],
  [/(?:^|_)(?:zip|postal|post)_?code$|^zip$/, "10001"],
  [/^version$/, "1.0.0"],
];

function dayFor(name: string): string {
  return PAST.test(snakeCase(name)) ? "2001-02-03" : LATE.test(snakeCase(name)) ? "2037-02-04" : "2037-02-03";
}

/** What only its owner can supply, such as a certificate or a one-time code. */
export function isRealMaterial(name: string, { description = "" }: Flat): boolean {
  const snake = snakeCase(name);
  return /(?:^|_)(?:certificate|cert|csr|pem|signature|sha|sha\d+|hash|otp|totp|captcha|token|jwt|(?:public|private|ssh|gpg)_key|(?:verification|confirmation|auth[a-z]*)_code)$/
    .test(snake) ||
    (/(?:^|_)key$/.test(snake) && /\b(?:ssh|gpg|pgp|pem|rsa|armored|public key)\b/i.test(description));
}

/** Texts that may suit, the best first. The caller takes the first that fits the schema. */
export function* textsFor(need: TextNeed): Generator<string | Dynamic> {
  const { name, flat, stem, isUpdate, isKey } = need;
  const snake = snakeCase(name);
  const format = flat.format?.toLowerCase() ?? "";
  const examples = need.examples.filter((it) => typeof it === "string").filter((it) => isSafeToCopy(name, it)).map(
    scrubbed,
  );
  const kind = KINDS.find(([pattern]) => pattern.test(format)) ?? KINDS.find(([, pattern]) => pattern.test(snake));
  const isIdentity = isKey || IDENTITY.test(snake) || (examples.length === 0 && LIKE_AN_IDENTITY.test(snake));
  if (kind && !format && /date|uuid/.test(kind[0].source) && !isKey) yield* examples;
  if (kind) yield dynamic(kind[2](need));
  if (/^(?:byte|base64)$/.test(format) || /base ?64/i.test(`${name} ${flat.description}`)) {
    yield /image|avatar|photo|logo/i.test(name) ? PNG_BASE64 : btoa(isUpdate ? "Updated text.\n" : "Sample text.\n");
  }
  const guess = GUESSES.find(([pattern]) => pattern.test(format) || pattern.test(snake))?.[1];
  if (!isIdentity || (guess && !isKey)) {
    if (isUpdate && isProse(name)) yield `Updated ${spoken(snake)}`;
    yield* examples;
    yield guess ?? `Sample ${spoken(snake) || "text"}`;
  }
  const padding = "x".repeat(Math.max(0, Math.min(flat.minLength ?? 0, LONGEST_TEXT) - stem.length - USUAL_LENGTH));
  const extension = /^file_?(?:name|path)$/.test(snake) ? ".txt" : snake === "name" ? need.extension : "";
  if (extension) yield dynamic([stem + padding, UNIQUE, extension]);
  yield dynamic([stem + padding, UNIQUE]);
  const room = Math.min(flat.maxLength ?? USUAL_LENGTH, USUAL_LENGTH);
  if (room > 0) yield dynamic([{ variable: uniqueName("letters", room) }]);
  for (const text of [...examples, ...matching(flat)]) {
    if (isIdentity) yield* withUniqueRun(text);
    yield text;
  }
  yield "";
}

export function isProse(name: string): boolean {
  return /^(?:description|summary|body|text|content(?:_base64)?|message|comment|note|notes|bio)$/.test(snakeCase(name));
}

/** A spec's example may be a live credential. */
function isSafeToCopy(name: string, text: string): boolean {
  return text !== "" && text !== "string" && text.search(TOKEN_SHAPES) === -1 &&
    !(isCredentialName(name) && text.length > 8);
}

/** A name and its value within a text: `a=b`, `"a": "b"` or `<a>b`. */
const PAIR =
  /(?<![\w/-])([\w-]+)(["']?[ \t]*[=:][ \t]*["']?|>)((?<=")[^"\n]+|(?<=')[^'\n]+|(?<=>)[^<\n]+(?=<\/)|(?:Basic |Bearer )?[^\s"'<>&]+)/g;
const HOST = /(?<![\w./-])(?!example\.)(?:[a-z\d-]+\.)+(?:com|net|org|io|internal|corp|local)(?![\w-]|\.\w)/gi;

/** An example without its credentials, and without real hosts, which the server might call or write to. */
export function scrubbed(text: string): string {
  return text.replace(TOKEN_SHAPES, "sample")
    // An XML namespace only looks like an address.
    .replace(/(?<!xmlns(?::\w+)?=["']\w+):\/\/(?:[^\s/@]*@)?[^\s/?#"'<>]+/g, "://example.invalid")
    .replace(/(?<=[\w.+-]@)[\w-]+(?:\.[\w-]+)+/g, "example.com")
    .replace(HOST, "example.invalid")
    .replace(/(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?![\w/]|\.\d)/g, "192.0.2.1")
    .replace(PAIR, hidingCredentials);
}

function hidingCredentials(_: string, name: string, joint: string, value: string): string {
  return name + joint + (isCredentialName(name) ? "sample" : value.replace(PAIR, hidingCredentials));
}

/** The text with the first, and with the last, letters that its variables can take. */
export function extremesOf({ parts }: Dynamic): string[] {
  const textOf = (name: string, pick: (count: number) => number) =>
    /uuid/i.test(name) ? SOME_UUID : uniqueValue(name, pick)?.text;
  return [() => 0, (count: number) => count - 1].map((pick) =>
    parts.map((part) => typeof part === "string" ? part : textOf(part.variable, pick)).join("")
  );
}

/** Too random for any other object to go by it. */
export function isUnguessable(value: Value | undefined): boolean {
  return value instanceof Dynamic && value.parts.some((part) => {
    const drawn = typeof part === "string" ? undefined : uniqueValue(part.variable);
    return Object(part).variable === "newUuid" || drawn && drawn.text.length >= (drawn.typed ? USUAL_LENGTH : 6);
  });
}

function dynamic(parts: Part[]): string | Dynamic {
  if (parts.every((part) => typeof part === "string")) return parts.join("");
  return new Dynamic(parts, extremesOf(new Dynamic(parts, ""))[0]);
}

/** A whole number that differs on every run, of as many digits as may fit. */
export function uniqueNumbers(): Dynamic[] {
  return [USUAL_LENGTH, 6, 5, 4, 3].map((length) =>
    variable(uniqueName("digits", length), Number(ALPHABETS.digits[0]?.repeat(length)))
  );
}

/** The text with one of its runs of letters or digits drawn anew on every run, the longest first. */
function withUniqueRun(text: string): (string | Dynamic)[] {
  return [...text.matchAll(/\d{3,99}|[a-z]{3,99}|[A-Z]{3,99}/g)].sort((a, b) => b[0].length - a[0].length).map(
    ({ 0: run, index }) => {
      const alphabet: Alphabet = /\d/.test(run) ? "digits" : /[a-z]/.test(run) ? "letters" : "capitals";
      return dynamic([
        text.slice(0, index),
        { variable: uniqueName(alphabet, run.length) },
        text.slice(index + run.length),
      ]);
    },
  );
}

function* matching({ pattern, minLength = 0, maxLength = Infinity }: Flat): Generator<string> {
  if (pattern === undefined) return;
  let generator;
  try {
    generator = new RandExp(
      pattern.replace(/\\u\{([0-9a-f]{1,4})\}/g, (_, hex) => `\\u${hex.padStart(4, "0")}`).replace(/\\p\{L\w*\}/g, "a"),
    );
  } catch {
    return;
  }
  // A fixed sequence, so that one spec always gives the same bytes.
  let state = 1;
  let room = 0;
  generator.randInt = (least, most) => {
    const drawn = least + (state = state * 48271 % 2147483647) % (most - least + 1);
    // A count of repeats is drawn before they are made, so nested ones such as `(a{999}){999}` end here.
    if ((room -= Math.max(1, least)) < 0 || drawn > LONGEST_TEXT) throw new RangeError("the text would be too long");
    return drawn;
  };
  for (let tries = 0; tries < 40; tries++) {
    generator.max = Math.min(maxLength, minLength + 3 + tries);
    room = 3 * LONGEST_TEXT;
    try {
      yield generator.gen();
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    }
  }
}
