import type { ProjectFacts, ProjectUpdate, RunOrigin } from "../../core/live/updates.ts";
import type { GateInfo } from "../../core/policy/gate.ts";
import type { Problem } from "../../core/problems/problem.ts";
import { BROKEN_OFF, type RunEvent } from "../../core/run/events.ts";
import { testKey, type TestResult } from "../../core/run/result.ts";
import { foldRun, NO_RUN, type RunState } from "../../core/run/state.ts";

/** A test's latest result, whichever run it came from. */
export interface KnownResult {
  result: TestResult;
  runId: string;
  startedAt: string;
  /** As they were in that run. */
  gates: GateInfo[];
  /** The test, or something that it depends on, has been saved since. */
  isOutdated: boolean;
}

export interface Project extends ProjectFacts {
  run: RunState;
  origin?: RunOrigin;
  /** By test key. A run replaces only the results of its own tests, so rerunning one keeps the rest in view. */
  results: Map<string, KnownResult>;
  /** The environment that `results` were seen in. */
  resultsEnvironment?: string;
  /** Why the project is no longer being followed. */
  outage?: Problem[];
}

export type ProjectAction = ProjectUpdate | { kind: "outage"; problems?: Problem[] };

export const UNKNOWN_PROJECT: Project = { run: NO_RUN, results: new Map() };

export function isRunning({ run }: Project): boolean {
  return run.started !== undefined && !run.completed;
}

export function foldProject(project: Project, action: ProjectAction): Project {
  switch (action.kind) {
    case "facts":
      return withoutDeletedTests({ ...project, ...action.facts }, project);
    case "saved": {
      const results = new Map(project.results);
      const saved = new Set(action.tests);
      const everything = action.everything || action.environments.includes(project.resultsEnvironment ?? "");
      for (const [key, known] of results) {
        if (everything || saved.has(known.result.path)) results.set(key, { ...known, isOutdated: true });
      }
      // What stopped a run may just have been mended.
      return { ...project, results, run: project.run.completed?.status === "error" ? NO_RUN : project.run };
    }
    case "events": {
      const start = action.events.findLastIndex(({ event }) => event === "run_started");
      if (start <= 0) return withEvents(project, action.origin, action.events);
      const earlier = foldProject(project, { ...action, events: action.events.slice(0, start) });
      return withEvents(earlier, action.origin, action.events.slice(start));
    }
    case "outage": {
      const run = action.problems && isRunning(project) ? foldRun(project.run, [BROKEN_OFF]) : project.run;
      return { ...project, run, outage: action.problems };
    }
  }
}

function withEvents(project: Project, origin: RunOrigin, events: RunEvent[]): Project {
  const run = foldRun(events[0]?.event === "run_started" ? NO_RUN : project.run, events);
  const arrived = events.flatMap((it) => it.event === "test_result" || it.event === "result_revised" ? it.result : []);
  if (arrived.length === 0) return { ...project, run, origin };
  const { run_id: runId = "", started_at: startedAt = "", environment } = run.started ?? {};
  const gates = run.planned?.gates ?? [];
  const results = new Map(environment === project.resultsEnvironment ? project.results : []);
  for (const result of arrived) results.set(testKey(result), { result, runId, startedAt, gates, isOutdated: false });
  if (run.counts.finished === arrived.length && !run.planned?.shard) dropFormerRows(results, run);
  return { ...project, run, origin, results, resultsEnvironment: environment };
}

/** A data file may have lost rows since the results that were known before this run. */
function dropFormerRows(results: Project["results"], { selected }: RunState): void {
  const [paths, keys] = [new Set(selected.map(({ path }) => path)), new Set(selected.map(testKey))];
  for (const [key, { result }] of results) if (paths.has(result.path) && !keys.has(key)) results.delete(key);
}

function withoutDeletedTests(project: Project, before: Project): Project {
  if (project.tests === before.tests || !before.tests || project.results.size === 0) return project;
  const present = new Set(project.tests?.map(testKey));
  const results = new Map(project.results);
  for (const key of before.tests.map(testKey)) if (!present.has(key)) results.delete(key);
  return { ...project, results };
}
