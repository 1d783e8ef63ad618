// Bundles the program into ROOT/lib/entroping and writes the launcher ROOT/bin/entroping.
import { cpSync, existsSync, rmSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { attempt } from "../../core/platform/os_error.ts";
import { ProblemError } from "../../core/problems/problem.ts";
import manifest from "../../deno.json" with { type: "json" };
import { printError } from "../print_error.ts";

/** Bundled apart: sharing a chunk with the commands would make the others load Node's module system too. */
const ENTRIES = [
  "main.ts",
  "cli/entry.ts",
  "workers/hurl/entry.ts",
  "workers/download/entry.ts",
  "workers/engine/entry.ts",
  "workers/proxy/entry.ts",
  "workers/llm/entry.ts",
];
/** Ink loads React's debugger only where that is installed. */
const BUNDLE_FLAGS = ["--quiet", "--minify", "--code-splitting", "--external", "react-devtools-core"];
const source = resolve(import.meta.dirname ?? "", "../..");
const pinnedTools = join(source, ".tools");

function install(root: string): void {
  const library = join(root, "lib/entroping");
  const staged = `${library}.new`;
  rmSync(staged, { recursive: true, force: true });
  for (const entry of ENTRIES) {
    const args = ["bundle", ...BUNDLE_FLAGS, "--outdir", join(staged, dirname(entry)), entry];
    const { success, stderr } = new Deno.Command(Deno.execPath(), { args, cwd: source }).outputSync();
    if (!success) throw new Error(new TextDecoder().decode(stderr));
  }
  hideChunks(join(staged, "cli"));

  // Tools that ./dev fetched come along, so that the installation outlives this checkout.
  const hurlFolder = Deno.env.get("PATH")?.split(delimiter).find((folder) => existsSync(join(folder, "hurl")));
  const tools = [Deno.execPath(), hurlFolder ? resolve(hurlFolder, "hurl") : ""];
  if (tools.some((path) => path.startsWith(pinnedTools))) {
    cpSync(pinnedTools, join(staged, "tools"), { recursive: true, verbatimSymlinks: true });
  }
  const [deno = "", hurl] = tools.map((path) => path.replace(pinnedTools, () => join(library, "tools")));
  rmSync(library, { recursive: true, force: true });
  Deno.renameSync(staged, library);

  const permissions = manifest.tasks.entroping.command.match(/--(?:allow|no)-\S+/g) ?? [];
  // Hurl's lanes already fill the cores, so helper threads for garbage collection only get in their way.
  const runtime = ["--unstable-worker-options", "--v8-flags=--single-threaded-gc"];
  const flags = ["--quiet", "--no-config", "--no-lock", ...runtime, ...permissions];
  const launcher = [
    "#!/bin/sh",
    ...(hurl ? [`PATH="$PATH:"${shellQuote(dirname(hurl))}`] : []),
    `DENO_NO_UPDATE_CHECK=1 exec ${shellQuote(deno)} run ${flags.join(" ")} ${
      shellQuote(join(library, "main.js"))
    } "$@"\n`,
  ];
  Deno.mkdirSync(join(root, "bin"), { recursive: true });
  Deno.writeTextFileSync(join(root, "bin/entroping"), launcher.join("\n"), { mode: 0o755 });
}

/** At every start, Deno reads each module that a literal `import()` names, and few commands need these. */
function hideChunks(folder: string): void {
  for (const { name } of Deno.readDirSync(folder)) {
    const code = Deno.readTextFileSync(join(folder, name));
    Deno.writeTextFileSync(
      join(folder, name),
      code.replace(/import\(("\.\/(?:picture|evidence)\w*-\w+\.js")\)/g, "import(String($1))"),
    );
  }
}

function shellQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

try {
  const { root } = parseArgs({ args: Deno.args, options: { root: { type: "string" } }, strict: false }).values;
  if (typeof root !== "string") {
    throw new ProblemError({
      message: "no place to install was given",
      hint: "For example: ./dev install --root ~/.local",
    });
  }
  const folder = resolve(Deno.env.get("INIT_CWD") ?? "", root);
  attempt("install into", folder, () => install(folder));
  console.log(`Installed ${join(folder, "bin/entroping")}`);
} catch (error) {
  printError(error, Deno.env.toObject(), false);
  Deno.exit(1);
}
