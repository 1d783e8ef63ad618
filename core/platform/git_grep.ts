import { ProblemError } from "../problems/problem.ts";

/** The project's Hurl files that had a line matching `pattern` at `ref`, which `changedPaths` has accepted. */
export async function hurlFilesMatchingAt(
  root: string,
  ref: string,
  pattern: string,
  shell: Record<string, string>,
): Promise<string[]> {
  // Deno refuses a scoped spawn that inherits the dynamic linker's variables.
  const env = Object.fromEntries(Object.entries(shell).filter(([name]) => !/^(?:DY)?LD_/.test(name)));
  const git = async (...args: string[]) => {
    const { code, stdout, stderr } = await new Deno.Command("git", { args, cwd: root, env, clearEnv: true }).output();
    const decoder = new TextDecoder();
    // 1 says that nothing matched.
    if (code <= 1) return decoder.decode(stdout);
    throw new ProblemError({ message: `git could not search ${ref}: ${decoder.decode(stderr).trim()}` });
  };
  const commit = (await git("rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`)).trim();
  const found = await git(
    "grep",
    "-lziE",
    "--no-color",
    "--no-full-name",
    "-e",
    pattern,
    commit,
    "--",
    ":(icase)*.hurl",
  );
  return found.split("\0").filter(Boolean).map((name) => name.slice(commit.length + 1));
}
