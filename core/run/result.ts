// A test's result as events and reports carry it: plain data, already redacted.
import type { RunPart } from "../reports/schemas/run.ts";

export const TEST_STATUSES = ["passed", "failed", "timeout", "error", "blocked", "skipped"] as const;
export const OUTCOMES = ["passed", "failed", "waived", "not_exercised"] as const;
export const FAILURE_KINDS = ["assert", "gate", "connection", "timeout", "syntax", "error", "blocked"] as const;

export type TestStatus = typeof TEST_STATUSES[number];
export type Outcome = typeof OUTCOMES[number];

export type RequestResult = RunPart<"request">;
export type Failure = RunPart<"failure">;
export type Attempt = RunPart<"attempt">;
/** Which test: a file, or one row of its data. */
export type TestId = RunPart<"testId">;
export type TestResult = RunPart<"result">;

/** Unique within a run. */
export function testKey({ path, row }: TestId): string {
  return row ? `${path}/${row.line}` : path;
}

export function rowName(row: NonNullable<TestId["row"]>): string {
  return `row ${row.line}${row.name ? `: ${row.name}` : ""}`;
}

export function testName({ path, row }: TestId): string {
  return row ? `${path} [${rowName(row)}]` : path;
}

export function inRunOrder(a: TestId, b: TestId): number {
  const stage = ({ phase }: TestId) => phase === "setup" ? 0 : phase ? 2 : 1;
  return stage(a) - stage(b) ||
    (a.path === b.path ? (a.row?.line ?? 0) - (b.row?.line ?? 0) : a.path < b.path ? -1 : 1);
}

export function isFailing(status: TestStatus): boolean {
  return status !== "passed" && status !== "skipped";
}

const WORST_FIRST: Outcome[] = ["failed", "waived", "not_exercised", "passed"];

/** The gate's worst outcome over the test's requests; nothing if it matched none. */
export function outcomeIn({ requests }: TestResult, ruleId: string): Outcome | undefined {
  return WORST_FIRST.find((worst) =>
    requests.some(({ gates }) => gates.some(({ rule_id, outcome }) => outcome === worst && rule_id === ruleId))
  );
}
