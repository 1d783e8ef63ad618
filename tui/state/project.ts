import type { ProjectFacts, ProjectUpdate, RunOrigin } from "../../core/live/updates.ts";
import type { GateInfo } from "../../core/policy/gate.ts";
import type { Problem } from "../../core/problems/problem.ts";
import type { RunEvent } from "../../core/run/events.ts";
import type { TestResult } from "../../core/run/result.ts";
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
  /** By path. A run replaces only the results of its own tests, so rerunning one keeps the rest in view. */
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
      for (const path of action.everything ? results.keys() : action.tests) {
        const known = results.get(path);
        if (known) results.set(path, { ...known, isOutdated: true });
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
      const { counts: { finished: total, passed, failed } } = project.run;
      const end: RunEvent = {
        event: "run_completed",
        status: "error",
        exit_code: 1,
        duration_ms: 0,
        total,
        passed,
        failed,
      };
      const run = action.problems && isRunning(project) ? foldRun(project.run, [end]) : project.run;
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
  for (const result of arrived) results.set(result.path, { result, runId, startedAt, gates, isOutdated: false });
  return { ...project, run, origin, results, resultsEnvironment: environment };
}

function withoutDeletedTests(project: Project, before: Project): Project {
  if (project.tests === before.tests || !before.tests || project.results.size === 0) return project;
  const present = new Set(project.tests?.map(({ path }) => path));
  const results = new Map(project.results);
  for (const { path } of before.tests) if (!present.has(path)) results.delete(path);
  return { ...project, results };
}
