import { startDrift } from "../drift/drift.ts";
import { namedFiles, readNamed } from "../platform/named_files.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import type { ReportFormat } from "../project/layout.ts";
import { foldRun, NO_RUN, type RunState } from "../run/state.ts";
import { mergeShards } from "./merge.ts";
import { runArtifacts, writeArtifacts } from "./run_reports.ts";
import { eventsOf, parseRunReport, REPORT_SIZE_LIMIT } from "./stored_run.ts";

/** Makes the merged shards the project's latest run. In a folder, the JSON files that are not a shard's are passed over. */
export async function mergeReports(
  files: ProjectFiles,
  paths: string[],
  cwd: string,
  formats: ReportFormat[],
): Promise<RunState> {
  const shards = paths.flatMap((path) => namedFiles(path, cwd, ".json")).flatMap((file) => {
    const source = readNamed(file, cwd, REPORT_SIZE_LIMIT);
    // What is left of a report may end before it says that it is a shard's.
    const isCutShort = !/[}\]]/.test(source.trimEnd().slice(-1));
    return paths.includes(file) || isCutShort || source.includes('"split_sha256"')
      ? { file, report: parseRunReport(source, file) }
      : [];
  });
  const merged = mergeShards(shards);
  const state = foldRun(NO_RUN, eventsOf(merged));
  const all = [...new Set(["json" as const, ...formats])];
  const compared = all.includes("drift") ? (await startDrift(files)).conclude(state) : undefined;
  const artifacts = [...runArtifacts(state, all, merged.summary.duration_ms), ...compared?.artifacts ?? []];
  return foldRun({ ...state, drift: compared?.report }, writeArtifacts(files, artifacts));
}
