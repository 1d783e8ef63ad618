// The requests below `# entroping: cleanup=always`, which are sent even when Hurl has stopped the file before them.
import type { HurlFileResult } from "../hurl/output.ts";
import type { FileEnd } from "../hurl/runner.ts";
import type { Variables } from "../suite/environment.ts";
import type { Observation } from "./observe.ts";
import type { RunnableTest } from "./prepare.ts";
import { capturesIn } from "./setup.ts";

export interface Resumption {
  /** Counted from 1, as Hurl does. */
  fromEntry: number;
  variables: Variables;
}

/** Nothing when the file has no clean-up, or got through it. */
export function resumptionOf({ plan, metadata }: RunnableTest, end: FileEnd, given: Variables): Resumption | undefined {
  const line = metadata.lines.get("cleanup");
  if (line === undefined || end.kind !== "ran") return undefined;
  const { success, entries }: HurlFileResult = JSON.parse(end.json);
  const reached = entries.at(-1)?.index ?? 0;
  const fromEntry = plan.requests.findIndex((request, at) => request.line > line && at >= reached) + 1;
  if (success || fromEntry === 0 || !entries.some(({ calls }) => calls.length > 0)) return undefined;
  const variables = new Map([...given, ...plan.own]);
  // What the file did not get to set must stay unset: a default of that name would name somebody else's object.
  for (const { sets, captures } of plan.requests) {
    for (const name of [...sets.map(([name]) => name), ...captures.map(({ name }) => name)]) {
      variables.delete(String(name));
    }
  }
  return { fromEntry, variables: new Map([...variables, ...capturesIn(end.json)]) };
}

/** Puts the requests that the clean-up sent, and their gates, in the place of those that the file never reached. */
export function addCleanup(observation: Observation, cleanup: Observation): void {
  for (const [sentAt, request] of cleanup.requests.entries()) {
    const at = observation.requests.findIndex(({ line, status }) => line === request.line && status === undefined);
    if (request.status === undefined || at === -1) continue;
    observation.requests[at] = request;
    observation.checks = [
      ...observation.checks.filter((check) => check.request !== at),
      ...cleanup.checks.filter((check) => check.request === sentAt).map((check) => ({ ...check, request: at })),
    ];
  }
}
