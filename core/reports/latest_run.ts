import type { ProjectFiles } from "../platform/project_files.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { EVENT_LOG, LATEST_RUN, REPORT_FILES } from "../project/layout.ts";
import { parseLogLine } from "../run/journal.ts";
import { foldRun, NO_RUN, type RunState } from "../run/state.ts";
import { readSource, type ReportPorts } from "./report.ts";
import { eventsOf, parseRunReport, REPORT_SIZE_LIMIT, type StoredRun } from "./stored_run.ts";

export interface RunFile {
  file: string;
  source: string;
  run: StoredRun;
  /** From `requireRun`: says so, if a later run left no results. */
  outdated?: string;
}

export const NO_RUN_YET: Problem = {
  message: `there is no run to report on: ${LATEST_RUN} does not exist`,
  hint: "Start with: entroping run",
};

export function namedRun(ports: ReportPorts, file: string): RunFile {
  const source = readSource(ports, file);
  return { file, source, run: parseRunReport(source, file) };
}

/** The latest run that reached its end. A job that only fetched `reports/` has the JSON report alone. */
export function latestRun(files: ProjectFiles): RunFile | undefined {
  let latest: RunFile | undefined;
  for (const file of [LATEST_RUN, REPORT_FILES.json]) {
    const source = files.readIfPresent(file, REPORT_SIZE_LIMIT);
    if (source === undefined || source === latest?.source) continue;
    const run = parseRunReport(source, file);
    if (!latest || Date.parse(run.generated_at) > Date.parse(latest.run.generated_at)) latest = { file, source, run };
  }
  return latest;
}

export function requireRun(files: ProjectFiles): RunFile {
  const latest = latestRun(files);
  if (!latest) throw new ProblemError(NO_RUN_YET);
  const cause = unreportedRun(files, latest.run.generated_at)?.problems[0]?.message;
  return { ...latest, outdated: cause && `these results are out of date, and the latest run left none: ${cause}` };
}

/** A run that began after `time` and wrote no report, so that the stored results are not those of the latest attempt. */
export function unreportedRun(
  files: ProjectFiles,
  time = "",
): { problems: Problem[]; isHarmless: boolean } | undefined {
  const log = files.readIfPresent(EVENT_LOG, REPORT_SIZE_LIMIT) ?? "";
  const began = /"started_at": ?"([^"]+)"/.exec(log.slice(0, log.indexOf("\n")))?.[1];
  if (!began || Date.parse(began) <= Date.parse(time) || log.includes('"artifact_type":"latest-run"')) return undefined;
  const { problems, noMatch, completed } = foldRun(NO_RUN, log.split("\n").flatMap((line) => parseLogLine(line) ?? []));
  const message = noMatch ?? (completed ? "it was cancelled" : "it has not ended");
  return { problems: problems.length > 0 ? problems : [{ message }], isHarmless: completed?.exit_code === 0 };
}

export function stateOf(run: StoredRun): RunState {
  return foldRun(NO_RUN, eventsOf(run));
}

/** Whether the text of another report names this run. */
export function isOfRun(source: string, { run_id, generated_at }: StoredRun): boolean {
  return source.includes(run_id || generated_at);
}

export function describeRun({ environment, selection, generated_at, shard }: StoredRun): string {
  const time = new Date(generated_at).toJSON()?.slice(0, 16).replace("T", " ");
  return [
    `environment ${environment}`,
    selection,
    shard && `shard ${shard.index}/${shard.count}`,
    time && `${time} UTC`,
  ]
    .filter(Boolean).join(" · ");
}
