import { loadSpecAt, policyAt } from "../openapi/project_spec.ts";
import { routeOf } from "../openapi/spec.ts";
import { changedPaths, commitOf } from "../platform/git.ts";
import { ProblemError } from "../problems/problem.ts";
import { Digests } from "./digests.ts";
import { Prospects } from "./prospects.ts";
import type { Row } from "./rows.ts";
import type { Survey } from "./survey.ts";

/** The operations that the spec has gained or altered since a git ref. Without a spec, those that changed tests call. */
export function changedRows(survey: Survey, ref: string, shell: Record<string, string>): Set<Row> {
  const { files, policy, spec, rows, sources } = survey;
  if (!ref.trim()) throw new ProblemError({ message: "--base-ref is empty", hint: "Name a branch, tag or commit." });
  commitOf(files.root, ref, shell, "--base-ref");
  if (!spec) {
    const prospects = new Prospects(survey);
    const tests = changedPaths(files.root, ref, shell).filter((path) => sources.has(path));
    return new Set(tests.flatMap((path) => prospects.of(path).calls.map(({ row }) => row)));
  }
  const then = policyAt(files, ref, shell);
  if (then && !then.sources?.spec) return new Set(rows.documented);
  const digests = new Digests();
  const earlier = new Map(loadSpecAt(files, policy, ref, shell).operations.map((it) => [routeOf(it), digests.of(it)]));
  return new Set(rows.documented.filter((row) => earlier.get(`${row.method} ${row.path}`) !== rows.digestOf(row)));
}
