// Everything that a test demands of its responses, each as an assert that replay can ask about.
import { dirname } from "node:path";
import { parseAssert } from "../../hurl/checks.ts";
import { type Assert, assertsOf, capturesOf, type Entry, fieldsOf, literalOf } from "../../hurl/syntax.ts";
import { quoted } from "../../hurl/write.ts";
import { MEGABYTE, type ProjectFiles } from "../../platform/project_files.ts";
import { readsBody, variablesReadBy } from "../../replay/question.ts";
import type { Step } from "./json_tree.ts";
import type { Mutant, Mutation } from "./mutants.ts";
import type { Recorded } from "./recording.ts";

export type Subject = Mutation & { recorded: Recorded; checks: Check[] };

export interface Check {
  line: number;
  subject: Subject;
  assert: Assert;
  /** The part of the body that it can see. */
  path: Step[];
  /** It looks at what is at `path`, and not at the values inside. */
  isShallow: boolean;
  /** For a capture, whose `assert` fails when it would: its query and filters alone. */
  capture?: { name: string; query: Assert };
  /** The captures whose variables it reads, and the checks that read its own. */
  sources: Check[];
  readers: Check[];
}

const FILE_LIMIT = 16 * MEGABYTE;
const PLAIN_STEP = /\.([A-Za-z_]\w*)(?=[.[]|$)|\['([^'\\]*)'\]|\[(0|[1-9]\d*)\]/gy;
/** Up to the comment, if there is one. */
const CAPTURE = /^[^:]*:\s*((?:"(?:[^"\\]|\\.)*"|\/(?:[^/\\]|\\.)*\/|[^#"/])*)/;

export function checkOf(subject: Subject, assert: Assert, line = 0): Check {
  const { query, filters: [filter], predicate } = assert;
  const written = query.name === "jsonpath" && literalOf(query.argument) || "";
  // A filter expression may go back to the root.
  const steps = written.lastIndexOf("$") === 0 ? [...written.slice(1).matchAll(PLAIN_STEP)] : [];
  const path = steps.map(([, name, other, index]) => name ?? other ?? Number(index));
  const isWhole = written === `$${steps.map(([step]) => step).join("")}`;
  const isShallow = isWhole && (filter ? filter.name === "count" : /^(?:exists|is[A-Z])/.test(predicate));
  return { line, subject, assert, path, isShallow, sources: [], readers: [] };
}

/** Gives a function that adds the checks of each of the test's entries to its subject, in the order they ran. */
export function checkReader(files: ProjectFiles, testPath: string): (entry: Entry, subject: Subject) => void {
  const origins = new Map<string, Check>();
  /** Replay runs elsewhere, so an expected file goes along as its bytes. */
  const inlined = (text: string) =>
    text.replace(/file,[ \t]*([^;]*?)[ \t]*;.*/s, (whole, name) => {
      const bytes = files.bytesIfPresent(files.relativize(`${dirname(testPath)}/${name}`), FILE_LIMIT);
      return bytes ? `base64,${bytes.toBase64()};` : whole;
    });

  return (entry, subject) => {
    const add = (assert: Assert, line: number) => {
      const check = checkOf(subject, assert, line);
      check.sources = [...new Set(variablesReadBy(assert))].flatMap((name) => origins.get(name) ?? []);
      for (const source of check.sources) source.readers.push(check);
      subject.checks.push(check);
      return check;
    };
    for (const { name, value } of fieldsOf(entry, "Options")) {
      if (name[0] === "variable") origins.delete(String(value[0]));
    }
    const { start, headers = [], body } = entry.response ?? {};
    if (start?.status !== undefined) add(assertOf(`status == ${start.status}`), start.line);
    for (const { name, value, line } of headers) {
      const parts = value.map((part) => typeof part === "string" ? part : { variable: part.name });
      if (isLength(literalOf(name))) add(assertOf(`header "Content-Length" == ${quoted(parts)}`), line);
    }
    for (const { text, name: template, redact, line } of capturesOf(entry)) {
      const query = (CAPTURE.exec(text)?.[1] ?? "").trimEnd().replace(/\s*redact$/, "");
      // Hurl can redact only text.
      const check = add(assertOf(`${query} ${redact ? "isString" : "exists"}`), line);
      const name = literalOf(template);
      if (name === undefined) continue;
      check.capture = { name, query: { ...check.assert, text: `${query}\n`, predicate: "" } };
      origins.set(name, check);
    }
    for (const { text, operand, line } of assertsOf(entry)) {
      const at = operand?.startsWith("file,") ? text.indexOf(operand) : text.length;
      add(assertOf(text.slice(0, at) + inlined(text.slice(at))), line);
    }
    if (!body) return;
    // In Hurl's grammar a body may stand where the last assert would.
    const text = `${(/^\s*file,/.test(body.text) ? inlined(body.text) : body.text).trim()}\n`;
    add({ ...assertOf("bytes exists"), text, placeholders: body.placeholders }, body.line);
  };
}

export function assertOf(text: string): Assert {
  return parseAssert(`${text.trim()}\n`);
}

export function readsLength({ query }: Assert): boolean {
  return query.name === "header" && isLength(literalOf(query.argument));
}

function isLength(header: string | undefined): boolean {
  return header?.toLowerCase() === "content-length";
}

/** The checks that could come out otherwise under the mutant: in its own response, or later through a capture. */
export function checksAffected({ checks }: Subject, mutant: Mutant): Set<Check> {
  const affected = new Set(checks.filter((check) => sees(check, mutant)));
  for (const { readers } of affected) for (const reader of readers) affected.add(reader);
  return affected;
}

export function sees({ assert, path, isShallow, readers }: Check, { change, operator }: Mutant): boolean {
  if ("status" in change) return assert.query.name === "status";
  if (!readsBody(assert)) return readsLength(assert);
  const below = change.path.length - path.length;
  if (isShallow && readers.length === 0 && below > (operator === "drop" ? 1 : 0)) return false;
  return path.every((step, at) => at >= change.path.length || step === change.path[at]);
}
