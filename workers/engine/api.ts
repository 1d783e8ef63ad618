import type { ProjectUpdate } from "../../core/live/updates.ts";
import type { RunRequest } from "../../core/suite/selection.ts";

export interface Engine {
  /** Never resolves. The events of runs arrive here too. */
  follow(onUpdate: (update: ProjectUpdate) => void): Promise<void>;
  run(request: RunRequest): Promise<void>;
  cancel(): Promise<void>;
}
