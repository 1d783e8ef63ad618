// What differs between the tests of a baseline and those of a run.
import { elapsed, someOf } from "../document/wording.ts";
import { keyed, lastingRowName } from "../reports/comparison.ts";
import type { TestResult } from "../run/result.ts";
import { stableValue } from "./fingerprint.ts";
import type { Baseline, DriftFinding, Fingerprint } from "./formats.ts";
import { shapeChanges } from "./shape.ts";

export type BaselineTest = Baseline["tests"][number];

/** A busy machine alone can hold a test up for some hundred milliseconds. */
const SLOWER = { byMs: 400, times: 2 };
/** With fewer tests, their median says nothing about the machine. */
const LEAST_FOR_MEDIAN = 5;

export function baselineTestOf({ path, row, status, exit_code, duration_ms, rule_ids, requests }: TestResult) {
  return {
    path,
    row: lastingRowName(row),
    status,
    exit_code,
    duration_ms,
    rule_ids: rule_ids.toSorted(),
    requests: requests.flatMap(({ fingerprint }) => fingerprint ?? []),
  } satisfies BaselineTest;
}

function byTest<T>(items: T[], testOf: (item: T) => BaselineTest): Map<string, T> {
  return keyed(items, (item) => JSON.stringify([testOf(item).path, testOf(item).row]));
}

/** The baseline's tests that the run did not have. */
export function testsLeftOut(baseline: BaselineTest[], results: TestResult[]): BaselineTest[] {
  const ran = byTest(results.map(baselineTestOf), (it) => it);
  return [...byTest(baseline, (it) => it)].flatMap(([key, test]) => ran.has(key) ? [] : test);
}

export function compareTests(baseline: BaselineTest[], results: TestResult[], comparesTimes: boolean): DriftFinding[] {
  const earlier = byTest(baseline, (it) => it);
  const pairs = [...byTest(results.map((result) => ({ result, now: baselineTestOf(result) })), ({ now }) => now)]
    .map(([key, pair]) => ({ ...pair, before: earlier.get(key) }));
  const ratios = pairs.flatMap(({ before, now }) =>
    before ? (now.duration_ms + 1) / ((before.duration_ms ?? 0) + 1) : []
  )
    .sort((a, b) => a - b);
  const load = ratios.length < LEAST_FOR_MEDIAN ? 1 : Math.max(1, ratios[Math.floor(ratios.length / 2)] ?? 1);

  return pairs.flatMap(({ before, now, result }) => {
    const findings: DriftFinding[] = [];
    const note: Note = (severity, kind, message, baseline = {}, current = {}, line) => {
      const row = now.row === undefined ? "" : `row ${now.row}: `;
      findings.push({ kind, severity, path: now.path, line, message: row + message, baseline, current });
    };
    if (!before) {
      note("info", "new_current_test", "this test is not in the baseline");
      return findings;
    }
    if (before.status !== now.status || before.exit_code !== now.exit_code) {
      const [was, is] = [before, now].map(({ status, exit_code }) => ({ status, exit_code }));
      const line = result.failures.find(({ level }) => level === "block")?.line;
      note("error", "result_changed", `the result was ${before.status}, now ${now.status}`, was, is, line);
    }
    // The Python Entroping lists no gate that is waived.
    const unlisted = new Set(before.requests ? [] : result.known_failures?.map(({ rule_id }) => rule_id));
    const [had, has] = [new Set(before.rule_ids).difference(unlisted), new Set(now.rule_ids).difference(unlisted)];
    const moved = [...had.symmetricDifference(has)].map((id) => `${id} ${has.has(id) ? "now" : "no longer"} applies`);
    if (moved.length > 0 && before.status === now.status) {
      note("warning", "assertions_changed", `gate ${someOf(moved, 3)}`, { rule_ids: [...had] }, { rule_ids: [...has] });
    }
    const [usual, took] = [before.duration_ms ?? Infinity, now.duration_ms];
    const isComparable = comparesTimes && now.status === "passed" && !result.retry;
    if (isComparable && took >= Math.max(usual * load + SLOWER.byMs, usual * load * SLOWER.times)) {
      const message = `it took ${elapsed(usual)}, now ${elapsed(took)}`;
      note("warning", "latency_regressed", message, { duration_ms: usual }, { duration_ms: took });
    }
    compareRequests(before, result, note);
    return findings;
  });
}

type Values = DriftFinding["baseline"];
type Note = (
  severity: DriftFinding["severity"],
  kind: string,
  message: string,
  baseline?: Values,
  current?: Values,
  line?: number,
) => void;

export function isFingerprinted({ requests }: TestResult): boolean {
  return requests.every(({ status, fingerprint }) => status === undefined || fingerprint);
}

function compareRequests(before: BaselineTest, result: TestResult, note: Note): void {
  if (!isFingerprinted(result)) {
    return note("warning", "response_snapshot_missing", "its run took no fingerprints: give it --report drift");
  }
  const seen = result.requests.flatMap(({ line, fingerprint }) => fingerprint ? { line, ...fingerprint } : []);
  const earlier = keyed(before.requests ?? [], ({ request }) => request);
  for (const [key, now] of keyed(seen, ({ request }) => request)) {
    const about: Note = (severity, kind, message, baseline, current) =>
      note(severity, kind, `${now.request}: ${message}`, baseline, current, now.line);
    const old = before.requests ? earlier.get(key) : now === seen.at(-1) && before.response;
    if (old) compareResponses(old, now, !before.requests, about);
    else if (before.requests) about("info", "new_current_request", "this request is not in the baseline");
  }
}

function compareResponses(before: Fingerprint, now: Fingerprint, isOldFormat: boolean, note: Note): void {
  const [was, is] = [before, now].map(({ status_code }) => ({ status_code }));
  if (before.status_code && before.status_code !== now.status_code) {
    // Another status brings other headers and another body, which are no news.
    return note(
      "error",
      "response_status_changed",
      `the status was ${before.status_code}, now ${now.status_code}`,
      was,
      is,
    );
  }
  for (const name of before.headers ? Object.keys({ ...before.headers, ...now.headers }) : []) {
    const [old, next] = [before.headers?.[name], now.headers?.[name]];
    if (stableValue(old) === stableValue(next)) continue;
    const message = `${name} was ${old ?? "absent"}, now ${next ?? "absent"}`;
    note("warning", "response_header_changed", message, { [name]: old ?? null }, { [name]: next ?? null });
  }
  if (!before.body_shape) return;
  if (!now.body_shape) return note("warning", "response_snapshot_missing", "the body could not be read");
  const changes = shapeChanges(before.body_shape, now.body_shape, isOldFormat);
  if (changes.length === 0) return;
  const [old, next] = [new Set(before.body_shape), new Set(now.body_shape)];
  note(
    changes.every(({ isDoubtful }) => isDoubtful) ? "info" : "warning",
    "response_body_shape_changed",
    someOf(changes.map(({ text }) => text), 5),
    { body_shape: [...old.difference(next)] },
    { body_shape: [...next.difference(old)] },
  );
}
