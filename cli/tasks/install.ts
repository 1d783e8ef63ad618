// Bundles the program into ROOT/lib/entroping and writes the launcher ROOT/bin/entroping.
import { cpSync, existsSync, rmSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { shellWord } from "../../core/document/wording.ts";
import { attempt } from "../../core/platform/os_error.ts";
import { ProblemError } from "../../core/problems/problem.ts";
import { bundle, SOURCE, writeLauncher } from "./bundle.ts";
import { runTask, typedPath } from "./task.ts";

const pinnedTools = join(SOURCE, ".tools");

function install(root: string): void {
  const library = join(root, "lib/entroping");
  const staged = `${library}.new`;
  bundle(staged);

  // Tools that ./dev fetched come along, so that the installation outlives this checkout.
  const hurlFolder = Deno.env.get("PATH")?.split(delimiter).find((folder) => existsSync(join(folder, "hurl")));
  const tools = [Deno.execPath(), hurlFolder ? resolve(hurlFolder, "hurl") : ""];
  if (tools.some((path) => path.startsWith(pinnedTools))) {
    cpSync(pinnedTools, join(staged, "tools"), { recursive: true, verbatimSymlinks: true });
  }
  const [deno = "", hurl] = tools.map((path) => path.replace(pinnedTools, () => join(library, "tools")));
  rmSync(library, { recursive: true, force: true });
  Deno.renameSync(staged, library);

  const path = hurl ? `PATH="$PATH:"${shellWord(dirname(hurl))}` : "";
  writeLauncher(join(root, "bin/entroping"), `deno=${shellWord(deno)}\nlibrary=${shellWord(library)}\n${path}`);
}

runTask(() => {
  const { root } = parseArgs({ args: Deno.args, options: { root: { type: "string" } }, strict: false }).values;
  if (typeof root !== "string") {
    throw new ProblemError({
      message: "no place to install was given",
      hint: "For example: ./dev install --root ~/.local",
    });
  }
  const folder = typedPath(root);
  attempt("install into", folder, () => install(folder));
  console.log(`Installed ${join(folder, "bin/entroping")}`);
});
