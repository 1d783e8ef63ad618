// A test's result as events and reports carry it: plain data, already redacted.
import type { RequestFingerprint } from "../drift/formats.ts";
import type { Phase } from "../hurl/metadata.ts";
import type { Enforcement } from "../policy/schema.ts";

export const TEST_STATUSES = ["passed", "failed", "timeout", "error", "blocked", "skipped"] as const;
export const OUTCOMES = ["passed", "failed", "waived", "not_exercised"] as const;
export const FAILURE_KINDS = ["assert", "gate", "connection", "timeout", "syntax", "error", "blocked"] as const;

export type TestStatus = typeof TEST_STATUSES[number];
export type Outcome = typeof OUTCOMES[number];

export interface GateCheck {
  rule_id: string;
  outcome: Outcome;
  /** Why it was not exercised. */
  reason?: string;
}

export interface RequestResult {
  line: number;
  method: string;
  /** As sent; as written if it never was. */
  url: string;
  /** Absent when no response was seen. */
  status?: number;
  duration_ms?: number;
  /** Present when the entry's own `retry` option sent it more than once. The last attempt is the one judged. */
  attempts?: number;
  gates: GateCheck[];
  /** Present when something about this request failed. */
  curl?: string;
  /** The response that stopped the file: status line, headers and the start of the body. */
  response?: string;
  /** Present when the run looked for drift. */
  fingerprint?: RequestFingerprint;
}

export interface Failure {
  kind: typeof FAILURE_KINDS[number];
  /** Only `block` fails the test. */
  level: Enforcement | "waived";
  title: string;
  /** In the user's file. For a gate, the line of the request. */
  line?: number;
  column?: number;
  source?: string;
  expected?: string;
  actual?: string;
  detail?: string;
  hint?: string;
  rule_id?: string;
  /** An index into the test's requests. */
  request?: number;
}

export interface Attempt {
  attempt: number;
  status: TestStatus;
  exit_code: number;
  duration_ms: number;
  stdout_truncated: boolean;
  stderr_truncated: boolean;
}

export interface KnownFailure {
  test: string;
  rule_id: string;
  issue_id: string;
  expires: string;
  reason: string;
}

/** Which test: a file, or one row of its data. */
export interface TestId {
  path: string;
  phase?: Phase;
  /** `line` is in the data `file`. Only a result has the `name`, which is the first value that is no secret. */
  row?: { file: string; line: number; name?: string };
}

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

export interface TestResult extends TestId {
  status: TestStatus;
  /** What Hurl alone would exit with; 124 for a timeout. */
  exit_code: number;
  duration_ms: number;
  timeout_ms: number;
  tags: string[];
  operation_id?: string;
  /** The gates that matched a request. */
  rule_ids: string[];
  requests: RequestResult[];
  failures: Failure[];
  retry?: { retry_count: number; unstable: boolean; attempts: Attempt[] };
  known_failures?: KnownFailure[];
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
