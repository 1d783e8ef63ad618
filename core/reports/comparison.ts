// What the reports that compare two files share.
import { ProblemError } from "../problems/problem.ts";
import type { ReportPorts } from "./report.ts";

/** Where a comparison looks for its base when none is named. */
export function usualBase({ files }: ReportPorts, path: string, what: string): string {
  if (files.kindOf(path)) return files.absolute(files.realPath(path));
  throw new ProblemError({
    message: `there is nothing to compare with: ${path} does not exist`,
    hint: `Name ${what} with --base PATH.`,
  });
}

export function lengthsOf(lists: Record<string, unknown[]>): Record<string, number> {
  return Object.fromEntries(Object.entries(lists).map(([name, { length }]) => [name, length]));
}
