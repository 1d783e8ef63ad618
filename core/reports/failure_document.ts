import { type Block, code, fields, type Inline, paragraph, type Span, toned } from "../document/blocks.ts";
import { counted, elapsed, someOf } from "../document/wording.ts";
import type { GateInfo } from "../policy/gate.ts";
import { placeOf } from "../problems/problem.ts";
import { type Failure, type RequestResult, rowName, type TestResult } from "../run/result.ts";

export interface Occurrence {
  test: TestResult;
  failure: Failure;
}

/** One cause, wherever it occurred. */
export type FailureGroup = [Occurrence, ...Occurrence[]];

export const LEVELS = {
  block: { mark: "✗", tone: "bad", label: "" },
  warn: { mark: "!", tone: "warn", label: "warn" },
  audit_only: { mark: "·", tone: "muted", label: "audit only" },
  waived: { mark: "~", tone: "muted", label: "waived" },
} as const;

/** Failures that fail a test come first; within a level, the order is the tests'. */
export function groupFailures(results: TestResult[]): FailureGroup[] {
  const occurrences = results.flatMap((test) => test.failures.map((failure) => ({ test, failure })));
  const groups = [...Map.groupBy(occurrences, ({ failure }) => causeOf(failure)).values()] as FailureGroup[];
  return Object.keys(LEVELS).flatMap((level) => groups.filter(([{ failure }]) => failure.level === level));
}

export function causeOf({ kind, level, title, source, actual, detail }: Failure): string {
  // The same wrong status is one cause; the same assert is one cause whatever values it saw.
  const particulars = kind === "assert" ? [source?.trim(), title === "Assert status code" && actual] : [];
  return JSON.stringify([level, title, kind === "gate" || kind === "assert" ? particulars : detail]);
}

export function describeRequest({ method, url, status, duration_ms, attempts }: RequestResult): string {
  const answer = status === undefined ? "" : ` → ${status} in ${elapsed(duration_ms ?? 0)}`;
  return `${method} ${url}${answer}${attempts ? `, on attempt ${attempts}` : ""}`;
}

export function failureMark({ level }: Failure): Span {
  return toned(LEVELS[level].tone, LEVELS[level].mark);
}

export function failureTitle({ level, title }: Failure): Inline {
  const { mark, tone, label } = LEVELS[level];
  return [{ text: `${mark} ${title}`, tone, strong: true }, toned("muted", label && ` (${label})`)];
}

/** What was asked, by which rule, and what came back. */
export function failureFacts({ test, failure }: Occurrence, gates: GateInfo[]): [string, Span | undefined][] {
  const { expected, actual, detail } = failure;
  const request = test.requests[failure.request ?? -1];
  const gate = gates.find(({ id }) => id === failure.rule_id);
  const waiver = test.known_failures?.find(({ rule_id }) => rule_id === failure.rule_id);
  return [
    ["data", test.row && `${test.row.file}, ${rowName(test.row)}`],
    ["request", asCode(request && describeRequest(request))],
    ["gate", asCode(gate?.gate)],
    ["policy", gate && `${gate.source_path}:${gate.line}${gate.description ? ` · ${gate.description}` : ""}`],
    ["waiver", waiver && `${waiver.issue_id}, until ${waiver.expires}: ${waiver.reason}`],
    ["expected", expected && { text: expected, tone: "good", code: true }],
    ["actual", actual === undefined ? undefined : { text: actual || "(empty)", tone: "bad", code: true }],
    ["cause", asCode(detail)],
  ];
}

export function failureBlocks({ test, failure }: Occurrence, gates: GateInfo[], withResponse: boolean): Block[] {
  const { line, column, source, hint } = failure;
  const request = test.requests[failure.request ?? -1];
  const blocks = [paragraph(toned("accent", placeOf({ file: test.path, line, column })))];
  if (line !== undefined && source) blocks.push({ kind: "excerpt", line, column, text: source });
  blocks.push(fields([
    ...failureFacts({ test, failure }, gates),
    ["curl", asCode(request?.curl)],
    ["response", asCode(withResponse ? request?.response : undefined)],
    ["next", hint],
  ]));
  return blocks;
}

function asCode(text: string | undefined): Span | undefined {
  return text ? code(text) : undefined;
}

export function placeOfOccurrence({ test: { path, row }, failure }: Occurrence): string {
  return placeOf({ file: path, line: failure.line }) + (row ? ` [${rowName(row)}]` : "");
}

export function extentOf(group: Occurrence[]): string {
  const tests = new Set(group.map(({ test }) => test)).size;
  return `${group.length > tests ? `${counted(group.length, "time")} in ` : ""}${counted(tests, "test")}`;
}

/** The first occurrence in full, then where else it happened: everywhere, or only the first few. */
export function groupBlock(group: FailureGroup, gates: GateInfo[], complete: boolean): Block & { kind: "section" } {
  const [first, ...others] = group;
  const blocks = failureBlocks(first, gates, complete);
  const last = blocks.at(-1);
  if (others.length > 0 && last?.kind === "fields") {
    const withValue = (other: Occurrence) =>
      [placeOfOccurrence(other), other.failure.actual?.split("\n")[0]].filter(Boolean).join("  ");
    last.rows.push([
      "also in",
      complete ? code(others.map(withValue).join("\n")) : someOf(others.map(placeOfOccurrence), 3),
    ]);
  }
  const title = [...failureTitle(first.failure), toned("muted", others.length > 0 ? ` · ${extentOf(group)}` : "")];
  return { kind: "section", title, blocks };
}
