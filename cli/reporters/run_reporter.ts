import { type Block, type Inline, paragraph, toned } from "../../core/document/blocks.ts";
import { counted } from "../../core/document/wording.ts";
import { describeRequest } from "../../core/reports/failure_document.ts";
import { progressBar, progressFigures, resultLine } from "../../core/reports/run_summary.ts";
import type { RunEvent } from "../../core/run/events.ts";
import { isFailing, testName, type TestResult } from "../../core/run/result.ts";
import { NO_RUN, type RunState } from "../../core/run/state.ts";
import type { Output } from "../output.ts";
import { LiveArea } from "./live_area.ts";
import { runEnding } from "./run_ending.ts";

/** A larger run lists only its first failing tests, and otherwise shows progress. */
const MOST_LISTED = 50;
const MOST_LISTED_FAILURES = 10;
const FRAME_MS = 100;
const PLAIN_PROGRESS_MS = 10_000;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

/** Shows a run as it goes. Until the end it prints nothing from a request, since a later test may reveal a secret. */
export class RunReporter {
  readonly #area: LiveArea;
  readonly #startedAt = performance.now();
  #state = NO_RUN;
  #timer?: ReturnType<typeof setInterval>;
  #nextToList = 0;
  #listedFailures = 0;

  constructor(private output: Output, private verbose: boolean) {
    this.#area = new LiveArea(output);
  }

  update(state: RunState, events: RunEvent[]): void {
    this.#state = state;
    const blocks: Block[] = [];
    if (events.some(({ event }) => event === "run_planned") && state.selected.length > 0) {
      blocks.push(paragraph(...heading(state)), paragraph());
      this.#timer = this.output.live
        ? setInterval(() => this.#area.update([], this.#footer()), FRAME_MS)
        : setInterval(() => this.output.print(paragraph(...this.#progress())), PLAIN_PROGRESS_MS);
    }
    for (const it of events) if (it.event === "run_waiting") blocks.push(paragraph(toned("warn", it.message)));
    blocks.push(...this.#newResults(state, events).map((result) => paragraph(...resultLine(result))));
    if (!state.completed) return this.#area.update(blocks, this.#footer());
    clearInterval(this.#timer);
    if (this.verbose) blocks.push(...state.results.flatMap((result) => result ? requestsOf(result) : []));
    const hasList = this.#nextToList > 0 || this.#listedFailures > 0;
    this.#area.update(blocks, []);
    this.output.write(
      runEnding(state, this.verbose, this.output.colour).slice(hasList || !state.selected.length ? 0 : 1),
    );
  }

  /** A short run lists every test, in input order whichever lane ends first. */
  #newResults({ selected, results, completed }: RunState, events: RunEvent[]): TestResult[] {
    if (selected.length > MOST_LISTED) {
      const failures = events.flatMap((it) =>
        it.event === "test_result" && isFailing(it.result.status) ? it.result : []
      )
        .slice(0, MOST_LISTED_FAILURES - this.#listedFailures);
      this.#listedFailures += failures.length;
      return failures;
    }
    const from = this.#nextToList;
    while (this.#nextToList < selected.length && (results[this.#nextToList] || completed)) this.#nextToList++;
    return results.slice(from, this.#nextToList).filter((result) => result !== undefined);
  }

  #progress(): Inline {
    return progressFigures(this.#state, performance.now() - this.#startedAt);
  }

  #footer(): Inline[] {
    const { selected, lanes } = this.#state;
    if (selected.length === 0) return [];
    const spinner = SPINNER[Math.floor(performance.now() / FRAME_MS) % SPINNER.length];
    const running = lanes.flatMap((index) =>
      index === null ? [] : [[toned("accent", `${spinner} `), testName(selected[index] ?? { path: "" })]]
    );
    return [[...progressBar(this.#state), " ", ...this.#progress()], ...running];
  }
}

function heading({ started, planned, selected }: RunState): Inline {
  const facts = [
    `environment ${started?.environment}`,
    counted(selected.length, "test") + (started?.selection === "all tests" ? "" : ` (${started?.selection})`),
    planned?.shard && `shard ${planned.shard.index}/${planned.shard.count}`,
    counted(planned?.gates.length ?? 0, "gate"),
    started?.parallel && counted(planned?.lanes ?? 1, "lane"),
  ];
  return [{ text: planned?.project ?? "", strong: true }, toned("muted", ` · ${facts.filter(Boolean).join(" · ")}`)];
}

function requestsOf(result: TestResult): Block {
  const blocks = result.requests.map((request) => {
    const outcomes = request.gates.map(({ rule_id, outcome }) => `${rule_id} ${outcome.replace("_", " ")}`);
    return paragraph(
      toned("muted", `${request.line}: `),
      describeRequest(request),
      toned("muted", `  ${outcomes.join(", ")}`),
    );
  });
  return { kind: "section", title: resultLine(result), blocks };
}
