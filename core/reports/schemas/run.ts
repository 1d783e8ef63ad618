// A run's results, as written and as read back. What the Python Entroping's reports lack gets a neutral default.
import * as z from "zod/mini";
import { PHASES } from "../../hurl/metadata.ts";
import { ENFORCEMENTS } from "../../policy/schema.ts";
import { MOST_SHARDS } from "../../project/layout.ts";
import { FAILURE_KINDS, OUTCOMES, TEST_STATUSES } from "../../run/result.ts";
import { counts, flag, number, omissible, rows, someText, text, textOrNull, version } from "./fields.ts";

type Schemas = ReturnType<typeof runSchemas>;
export type RunPart<Name extends keyof Schemas> = z.output<Schemas[Name]>;

/** What drift compares of one request. */
export function fingerprintSchema() {
  return z.object({
    status_code: z.optional(z.nullable(number)),
    headers: z.optional(z.record(text, text)),
    /** Such as `$.items[].id:number`. A `?` before the colon marks a field that some items lack. */
    body_shape: z.optional(z.array(text)),
    /** The method and URL as the test writes them. */
    request: text,
  });
}

/** A function, so that a run that reads no report does not pay for building them. */
export function runSchemas() {
  const someNumber = z.optional(number);
  const [textOrEmpty, numberOrZero] = [z._default(text, ""), z._default(number, 0)];
  const list = <T extends z.ZodMiniType>(item: T) => z._default(z.array(item), []);
  const [status, enforcement, outcome] = [z.enum(TEST_STATUSES), z.enum(ENFORCEMENTS), z.enum(OUTCOMES)];

  const problem = z.object({
    message: text,
    file: someText,
    line: someNumber,
    column: someNumber,
    excerpt: someText,
    hint: someText,
  });
  const gate = z.object({
    id: text,
    description: textOrNull,
    condition: text,
    gate: text,
    enforcement,
    final: flag,
    group: textOrNull,
    /** The policy file or URL that defines it, and the line of its assert there. */
    source_path: text,
    line: numberOrZero,
    /** The files from the root policy down to `source_path`. */
    import_chain: list(text),
    /** The file whose gate of the same id this one replaced. */
    overrides: someText,
  });
  const request = z.object({
    line: number,
    method: text,
    /** As sent; as written if it never was. */
    url: text,
    /** Absent when no response was seen. */
    status: someNumber,
    duration_ms: someNumber,
    /** Present when the entry's own `retry` option sent it more than once. The last attempt is the one judged. */
    attempts: someNumber,
    /** `reason` says why a gate was not exercised. */
    gates: rows({ rule_id: text, outcome, reason: someText }),
    /** Present when something about this request failed. */
    curl: someText,
    /** The response that stopped the file: status line, headers and the start of the body. */
    response: someText,
    /** Present when the run looked for drift. */
    fingerprint: z.optional(fingerprintSchema()),
  });
  const failure = z.object({
    kind: z.enum(FAILURE_KINDS),
    /** Only `block` fails the test. */
    level: z.enum([...ENFORCEMENTS, "waived"]),
    title: text,
    /** In the user's file. For a gate, the line of the request. */
    line: someNumber,
    column: someNumber,
    source: someText,
    expected: someText,
    actual: someText,
    detail: someText,
    hint: someText,
    rule_id: someText,
    /** An index into the test's requests. */
    request: someNumber,
  });
  const attempt = z.object({
    status,
    ...counts("attempt", "exit_code", "duration_ms"),
    stdout_truncated: flag,
    stderr_truncated: flag,
  });
  const knownFailure = z.object({ test: text, rule_id: text, issue_id: text, expires: text, reason: text });
  const testId = z.object({
    path: text,
    phase: z.optional(z.enum(PHASES)),
    /** `line` is in the data `file`. Only a result has the `name`, which is the first value that is no secret. */
    row: z.optional(z.object({ file: text, line: number, name: someText })),
  });
  const result = z.extend(testId, {
    status,
    /** What Hurl alone would exit with; 124 for a timeout. */
    exit_code: numberOrZero,
    duration_ms: numberOrZero,
    timeout_ms: numberOrZero,
    tags: list(text),
    operation_id: omissible(text),
    /** The gates that matched a request. */
    rule_ids: list(text),
    requests: list(request),
    failures: list(failure),
    retry: omissible(z.object({ retry_count: number, unstable: flag, attempts: z.array(attempt) })),
    known_failures: omissible(z.array(knownFailure)),
  });
  const shardNumber = z.int().check(z.gte(1), z.lte(MOST_SHARDS));
  const shard = z.object({ index: shardNumber, count: shardNumber, tests_sha256: text, split_sha256: text });

  const gateResult = z.object({ rule_id: text, enforcement, result: text });
  /** `stderr` is the failures that failed the test, as plain text. */
  const storedTest = z.extend(result, { stderr: textOrEmpty, gate_results: list(gateResult) });
  const storedSummary = z.object({ fail_fast: z._default(flag, false), duration_ms: numberOrZero });
  /** What is read back; the rest follows from it. */
  const stored = z.object({
    schema_version: version("run-report.v1"),
    project: textOrEmpty,
    environment: text,
    run_id: textOrEmpty,
    selection: z._default(text, "all tests"),
    shard: z.optional(shard),
    generated_at: textOrEmpty,
    hurl_version: textOrEmpty,
    summary: z.prefault(storedSummary, {}),
    gates: list(gate),
    notices: list(problem),
    tests: z.array(storedTest),
    /** Those that --fail-fast kept from starting. */
    not_scheduled: list(testId),
  });
  const report = z.extend(stored, {
    summary: z.extend(
      storedSummary,
      counts("total", "passed", "failed", "skipped", "exit_code", "selected", "executed", "not_scheduled"),
    ),
    gates: z.array(z.extend(gate, { outcomes: z.object(counts(...OUTCOMES)) })),
    tests: z.array(z.extend(storedTest, {
      /** The path, and for a data row its number and name. */
      name: text,
      execution_path: text,
      stdout: z.literal(""),
      gate_results: z.array(z.extend(gateResult, { result: outcome, exit_code: number })),
    })),
  });
  return { problem, gate, request, failure, attempt, knownFailure, testId, result, shard, stored, report };
}
