import type { ProjectFiles } from "../platform/project_files.ts";
import { ProblemError } from "../problems/problem.ts";
import { DEFAULT_ENVIRONMENT } from "../project/layout.ts";
import { latestRun } from "../reports/latest_run.ts";
import { isFailing } from "../run/result.ts";
import { isHurlPath } from "./discover.ts";
import { environmentPath } from "./environment.ts";

/** What did not pass in the latest run, and where. */
export function latestFailures(files: ProjectFiles): { environment?: string; tests: string[] } {
  const hint = "Run the tests again to replace it.";
  const latest = latestRun(files);
  if (!latest) {
    throw new ProblemError({ message: "there is no earlier run to rerun", hint: "Start with: entroping run" });
  }

  const { file, run, run: { environment } } = latest;
  const failed = [...run.tests.filter(({ status }) => isFailing(status)), ...run.not_scheduled];
  if (failed.length === 0) {
    throw new ProblemError({ file, message: "the latest run has no failure", hint: "Run without --rerun-failures." });
  }
  const tests = failed.map(({ path }) => files.relativize(path));
  const gone = tests.find((path) => !isHurlPath(path) || files.kindOf(path) !== "file");
  if (gone !== undefined) throw new ProblemError({ file, message: `${gone} is no longer a Hurl file here`, hint });
  const hadNoFile = environment === DEFAULT_ENVIRONMENT && !files.kindOf(environmentPath(environment));
  return { environment: hadNoFile ? undefined : environment, tests: [...new Set(tests)].sort() };
}
