import { escape, unescape } from "html-escaper";
import { decoded } from "../policy/address.ts";
import { NAMED_VALUES } from "./named_values.ts";
import { isCredentialName, looksRandom, ONE_TIME_PATH, TOKEN_SHAPES } from "./shapes.ts";
import { MASK, ValueSet } from "./value_set.ts";

/** Masking these wherever they appear would hide ordinary text and protect nothing. */
const ORDINARY = /^(?:true|false|null|none|bearer|basic|deleted|redacted|-?\d{1,3})$/i;
/** Nothing to hide: empty, a `{{variable}}`, or masked already. */
const NO_VALUE = /^(?:\{\{[^{}]*\}\}|\[REDACTED(?:-\d+)?\]|true|false|null)?$/;

/** Too short and simple to hold a token or a named value. */
const PLAIN = /^[\w.@ -]{0,14}$/;

const SHORTEST_NAMED_VALUE = "pw=x".length;

/** A word such as `admin`. Anything richer may be a real password, typed into the wrong field. */
const SIMPLE_USER = /^[A-Za-z][a-z._-]{2,14}\d?$/;

const OAUTH_CODE = /((?:^|[?&#]|&amp;)code=)([^&#\s"'<>;\\]+)/g;
const PARAMETER_VALUE = /=([^&\s"<>\\]+)/g;
/** A value without these characters, encoded once or more, holds no name and no path. */
const ENCODED_STRUCTURE = /%(?:2[25F]|3[ACD])/i;
const MOST_ENCODINGS = 3;
const STRING_LIST = /("([^"\\\n]{1,80})"\s*:\s*\[)([^[\]{}]*)/g;
const FLAT_OBJECT = /("([^"\\\n]{1,80})"\s*:\s*\{)([^{}]*)/g;
/** Such an object also holds ordinary words, like a user's name, which stay readable elsewhere. */
export const HARD_TO_GUESS = /^(?=.*\d)(?=.*[a-z])\S{8,}$/i;
/** As Hurl shows bytes. */
const HEX = /(?<=<|hex, ?)(?:[0-9a-f]{2}){3,}/g;
/** A header on a line of its own, or in a curl command. */
const HEADER = /(^[ \t]*([\w-]{1,80})[ \t]*:[ \t]*)([^\r\n]+)|(--header \$?'([\w-]{1,80}): )((?:[^'\\]|\\.)*)/gm;
const CURL_COOKIES = /(--cookie \$?')((?:[^'\\]|\\.)*)/g;
const PASSWORD_AFTER_USER = /(:\/\/[^\s/:@]*:)([^\s/]+)(?=@)|(--user \$?'[^':]*:)((?:[^'\\]|\\.)*)/g;

/** Learns which values are secret, and masks them wherever they appear. */
export class Redactor {
  readonly #values: ValueSet = new ValueSet((token) => this.hide(token));
  /** Verdicts by name; headers and fields repeat on every request. */
  readonly #names = new Map<string, boolean>();
  readonly #policyNames: Set<string>;
  readonly #users = new Set<string>();

  /** By value, where masks are numbered. A number tells only when its secret was first seen. */
  readonly #numbered?: Map<string, string>;

  constructor(policyNames: string[] = [], isNumbered = false) {
    this.#numbered = isNumbered ? new Map() : undefined;
    this.#policyNames = new Set(policyNames.map(plainName));
  }

  /** Grows whenever a secret is learned. */
  get known(): number {
    return this.#values.size;
  }

  isSecretName(name: string): boolean {
    let verdict = this.#names.get(name);
    if (verdict === undefined) {
      verdict = isCredentialName(name) || this.#policyNames.has(plainName(name));
      this.#names.set(name, verdict);
    }
    return verdict;
  }

  /** A password that is also a user's name is public, and masking it everywhere would show what it is. */
  noteUser(name: string): void {
    if (SIMPLE_USER.test(name)) this.#users.add(name);
  }

  /** Learns a secret with the spellings it takes in URLs, JSON, HTML and shell quotes. Takes any JSON value. */
  learn(value: unknown): void {
    if (typeof value === "object") return Object.values(value ?? {}).forEach((inner) => this.learn(inner));
    const text = String(value).toWellFormed();
    if (this.#values.maskOf(text) || ORDINARY.test(text) || NO_VALUE.test(text) || this.#users.has(text)) return;
    const readings = /^[\w.-]*$/.test(text)
      ? []
      : [...new Set([text, decoded(text), decoded(text.replaceAll("+", " ")), unescaped(text)])];
    const mask = readings.map((plain) => this.#values.maskOf(plain)).find(Boolean) ?? this.maskInPlace(text);
    for (const spelling of [text, ...readings.flatMap(spellingsOf)]) this.#values.add(spelling, mask);
  }

  /** The mask for a value that is secret where it stands, and ordinary elsewhere. */
  maskInPlace(value: string): string {
    if (NO_VALUE.test(value)) return value;
    if (!this.#numbered) return MASK;
    const mask = this.#values.maskOf(value) ?? this.#numbered.get(value) ?? `[REDACTED-${this.#numbered.size + 1}]`;
    this.#numbered.set(value, mask);
    return mask;
  }

  /** Learns the value, and gives its mask. */
  hide(value: string): string {
    this.learn(value);
    return this.maskInPlace(value);
  }

  /** Learns from a variable or capture: all of it if its name is secret, else any secret inside it. */
  learnNamed(name: string, value: unknown): void {
    if (this.isSecretName(name)) this.learn(value);
    else if (typeof value !== "string" || !PLAIN.test(value)) {
      this.learnFrom(typeof value === "string" ? value : JSON.stringify(value));
    }
  }

  learnHeader(name: string, value: string): void {
    if (this.isSecretName(name)) this.maskHeader(name, value);
  }

  /** Learns the secrets that text gives away by their name, place or shape. */
  learnFrom(text: string): void {
    this.maskByContext(text);
  }

  redact(text: string): string {
    const masked = this.#maskHex(text, (plain) => this.maskByContext(plain));
    return this.maskKnown(this.maskByContext(this.maskKnown(masked)));
  }

  maskKnown(text: string): string {
    return this.#values.mask(this.#maskHex(text, (plain) => this.#values.mask(plain)));
  }

  #maskHex(text: string, mask: (plain: string) => string): string {
    if (!text.includes("<") && !text.includes("hex,")) return text;
    return text.replace(HEX, (hex) => {
      const plain = new TextDecoder().decode(Uint8Array.fromHex(hex));
      return mask(plain) === plain ? hex : MASK;
    });
  }

  /** Masks only those, and learns them. */
  maskByContext(text: string, encodings = 0): string {
    if (text.length < SHORTEST_NAMED_VALUE) return text;
    // A search costs much less than a replacement that finds nothing.
    let shapeless = text.search(TOKEN_SHAPES) < 0 ? text : text.replace(TOKEN_SHAPES, (token) => this.hide(token));
    if (text.search(ONE_TIME_PATH) >= 0) {
      shapeless = shapeless.replace(ONE_TIME_PATH, (_, lead, rest) => lead + rest.replace(/[^/]+/g, this.#hideRandom));
    }
    // Most texts are plain URLs, in which nothing has a name.
    if (/^(?:https?:|\/)[\w./:-]*$/.test(text)) return shapeless;
    let masked = shapeless
      .replace(PASSWORD_AFTER_USER, (_, url, inUrl, flag, inFlag) => (url ?? flag) + this.hide(inUrl ?? inFlag))
      .replace(CURL_COOKIES, (_, flag, cookies) => flag + this.maskHeader("cookie", cookies))
      .replace(HEADER, (whole, ...groups) => {
        const [before, name, value] = groups[0] === undefined ? groups.slice(3) : groups;
        return this.isSecretName(name) ? before + this.maskHeader(name, value) : whole;
      })
      .replace(STRING_LIST, (whole, before, name, items: string) => {
        if (!this.isSecretName(name)) return whole;
        return before + items.replace(/"((?:[^"\\]|\\.)*)"/g, (_, item) => `"${this.hide(item)}"`);
      })
      .replace(FLAT_OBJECT, (whole, before, name, members: string) => {
        if (!this.isSecretName(name)) return whole;
        return before + members.replace(/("([^"\\]*)"\s*:\s*")((?:[^"\\]|\\.)*)/g, (_, lead, member, value) => {
          if (NO_VALUE.test(value)) return lead + value;
          return lead +
            (member === "value" || this.isSecretName(member) || HARD_TO_GUESS.test(value)
              ? this.hide(value)
              : this.maskInPlace(value));
        });
      });
    for (const [sign, name, value] of NAMED_VALUES) {
      if (masked.includes(sign)) masked = this.#maskNamed(masked, name, value);
    }
    if (masked.includes("code=")) masked = masked.replace(OAUTH_CODE, (_, lead, code) => lead + this.#hideRandom(code));
    if (encodings === MOST_ENCODINGS || !ENCODED_STRUCTURE.test(masked)) return masked;
    return masked.replace(PARAMETER_VALUE, (_, value) => `=${this.#maskEncoded(value, encodings + 1)}`);
  }

  readonly #hideRandom = (value: string) => looksRandom(value) ? this.hide(value) : value;

  /** The masks are left unencoded, so that they are found both before and after decoding. */
  #maskEncoded(value: string, encodings: number): string {
    if (!ENCODED_STRUCTURE.test(value)) return value;
    const plain = new URLSearchParams(`v=${value}`).get("v") ?? "";
    const masked = this.maskByContext(plain, encodings);
    if (masked === plain) return value;
    return encodeURIComponent(masked.toWellFormed()).replace(/%5B(REDACTED(?:-\d+)?)%5D/g, "[$1]");
  }

  /** An ordinary name's value is searched too: it may be a URL with a token of its own. */
  #maskNamed(text: string, namePattern: RegExp, valuePattern: RegExp): string {
    let output = "";
    let copiedTo = 0;
    for (let found; (found = namePattern.exec(text));) {
      const { 0: whole, 1: name = "", index } = found;
      if (index < copiedTo || !this.isSecretName(decoded(name))) continue;
      const start = valuePattern.lastIndex = index + whole.length;
      const value = valuePattern.exec(text)?.[0] ?? "";
      output += text.slice(copiedTo, start) + this.hide(value);
      copiedTo = start + value.length;
    }
    return output + text.slice(copiedTo);
  }

  /** Keeps what helps to debug: a cookie's name and attributes, and an authorization scheme. */
  maskHeader(name: string, value: string): string {
    if (/cookie$/i.test(name)) {
      const cookies = /^set-/i.test(name) ? /^([^=;]*="?)([^;"]*)/ : /((?:^|;)[^=;]*="?)([^;"]*)/g;
      return value.replace(cookies, (_, before, cookie) => before + this.hide(cookie));
    }
    // In a test's source the line may be a capture, such as `token: jsonpath "$.token"`.
    if (/^(?:jsonpath|xpath|header|cookie|regex|variable) ["/]/.test(value)) return value;
    const [, scheme = "", credentials = value] = /^((?:Bearer|Basic|Token|Digest|ApiKey) +)(.+)$/i.exec(value) ?? [];
    if (
      /^basic/i.test(scheme) && /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/.test(credentials)
    ) {
      this.learn(new TextDecoder().decode(Uint8Array.fromBase64(credentials)).replace(/^[^:]*:/, ""));
    }
    return scheme + this.hide(credentials);
  }
}

function plainName(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, "");
}

/** As it reads if it was found in JSON or XML. */
function unescaped(text: string): string {
  return unescape(text).replace(/\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])/g, (sequence: string) => JSON.parse(`"${sequence}"`))
    .toWellFormed();
}

function spellingsOf(text: string): string[] {
  const percent = (character: string) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  const component = encodeURIComponent(text);
  const strict = component.replace(/[!'()*]/g, percent);
  const json = JSON.stringify(text).slice(1, -1);
  const shell = (quoted: string) => quoted.replace(/['\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\t", "\\t");
  const inUrl = URL.parse(`http://host/${text}?${text}`);
  return [
    text,
    component,
    strict,
    strict.replaceAll("%20", "+"),
    strict.replace(/%[0-9A-F]{2}/g, (sequence) => sequence.toLowerCase()),
    new URLSearchParams({ v: text }).toString().slice(2),
    ...(inUrl && !/[?#]/.test(text) ? [inUrl.pathname.slice(1), inUrl.search.slice(1)] : []),
    json,
    json.replaceAll("/", "\\/"),
    json.replace(/[^ -~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`),
    text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
    escape(text),
    shell(text),
    shell(json),
  ];
}
