// What a test's result shows, request by request.
import { clipped } from "../document/wording.ts";
import type { Entry } from "../hurl/syntax.ts";
import { writtenOf } from "../hurl/syntax.ts";
import { pathOf } from "../openapi/audit.ts";
import type { Gate } from "../policy/gate.ts";
import { type Failure, type RequestResult, testKey, type TestResult } from "../run/result.ts";
import { loadTest } from "../suite/test_file.ts";
import type { SeenRequest, Sighting } from "./ledger.ts";
import { aimOf, CONTRACT, HAPPY, propertyOf, statusExpectedBy } from "./properties.ts";
import type { Row } from "./rows.ts";
import type { Survey } from "./survey.ts";

const DETAIL_LENGTH = 300;

/** One line from a failure, which is already redacted. */
export function detailOf({ title, expected, actual, detail }: Failure): string {
  const facts = actual === undefined ? detail : `${expected ? `expected ${expected}, ` : ""}got ${actual}`;
  const line = `${title}${facts ? `: ${facts}` : ""}`.replace(/\s+/g, " ");
  return clipped(line, DETAIL_LENGTH);
}

export function stamped(
  survey: Survey,
  seen: Omit<Sighting, "stamp" | "at" | "since">,
  at = new Date().toISOString(),
): Sighting {
  return { ...seen, stamp: survey.stamps.of(seen), at, since: at };
}

/** What an experiment found of one operation. */
export function finding(
  { rows }: Survey,
  row: Row,
  property: string,
  { result, detail, line }: { result: "pass" | "fail" | "unjudged"; detail: string; line?: number },
): SeenRequest {
  const { method, path } = row;
  const [passed, others] = result === "pass" ? [[property], []] : [[], [{ property, result, detail }]];
  return { line, method, path, route: row.operation ? undefined : path, digest: rows.digestOf(row), passed, others };
}

export function sightingOf(survey: Survey, result: TestResult, at?: string, gates = survey.policy.gates): Sighting {
  const { path, requests, failures } = result;
  let entries: Entry[] | undefined;
  // Most requests succeed as the spec describes, and then their file need not be parsed again.
  const entryAt = (line: number) =>
    (entries ??= loadTest(survey.files, path, survey.sources.get(path)).parsed?.entries ?? [])
      .find(({ request }) => request.start.line === line);
  const seen = requests.flatMap((request, index) =>
    seenRequest(survey, gates, request, failures.filter((it) => it.request === index), () => entryAt(request.line)) ??
      []
  );
  const cause = failures.find(({ level }) => level === "block");
  const isWhole = requests.length > 0 && requests.every(({ status }) => status !== undefined);
  return stamped(survey, {
    key: `run ${testKey(result)}`,
    source: "run",
    test: path,
    row: result.row?.line,
    failed: result.status !== "passed" || undefined,
    stopped: isWhole ? undefined : cause ? detailOf(cause) : "the request is skipped",
    unreachable: cause?.kind === "connection" && requests.every(({ status }) => status === undefined) || undefined,
    requests: seen,
  }, at);
}

function seenRequest(
  { rows, redactor }: Survey,
  applied: Gate[],
  { line, method, url, status, gates }: RequestResult,
  failures: Failure[],
  entryOf: () => Entry | undefined,
): SeenRequest | undefined {
  const path = rows.pathIn(url);
  if (status === undefined || path === undefined) return undefined;
  const documented = rows.find(method, path);
  const seen: SeenRequest = { line, method, path, digest: rows.digestOf(documented), passed: [], others: [] };
  const own = failures.find(({ kind }) => kind === "assert");
  const entry = documented && !own && status < 300 ? undefined : entryOf();
  const expected = entry && statusExpectedBy(entry);
  if (!documented && entry) seen.route = strayRoute(entry, (text) => redactor.redact(text));
  const row = documented ?? (seen.route === undefined ? undefined : rows.stray(method, seen.route));
  if (!row) return seen;

  // A refusal that the test would merely have let pass was not what it set out to show.
  const isMeant = status < 300 || (expected !== undefined && (status < 400) === (expected < 400));
  const aim = own ? aimOf(row, expected) : isMeant ? aimOf(row, status) : undefined;
  if (aim && own) seen.others.push({ property: aim, result: "fail", detail: detailOf(own) });
  else if (aim) seen.passed.push(aim);

  for (const { rule_id, outcome, reason = "" } of gates) {
    const gate = applied.find(({ info }) => info.id === rule_id);
    if (!gate) continue;
    const property = propertyOf(gate);
    const failure = failures.find((it) => it.rule_id === rule_id);
    if (outcome === "not_exercised") seen.others.push({ property, result: "unjudged", detail: reason });
    else if (outcome !== "passed") {
      const detail = `${failure ? detailOf(failure) : `Gate ${rule_id} failed`}${
        outcome === "waived" ? " (waived)" : ""
      }`;
      seen.others.push({ property, result: "fail", detail });
    } else if (property !== CONTRACT || aimOf(row, status) === HAPPY) seen.passed.push(property);
  }
  return seen;
}

/** The path as written, unless the test expects there to be no such route. */
export function strayRoute(entry: Entry, redact: (text: string) => string): string | undefined {
  const [route, expected] = [pathOf(writtenOf(entry.request.start.url)), statusExpectedBy(entry)];
  return route === undefined || expected === 404 || expected === 405 ? undefined : redact(route);
}
