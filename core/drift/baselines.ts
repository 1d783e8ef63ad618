import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { ProblemError } from "../problems/problem.ts";
import { parseJsonFile } from "../project/json_file.ts";
import { DEPENDENCY_BASELINE, DEPENDENCY_CANDIDATE, DRIFT_BASELINE, DRIFT_CANDIDATE } from "../project/layout.ts";
import { type Baseline, baselineSchema, type DependencyBaseline, dependencyBaselineSchema } from "./formats.ts";

const SIZE_LIMIT = 400 * MEGABYTE;
const HINT = 'Restore it, or delete it and make a new one with "entroping run --report drift".';

export function readBaseline(files: ProjectFiles, path = DRIFT_BASELINE): Baseline | undefined {
  const source = files.readIfPresent(path, SIZE_LIMIT);
  return source === undefined ? source : parseJsonFile(source, path, baselineSchema, "a drift baseline", HINT);
}

export function readDependencyBaseline(
  files: ProjectFiles,
  path = DEPENDENCY_BASELINE,
): DependencyBaseline | undefined {
  const source = files.readIfPresent(path, SIZE_LIMIT);
  return source === undefined
    ? source
    : parseJsonFile(source, path, dependencyBaselineSchema, "a dependency baseline", HINT);
}

/** Paths are project paths. */
export interface PromotionRequest {
  candidate?: string;
  output?: string;
  /** Also start a dependency baseline. One that exists is renewed anyway, with the usual candidate. */
  dependencies?: boolean;
}

export interface Promotion {
  path: string;
  count: number;
  of: "test" | "route";
}

export function promoteBaselines(files: ProjectFiles, request: PromotionRequest): Promotion[] {
  const { candidate = DRIFT_CANDIDATE, output = DRIFT_BASELINE, dependencies } = request;
  const baseline = readBaseline(files, candidate);
  if (!baseline) {
    throw new ProblemError({
      message: `there is no candidate at ${candidate}`,
      hint: "A run whose tests pass writes one: entroping run --report drift",
    });
  }
  if (!baseline.schema_version) {
    const message = "this is not a drift baseline candidate: schema_version is missing";
    throw new ProblemError({ file: candidate, message, hint: "Make a new one with: entroping run --report drift" });
  }
  // Whatever else is there is somebody's work.
  if (output !== DRIFT_BASELINE) readBaseline(files, output);
  const isUsual = candidate === DRIFT_CANDIDATE && output === DRIFT_BASELINE;
  const routes = dependencies || (isUsual && files.kindOf(DEPENDENCY_BASELINE))
    ? readDependencyBaseline(files, DEPENDENCY_CANDIDATE)
    : undefined;
  if (dependencies && !routes) {
    throw new ProblemError({
      message: `there is no candidate at ${DEPENDENCY_CANDIDATE}`,
      hint: 'Record calls to other hosts with "entroping watch --scope-host", then run with --report drift.',
    });
  }
  files.write([
    [output, files.read(candidate, SIZE_LIMIT)],
    ...routes ? [[DEPENDENCY_BASELINE, files.read(DEPENDENCY_CANDIDATE, SIZE_LIMIT)] as [string, string]] : [],
  ]);
  return [
    { path: output, count: baseline.tests.length, of: "test" },
    ...routes ? [{ path: DEPENDENCY_BASELINE, count: routes.routes.length, of: "route" } as const] : [],
  ];
}
