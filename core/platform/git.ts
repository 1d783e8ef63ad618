import { ProblemError } from "../problems/problem.ts";

/** Project paths that differ from `ref`, committed or not: changed, added, deleted, and files git has not seen. */
export async function changedPaths(root: string, ref: string, env: Record<string, string>): Promise<string[]> {
  const git = (...args: string[]) => runGit(root, env, args);
  const commit = await git("rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`);
  if (!commit.success) {
    throw new ProblemError({
      message: `--changed-from ${ref}: ${commit.stderr || "git knows no such branch, tag or commit"}`,
      hint: "Name a ref that this checkout has. A shallow CI checkout must fetch it first.",
    });
  }
  const listings = await Promise.all([
    git("diff", "--name-only", "--no-renames", "--relative", "-z", commit.stdout.trim(), "--"),
    git("ls-files", "--others", "--exclude-standard", "-z"),
  ]);
  return listings.flatMap(({ success, stdout, stderr }) => {
    if (!success) throw new ProblemError({ message: `git could not list the changes since ${ref}: ${stderr}` });
    return stdout.split("\0").filter(Boolean);
  });
}

async function runGit(
  cwd: string,
  environment: Record<string, string>,
  args: string[],
): Promise<{ success: boolean; stdout: string; stderr: string }> {
  // Deno refuses a scoped spawn that inherits the dynamic linker's variables.
  const env = Object.fromEntries(Object.entries(environment).filter(([name]) => !/^(?:DY)?LD_/.test(name)));
  try {
    const { success, stdout, stderr } = await new Deno.Command("git", { args, cwd, env, clearEnv: true }).output();
    const decoder = new TextDecoder();
    return { success, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr).trim() };
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new ProblemError({ message: "git was not found on PATH", hint: "Install git, or select tests another way." });
  }
}
