import type { Block } from "../document/blocks.ts";
import type { DriftReport } from "../drift/formats.ts";
import type { Problem } from "../problems/problem.ts";
import type { RunCompleted, RunEvent, RunPlanned, RunStarted, TestSelected } from "./events.ts";
import { isFailing, type Outcome, type TestResult } from "./result.ts";

export type OutcomeCounts = Record<Outcome, number>;

/** Everything known about a run so far. */
export interface RunState {
  started?: RunStarted;
  planned?: RunPlanned;
  selected: TestSelected[];
  /** By the test's index in `selected`. */
  results: (TestResult | undefined)[];
  /** The index of the test that each lane is running. */
  lanes: (number | null)[];
  counts: { finished: number; passed: number; failed: number; skipped: number };
  /** Per gate id, how its checks of single requests ended. A gate that matched no request is absent. */
  gateCounts: Map<string, OutcomeCounts>;
  notices: Problem[];
  drift?: DriftReport;
  artifacts: string[];
  /** What the run is waiting for, until the next result. */
  waiting?: string;
  noMatch?: string;
  problems: Problem[];
  completed?: RunCompleted;
  /** The count of the evidence map. No event carries it: it is made once the verdict is out. */
  evidence?: Block[];
}

export const NO_RUN: RunState = {
  selected: [],
  results: [],
  lanes: [],
  counts: { finished: 0, passed: 0, failed: 0, skipped: 0 },
  gateCounts: new Map(),
  notices: [],
  artifacts: [],
  problems: [],
};

/** Pure. It takes events by the batch so that a large run's lists are copied once per batch, not once per event. */
export function foldRun(previous: RunState, events: RunEvent[]): RunState {
  const state: RunState = {
    ...previous,
    selected: events.some(({ event }) => event === "test_selected") ? previous.selected.slice() : previous.selected,
    results: previous.results.slice(),
    lanes: previous.lanes.slice(),
    counts: { ...previous.counts },
    gateCounts: new Map([...previous.gateCounts].map(([id, counts]) => [id, { ...counts }])),
  };
  for (const event of events) {
    switch (event.event) {
      case "run_started":
        state.started = event;
        break;
      case "run_planned":
        state.planned = event;
        break;
      case "test_selected":
        state.selected.push(event);
        state.results.push(undefined);
        break;
      case "notice": {
        const { event: _, ...notice } = event;
        state.notices = [...state.notices, notice];
        break;
      }
      case "run_waiting":
        state.waiting = event.message;
        break;
      case "lane_changed":
        state.lanes[event.lane] = event.index;
        break;
      case "test_result":
        state.results[event.index] = event.result;
        state.waiting = undefined;
        count(state, event.result);
        break;
      case "result_revised":
        state.results[event.index] = event.result;
        break;
      case "drift_compared":
        state.drift = event.report;
        break;
      case "artifact_written":
        state.artifacts = [...state.artifacts, event.path];
        break;
      case "selection_no_match":
        state.noMatch = event.message;
        break;
      case "run_error":
        state.problems = event.problems;
        break;
      case "run_completed":
        state.completed = event;
        state.lanes = [];
    }
  }
  return state;
}

function count({ counts, gateCounts }: RunState, result: TestResult): void {
  counts.finished++;
  counts[isFailing(result.status) ? "failed" : result.status === "passed" ? "passed" : "skipped"]++;
  countOutcomes(gateCounts, result);
}

export function countOutcomes(gateCounts: RunState["gateCounts"], { requests }: TestResult): void {
  for (const { gates } of requests) {
    for (const { rule_id, outcome } of gates) {
      const outcomes = gateCounts.get(rule_id) ?? { passed: 0, failed: 0, waived: 0, not_exercised: 0 };
      outcomes[outcome]++;
      gateCounts.set(rule_id, outcomes);
    }
  }
}

export function finishedResults(state: RunState): TestResult[] {
  return state.results.filter((result) => result !== undefined);
}

/** A run in which every test was skipped has proved nothing, so it does not pass. Of shards, the merged run is judged. */
export function hasPassed({ counts, planned, selected, results }: RunState): boolean {
  if (counts.failed > 0 || planned?.shard || selected.length === 0) return counts.failed === 0;
  const hasTests = selected.some(({ phase }) => !phase);
  return results.some((result) => result?.status === "passed" && !(hasTests && result.phase));
}

export function hasTeardown({ selected, completed }: RunState): boolean {
  return !completed && selected.at(-1)?.phase === "teardown";
}
