import type { AuditReport } from "../../core/openapi/audit.ts";
import type { BuildPlan, BuildProgress } from "../../core/openapi/build.ts";
import type { Problem } from "../../core/problems/problem.ts";

export type Decision = "accepted" | "rejected";

export interface Architect {
  coverage?: { report: AuditReport; problems?: undefined } | { report?: undefined; problems: Problem[] };
  /** Present while tests are being generated. */
  progress?: BuildProgress;
  proposal?: { plan: BuildPlan; problems?: undefined } | { plan?: undefined; problems: Problem[] };
  /** By the path of a proposed change. */
  decisions: ReadonlyMap<string, Decision>;
}

export const IDLE_ARCHITECT: Architect = { decisions: new Map() };
