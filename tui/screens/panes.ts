import type { Pane } from "../page.ts";
import { coveragePage } from "./architect/coverage.ts";
import { sessionsPage } from "./capture/sessions.ts";
import { evidencePage } from "./evidence/evidence.ts";
import { causesPage } from "./failures/causes.ts";
import { gatesPage } from "./gates/gates.ts";
import { overviewPage } from "./overview/overview.ts";
import { reportsPage } from "./reports/reports.ts";
import { runsPage } from "./runs/runs.ts";

/** In the order of their number keys. */
export const PANES: Pane[] = [
  { name: "Overview", route: overviewPage },
  { name: "Runs", route: runsPage },
  { name: "Failures", route: causesPage },
  { name: "Gates", route: gatesPage },
  { name: "Architect", route: coveragePage },
  { name: "Capture", route: sessionsPage },
  { name: "Reports", route: reportsPage },
  { name: "Evidence", route: evidencePage },
];
