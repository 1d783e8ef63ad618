// The reports of a project that is kept open.
import { type Block, paragraph, toned } from "../document/blocks.ts";
import { promoteBaselines, type Promotion } from "../drift/baselines.ts";
import { type DriftReport, parseDriftReport } from "../drift/formats.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import { ProblemError } from "../problems/problem.ts";
import { DRIFT_BASELINE, DRIFT_CANDIDATE, DRIFT_REPORT } from "../project/layout.ts";
import { READY_REPORTS } from "../reports/catalog.ts";
import { type Format, type ReportKind, type ReportPorts, writeReport } from "../reports/report.ts";
import { REPORT_SIZE_LIMIT } from "../reports/stored_run.ts";

/** Every frame lays out all that a page shows. */
const MOST_LINES = 300;

export type ReportName = keyof typeof READY_REPORTS;
export type ListedReport = { name: ReportName } & Pick<ReportKind, "title" | "formats">;

export interface DriftView {
  report?: DriftReport;
  candidate: "none" | "waiting" | "promoted";
}

export function listReports(): ListedReport[] {
  return Object.entries(READY_REPORTS).map(([name, { title, formats }]) => ({
    name: name as ReportName,
    title,
    formats,
  }));
}

export async function showReport(name: ReportName, ports: ReportPorts): Promise<Block[]> {
  return shortened((await READY_REPORTS[name].make(ports, {})).blocks());
}

/** Gives the path. `test` narrows the bug report. */
export async function saveReport(
  name: ReportName,
  options: { format?: Format; test?: string },
  ports: ReportPorts,
): Promise<string> {
  const kind: ReportKind = READY_REPORTS[name];
  return writeReport(ports.files, kind, await kind.make(ports, options), options);
}

export function lookAtDrift(files: ProjectFiles): DriftView {
  const [source, candidate, baseline] = [DRIFT_REPORT, DRIFT_CANDIDATE, DRIFT_BASELINE].map((path) =>
    files.readIfPresent(path, REPORT_SIZE_LIMIT)
  );
  return {
    report: source === undefined ? undefined : parseDriftReport(source, DRIFT_REPORT),
    candidate: candidate === undefined ? "none" : candidate === baseline ? "promoted" : "waiting",
  };
}

/** `runId` is the run whose findings the user has seen. */
export function promoteDrift(files: ProjectFiles, runId: string | undefined): Promotion[] {
  if (lookAtDrift(files).report?.run_id === runId) return promoteBaselines(files, {});
  throw new ProblemError({ message: "another run has replaced the candidate", hint: "Review its findings first." });
}

function shortened(all: Block[]): Block[] {
  let room = MOST_LINES;
  const fit = (blocks: Block[]): Block[] =>
    blocks.flatMap((block): Block[] => {
      const left = room;
      room -= block.kind === "table" || block.kind === "fields" ? block.rows.length : 1;
      if (left <= 0) return [];
      if (block.kind === "table") return [{ ...block, rows: block.rows.slice(0, left) }];
      return [block.kind === "section" ? { ...block, blocks: fit(block.blocks) } : block];
    });
  const shown = fit(all);
  return room >= 0 ? shown : [...shown, paragraph(), paragraph(toned("muted", "… the written report has the rest."))];
}
