// Tells whether some process is at work, by a file lock, which the system drops however that process ends.
import { attempt } from "./os_error.ts";
import type { ProjectFiles } from "./project_files.ts";

/** Any number of processes can be present at once. */
export function showPresence(files: ProjectFiles, path: string): Disposable {
  if (!files.kindOf(path)) files.write([[path, ""]]);
  const file = attempt("read", path, () => Deno.openSync(files.absolute(path)));
  try {
    file.lockSync(false);
  } catch {
    // Some network file systems have no locks. The work matters more than being seen.
  }
  return file;
}

export function isAnyonePresent(files: ProjectFiles, path: string): boolean {
  if (!files.kindOf(path)) return false;
  using file = attempt("read", path, () => Deno.openSync(files.absolute(path)));
  return !attempt("lock", path, () => file.tryLockSync(true));
}
