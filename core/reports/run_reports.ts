import { LATEST_RUN, REPORT_FILES, type ReportFormat } from "../project/layout.ts";
import type { RunState } from "../run/state.ts";
import { renderJson } from "./json.ts";
import { renderJunit } from "./junit.ts";
import { renderRunPage } from "./run_page.ts";
import { runReport } from "./run_report.ts";

/** The paths and contents of the latest-run file and of each requested report. */
export function renderRunReports(state: RunState, formats: ReportFormat[], durationMs: number): [string, string][] {
  const report = runReport(state, new Date(), durationMs);
  const json = renderJson(report);
  const renderers = { json: () => json, junit: () => renderJunit(report), html: () => renderRunPage(report, state) };
  return [
    [LATEST_RUN, json],
    ...formats.map((format): [string, string] => [REPORT_FILES[format], renderers[format]()]),
  ];
}
