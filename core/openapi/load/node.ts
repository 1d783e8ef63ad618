import { posix } from "node:path";
import { CORE_SCHEMA, load, mergeTag, YAMLException } from "js-yaml";
import { decoded } from "../../policy/address.ts";
import { locate, type Problem, ProblemError } from "../../problems/problem.ts";
import { didYouMean } from "../../problems/suggest.ts";
import { pastingSlipIn } from "../../project/pasted.ts";

export const MOST_DEPTH = 200;
const MOST_REFERENCES = 100;
/** How much a file's aliases may stand for, where a value counts as its text and `VALUE_SIZE` more. */
const MOST_ALIASED = 32_000_000;
const VALUE_SIZE = 8;
const YAML = { schema: CORE_SCHEMA.withTags(mergeTag), maxDepth: MOST_DEPTH, maxAliases: 100_000 };
const MOST_FILES = 10_000;

/** The files of one description, each read and parsed once. */
export class Documents {
  readonly roots = new Map<string, Node>();

  /** `read` takes a project path, and refuses one that leads outside. */
  constructor(private read: (path: string) => string) {}

  root(file: string): Node {
    let root = this.roots.get(file);
    if (root) return root;
    if (this.roots.size === MOST_FILES) throw new ProblemError({ message: `a spec may have ${MOST_FILES} files` });
    const source = this.read(file);
    const value = parse(source, file);
    demandBounded(value, source.length * VALUE_SIZE + MOST_ALIASED, file);
    this.roots.set(file, root = new Node(value, this, file));
    return root;
  }
}

function parse(source: string, file: string, isNudged = false): unknown {
  try {
    // JSON is YAML too, but its own parser is many times quicker.
    return /\.json$/i.test(file) ? JSON.parse(source) : load(source, YAML);
  } catch (error) {
    if (!(error instanceof YAMLException || error instanceof SyntaxError)) throw error;
    // Prettier puts a closing bracket under its key, one column short of what YAML demands and most parsers let pass.
    if (!isNudged && error.message.startsWith("deficient indentation")) {
      return parse(source.replace(/^(?= *[}\]][ \t]*(?:#.*)?$)/gm, " "), file, true);
    }
    const [language, cause, offset] = error instanceof YAMLException
      ? ["YAML", error.reason, error.mark?.position]
      : ["JSON", error.message.replace(/ (?:in JSON )?at position.*/, ""), /position (\d+)/.exec(error.message)?.[1]];
    const slip = pastingSlipIn(source);
    const at = slip?.offset ?? offset;
    const place = at === undefined ? {} : locate(source, Number(at));
    const message = `invalid ${language}: ${slip?.cause ?? cause}`;
    throw new ProblemError({ file, ...place, message, hint: slip?.hint ?? "Mend the spec." });
  }
}

/** An alias costs the parser nothing, but whatever reads an example or an enum meets all that it stands for. */
function demandBounded(whole: unknown, room: number, file: string): void {
  const hint = "Move a schema that repeats or nests into the components, and name it with $ref.";
  const refuse = (cause: string) => new ProblemError({ file, message: `invalid spec: ${cause}`, hint });
  const visit = (value: unknown, depth: number): void => {
    room -= VALUE_SIZE + (typeof value === "string" ? value.length : 0);
    if (room < 0) throw refuse(`its aliases stand for more than the limit of ${MOST_ALIASED / 1e6} MB`);
    if (typeof value !== "object" || value === null) return;
    if (depth > MOST_DEPTH) throw refuse(`it nests more than the limit of ${MOST_DEPTH} levels, or holds itself`);
    for (const inner of Object.values(value)) visit(inner, depth + 1);
  };
  visit(whole, 1);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A value in a description, which knows where it is. Reading it as the wrong kind throws a problem that says so. */
export class Node {
  constructor(
    readonly value: unknown,
    private documents: Documents,
    readonly file: string,
    private parent?: Node,
    readonly key = "",
  ) {}

  get isAbsent(): boolean {
    return this.value === undefined || this.value === null;
  }

  toString(): string {
    return this.parent ? `${this.parent}/${this.key.replaceAll("~", "~0").replaceAll("/", "~1")}` : `${this.file}#`;
  }

  problem(message: string, hint?: string): Problem {
    return { file: String(this), message, hint };
  }

  fail(message: string, hint = "Mend the spec."): never {
    throw new ProblemError(this.problem(`invalid spec: ${message}`, hint));
  }

  record(): Record<string, unknown> {
    return this.isAbsent ? {} : isRecord(this.value) ? this.value : this.#expected("a set of fields");
  }

  get(key: string): Node {
    const record = this.record();
    return this.#child(Object.hasOwn(record, key) ? record[key] : undefined, key);
  }

  fields(): Node[] {
    return Object.entries(this.record()).map(([key, value]) => this.#child(value, key));
  }

  items(): Node[] {
    if (this.isAbsent) return [];
    if (!Array.isArray(this.value)) this.#expected("a list");
    return this.value.map((item, at) => this.#child(item, String(at)));
  }

  /** YAML makes a number of `1.0` and the like, so those count as text. */
  text(): string | undefined {
    return this.isAbsent ? undefined : typeof this.value === "object" ? this.#expected("text") : String(this.value);
  }

  requiredText(): string {
    return this.text() || this.fail(`"${this.key}" is required`);
  }

  flag(): boolean | undefined {
    if (this.isAbsent) return undefined;
    const word = String(this.value).toLowerCase();
    return /^(?:true|yes)$/.test(word) || (!/^(?:false|no)$/.test(word) && this.#expected("true or false"));
  }

  number(): number | undefined {
    const text = this.text();
    return text === undefined ? undefined : isNaN(Number(text)) ? this.#expected("a number") : Number(text);
  }

  /** What its `$ref` leads to in the end; itself when it has none. */
  resolved(trail: unknown[] = []): Node {
    return this.target(trail)?.resolved([...trail, this.value]) ?? this;
  }

  /** For text that is a reference by itself, as in a discriminator's mapping. */
  asReference(): Node {
    return new Node({ $ref: this.value }, this.documents, this.file, this.parent, this.key);
  }

  /** What its `$ref` names. `trail` holds the references that are being followed. */
  target(trail: unknown[] = []): Node | undefined {
    if (!isRecord(this.value) || this.value.$ref === undefined) return undefined;
    if (trail.includes(this.value)) this.fail("this $ref leads back to itself");
    if (trail.length === MOST_REFERENCES) this.fail(`more than ${MOST_REFERENCES} references in a row lead here`);
    const field = this.get("$ref");
    const reference = field.requiredText();
    const [path = "", pointer = ""] = reference.split("#").map(decoded);
    if (/^(?:[a-z][a-z\d+.-]*:|\/\/)/i.test(path)) {
      field.fail(`${reference} is outside the project`, "Copy that file into the project, and refer to it by path.");
    }
    if (pointer && !pointer.startsWith("/")) field.fail(`${reference} is no JSON pointer`, "Write it as #/a/b.");
    let node = field.#rootOf(path);
    for (const step of pointer.split("/").slice(1)) {
      const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
      const has = ({ value }: Node) => Object.hasOwn(Object(value), key);
      if (!has(node)) node = node.target([...trail, this.value]) ?? node;
      if (!has(node)) {
        const hint = didYouMean(key, Object.keys(Object(node.value))) ?? "Define it, or mend the reference.";
        field.fail(`${reference} leads nowhere: ${node} has no "${key}"`, hint);
      }
      node = node.#child(Object(node.value)[key], key);
    }
    return node;
  }

  #rootOf(path: string): Node {
    const file = path && (posix.isAbsolute(path) ? path : posix.join(posix.dirname(this.file), path));
    try {
      return this.documents.root(file || this.file);
    } catch (error) {
      const cause = error instanceof ProblemError && error.problems[0];
      if (!cause || cause.file) throw error;
      return this.fail(cause.message, cause.hint);
    }
  }

  #child(value: unknown, key: string): Node {
    return new Node(value, this.documents, this.file, this, key);
  }

  #expected(kind: string): never {
    return this.fail(`${this.parent ? `"${this.key}"` : "the file"} must be ${kind}`);
  }
}
