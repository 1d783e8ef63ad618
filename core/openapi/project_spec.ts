import { filesAt } from "../platform/git.ts";
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import { ProblemError } from "../problems/problem.ts";
import { parseSpec } from "./load/load.ts";
import type { Spec } from "./spec.ts";

const SPEC_SIZE_LIMIT = 64 * MEGABYTE;
const FIELD = ["sources", "spec"];

/** The spec that the policy names. */
export function loadSpec(files: ProjectFiles, policy: Policy): Spec {
  const path = specPathOf(files, policy);
  if (files.kindOf(path) !== "file") {
    throw new ProblemError(policy.problemAt(FIELD, `there is no file ${path}`, "Give its path from the project root."));
  }
  return parseSpec(path, (file) => files.read(file, SPEC_SIZE_LIMIT));
}

/** The same spec, with every file as it was at a git ref. */
export function loadSpecAt(files: ProjectFiles, policy: Policy, ref: string, shell: Record<string, string>): Spec {
  const read = filesAt(files.root, ref, shell);
  try {
    return parseSpec(
      specPathOf(files, policy),
      (file) => read(files.realPathOrSame(files.relativize(file)), SPEC_SIZE_LIMIT),
    );
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    throw new ProblemError(error.problems.map((it) => it.file ? { ...it, file: `${ref}:${it.file}` } : it));
  }
}

function specPathOf(files: ProjectFiles, policy: Policy): string {
  const written = policy.document.sources?.spec;
  if (written && !written.includes("://")) return files.relativize(written.replaceAll("\\", "/"));
  const found = files.list("").find(({ name }) => /(?:openapi|swagger).*\.(?:json|ya?ml)$/i.test(name))?.name;
  const hint = `${written ? "Save it in the project, and write" : "Add"} sources: { spec: ${found ?? "openapi.yaml"} }`;
  throw new ProblemError(policy.problemAt(FIELD, written ? "must be a file, not a URL" : "is needed for this", hint));
}
