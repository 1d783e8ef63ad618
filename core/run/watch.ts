import { NotingFiles } from "../platform/noting_files.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import { isTouched, Watcher } from "../platform/watcher.ts";
import { policyOf, requireProject } from "../policy/load.ts";
import { ProblemError } from "../problems/problem.ts";
import { SUITES_FOLDER, TESTS_FOLDER } from "../project/layout.ts";
import { affectsSetup } from "../suite/changes.ts";
import { resolveSelection, type RunRequest } from "../suite/selection.ts";
import { planRun, type RunPlan } from "./plan.ts";
import type { RunPorts } from "./run.ts";
import type { RunState } from "./state.ts";

/** Calls `run` for the request, then for the part of it that each save affects, until `signal` aborts. */
export async function watchTests(
  request: RunRequest,
  ports: RunPorts,
  run: (request: RunRequest, files: ProjectFiles) => Promise<RunState>,
  signal: AbortSignal,
): Promise<void> {
  const { root } = ports.files;
  requireProject(ports.files);
  const folders = request.paths?.filter((path) => path && ports.files.kindOf(path) === "folder") ?? [];
  const trees = [TESTS_FOLDER, SUITES_FOLDER, ...folders];
  const read = new Set<string>();
  using watcher = new Watcher(root);
  // Each file is watched from the moment it is first read, so a save during a run is not missed.
  const noting = () =>
    new NotingFiles(root, (path) => {
      if (read.has(path) || isTouched(new Set(trees), path)) return;
      read.add(path);
      watcher.include([], [path]);
    });
  watcher.include(trees, []);

  let setups: string[] = [];
  for (let due = request; !signal.aborted;) {
    const plan = await preview(due, noting(), ports);
    // Checked each time, since a save to the policy or the suite can make the environment protected.
    if (plan?.protection) {
      const message = "--watch would send requests unasked, and this run's environment is protected";
      throw new ProblemError({ message, hint: "Run without --watch, or choose another environment with --env." });
    }
    setups = plan?.setups ?? setups;
    const state = due === request || !plan?.noMatch ? await run(due, noting()) : undefined;
    // A run that could not start still owes its tests.
    const owed: RunRequest | undefined = state?.completed?.status === "error" ? due : undefined;
    let saved: string[] = [];
    while (saved.length === 0 && !signal.aborted) {
      saved = [...await watcher.changes(signal)].filter((path) =>
        isTouched(new Set(trees), path)
          ? !EDITOR_FILE.test(path)
          : read.values().some((file) => isTouched(new Set([path]), file))
      );
    }
    const whole = { ...request, changedFrom: undefined };
    if (affectsSetup(new Set(saved), setups)) due = whole;
    else due = owed && !owed.saved ? owed : { ...whole, saved: [...owed?.saved ?? [], ...saved] };
  }
}

/** Swap files and backups. */
const EDITOR_FILE = /(?:^|\/)[.#][^/]*$|~$/;

/** Nothing for a request that cannot be planned: running it shows why. */
async function preview(
  request: RunRequest,
  files: ProjectFiles,
  { download, shell }: RunPorts,
): Promise<RunPlan | undefined> {
  try {
    const policy = await policyOf({ files, download });
    return await planRun(files, policy, resolveSelection(files, request), shell);
  } catch (error) {
    if (error instanceof ProblemError) return undefined;
    throw error;
  }
}
