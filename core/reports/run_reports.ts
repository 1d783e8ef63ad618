import type { Block } from "../document/blocks.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import { LATEST_RUN, REPORT_FILES, type ReportFormat } from "../project/layout.ts";
import type { ArtifactWritten } from "../run/events.ts";
import type { RunState } from "../run/state.ts";
import { renderJson } from "./json.ts";
import { renderJunit } from "./junit.ts";
import { renderRunPage } from "./run_page.ts";
import { runReport } from "./run_report.ts";

export interface Artifact {
  path: string;
  type: ArtifactWritten["artifact_type"];
  /** Without it, an earlier run's file is removed, since it would pass for this run's. */
  text?: string;
}

/** The latest-run file, and each requested report but drift's. */
export function runArtifacts(
  state: RunState,
  formats: ReportFormat[],
  durationMs: number,
  evidence?: Block[],
): Artifact[] {
  const report = runReport(state, new Date(), durationMs);
  const json = renderJson(report);
  const renderers = {
    json: () => json,
    junit: () => renderJunit(report),
    html: () => renderRunPage(report, state, evidence),
  };
  return [
    { path: LATEST_RUN, type: "latest-run", text: json },
    ...formats.filter((format) => format !== "drift").map((format): Artifact => ({
      path: REPORT_FILES[format],
      type: `${format}-report`,
      text: renderers[format](),
    })),
  ];
}

/** Writes them all, with the `state` files, or none. */
export function writeArtifacts(
  files: ProjectFiles,
  artifacts: Artifact[],
  state: [string, string][] = [],
): ArtifactWritten[] {
  const written = artifacts.filter(({ text }) => text !== undefined);
  files.write([...written.map(({ path, text = "" }): [string, string] => [path, text]), ...state]);
  for (const { path, text } of artifacts) if (text === undefined && files.kindOf(path)) files.remove(path);
  return written.map(({ path, type }) => ({ event: "artifact_written", path, artifact_type: type }));
}
