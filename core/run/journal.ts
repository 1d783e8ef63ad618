import { showPresence } from "../platform/presence.ts";
import type { GrowingFile, ProjectFiles } from "../platform/project_files.ts";
import { EVENT_LOG, RUN_PRESENCE } from "../project/layout.ts";
import type { RunEvent } from "./events.ts";
import type { TestResult } from "./result.ts";
import { foldRun, NO_RUN, type RunState } from "./state.ts";

export type RunListener = (state: RunState, events: RunEvent[]) => void;

const BATCH_MS = 50;

/** A run's event stream: gathers events into batches, folds them, logs them and tells the listener. */
export class Journal {
  #state = NO_RUN;
  #pending: RunEvent[] = [];
  #timer?: ReturnType<typeof setTimeout>;
  readonly #batches: { timestamp: string; events: RunEvent[] }[] = [];
  #log?: GrowingFile;
  #presence?: Disposable;
  /** Why the log could not be written. The stream goes on without it, so that the run can end in order. */
  logError?: unknown;

  constructor(private files: ProjectFiles, private listener: RunListener, private onLogError: () => void) {
    this.#whileLogging(() => {
      this.#presence = showPresence(files, RUN_PRESENCE);
      this.#log = files.startGrowing(EVENT_LOG);
    });
  }

  emit(event: RunEvent): void {
    this.#pending.push(event);
    this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  flush(): RunState {
    clearTimeout(this.#timer);
    const batch = { timestamp: new Date().toISOString(), events: this.#pending };
    this.#timer = undefined;
    this.#pending = [];
    if (batch.events.length === 0) return this.#state;
    this.#batches.push(batch);
    this.#whileLogging(() => this.#log?.append(logLines(batch.events, batch.timestamp)));
    this.#tell(batch.events);
    return this.#state;
  }

  /** Replaces results already emitted, in the state and in the log. `revise` returns the same object for no change. */
  reviseResults(revise: (result: TestResult) => TestResult): void {
    this.flush();
    const revisions: RunEvent[] = [];
    for (const { events } of this.#batches) {
      for (const [at, event] of events.entries()) {
        if (event.event !== "test_result") continue;
        const result = revise(event.result);
        if (result === event.result) continue;
        events[at] = { ...event, result };
        revisions.push({ ...event, event: "result_revised", result });
      }
    }
    if (revisions.length === 0) return;
    this.#tell(revisions);
    this.#log?.close();
    this.#log = undefined;
    this.#whileLogging(() => {
      this.#log = this.files.startGrowing(EVENT_LOG);
      for (const { events, timestamp } of this.#batches) this.#log.append(logLines(events, timestamp));
    });
  }

  close(): void {
    this.#log?.close();
    this.#log = undefined;
    this.#presence?.[Symbol.dispose]();
  }

  #tell(events: RunEvent[]): void {
    this.#state = foldRun(this.#state, events);
    this.listener(this.#state, events);
  }

  #whileLogging(act: () => void): void {
    try {
      act();
    } catch (error) {
      this.logError ??= error;
      this.onLogError();
    }
  }
}

function logLines(events: RunEvent[], timestamp: string): string {
  const head = `{"schema_version":"entroping.run-events.v1","timestamp":"${timestamp}",`;
  let lines = "";
  for (const event of events) {
    const fields = event.event === "test_result"
      ? { event: event.event, index: event.index, ...event.result, stdout_truncated: false, stderr_truncated: false }
      : event;
    lines += `${head}${JSON.stringify(fields).slice(1)}\n`;
  }
  return lines;
}

/** Nothing for a line that is damaged. */
export function parseLogLine(line: string): RunEvent | undefined {
  try {
    const { schema_version: _, timestamp: __, ...fields } = JSON.parse(line);
    const { event, index, ...result } = fields;
    return event === "test_result" ? { event, index, result } : fields;
  } catch {
    return undefined;
  }
}
