// What the comparisons of two runs or two policies share.
import { ProblemError } from "../problems/problem.ts";
import type { TestResult } from "../run/result.ts";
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

/** Keys that stay when other items come and go: a name, and which of the items of that name it is. */
export function keyed<T>(items: T[], nameOf: (item: T) => string): Map<string, T> {
  const groups = [...Map.groupBy(items, nameOf)];
  return new Map(groups.flatMap(([name, group]) => group.map((item, at) => [`${at} ${name}`, item])));
}

/** A data row keeps its name when another row is put before it. */
export function lastingRowName(row: TestResult["row"]): string | undefined {
  return row && (row.name ?? String(row.line));
}
