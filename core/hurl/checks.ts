// Captures and asserts: a query, then filters, then for an assert a predicate.
import { didYouMean, suggestAmong } from "../problems/suggest.ts";
import { Scanner } from "./scanner.ts";
import type { Assert, Capture, Template, Term } from "./syntax.ts";
import { readKey, readPlaceholder } from "./template.ts";
import { readBackticked, readBytes, readMultiline, readQuoted, readRegex } from "./values.ts";

type Argument = "string" | "pattern" | "integer";
type Operand = "null" | "boolean" | "number" | "bytes" | "placeholder" | "string" | "multiline" | "regex";

function vocabulary<T>(...groups: [words: string, takes: T][]): Map<string, T> {
  return new Map(groups.flatMap(([words, takes]) => words.split(" ").map((word) => [word, takes] as const)));
}

const QUERIES = vocabulary<Argument[]>(
  ["status version url ip duration redirects body bytes rawbytes sha256 md5", []],
  ["header cookie jsonpath xpath variable certificate", ["string"]],
  ["regex", ["pattern"]],
);

const FILTERS = vocabulary<Argument[]>(
  ["base64Decode base64Encode base64UrlSafeDecode base64UrlSafeEncode htmlEscape htmlUnescape", []],
  ["count daysAfterNow daysBeforeNow first last location toFloat toHex toInt toString", []],
  ["urlDecode urlEncode utf8Decode utf8Encode", []],
  ["charsetDecode dateFormat decode format jsonpath split toDate urlQueryParam xpath", ["string"]],
  ["nth", ["integer"]],
  ["regex", ["pattern"]],
  ["replace", ["string", "string"]],
  ["replaceRegex", ["pattern", "string"]],
);

const PREDICATES = vocabulary<Operand[]>(
  ["== != contains includes", ["null", "boolean", "number", "bytes", "placeholder", "string", "multiline", "regex"]],
  ["< <= > >=", ["number", "string", "placeholder"]],
  ["startsWith endsWith", ["string", "bytes"]],
  ["matches", ["string", "regex"]],
  ["exists isBoolean isCollection isDate isEmpty isFloat isInteger isIpv4 isIpv6 isIsoDate", []],
  ["isList isNumber isObject isString isUuid", []],
);

/** The words that every supported Hurl knows, and whose arguments are fully checked here. */
const CERTAIN = new Set(
  ("status url duration body bytes sha256 md5 header jsonpath xpath variable regex count split toInt toFloat " +
    "== != < <= > >= contains includes startsWith endsWith matches exists isBoolean isCollection isDate isEmpty " +
    "isFloat isInteger isIsoDate isNumber isString").split(" "),
);

const WORD = /[A-Za-z][A-Za-z0-9]*/y;
const NEXT_WORD = /[ \t]+[A-Za-z][A-Za-z0-9]*/y;

/** A lower-case word that does not start a body can only be meant as an assert. */
export const ASSERT_START = /(?!(?:null|true|false)\b|(?:base64|hex|file),)[a-z]/y;

export function readCapture(scanner: Scanner): Capture {
  const name = readKey(scanner);
  const query = readQuery(scanner);
  readFilters(scanner);
  const redact = scanner.skip(/[ \t]*redact/y);
  return Object.assign(scanner.endStatement(), { name, query, redact });
}

export function readAssert(scanner: Scanner): Assert {
  const query = readQuery(scanner);
  const filters = readFilters(scanner);
  scanner.expect(/[ \t]+/y, scanner.atLineEnd() ? 'a predicate, such as "== 200" or "exists"' : "a space");
  const negated = scanner.skip(/not[ \t]+/y);
  const start = scanner.offset;
  const predicate = scanner.expect(/[=!<>]+|[A-Za-z][A-Za-z0-9]*/y, 'a predicate, such as "== 200" or "exists"');
  const accepted = PREDICATES.get(predicate) ?? scanner.fail(
    `unknown predicate or filter "${predicate}"`,
    start,
    didYouMean(predicate, [...PREDICATES.keys(), ...FILTERS.keys()]) ?? suggestAmong(predicate, PREDICATES.keys()),
  );
  scanner.doubtful ||= !CERTAIN.has(predicate);
  const operand = accepted.length > 0 ? readOperand(scanner, predicate, accepted) : undefined;
  return Object.assign(scanner.endStatement(), { query, filters, negated, predicate, operand });
}

/** Parses text that must be exactly one assert, which stands on its own and so can name no file. */
export function parseAssert(source: string): Assert {
  const scanner = new Scanner(source);
  const assert = readAssert(scanner);
  if (scanner.files.length > 0) scanner.fail("a gate cannot read a file", 0, "Compare a digest: sha256 == hex,…;");
  return scanner.atEnd ? assert : scanner.fail("expected one assert, found more");
}

function readQuery(scanner: Scanner): Term {
  const start = scanner.offset;
  const name = scanner.expect(WORD, 'a query, such as status, header "Name" or jsonpath "$.id"');
  const takes = QUERIES.get(name) ?? scanner.fail(`unknown query "${name}"`, start, suggestAmong(name, QUERIES.keys()));
  return readTerm(scanner, name, takes);
}

function readFilters(scanner: Scanner): Term[] {
  const filters: Term[] = [];
  while (true) {
    const start = scanner.offset;
    const name = scanner.take(NEXT_WORD)?.trimStart() ?? "";
    const takes = FILTERS.get(name);
    if (!takes) {
      scanner.offset = start;
      return filters;
    }
    filters.push(readTerm(scanner, name, takes));
  }
}

function readTerm(scanner: Scanner, name: string, takes: Argument[]): Term {
  scanner.doubtful ||= !CERTAIN.has(name);
  const [argument] = takes.map((kind) => {
    const wanted = `${kind === "integer" ? "an integer" : "a double-quoted string"} after "${name}"`;
    scanner.expect(/[ \t]+/y, wanted);
    return readArgument(scanner, kind) ?? scanner.fail(`expected ${wanted}`);
  });
  return { name, argument, end: scanner.offset };
}

function readArgument(scanner: Scanner, kind: Argument): Template | undefined {
  if (kind !== "integer") return kind === "pattern" && readRegex(scanner) ? [] : readQuoted(scanner);
  const integer = scanner.take(/-?\d+/y) ?? readPlaceholder(scanner);
  return integer === undefined ? undefined : [integer];
}

function readOperand(scanner: Scanner, predicate: string, accepted: Operand[]): string {
  scanner.expect(/\w/.test(predicate) ? /[ \t]+/y : /[ \t]*/y, `a space and a value after "${predicate}"`);
  const start = scanner.offset;
  const kind = readOperandKind(scanner) ??
    scanner.fail(`expected a value after "${predicate}"`, start, "Text goes in double quotes.");
  if (!accepted.includes(kind)) scanner.fail(`"${predicate}" takes a ${accepted.join(" or ")}, not a ${kind}`, start);
  return scanner.source.slice(start, scanner.offset);
}

function readOperandKind(scanner: Scanner): Operand | undefined {
  if (scanner.skip(/-?(?:0|[1-9]\d*)(?:\.\d+)?/y)) return "number";
  if (readQuoted(scanner)) return "string";
  if (scanner.skip(/true|false/y)) return "boolean";
  if (scanner.skip(/null/y)) return "null";
  if (readPlaceholder(scanner)) return "placeholder";
  if (readBytes(scanner)) return "bytes";
  if (readMultiline(scanner)) return "multiline";
  if (readBackticked(scanner)) return "string";
  return readRegex(scanner) ? "regex" : undefined;
}
