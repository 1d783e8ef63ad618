// Whether a test could have known a value. One run cannot show that a value is stable, so a doubt makes it volatile.
import { capturedBy, eachStatement, type Entry, writtenOf } from "../../hurl/syntax.ts";
import { FUNCTIONS } from "../../hurl/template.ts";
import type { Value } from "../../hurl/variables.ts";
import { type Part, quoted } from "../../hurl/write.ts";
import { isIdWord, nounOf, plain, referentOf, snakeCase } from "../../names/words.ts";
import type { Redactor } from "../../secrets/redactor.ts";
import { looksRandom } from "../../secrets/shapes.ts";
import { ALPHABETS } from "../../suite/unique.ts";
import { LONGEST_PIN, VOLATILE_NAME, VOLATILE_VALUE } from "../../traffic/freeze/golden.ts";
import { leavesOf, nameOf } from "../../traffic/json_text.ts";
import type { JsonNode, Step } from "./json_tree.ts";
import type { Recorded } from "./recording.ts";

/** What follows `==` in an assert of the value, or why no assert should hold it. */
export type Expectation = { operand: string } | { reason: string };

export interface Scalar {
  path: Step[];
  kind: JsonNode["kind"];
  /** Of a string, decoded. */
  text: string;
  /** The length of the longest list of records that it is in, or 0. */
  among: number;
}

export const VOLATILE = "the value may differ in the next run: an id, a time, a count or a random text";
const LISTED = "the value is in a list of records, whose order and content may change";
const SECRET = "the value is a secret";
const UNWIELDY = "the value is too long, or too inexact, for an assert";

/** What `{{unique}}` gave, in whichever test. */
const DRAWN = new RegExp(`[${ALPHABETS.letters}]{7}`, "i");
/** So many decimals come from a measurement or from chance. */
const MEASURED = /\.\d{5}/;
/** A value this long is not in a response by chance. */
const TELLING_LENGTH = 6;

export function looksMadeUp(text: string): boolean {
  return VOLATILE_VALUE.test(text) || DRAWN.test(text);
}

/** Follows, request by request, what a test has been told and what it has sent. */
export class Knowledge {
  readonly #names: Set<string>;
  /** `name=text`, for what its bodies hold literally. */
  readonly #sent = new Set<string>();

  /** `given` are the names of variables that it has from the start. */
  constructor(given: Iterable<string>, private redactor: Redactor, private days: string[]) {
    this.#names = new Set(given);
  }

  /** Takes in the next request, and gives what can be expected of the values in its response. */
  after(entry: Entry, { exchange }: Recorded): (scalar: Scalar) => Expectation {
    eachStatement(entry.request, ({ placeholders }) => placeholders.forEach(({ name }) => this.#names.add(name)));
    for (const leaf of leavesOf(entry.request.body?.text ?? "")) this.#sent.add(`${nameOf(leaf)}=${leaf.text}`);
    // To compare a value with its own capture would prove nothing.
    const captured = capturedBy([entry]);
    const variables = [...this.#names].flatMap((name) => {
      const value = FUNCTIONS.has(name) || captured.includes(name) ? undefined : exchange.variable(name);
      return value?.text && !this.redactor.isSecretName(name) ? [{ name, ...value }] : [];
    }).sort((a, b) => b.text.length - a.text.length);
    const fresh = captured.flatMap((name) => exchange.variable(name)?.text || []);
    for (const name of captured) this.#names.add(name);
    const asked = writtenOf(entry.request.start.url)
      .replace(/\/?(?:\?.*)?$/s, "").replace(/.*\//s, "");

    return (scalar) => {
      const { path, kind, text, among } = scalar;
      const name = nameOf(scalar);
      if (this.#isSecret(scalar)) return { reason: SECRET };
      if (among > 1) return { reason: LISTED };
      if (isUnwieldy(scalar)) return { reason: UNWIELDY };
      const isSubject = path.length === 1 && isIdWord(plain(name));
      const same = variables.find((it) =>
        it.text === text && (kind === "string" || (kind === "number" && it.typed)) &&
        ((isSubject && asked === `{{${it.name}}}`) || isNamedFor(path, it.name))
      );
      const parts = same ? [{ variable: same.name }] : kind === "string" ? withVariables(text, variables) : [text];
      const literal = parts.filter((part) => typeof part === "string").join(" ");
      const operand = kind === "string" ? quoted(parts) : same ? `{{${same.name}}}` : text;
      if (same || !literal.trim() && text.trim()) return { operand };
      if (this.#sent.has(`${name}=${text}`) || (isSubject && asked === text)) return { operand };
      if (among > 0) return { reason: LISTED };
      if (kind === "boolean") return { operand };
      const words = literal.split(/[^\p{L}\p{N}]+/u);
      const varies = VOLATILE_NAME.test(snakeCase(name)) || looksMadeUp(literal) || words.some(looksRandom) ||
        this.days.some((day) => literal.includes(day)) ||
        // A value that holds a variable's, where that may be chance, can be written neither with it nor without.
        (kind === "string" && variables.some((it) => echoes(literal, words, it))) ||
        (kind === "number" && MEASURED.test(text)) ||
        (kind === "number" && variables.some((it) => it.text === text && /^unique/.test(it.name))) ||
        (kind === "string" && fresh.some((it) => it !== text && words.includes(it)));
      return varies ? { reason: VOLATILE } : { operand };
    };
  }

  #isSecret({ path, kind, text }: Scalar): boolean {
    if (kind === "boolean" || kind === "null") return false;
    return path.some((step) => typeof step === "string" && this.redactor.isSecretName(step)) ||
      this.redactor.redact(text) !== text;
  }
}

type Variable = Value & { name: string };

function isUnwieldy({ kind, text }: Scalar): boolean {
  if (kind === "number") return /e/i.test(text) || /^-?\d{15,}\./.test(text);
  return text.length > LONGEST_PIN || !text.isWellFormed();
}

/** As `owner_id` is for `$.owner.id` and `$.ownerId`. A bare `id` could be anything's. */
function isNamedFor(path: Step[], variable: string): boolean {
  const [name = "", holder = ""] = path.filter((step) => typeof step === "string").reverse();
  const isBare = !referentOf(name).noun && path.length > 1;
  return plain(variable) === plain(nounOf(holder)) + plain(name) ||
    (!isBare && !isIdWord(plain(name)) && plain(variable) === plain(name));
}

/** The longest variable comes first. */
function withVariables(text: string, variables: Variable[]): Part[] {
  const found = variables.find((it) => it.text.length >= TELLING_LENGTH && text.includes(it.text));
  if (!found) return [text];
  return text.split(found.text).flatMap((piece, at) => [
    ...at > 0 ? [{ variable: found.name }] : [],
    ...withVariables(piece, variables),
  ]);
}

function echoes(literal: string, words: string[], { name, text }: Variable): boolean {
  return words.includes(text) || (/^unique/.test(name) && literal.toLowerCase().includes(text.toLowerCase()));
}
