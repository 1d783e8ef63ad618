import type { RunPorts } from "../../run/run.ts";
import type { RunRequest } from "../../suite/selection.ts";
import type { AuditedTest } from "./stored.ts";

/** The shape of `auditStrength`, which runs the selection once and stores what it finds. Nothing after a cancel. */
export type AuditStrength = (
  request: RunRequest & { minScore?: number },
  ports: RunPorts,
  signal: AbortSignal,
  tell?: (activity: string) => void,
) => Promise<{ tests: AuditedTest[] } | undefined>;
