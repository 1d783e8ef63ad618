import { posix } from "node:path";
import type { ProjectFiles } from "../platform/project_files.ts";
import { isTouched } from "../platform/watcher.ts";
import type { Policy } from "../policy/load.ts";
import { LOCK_FILE, POLICY_FILE } from "../project/layout.ts";
import { environmentPath } from "./environment.ts";
import type { FileUse } from "./inputs.ts";
import type { Selection } from "./selection.ts";

/** Whether a change to these paths can alter the result of any test at all. */
export function affectsEveryTest(changed: Set<string>, policy: Policy, { env, suiteFile }: Selection): boolean {
  const { spec } = policy.document.sources ?? {};
  const shared = [POLICY_FILE, LOCK_FILE, ...policy.imports, spec, suiteFile, env && environmentPath(env)];
  return shared.some((path) => path && isTouched(changed, posix.normalize(path)));
}

/** Whether the test, or one of its inputs, is among the changed paths. */
export function affectsTest(changed: Set<string>, files: ProjectFiles, path: string, inputs: FileUse[]): boolean {
  const isChanged = (path: string) => isTouched(changed, path) || changed.has(files.realPathOrSame(path));
  return isChanged(path) || inputs.some((use) => {
    if (use.complete) return isChanged(use.path);
    return changed.values().some((other) => other.startsWith(use.path) && !other.endsWith(".hurl"));
  });
}

/** `setups` are the setup files from before the change: one that is gone, or is now a test, affects every test too. */
export function affectsSetup(changed: Set<string>, setups: string[]): boolean {
  return setups.some((path) => isTouched(changed, path));
}
