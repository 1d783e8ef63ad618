// The requests below `# entroping: cleanup=always`, which are sent even when Hurl has stopped the file before them.
import { type HurlFileResult, parseMessage } from "../hurl/output.ts";
import type { FileEnd } from "../hurl/runner.ts";
import type { Variables } from "../suite/environment.ts";
import { type Observation, type OwnVariables, placed, sourceLine, withOptionVariables } from "./observe.ts";
import type { RunnableTest } from "./prepare.ts";
import type { Failure } from "./result.ts";
import { capturesByAttempt } from "./setup.ts";

export interface Resumption {
  /** Counted from 1, as Hurl does. */
  fromEntry: number;
  variables: Variables;
}

const WARNING = { level: "warn", title: "Clean-up failed", hint: "What the test created may still be there." } as const;

/** Nothing when the file has no clean-up, or got through it. */
export function resumptionOf({ plan, metadata }: RunnableTest, end: FileEnd, given: Variables): Resumption | undefined {
  const line = metadata.lines.get("cleanup");
  if (line === undefined || end.kind !== "ran") return undefined;
  const { success, entries }: HurlFileResult = JSON.parse(end.json);
  const reached = entries.at(-1)?.index ?? 0;
  const fromEntry = plan.requests.findIndex((request, at) => request.line > line && at >= reached) + 1;
  if (success || fromEntry === 0 || !entries.some(({ calls }) => calls.length > 0)) return undefined;

  const variables = new Map([...given, ...plan.own]);
  const captures = capturesByAttempt(end.json);
  let own: OwnVariables;
  for (const [at, { index, calls }] of entries.entries()) {
    for (const request of plan.requests.slice(entries[at - 1]?.index ?? 0, index)) {
      own = withOptionVariables(own, request, { variables });
    }
    // A refusal made nothing, so an id in it is that of somebody else's object.
    const isRefused = index === reached && (calls.at(-1)?.response.status ?? 0) >= 300;
    if (!isRefused) own = new Map([...own ?? [], ...captures[at] ?? []]);
  }
  // What the file did not get to set must stay unset: a default of that name would name somebody else's object.
  for (const { sets, captures } of plan.requests) {
    for (const name of [...sets.map(([name]) => name), ...captures.map(({ name }) => name)]) {
      variables.delete(String(name));
    }
  }
  for (const [name, value] of own ?? []) if (value) variables.set(name, value);
  return { fromEntry, variables };
}

/**
 * Puts the requests that the clean-up sent, and their gates, in the place of those that the file never reached, and
 * warns of those that failed.
 */
export function addCleanup(observation: Observation, cleanup: Observation, test: RunnableTest, end: FileEnd): void {
  for (const [sentAt, request] of cleanup.requests.entries()) {
    const at = observation.requests.findIndex(({ line, status }) => line === request.line && status === undefined);
    if (request.status === undefined || at === -1) continue;
    // Where several requests fail, the response that Hurl printed may be another's.
    observation.requests[at] = { ...request, response: undefined };
    const exchange = cleanup.exchanges.get(sentAt);
    if (exchange) observation.exchanges.set(at, exchange);
    observation.checks = [
      ...observation.checks.filter((check) => check.request !== at),
      ...cleanup.checks.filter((check) => check.request === sentAt).map((check) => ({ ...check, request: at })),
    ];
  }
  const warnings = end.kind === "ran"
    ? warningsIn(end.json, test, observation)
    : cleanup.failures.map(({ kind, title }) => ({ ...WARNING, kind, detail: title }));
  observation.failures.push(...warnings);
}

/** None for a request that was left out, or that found nothing to delete. A gate reports its own failure. */
function warningsIn(json: string, test: RunnableTest, { requests }: Observation): Failure[] {
  const { entries }: HurlFileResult = JSON.parse(json);
  const lastAttempts = entries.filter(({ index }, at) => entries[at + 1]?.index !== index);
  return lastAttempts.flatMap(({ index, calls, asserts, captures, curl_cmd }): Failure[] => {
    const planned = test.plan.requests[index - 1];
    const status = calls.at(-1)?.response.status;
    if (!planned || curl_cmd === "curl" || status === 404 || status === 410) return [];
    const { line } = planned;
    const request = requests.findLastIndex((it) => it.line === line);
    const warning: Failure = { ...WARNING, kind: "assert", line, source: sourceLine(test.source, line), request };
    if (status === undefined) return [{ ...warning, kind: "connection", detail: "the request got no response" }];
    const failed = asserts.filter(({ success }) => !success).map(({ message }) =>
      placed(test, parseMessage(message ?? ""))
    ).find(({ line }) => line !== undefined);
    if (failed) return [{ ...warning, ...failed, ...WARNING, column: undefined }];
    return captures.length < planned.captures.length ? [{ ...warning, detail: "a capture was not made" }] : [];
  });
}
