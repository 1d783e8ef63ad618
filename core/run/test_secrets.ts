// Where a test's secrets show up, and how a result is cleared of them.
import { clipped } from "../document/wording.ts";
import type { HurlEntryResult } from "../hurl/output.ts";
import { parseAssert } from "../hurl/checks.ts";
import { literalOf } from "../hurl/syntax.ts";
import { readsSecret } from "../secrets/asserts.ts";
import { Redactor } from "../secrets/redactor.ts";
import { MASK } from "../secrets/value_set.ts";
import type { DataRow } from "../suite/data_rows.ts";
import type { PlannedRequest } from "./execution_copy.ts";
import type { RunPlan } from "./plan.ts";
import type { Failure, TestResult } from "./result.ts";

const ROW_NAME_LENGTH = 60;
const SHOWN_LENGTH = 4000;
/** Masking looks well past what is shown, so that a secret is never cut in two and half of it kept. */
const SEARCHED_LENGTH = 16 * SHOWN_LENGTH;

/** A redactor that already knows the secret ones among the variables. */
export function redactorFor(
  { policy, variables, tests, connection }: Pick<RunPlan, "policy" | "variables" | "tests" | "connection">,
  redactor = new Redactor(policy.document.redaction.names),
): Redactor {
  for (const given of [variables, ...tests.map(({ row }) => row?.variables)]) {
    for (const [name, { text, secret }] of given ?? []) {
      if (secret) redactor.learn(text);
      else redactor.learnNamed(name, text);
    }
  }
  if (connection.proxy) redactor.learnFrom(connection.proxy.replace(/^(?!\w+:\/\/)/, "http://"));
  return redactor;
}

/** The row's first value that is neither empty nor secret. */
export function nameOfRow(redactor: Redactor, { variables }: DataRow): string | undefined {
  for (const [column, { text, secret }] of variables) {
    if (!text.trim() || secret || redactor.isSecretName(column) || redactor.maskKnown(text) !== text) continue;
    return clipped(text.trim().replace(/\s+/g, " "), ROW_NAME_LENGTH);
  }
}

/** Runs for passing requests too: their secrets may reappear in another test's failure. */
export function learnFromAttempt(redactor: Redactor, attempt: HurlEntryResult, planned: PlannedRequest): void {
  for (const { request, response } of attempt.calls) {
    for (const { name, value } of request.headers) redactor.learnHeader(name, value);
    for (const { name, value } of response.headers) redactor.learnHeader(name, value);
  }
  for (const [at, { name, value }] of attempt.captures.entries()) {
    const capture = planned.captures[at];
    if (capture && (capture.redact || readsSecret(redactor, capture.query))) redactor.learn(value);
    else redactor.learnNamed(name, value);
  }
  if (attempt.curl_cmd && / --(?:data|form) /.test(attempt.curl_cmd)) {
    redactor.learnFrom(attempt.curl_cmd.slice(0, SEARCHED_LENGTH));
  }
}

/** A failed check of a secret field shows that field's values with no name beside them. */
export function learnFromFailure(redactor: Redactor, { actual, expected }: Failure, check: string | undefined): void {
  const header = /^\s*([\w-]+)\s*:(.*)/.exec(check ?? "");
  if (header?.[1]) return redactor.learnHeader(header[1], actual ?? "");
  let assert;
  try {
    assert = parseAssert(check ?? "");
  } catch {
    return;
  }
  const { query, filters, predicate } = assert;
  if (!readsSecret(redactor, query) || filters.some(({ name }) => name === "count")) return;
  for (const shown of predicate === "==" ? [actual, expected] : [actual]) {
    const value = /<([^]*)>$/.exec(shown ?? "")?.[1];
    if (value === undefined) continue;
    if (query.name === "header") redactor.learnHeader(literalOf(query.argument) ?? "", value);
    else for (const item of shown?.startsWith("list") ? value.slice(1, -1).split(",") : [value]) redactor.learn(item);
  }
}

/** Masks, then shortens, every text in the result that came from a test, a request or a response. */
export function redactResult(redactor: Redactor, result: TestResult): TestResult {
  const redact = (text: string) => redactor.redact(text.slice(0, SEARCHED_LENGTH));
  // One text can name a secret that an earlier one holds bare.
  if (result.failures.length > 0) mapTexts(result, redact);
  return mapTexts(result, (text) => shorten(redact(text), text.length));
}

/** The result masked with all that is known by now: the same object when that changes nothing. */
export function remaskResult(redactor: Redactor, result: TestResult): TestResult {
  let changed = false;
  const mask = (text: string) => {
    const next = redactor.maskKnown(text);
    changed ||= next !== text;
    return next;
  };
  const masked = mapTexts(result, mask);
  for (const request of masked.requests) {
    if (!request.fingerprint) continue;
    const { request: written, headers = {}, body_shape } = request.fingerprint;
    request.fingerprint = {
      ...request.fingerprint,
      request: mask(written),
      headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, mask(value)])),
      body_shape: body_shape?.map(mask),
    };
  }
  return changed ? masked : result;
}

function shorten(text: string, fullLength: number): string {
  if (text.length <= SHOWN_LENGTH && fullLength <= SEARCHED_LENGTH) return text;
  // Cutting between words leaves no half of a secret that a later test reveals.
  const kept = text.slice(0, SHOWN_LENGTH).replace(/[\w+/=.~%-]{1,400}$/, "").toWellFormed();
  return `${kept}… (${fullLength} characters in all)`;
}

function mapTexts(result: TestResult, map: (text: string) => string): TestResult {
  const optional = (text: string | undefined) => text && map(text);
  return {
    ...result,
    row: result.row && { ...result.row, name: optional(result.row.name) },
    requests: result.requests.map((request) => ({
      ...request,
      url: map(request.url),
      curl: optional(request.curl),
      response: optional(request.response),
    })),
    failures: result.failures.map((failure) => {
      const source = optional(failure.source);
      return {
        ...failure,
        title: failure.kind === "connection" ? map(failure.title) : failure.title,
        source,
        column: source?.includes(MASK) ? undefined : failure.column,
        expected: optional(failure.expected),
        actual: optional(failure.actual),
        detail: optional(failure.detail),
      };
    }),
  };
}
