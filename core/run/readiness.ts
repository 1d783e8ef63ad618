import { clipped, elapsed } from "../document/wording.ts";
import { connectionCause, type HurlFileResult, parseDiagnostics } from "../hurl/output.ts";
import type { FileEnd } from "../hurl/runner.ts";
import { variablesFile } from "../hurl/variables.ts";
import { ProblemError } from "../problems/problem.ts";
import type { Redactor } from "../secrets/redactor.ts";
import type { Venue } from "./execute.ts";
import type { RunPlan } from "./plan.ts";

const PROBE = "GET {{url}}\nHTTP *\n[Asserts]\nstatus < 400\n";
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;
/** With less, the last try could time out and hide what the others saw. */
const LEAST_TRY_MS = 1000;
const SHOWN_BODY = 200;

/** Asks through Hurl until the status is below 400. Resolves to false if cancelled; throws when the time is up. */
export async function awaitReadiness(
  { ready, tests, connection, policy }: RunPlan,
  { hurl, place, redactor, emit }: Venue,
  signal: AbortSignal,
): Promise<boolean> {
  if (!ready || signal.aborted) return !signal.aborted;
  const deadline = performance.now() + ready.timeoutMs;
  const url = redactor.redact(ready.url);
  const position = tests.length;
  await hurl.stage(place.folder, [[position, PROBE]]);
  const batch = {
    ...place,
    connection,
    positions: [position],
    doubtful: [],
    variables: variablesFile(new Map([["url", { text: ready.url, typed: false }]])),
    followRedirects: false,
    keepBodies: false,
  };
  let wake = () => {};
  const stop = () => (wake(), hurl.stop().catch(() => {}));
  signal.addEventListener("abort", stop);
  using _ = { [Symbol.dispose]: () => signal.removeEventListener("abort", stop) };

  for (let pause = FIRST_PAUSE_MS; !signal.aborted; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const left = Math.min(deadline - performance.now(), policy.document.settings.timeout);
    const timeoutMs = Math.round(Math.max(LEAST_TRY_MS, left));
    const ends: FileEnd[] = [];
    const { folder } = await hurl.run({ ...batch, timeoutMs }, (more) => ends.push(...more));
    await hurl.release(folder);
    if (!ends[0]) break;
    const seen = obstacleIn(ends[0], redactor);
    if (!seen) return true;
    if (performance.now() >= deadline) {
      throw new ProblemError({
        message: `${url} was not ready within ${elapsed(ready.timeoutMs)}; last seen: ${seen}`,
        hint: "Start the service, or raise settings.ready.timeout, which is in milliseconds.",
      });
    }
    if (pause === FIRST_PAUSE_MS) {
      emit({ event: "run_waiting", message: `Waiting up to ${elapsed(ready.timeoutMs)} for ${url} (${seen})` });
    }
    await new Promise<void>((resume) => setTimeout(wake = resume, Math.min(pause, deadline - performance.now())));
  }
  return false;
}

/** What the probe met, unless that was a service that is ready. */
function obstacleIn(end: FileEnd, redactor: Redactor): string | undefined {
  if (end.kind !== "ran") return "no answer";
  const { success, entries }: HurlFileResult = JSON.parse(end.json);
  if (success) return undefined;
  const { response = "", error } = parseDiagnostics(end.stderr);
  const status = entries[0]?.calls[0]?.response.status;
  if (status === undefined) return redactor.redact(connectionCause(error) ?? error.title);
  const body = redactor.redact(response.slice(0, 64_000)).split("\n\n").slice(1).join(" ").replace(/\s+/g, " ").trim();
  return `status ${status}${body && `, ${clipped(body, SHOWN_BODY)}`}`;
}
