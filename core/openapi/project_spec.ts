import { filesAt } from "../platform/git.ts";
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import { POLICY_SIZE_LIMIT } from "../policy/remote_imports.ts";
import { type PolicyDocument, policySchema } from "../policy/schema.ts";
import { ProblemError } from "../problems/problem.ts";
import { POLICY_FILE } from "../project/layout.ts";
import { parseYamlFile } from "../project/yaml_file.ts";
import { parseSpec } from "./load/load.ts";
import type { Spec } from "./spec.ts";

export const SPEC_SIZE_LIMIT = 64 * MEGABYTE;
const FIELD = ["sources", "spec"];

/** The spec that the policy names. */
export function loadSpec(files: ProjectFiles, policy: Policy): Spec {
  const path = specPathOf(files, policy);
  if (files.kindOf(path) !== "file") {
    throw new ProblemError(policy.problemAt(FIELD, `there is no file ${path}`, "Give its path from the project root."));
  }
  return parseSpec(path, (file) => files.read(file, SPEC_SIZE_LIMIT));
}

/** The policy's root document at a git ref; nothing if it was missing or invalid then. */
export function policyAt(files: ProjectFiles, ref: string, shell: Record<string, string>): PolicyDocument | undefined {
  const read = filesAt(files.root, ref, shell);
  try {
    return parseYamlFile(read(files.realPathOrSame(POLICY_FILE), POLICY_SIZE_LIMIT), POLICY_FILE, policySchema).value;
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
  }
}

/** The spec that the policy named at a git ref, or else names now, with every file as it was then. */
export function loadSpecAt(files: ProjectFiles, policy: Policy, ref: string, shell: Record<string, string>): Spec {
  const read = filesAt(files.root, ref, shell);
  const path = localPathOf(files, policyAt(files, ref, shell)) ?? specPathOf(files, policy);
  try {
    return parseSpec(path, (file) => read(files.realPathOrSame(files.relativize(file)), SPEC_SIZE_LIMIT));
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    throw new ProblemError(error.problems.map((it) => it.file ? { ...it, file: `${ref}:${it.file}` } : it));
  }
}

function localPathOf(files: ProjectFiles, document?: PolicyDocument): string | undefined {
  const written = document?.sources?.spec;
  return written && !written.includes("://") ? files.relativize(written.replaceAll("\\", "/")) : undefined;
}

function specPathOf(files: ProjectFiles, policy: Policy): string {
  const path = localPathOf(files, policy.document);
  if (path !== undefined) return path;
  const written = policy.document.sources?.spec;
  const found = files.list("").find(({ name }) => /(?:openapi|swagger).*\.(?:json|ya?ml)$/i.test(name))?.name;
  const hint = `${written ? "Save it in the project, and write" : "Add"} sources: { spec: ${found ?? "openapi.yaml"} }`;
  throw new ProblemError(policy.problemAt(FIELD, written ? "must be a file, not a URL" : "is needed for this", hint));
}
