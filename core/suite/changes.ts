import { posix } from "node:path";
import type { ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import { LOCK_FILE, POLICY_FILE } from "../project/layout.ts";
import { environmentPath } from "./environment.ts";

/** Whether a change to these paths can alter the result of any test at all. */
export function affectsEveryTest(changed: Set<string>, policy: Policy, environment: string | undefined): boolean {
  const { spec } = policy.document.sources ?? {};
  const shared = [POLICY_FILE, LOCK_FILE, ...policy.imports, spec, environment && environmentPath(environment)];
  return shared.some((path) => path && changed.has(posix.normalize(path)));
}

/** Whether the test, or a file that it reads, is among the changed paths. */
export function affectsTest(changed: Set<string>, files: ProjectFiles, path: string, reads: FileUse[]): boolean {
  return changed.has(path) || reads.some((use) => {
    if (use.complete) return changed.has(use.path) || changed.has(files.realPath(use.path));
    return changed.values().some((other) => other.startsWith(use.path) && !other.endsWith(".hurl"));
  });
}

/** A file that a test names; when its name depends on a capture, only how its path begins. */
export interface FileUse {
  path: string;
  complete: boolean;
}
