import { type Document, isAlias, isMap, isNode, isScalar, isSeq, visit } from "yaml";
import * as z from "zod/mini";
import { toDotPath } from "zod/v4/core";
import { locate, type Problem, ProblemError } from "../problems/problem.ts";
import { didYouMean, suggestAmong } from "../problems/suggest.ts";
import { parseYaml } from "./yaml_document.ts";

/** Finding the line of each takes a pass through the file. */
const MOST_PROBLEMS = 100;

export type FieldPath = PropertyKey[];

export interface YamlFile<T> {
  value: T;
  lineOf(path: FieldPath): number;
  /** A problem that points at the field's value; `offset` is a place within a value that is text. */
  problemAt(path: FieldPath, message: string, hint?: string, offset?: number): Problem;
}

/** Text; YAML's unquoted numbers and booleans count as the characters written. */
export const text = z.pipe(
  z.transform((input) => typeof input === "number" || typeof input === "boolean" ? String(input) : input),
  z.string().check(z.trim(), z.minLength(1, "must not be empty")),
);

/** Also takes the yes, no, on and off of older YAML. */
export const flag = z.pipe(
  z.transform((input) =>
    /^(?:true|yes|on)$/i.test(String(input)) || (/^(?:false|no|off)$/i.test(String(input)) ? false : input)
  ),
  z.boolean(),
);

export function numeric<T extends z.ZodMiniType>(schema: T) {
  const isNumber = (input: unknown) => typeof input === "string" && /^-?\d*\.?\d+(?:e-?\d+)?$/.test(input);
  return z.pipe(z.transform((input): unknown => isNumber(input) ? Number(input) : input), schema);
}

/** One of `words`, in any letter case, with `-` for `_` or the reverse. */
export function oneOf<const Word extends string>(words: readonly Word[]) {
  const plain = (word: unknown) => String(word).toLowerCase().replaceAll("-", "_");
  return z.pipe(z.transform((input) => words.find((word) => plain(word) === plain(input)) ?? input), z.enum(words));
}

/** Parses and validates, or throws every problem found, each with its line and field. */
export function parseYamlFile<T>(saved: string, file: string, schema: z.ZodMiniType<T>): YamlFile<T> {
  const source = saved.replace(/\r(?!\n)/g, "\n");
  const { document, lineAt } = parseYaml(source, file);
  const problemAt = (path: FieldPath, message: string, hint?: string, offset?: number, atKey = false): Problem => {
    const start = offsetOf(document, source, path, atKey, offset);
    const field = toDotPath(path);
    return { file, ...locate(source, start), message: field ? `${field}: ${message}` : message, hint };
  };
  const knownKeys = new Map<unknown, string[]>();
  const result = schema.safeParse(plainData(document, file), {
    reportInput: true,
    error: (issue) => {
      const isObject = issue.code === "unrecognized_keys" && issue.inst instanceof z.ZodMiniObject;
      if (isObject) knownKeys.set(issue.keys, Object.keys((issue.inst as z.ZodMiniObject).shape));
      return describe(issue);
    },
  });
  if (result.success) {
    const lineOf = (path: FieldPath) => lineAt(offsetOf(document, source, path, false));
    return { value: result.data, lineOf, problemAt };
  }
  const issues = flatten(result.error.issues.slice(0, MOST_PROBLEMS), []);
  const misspelt = new Set<string | undefined>();
  const unknown = issues.flatMap((issue) => {
    if (issue.code !== "unrecognized_keys") return [];
    return issue.keys.slice(0, MOST_PROBLEMS).map((key) => {
      const hint = suggestAmong(key, knownKeys.get(issue.keys) ?? []);
      misspelt.add(`${issue.path.join()} ${hint}`);
      return problemAt([...issue.path, key], "unknown field", hint, undefined, true);
    });
  });
  const others = issues.flatMap((issue) => {
    // A required field that is only misspelt has been reported already.
    const asHint = `${issue.path.slice(0, -1).join()} Did you mean "${String(issue.path.at(-1))}"?`;
    if (issue.code === "unrecognized_keys" || (issue.input === undefined && misspelt.has(asHint))) return [];
    const options = issue.code === "invalid_value" && issue.input !== undefined ? issue.values.map(String) : [];
    return problemAt(issue.path, issue.message, didYouMean(String(issue.input), options));
  });
  throw new ProblemError([...unknown, ...others].sort((a, b) => (a.line ?? 0) - (b.line ?? 0)));
}

/** A key with no value counts as absent, and a number that would not print back as written (`00501`) stays text. */
function plainData(document: Document, file: string): unknown {
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "number" && String(node.value) !== node.source) node.value = node.source;
    },
    Map(_, map) {
      map.items = map.items.filter(({ value }) => value !== null && !(isScalar(value) && value.value === null));
    },
  });
  try {
    return document.toJS({ maxAliasCount: -1 }) ?? {};
  } catch (error) {
    const hint = "After <<, name a set of fields.";
    throw new ProblemError({ file, message: `invalid YAML: ${error instanceof Error ? error.message : error}`, hint });
  }
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a set of fields",
  record: "a set of fields",
};

function describe(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return "is required";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be ${issue.values.length > 1 ? "one of " : ""}${issue.values.join(", ")}`;
    case "too_small":
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      return `must be at most ${issue.maximum}`;
    case "invalid_key":
      return issue.issues[0]?.message ?? "is not a valid name";
    default:
      return "is not valid";
  }
}

/** Of a union's alternatives, reports the one the input comes closest to. */
function flatten(issues: z.core.$ZodIssue[], prefix: FieldPath): z.core.$ZodIssue[] {
  const distance = (alternative: z.core.$ZodIssue[]) =>
    alternative.reduce((sum, issue) => sum + (issue.code === "unrecognized_keys" ? issue.keys.length * 10 : 1), 0);
  return issues.flatMap((issue) => {
    const path = [...prefix, ...issue.path];
    const closest = issue.code === "invalid_union" && issue.errors.toSorted((a, b) => distance(a) - distance(b))[0];
    return closest ? flatten(closest, path) : { ...issue, path };
  });
}

/** Where the field is written; for one that is missing, where its parent is. */
function offsetOf(document: Document, source: string, path: FieldPath, atKey: boolean, within?: number): number {
  let node: unknown = document.contents;
  let key: unknown;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find((item) => String(item.key) === String(step)) : undefined;
    const child = isSeq(node) ? node.items[Number(step)] : pair?.value;
    if (!child) break;
    [node, key] = [child, pair?.key];
  }
  const target = atKey && key ? key : node;
  const [start = 0, end = 0] = (isNode(target) && target.range) || [];
  if (within === undefined || !isScalar(node)) return start;
  const textStart = source.slice(start, end).indexOf(String(node.value).trim());
  return textStart === -1 ? start : start + textStart + within;
}
