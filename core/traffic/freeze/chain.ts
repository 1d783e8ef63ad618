// Follows values through a flow: which a response gave, which the client brought, and which must be fresh.
import { merged, type Part } from "../../hurl/write.ts";
import { isIdWord, nounOf, referentOf, snakeCase } from "../../names/words.ts";
import { isDistinctive, isMask, type Source } from "./sources.ts";

/** Where a request sends a value. */
export interface Use {
  /** A field, parameter or header; empty in a path. */
  name: string;
  /** What the path, up to there, is about. */
  noun: string;
  /** It is a field's one number, and not an item of a list or text. */
  isLoneNumber?: boolean;
}

export interface Link {
  parts: Part[];
  /** Whether the flow made what it names; unset if it names nothing. */
  isOwn?: boolean;
  isNumber?: boolean;
}

type Given = Source & { captures: Map<string, string> };

/** How many responses are remembered for one value. */
const MOST_SOURCES = 16;
const MUST_BE_UNIQUE = /^(?:(?:user|login|new)_?)?(?:name|email(?:_address)?|login|slug|title|handle|sku|id|uuid)$/;
const ASSIGNED = /^\d{4}-\d\d-\d\d$|^[a-z]{1,8}[-_#/][\d/-]+$/i;
/** Fields whose values are the API's own words. */
const CHOICE = /^(?:type|kind|status|state|role|sort|order|view|tab|mode|format|lang|locale|theme|action|method)$/i;
const PIECES = /(\[REDACTED(?:-\d+)?\]|[\w-]+)/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

const wordsIn = (text: string): string[] => text.toLowerCase().match(/[a-z\d]+/g) ?? [];

/** A mask, a named argument, or a distinctive word among others. Most values hold none, and need not be split. */
function mayHoldLink(value: string): boolean {
  return /[:[]/.test(value) || (/\d/.test(value) && /[^\w-]/.test(value) && /[\w-]{8}/.test(value));
}

/** A copy to keep. A slice would keep the whole body that it was cut from. */
function detached(text: string): string {
  return ` ${text}`.slice(1);
}

export class Chain {
  /** The variables for the secrets that the client brought, by mask. */
  readonly brought = new Map<string, string>();
  readonly #given = new Map<string, Given[]>();
  readonly #fresh = new Map<string, Part[]>();
  /** New keys, and the words that `unique` follows. A server derives values from them, such as a clone address. */
  readonly #varyingWords = new Set<string>();
  readonly #assigned = new Set<string>();
  /** What the client has sent, or a response has shown: neither is news when it comes again. */
  readonly #seen = new Set<string>();
  readonly #sent = new Set<string>();
  readonly #names = new Map<string, number>([["base_url", 1], ["unique", 1]]);
  #uuids = 0;

  /** `captures` is the entry's, and gains those that later requests turn out to need. */
  learn(sources: Source[], texts: string[], captures: Map<string, string>): void {
    for (const source of sources) {
      if (this.brought.has(source.value) || (this.#sent.has(source.value) && source.nouns.length === 0)) continue;
      const earlier = this.#given.get(source.value) ?? [];
      // The response that first gave a key stays its source for as long as the object lives.
      const isKnown = earlier.some((it) => it.nouns.join() === source.nouns.join());
      if (source.isCreated || !isKnown) {
        const value = detached(source.value);
        this.#given.set(value, [{ ...source, value, captures }, ...earlier.slice(0, MOST_SOURCES - 1)]);
      }
    }
    for (const text of texts) if (text.length < 100 && !this.#seen.has(text)) this.#seen.add(detached(text));
  }

  /** Before a creation's response is judged: its keys, and the dates and serial numbers that it adds, will differ. */
  noteCreated(sources: Source[], texts: string[]): void {
    for (const { value, isCreated } of sources) if (isCreated) this.#varyingWords.add(wordsIn(value).at(-1) ?? "");
    for (const text of texts) if (!this.#seen.has(text) && ASSIGNED.test(text)) this.#assigned.add(text);
  }

  /** What a request sends in place of the value. `mayBeFresh` says that the request creates something with it. */
  send(value: string, use: Use, mayBeFresh = false): Link {
    const link = this.#find(value, use, true) ?? (mayBeFresh ? this.#freshen(value, use) : undefined);
    if (link) return link;
    if (value.length < 200 && !this.#sent.has(value)) {
      const kept = detached(value);
      this.#sent.add(kept);
      this.#seen.add(kept);
    }
    if (!mayHoldLink(value)) return { parts: value ? [value] : [] };
    const keys: boolean[] = [];
    const parts = value.split(PIECES).flatMap((piece, at, pieces) => {
      if (at % 2 === 0) return piece || [];
      // As in GraphQL's `note(id: "7")`.
      const name = /^:\s*"?$/.test(pieces[at - 1] ?? "") ? pieces[at - 2] ?? "" : "";
      if (piece.startsWith("[")) {
        return this.#find(piece, use, true)?.parts ?? this.#bring(piece, name ? { ...use, name } : use);
      }
      const isKey = isIdWord(referentOf(name).by) && !pieces[at - 3]?.endsWith("$");
      const inner = piece !== value && (isKey || isDistinctive(piece))
        ? this.#find(piece, { ...use, name }, true)
        : undefined;
      if (isKey || inner) keys.push(Boolean(inner?.isOwn));
      return inner?.parts ?? piece;
    });
    return { parts: merged(parts), isOwn: keys.length > 0 ? keys.every(Boolean) : undefined };
  }

  /** What a response is expected to hold in place of the value, if that varies from run to run and is known. */
  expect(value: string, use: Use): Link | undefined {
    return this.#find(value, use, false);
  }

  isOwn(value: string, { name, noun }: Use): boolean {
    const wanted = referentOf(name).noun || noun;
    return this.#fresh.has(value) ||
      Boolean(
        this.#given.get(value)?.some((it) =>
          it.isCreated && (isDistinctive(value) || (it.nouns.includes(wanted) && referentOf(name).by))
        ),
      );
  }

  /** Whether the text has a part that varies from run to run. */
  varies(text: string): boolean {
    if (this.#sent.has(text) && !this.#fresh.has(text)) return false;
    return this.#assigned.has(text) || wordsIn(text).some((word) => this.#varyingWords.has(word)) ||
      text.split(/[^\w.@+-]+/).some((word) => this.#given.has(word) && isDistinctive(word));
  }

  #find(value: string, use: Use, mayCapture: boolean): Link | undefined {
    const fresh = this.#fresh.get(value);
    if (!fresh && !this.#given.has(value)) return undefined;
    const { noun: named, by } = referentOf(use.name);
    // A name that is a common word may also be a mere part of a path, or a quite different field's value.
    const mayBeAWord = use.name ? CHOICE.test(use.name) : use.noun === "api";
    if (fresh && (!mayBeAWord || isDistinctive(value) || value.includes("@"))) return { parts: fresh, isOwn: true };
    // A new issue's id and number may well be equal. An API that has both puts the number in its paths.
    const fits = ({ name }: Source) =>
      Number(/(?:number|index|iid)$/.test(name) === (!use.name || /^(?:number|index|iid)$/.test(by)));
    const sources = this.#given.get(value)?.toSorted((a, b) => fits(b) - fits(a)) ?? [];
    const isKey = !use.name || isIdWord(by) || /^(?:number|index|iid|slug)$/.test(by);
    // `milestone: 1` and `labels: [1]` refer to objects, but `closed_issues: 1` counts them.
    const isReference = named && !by && !(use.isLoneNumber && nounOf(use.name) !== snakeCase(use.name));
    const wanted = named || use.noun;
    const isAbout = (noun: string) =>
      noun === wanted || wanted.endsWith(`_${noun}`) || noun.endsWith(`_${wanted}`) ||
      (noun.length > 2 && wanted.length > 2 && (noun.startsWith(wanted) || wanted.startsWith(noun)));
    const source = isDistinctive(value) || /^if-(?:none-)?match$/i.test(use.name)
      ? sources[0]
      : sources.find(({ nouns }) => (isKey || isReference) && nouns.some(isAbout)) ??
        sources.find(({ nouns, isCreated }) => !use.name && isCreated && nouns.includes("*") && use.noun);
    const query = source && source.query + (isMask(value) ? " redact" : "");
    if (!source || !query || (!mayCapture && !source.isCreated && !source.captures.has(query))) return undefined;
    if (!source.captures.has(query)) source.captures.set(query, this.#named(source.name));
    return {
      parts: [{ variable: source.captures.get(query) ?? "" }],
      isOwn: source.isCreated,
      isNumber: source.isNumber,
    };
  }

  #freshen(value: string, { name }: Use): Link | undefined {
    if (this.#seen.has(value) || !MUST_BE_UNIQUE.test(snakeCase(name))) return undefined;
    const [, word, domain = ""] = /^(\p{L}[\p{L}\w.+' -]{0,60}[\p{L}\d])(@[\w.-]+)?$/iu.exec(value) ?? [];
    const parts: Part[] | undefined = UUID.test(value)
      ? [{ variable: `unique_uuid${this.#uuids++ > 0 ? `_${this.#uuids}` : ""}` }]
      : word
      ? [word, { variable: "unique" }, domain]
      : undefined;
    if (!parts) return undefined;
    this.#fresh.set(value, parts);
    this.#varyingWords.add(wordsIn(word ?? value).at(-1) ?? "");
    return { parts, isOwn: true };
  }

  /** The masks of the Python Entroping are all alike, so there the name tells secrets apart. */
  #bring(mask: string, { name }: Use): Part {
    const wanted = /^authorization$/i.test(name) ? "token" : snakeCase(name.replace(/^x-/i, "")) || "secret";
    const key = isMask(mask) ? mask : wanted;
    if (!this.brought.has(key)) this.brought.set(key, this.#named(wanted));
    return { variable: this.brought.get(key) ?? "" };
  }

  #named(wanted: string): string {
    const name = wanted.replace(/\W/g, "").replace(/^\d*$/, "value$&");
    const count = (this.#names.get(name) ?? 0) + 1;
    this.#names.set(name, count);
    return count === 1 ? name : this.#named(`${name}_${count}`);
  }
}
