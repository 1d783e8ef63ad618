import { ProblemError } from "../problems/problem.ts";
import { decodeText, MEGABYTE } from "./project_files.ts";

const decoder = new TextDecoder();

/** Project paths that differ from `ref`, committed or not: changed, added, deleted, and files git has not seen. */
export function changedPaths(root: string, ref: string, env: Record<string, string>): string[] {
  const commit = commitOf(root, ref, env);
  return [
    ["diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--"],
    ["ls-files", "--others", "--exclude-standard", "-z"],
  ].flatMap((args) => {
    const { success, stdout, stderr } = runGit(root, env, args);
    if (!success) throw new ProblemError({ message: `git could not list the changes since ${ref}: ${stderr}` });
    return decoder.decode(stdout).split("\0").filter(Boolean);
  });
}

/** The project's Hurl files that had a line matching the POSIX `pattern` at `ref`. */
export function hurlFilesMatchingAt(root: string, ref: string, pattern: string, env: Record<string, string>): string[] {
  const commit = commitOf(root, ref, env);
  const args = ["grep", "-lziE", "--no-color", "--no-full-name", "-e", pattern, commit, "--", ":(icase)*.hurl"];
  const { success, stdout, stderr } = runGit(root, env, args);
  // Finding nothing is a failure too, but a silent one.
  if (!success && stderr) throw new ProblemError({ message: `git could not search ${ref}: ${stderr}` });
  return decoder.decode(stdout).split("\0").filter(Boolean).map((name) => name.slice(commit.length + 1));
}

/** Reads project files as they were at `ref`. */
export function filesAt(
  root: string,
  ref: string,
  env: Record<string, string>,
): (path: string, limitBytes: number) => string {
  const commit = commitOf(root, ref, env);
  return (path, limitBytes) => {
    const { success, stdout } = runGit(root, env, ["cat-file", "blob", `${commit}:./${path}`]);
    if (success && stdout.length <= limitBytes) return decodeText(stdout, path);
    const cause = success ? `was larger than the limit of ${limitBytes / MEGABYTE} MB` : "did not exist";
    throw new ProblemError({ message: `${path} ${cause} at ${ref}`, hint: "Compare with a later ref." });
  };
}

/** The way from the top of the repository to the project, such as `services/api/`. Nothing if git cannot tell. */
export function repositoryPrefix(root: string, env: Record<string, string>): string | undefined {
  try {
    const { success, stdout } = runGit(root, env, ["rev-parse", "--show-prefix"]);
    return success ? decoder.decode(stdout).replace(/\n$/, "") : undefined;
  } catch (error) {
    if (!(error instanceof ProblemError || error instanceof Deno.errors.NotCapable)) throw error;
  }
}

/** `option` is where the ref was given. */
export function commitOf(root: string, ref: string, env: Record<string, string>, option = "--changed-from"): string {
  const { success, stdout, stderr } = runGit(root, env, [
    "rev-parse",
    "--verify",
    "--quiet",
    "--end-of-options",
    `${ref}^{commit}`,
  ]);
  if (success) return decoder.decode(stdout).trim();
  throw new ProblemError({
    message: `${option} ${ref}: ${stderr || "git knows no such branch, tag or commit"}`,
    hint: "Name a ref that this checkout has. A shallow CI checkout must fetch it first.",
  });
}

function runGit(
  cwd: string,
  environment: Record<string, string>,
  args: string[],
): { success: boolean; stdout: Uint8Array; stderr: string } {
  // Deno refuses a scoped spawn that inherits the dynamic linker's variables.
  const env = Object.fromEntries(Object.entries(environment).filter(([name]) => !/^(?:DY)?LD_/.test(name)));
  try {
    const { success, stdout, stderr } = new Deno.Command("git", { args, cwd, env, clearEnv: true }).outputSync();
    return { success, stdout, stderr: decoder.decode(stderr).trim() };
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new ProblemError({ message: "git was not found on PATH", hint: "Install git, or leave out --changed-from." });
  }
}
