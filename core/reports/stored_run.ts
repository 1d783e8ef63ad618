// Reads a JSON run report back. What the Python Entroping's reports lack gets a neutral default.
import * as z from "zod/mini";
import { PHASES } from "../hurl/metadata.ts";
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { ENFORCEMENTS } from "../policy/schema.ts";
import { parseJsonFile } from "../project/json_file.ts";
import { MOST_SHARDS } from "../project/layout.ts";
import type { RunEvent } from "../run/events.ts";
import { FAILURE_KINDS, isFailing, OUTCOMES, TEST_STATUSES, type TestResult } from "../run/result.ts";
import { foldRun, hasPassed, NO_RUN } from "../run/state.ts";

export const REPORT_SIZE_LIMIT = 400 * MEGABYTE;

/** A function, so that a run that reads no report does not pay for building it. */
function reportSchema() {
  const [text, number] = [z.string(), z.number()];
  const [someText, someNumber] = [z.optional(text), z.optional(number)];
  const [textOrEmpty, numberOrZero] = [z._default(text, ""), z._default(number, 0)];
  const list = <T extends z.ZodMiniType>(item: T) => z._default(z.array(item), []);
  const status = z.enum(TEST_STATUSES);
  const request = z.object({
    line: number,
    method: text,
    url: text,
    status: someNumber,
    duration_ms: someNumber,
    attempts: someNumber,
    gates: z.array(z.object({ rule_id: text, outcome: z.enum(OUTCOMES), reason: someText })),
    curl: someText,
    response: someText,
  });
  const failure = z.object({
    kind: z.enum(FAILURE_KINDS),
    level: z.enum([...ENFORCEMENTS, "waived"]),
    title: text,
    line: someNumber,
    column: someNumber,
    source: someText,
    expected: someText,
    actual: someText,
    detail: someText,
    hint: someText,
    rule_id: someText,
    request: someNumber,
  });
  const attempt = z.object({
    attempt: number,
    status,
    exit_code: number,
    duration_ms: number,
    stdout_truncated: z.boolean(),
    stderr_truncated: z.boolean(),
  });
  const id = {
    path: text,
    phase: z.optional(z.enum(PHASES)),
    row: z.optional(z.object({ file: text, line: number, name: someText })),
  };
  const shardNumber = z.int().check(z.gte(1), z.lte(MOST_SHARDS));
  const test = z.object({
    ...id,
    status,
    exit_code: numberOrZero,
    duration_ms: numberOrZero,
    timeout_ms: numberOrZero,
    tags: list(text),
    operation_id: z.pipe(z.nullish(text), z.transform((id) => id ?? undefined)),
    rule_ids: list(text),
    requests: list(request),
    failures: list(failure),
    retry: z.optional(z.object({ retry_count: number, unstable: z.boolean(), attempts: z.array(attempt) })),
    known_failures: z.optional(
      z.array(z.object({ test: text, rule_id: text, issue_id: text, expires: text, reason: text })),
    ),
    stderr: textOrEmpty,
  });
  const gate = z.object({
    id: text,
    description: z.nullable(text),
    condition: text,
    gate: text,
    enforcement: z.enum(ENFORCEMENTS),
    final: z.boolean(),
    group: z.nullable(text),
    source_path: text,
    line: number,
    import_chain: z.array(text),
    overrides: someText,
  });
  return z.object({
    schema_version: z.optional(z.literal("entroping.run-report.v1")),
    project: textOrEmpty,
    environment: text,
    run_id: textOrEmpty,
    selection: z._default(text, "all tests"),
    shard: z.optional(z.object({ index: shardNumber, count: shardNumber, tests_sha256: text, split_sha256: text })),
    generated_at: textOrEmpty,
    hurl_version: textOrEmpty,
    summary: z.prefault(z.object({ fail_fast: z._default(z.boolean(), false), duration_ms: numberOrZero }), {}),
    gates: list(gate),
    notices: list(z.object({ message: text, file: someText, line: someNumber, hint: someText })),
    tests: z.array(test),
    not_scheduled: list(z.object(id)),
  });
}

export type StoredRun = z.output<ReturnType<typeof reportSchema>>;

export function readRunReport(files: ProjectFiles, file: string): StoredRun {
  return parseRunReport(files.read(file, REPORT_SIZE_LIMIT), file);
}

export function parseRunReport(source: string, file: string): StoredRun {
  return parseJsonFile(source, file, reportSchema(), "a run report", "Run the tests again to replace it.");
}

/** The events that fold into the run that the report describes. */
export function eventsOf(report: StoredRun): RunEvent[] {
  const { project, environment, run_id, selection, generated_at, hurl_version, summary, gates } = report;
  const results = report.tests.map(resultOf);
  const events: RunEvent[] = [
    {
      event: "run_started",
      run_id,
      started_at: new Date(Date.parse(generated_at) - summary.duration_ms).toJSON() ?? "",
      environment,
      selection,
      tag_filters: [],
      tag_expression: null,
      operation_ids: [],
      changed_from: null,
      report_formats: [],
      parallel: false,
      fail_fast: summary.fail_fast,
      drift_check: false,
    },
    { event: "run_planned", project, gates, lanes: 1, hurl_version, shard: report.shard },
    ...report.notices.map((notice): RunEvent => ({ event: "notice", ...notice })),
    ...results.map(({ path, phase, row, tags, operation_id = null, rule_ids }): RunEvent => {
      return { event: "test_selected", path, phase, row, tags, operation_id, rule_ids };
    }),
    ...report.not_scheduled.map((id): RunEvent => {
      return { event: "test_selected", ...id, tags: [], operation_id: null, rule_ids: [] };
    }),
    ...results.map((result, index): RunEvent => ({ event: "test_result", index, result })),
  ];
  const state = foldRun(NO_RUN, events);
  const { finished: total, passed, failed } = state.counts;
  const [status, exit_code] = hasPassed(state) ? ["passed", 0] as const : ["failed", 1] as const;
  return [...events, {
    event: "run_completed",
    status,
    exit_code,
    duration_ms: summary.duration_ms,
    total,
    passed,
    failed,
  }];
}

function resultOf({ stderr, ...result }: StoredRun["tests"][number]): TestResult {
  if (!isFailing(result.status) || result.failures.length > 0) return result;
  return {
    ...result,
    failures: [{ kind: "error", level: "block", title: `Ended as ${result.status}`, detail: stderr }],
  };
}
