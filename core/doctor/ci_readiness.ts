import { counted } from "../document/wording.ts";
import type { Policy } from "../policy/load.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { LATEST_RUN, REPORT_FILES, REPORTS_FOLDER, STATE_FOLDER } from "../project/layout.ts";
import { planRun } from "../run/plan.ts";
import type { RunPorts } from "../run/run.ts";
import { environmentNames } from "../suite/environment.ts";
import { loadSuite, suiteNames } from "../suite/manifest.ts";
import { resolveSelection, type RunRequest } from "../suite/selection.ts";
import { type Check, checked, ok, unwell, worstOf } from "./check.ts";

/** `earlier` are checks already made; here a warning among them is an error, because a CI run could not start. */
export async function checkCiReadiness(
  { files, shell }: RunPorts,
  policy: Policy | undefined,
  earlier: { qanstitution_loaded: Check; hurl_available: Check; tests_runnable: Check },
) {
  let suites: string[] = [];
  const missingNames = new Set<string>();
  const missingIn = async (request: RunRequest, policy: Policy): Promise<Problem[]> => {
    const { missing } = await planRun(files, policy, resolveSelection(files, request), shell);
    return missing.map(({ name, problem }) => (missingNames.add(name), problem));
  };

  const own = {
    report_paths: await checked(() => {
      for (const path of [LATEST_RUN, ...Object.values(REPORT_FILES)]) files.realPath(path);
      const blocked = [STATE_FOLDER, REPORTS_FOLDER].find((folder) => files.kindOf(folder) === "file");
      if (blocked) {
        throw new ProblemError({ message: `${blocked} is a file, not a folder`, hint: "Move or rename it." });
      }
      return ok(`${STATE_FOLDER}/ and ${REPORTS_FOLDER}/ stay inside the project`);
    }),
    suite_manifests: await checked(() => {
      suites = suiteNames(files).sort();
      for (const name of suites) loadSuite(files, name);
      return ok(counted(suites.length, "valid suite"));
    }),
    env_variables: await checked(async () => {
      if (!policy) return unwell("error", [{ message: "variables cannot be checked without a valid policy" }]);
      const problems: Problem[] = [];
      for (const suite of suites) problems.push(...await missingIn({ suite }, policy));
      if (suites.length > 0) {
        return problems.length > 0 ? unwell("error", problems) : ok("every suite has its variables");
      }
      problems.push(...await missingIn({}, policy));
      if (problems.length === 0) return ok("every variable is set");
      for (const env of environmentNames(files)) {
        if ((await missingIn({ env }, policy)).length === 0) return ok(`every variable is set with --env ${env}`);
      }
      return unwell("error", problems);
    }),
  };

  const checks = Object.entries({ ...earlier, ...own }).map(([id, { status, message, problems }]) => ({
    id,
    status: status === "ok" ? "ok" as const : "error" as const,
    message,
    problems,
    path: null,
    suites: id === "suite_manifests" ? suites : [],
    required_env_names: id === "env_variables" ? [...missingNames].sort() : [],
  }));
  const status = worstOf(checks);
  return { status, provider_free_run: true, message: status === "ok" ? "ready for CI" : "not ready for CI", checks };
}
