import { isAnyonePresent } from "../platform/presence.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import { Tail } from "../platform/tail.ts";
import { EVENT_LOG, RUN_PRESENCE } from "../project/layout.ts";
import { BROKEN_OFF, type RunEvent } from "../run/events.ts";
import { parseLogLine } from "../run/journal.ts";

const ABANDONED = { message: "the run in another terminal was killed before its end", hint: "Run the tests again." };

/** Reads the runs of other processes from the event log. */
export class LogFollower implements Disposable {
  readonly #tail: Tail;
  #isFollowing = false;
  /** What the log holds at first is old news, unless its run is still going. */
  #isOld?: boolean;

  /** `isKnown` tells the runs that need not be read. */
  constructor(private files: ProjectFiles, private isKnown: (runId: string) => boolean) {
    this.#tail = new Tail(files, EVENT_LOG);
  }

  get isFollowing(): boolean {
    return this.#isFollowing;
  }

  /** Batches of the events logged since the last call. A run whose process has died is given its ending. */
  *read(): Generator<RunEvent[]> {
    // Asked first, so that a run that ends while we read is not taken for dead.
    const isAlive = isAnyonePresent(this.files, RUN_PRESENCE);
    this.#isOld ??= !isAlive;
    for (let lines; (lines = this.#tail.next());) {
      const events = lines.flatMap((line) => this.#accept(line) ?? []);
      if (events.length > 0) yield events;
    }
    this.#isOld = false;
    if (!this.isFollowing || isAlive || isAnyonePresent(this.files, RUN_PRESENCE)) return;
    this.#isFollowing = false;
    yield [
      { event: "run_error", error_type: "problem", message: ABANDONED.message, problems: [ABANDONED] },
      BROKEN_OFF,
    ];
  }

  #accept(line: string): RunEvent | undefined {
    if (this.#isOld || (!this.isFollowing && !line.includes('"event":"run_started"'))) return undefined;
    const event = parseLogLine(line);
    if (event?.event === "run_started") {
      this.#isFollowing = Boolean(event.run_id) && !this.isKnown(event.run_id);
    }
    if (!this.isFollowing) return undefined;
    if (event?.event === "run_completed") this.#isFollowing = false;
    return event;
  }

  [Symbol.dispose](): void {
    this.#tail[Symbol.dispose]();
  }
}
