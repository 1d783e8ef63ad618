import { HURL_EXIT } from "../hurl/output.ts";
import type { Redactor } from "../secrets/redactor.ts";
import { type Check, type Observation, sourceLine } from "./observe.ts";
import type { PlannedTest } from "./prepare.ts";
import type { Attempt, Failure, TestResult, TestStatus } from "./result.ts";
import { learnFromFailure, nameOfRow, redactResult } from "./test_secrets.ts";

function levelOf({ gate: { info } }: Check, { waivers }: PlannedTest): Failure["level"] {
  return waivers.some(({ rule_id }) => rule_id === info.id) ? "waived" : info.enforcement;
}

/** Whether the test's status can depend on this check: a `block` gate, not waived, on a request that was answered. */
export function decidesStatus(check: Check, test: PlannedTest, { requests }: Observation): boolean {
  return levelOf(check, test) === "block" && requests[check.request]?.status !== undefined;
}

/** Needs an answer to each check that `decidesStatus`, unless Hurl has already failed the file. */
export function attemptOf(test: PlannedTest, observation: Observation, number: number): Attempt {
  const { failures, checks, requests, exitCode, durationMs } = observation;
  const has = (...kinds: Failure["kind"][]) =>
    failures.some(({ kind, level }) => level === "block" && kinds.includes(kind));
  let status: TestStatus = requests.some((request) => request.status !== undefined) ? "passed" : "skipped";
  if (has("blocked")) status = "blocked";
  else if (has("timeout")) status = "timeout";
  else if (has("connection", "syntax", "error")) status = "error";
  else if (exitCode !== 0) status = "failed";
  else if (checks.some((check) => check.answer?.verdict !== "passed" && decidesStatus(check, test, observation))) {
    status = "failed";
  }
  const exit_code = exitCode || (status === "failed" ? HURL_EXIT.assert : 0);
  return {
    attempt: number,
    status,
    exit_code,
    duration_ms: durationMs,
    stdout_truncated: false,
    stderr_truncated: false,
  };
}

/** The redacted result of a test whose last attempt is `observation`, with every check answered. */
export function resultOf(
  test: PlannedTest,
  observation: Observation,
  attempts: [...Attempt[], Attempt],
  timeoutMs: number,
  redactor: Redactor,
): TestResult {
  const { requests, checks } = observation;
  const failures = [...observation.failures];
  for (const failure of failures) if (failure.kind === "assert") learnFromFailure(redactor, failure, failure.source);
  const ruleIds = new Set<string>();
  for (const check of checks) {
    const { gate: { info: { id: rule_id, gate } }, answer } = check;
    const request = requests[check.request];
    if (!request || !answer) continue;
    ruleIds.add(rule_id);
    if (answer.verdict === "passed") {
      request.gates.push({ rule_id, outcome: "passed" });
      continue;
    }
    const level = levelOf(check, test);
    const { line } = request;
    const place = { kind: "gate", level, rule_id, request: check.request, line } as const;
    if (answer.verdict === "failed") {
      const { title, actual, expected, detail } = answer.message;
      request.gates.push({ rule_id, outcome: level === "waived" ? "waived" : "failed" });
      const explained = {
        actual,
        expected,
        detail: detail && `${title}:${detail.startsWith("\n") ? "" : " "}${detail}`,
      };
      const failure = {
        ...place,
        ...explained,
        title: `Gate ${rule_id} failed`,
        source: sourceLine(test.source, line),
      };
      learnFromFailure(redactor, failure, gate);
      failures.push(failure);
    } else {
      request.gates.push({ rule_id, outcome: "not_exercised", reason: answer.reason });
      if (observation.exitCode !== 0 || !decidesStatus(check, test, observation)) continue;
      const hint = "A block gate must be judged. Give it a condition that is known before the request is sent.";
      const title = `Gate ${rule_id} could not be judged`;
      failures.push({ ...place, title, source: sourceLine(test.source, line), detail: answer.reason, hint });
    }
  }
  failures.sort((a, b) => Number(b.level === "block") - Number(a.level === "block"));
  const failing = new Set(failures.map(({ request }) => request));
  for (const [at, request] of requests.entries()) {
    // The time limit is ours, not part of the user's request; a bare "curl" is a request that was never built.
    const isUseful = failing.has(at) && request.curl !== "curl";
    request.curl = isUseful ? request.curl?.replace(/ --(?:max-time|timeout) \d+(?= )/, "") : undefined;
  }

  const { status, exit_code } = attempts.at(-1) as Attempt;
  const unstable = attempts.some((attempt) => attempt.status !== status || attempt.exit_code !== exit_code);
  const waived = test.waivers.filter(({ rule_id }) => ruleIds.has(rule_id));
  return redactResult(redactor, {
    path: test.path,
    phase: test.metadata.phase,
    row: test.row && { file: test.row.file, line: test.row.line, name: nameOfRow(redactor, test.row) },
    status,
    exit_code,
    duration_ms: attempts.reduce((sum, { duration_ms }) => sum + duration_ms, 0),
    timeout_ms: timeoutMs,
    tags: test.metadata.tags,
    operation_id: test.metadata.values.get("operation_id"),
    rule_ids: [...ruleIds],
    requests,
    failures,
    retry: attempts.length > 1 ? { retry_count: attempts.length - 1, unstable, attempts } : undefined,
    known_failures: waived.length > 0 ? waived.map(({ line: _, ...waiver }) => waiver) : undefined,
  });
}
