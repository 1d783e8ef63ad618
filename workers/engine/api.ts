import type { ProjectUpdate } from "../../core/live/updates.ts";
import type { AuditReport } from "../../core/openapi/audit.ts";
import type { BuildPlan, BuildProgress } from "../../core/openapi/build.ts";
import type { RunRequest } from "../../core/suite/selection.ts";

export interface Engine {
  /** Never resolves. The events of runs arrive here too. */
  follow(onUpdate: (update: ProjectUpdate) => void): Promise<void>;
  run(request: RunRequest): Promise<void>;
  cancel(): Promise<void>;
  audit(): Promise<AuditReport>;
  /** Writes nothing. */
  propose(onProgress: (progress: BuildProgress) => void): Promise<BuildPlan>;
  /** Makes the latest proposal's changes to these files. */
  accept(paths: string[]): Promise<void>;
}
