// Reads what Hurl said about one execution copy back against the user's file and the policy.
import {
  connectionCause,
  HURL_EXIT,
  type HurlCall,
  type HurlEntryResult,
  type HurlFileResult,
  type HurlMessage,
  parseDiagnostics,
  parseMessage,
} from "../hurl/output.ts";
import type { FileEnd } from "../hurl/runner.ts";
import { renderKnown } from "../hurl/template.ts";
import { type Value, valueOf } from "../hurl/variables.ts";
import { type Address, addressOf } from "../policy/address.ts";
import { matches } from "../policy/condition.ts";
import type { Gate } from "../policy/gate.ts";
import type { Exchange } from "../replay/question.ts";
import type { Answer } from "../replay/replay.ts";
import type { Redactor } from "../secrets/redactor.ts";
import { type PlannedRequest, type Rules, sourceLineOf } from "./execution_copy.ts";
import type { RunnableTest } from "./prepare.ts";
import type { Failure, RequestResult } from "./result.ts";
import { learnFromAttempt } from "./test_secrets.ts";

/** One gate on one request. Until replay gives it an `answer`, it has the `exchange` to ask about. */
export interface Check {
  gate: Gate;
  /** An index into the observation's requests. */
  request: number;
  answer?: Answer;
  exchange?: Exchange;
}

/** One attempt at a test, not yet redacted. `failures` are the test's own; a gate's is in its check. */
export interface Observation {
  requests: RequestResult[];
  failures: Failure[];
  checks: Check[];
  /** By the index of each request that was answered. `attempt` says which of Hurl's it was, for finding its body. */
  exchanges: Map<number, Exchange & { attempt: number }>;
  durationMs: number;
  /** Hurl's exit code for this file alone. */
  exitCode: number;
}

const EXIT = { ...HURL_EXIT, timeout: 124 };

/** By libcurl's error code or words; the first that fits. */
const CONNECTION_HINTS: [RegExp, string][] = [
  [
    /^\(60\)(?!.*subject name)/,
    "If a private authority signed its certificate, name it in settings.connection.ca_file.",
  ],
  [/^\(60\)/, "Call the server by a name that its certificate has."],
  [/^\(58\)|alert.*(?:certificate|unknown ca)/, "Check settings.connection.client_cert and client_key."],
  [/proxy|CONNECT tunnel/i, "Check settings.connection.proxy, and the shell's proxy variables."],
  [/^/, "Check that the server is running, and that the URL's variables point to it."],
];

export function unanswered(failures: Failure[], exitCode: number): Observation {
  return { requests: [], failures, checks: [], exchanges: new Map(), durationMs: 0, exitCode };
}

export function observe(
  test: RunnableTest,
  end: FileEnd,
  rules: Rules,
  timeoutMs: number,
  redactor: Redactor,
): Observation {
  const observation: Observation = unanswered([], 0);
  const fail = (exitCode: number, failure: Omit<Failure, "level">) => {
    observation.exitCode = exitCode;
    observation.failures.push({ ...failure, level: "block" });
  };
  const unobserved = (reason: string) =>
    test.plan.requests.forEach((planned) => addUnanswered(observation, planned, reason));
  switch (end.kind) {
    case "syntax": {
      const message = parseDiagnostics(end.stderr).error;
      fail(EXIT.syntax, { ...placed(test, message), kind: "syntax", title: "Syntax error" });
      break;
    }
    case "killed":
      observation.durationMs = end.elapsedMs;
      unobserved("the file was stopped at its timeout, and Hurl's results with it");
      fail(EXIT.timeout, timedOut(timeoutMs));
      break;
    case "crashed":
      unobserved("Hurl ended before reporting on the file");
      fail(end.exitCode, {
        kind: "error",
        title: "Hurl ended unexpectedly",
        detail: end.stderr.trim() || `it exited with code ${end.exitCode}`,
        hint: "Some of this file's requests may have been sent. Run it again on its own.",
      });
      break;
    case "ran": {
      const result: HurlFileResult = JSON.parse(end.json);
      observation.durationMs = result.time;
      readAttempts(observation, test, result, rules, redactor);
      if (!result.success) explainStop(observation, test, result, end.stderr, timeoutMs);
      if (result.time > timeoutMs && observation.exitCode !== EXIT.timeout) fail(EXIT.timeout, timedOut(timeoutMs));
    }
  }
  return observation;
}

function readAttempts(
  observation: Observation,
  { plan, metadata }: RunnableTest,
  { entries, success }: HurlFileResult,
  rules: Rules,
  redactor: Redactor,
): void {
  let own: OwnVariables = plan.own;
  let next = 0;
  let attempts = 0;
  for (const [at, attempt] of entries.entries()) {
    const planned = plan.requests[attempt.index - 1];
    if (!planned) continue;
    learnFromAttempt(redactor, attempt, planned);
    for (const skipped of plan.requests.slice(next, attempt.index - 1)) {
      own = withOptionVariables(own, skipped, rules);
      addUnanswered(observation, skipped, "the request was skipped");
    }
    next = attempt.index;
    own = withCaptures(withOptionVariables(own, planned, rules), attempt);
    attempts++;
    if (entries[at + 1]?.index === attempt.index && hasFailed(attempt, planned)) continue;

    const call = attempt.calls.at(-1);
    const request = call
      ? addAnswered(observation, planned, attempt, call)
      : addUnanswered(observation, planned, "the request got no response");
    request.curl = attempt.curl_cmd;
    if (attempts > 1) request.attempts = attempts;
    attempts = 0;
    if (!call) continue;

    const known = own;
    const variable = (name: string) => known?.has(name) ? known.get(name) : rules.variables.get(name);
    const exchange = { call, redirects: attempt.calls.slice(0, -1), baseUrls: planned.baseUrls, variable, attempt: at };
    const addresses: Address[] = [];
    const position = observation.requests.length - 1;
    observation.exchanges.set(position, exchange);
    for (const gate of rules.gates) {
      const injected = planned.injected.indexOf(gate);
      const applies = injected !== -1 || attempt.calls.some(({ request: { method, url } }, hop) => {
        const address = () => addresses[hop] ??= addressOf({ text: url, complete: true }, planned.baseUrls);
        return matches(gate.condition, metadata, method, address);
      });
      if (!applies) continue;
      // A wrong status or a failed capture keeps Hurl from reaching even an injected gate.
      const live = injected !== -1 && attempt.asserts.findLast(({ line }) => line === planned.injectedLine + injected);
      if (!live) observation.checks.push({ gate, request: position, exchange });
      else if (live.success) observation.checks.push({ gate, request: position, answer: { verdict: "passed" } });
      else {
        const answer: Answer = { verdict: "failed", message: parseMessage(live.message ?? "") };
        observation.checks.push({ gate, request: position, answer });
      }
    }
  }
  const reason = success ? "the request was skipped" : "the file stopped before this request";
  for (const unsent of plan.requests.slice(next)) addUnanswered(observation, unsent, reason);
}

function hasFailed({ calls, asserts, captures }: HurlEntryResult, planned: PlannedRequest): boolean {
  return calls.length === 0 || captures.length < planned.captures.length || asserts.some(({ success }) => !success);
}

function addAnswered(
  { requests }: Observation,
  { line, method }: PlannedRequest,
  { calls, time }: HurlEntryResult,
  last: HurlCall,
): RequestResult {
  const url = (calls[0] ?? last).request.url;
  const request = { line, method, url, status: last.response.status, duration_ms: time, gates: [] };
  requests.push(request);
  return request;
}

function addUnanswered({ requests, checks }: Observation, planned: PlannedRequest, reason: string): RequestResult {
  const request = { line: planned.line, method: planned.method, url: planned.url, gates: [] };
  for (const gate of planned.gates) {
    checks.push({ gate, request: requests.length, answer: { verdict: "unjudged", reason } });
  }
  requests.push(request);
  return request;
}

export type OwnVariables = Map<string, Value | undefined> | undefined;

export function withOptionVariables(
  own: OwnVariables,
  { sets }: PlannedRequest,
  rules: Pick<Rules, "variables">,
): OwnVariables {
  if (sets.length === 0) return own;
  const next = new Map(own);
  for (const [name, ...template] of sets) {
    const { text, complete } = renderKnown(
      template,
      (used) => (next.has(used) ? next : rules.variables).get(used)?.text,
    );
    const value = typeof template[0] === "string" ? valueOf(text) : { text, typed: false };
    next.set(String(name), complete ? value : undefined);
  }
  return next;
}

function withCaptures(own: OwnVariables, { captures }: HurlEntryResult): OwnVariables {
  if (captures.length === 0) return own;
  const next = new Map(own);
  for (const { name, value } of captures) {
    const isExact = value === null || typeof value === "boolean" ||
      (typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER && !String(value).includes("e"));
    next.set(name, typeof value === "string" || isExact ? { text: String(value), typed: isExact } : undefined);
  }
  return next;
}

/** Hurl's JSON lists failed asserts; any other reason for stopping is only in its diagnostics. */
function explainStop(
  observation: Observation,
  test: RunnableTest,
  { entries, time }: HurlFileResult,
  stderr: string,
  timeoutMs: number,
): void {
  const position = observation.requests.findLastIndex(({ curl, status }) => curl !== undefined || status !== undefined);
  const request = observation.requests[position];
  const { response, error } = parseDiagnostics(stderr);
  if (request) request.response = response;
  const add = (failure: Omit<Failure, "level">) =>
    observation.failures.push({ ...failure, level: "block", request: request && position });

  const failedAsserts = entries.at(-1)?.asserts.filter(({ success }) => !success) ?? [];
  observation.exitCode = failedAsserts.length > 0 ? EXIT.assert : EXIT.runtime;
  for (const { line, message = "" } of failedAsserts) {
    if (sourceLineOf(test.plan, line) === undefined) continue;
    const failure = placed(test, parseMessage(message));
    if (failure.title === "Assert status code") failure.expected = /\s(\d+)/.exec(failure.source ?? "")?.[1];
    add({ ...failure, kind: "assert", column: undefined });
  }
  if (failedAsserts.length > 0) return;

  const failure = placed(test, error);
  if (request?.status !== undefined) return void add({ ...failure, kind: "assert" });
  const sentTo = / \$?'([^' ]+)'$/.exec(request?.curl ?? "")?.[1];
  if (request && sentTo) request.url = sentTo;
  if (error.title === "Unauthorized file access") {
    const detail = error.detail?.replace(/, check --file-root.*/, "");
    add({ ...failure, kind: "error", detail, hint: "As in Hurl, a file must be in the test's folder or below it." });
  } else if (error.title !== "HTTP connection") {
    add({ ...failure, kind: "error", title: failure.title || "Hurl reported a failure without a reason" });
  } else if (error.detail?.startsWith("(28)") && time + 5 >= timeoutMs) {
    observation.exitCode = EXIT.timeout;
    add({ line: failure.line, source: failure.source, ...timedOut(timeoutMs) });
  } else {
    const detail = connectionCause(error);
    const title = `No response from ${URL.parse(sentTo ?? "")?.origin ?? "the server"}`;
    const hint = CONNECTION_HINTS.find(([cause]) => cause.test(error.detail ?? ""))?.[1];
    add({ line: failure.line, source: failure.source, kind: "connection", title, detail, hint });
  }
}

export function placed({ plan, source }: RunnableTest, message: HurlMessage): Omit<Failure, "kind" | "level"> {
  const line = sourceLineOf(plan, message.line);
  return { ...message, line, source: line === undefined ? undefined : sourceLine(source, line) };
}

export function sourceLine(source: string, line: number): string | undefined {
  return source.split("\n", line)[line - 1]?.trimEnd();
}

function timedOut(timeoutMs: number): Omit<Failure, "level"> {
  return {
    kind: "timeout",
    title: `Timed out after ${timeoutMs} ms`,
    hint: "If the file needs longer, raise settings.timeout in the policy.",
  };
}
