// The one form in which the program is shipped, and the flags that it runs with.
import { globSync, readdirSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import manifest from "../../deno.json" with { type: "json" };

export const SOURCE = resolve(import.meta.dirname ?? "", "../..");

/** Bundled apart: sharing a chunk with the commands would make the others load Node's module system too. */
export const ENTRIES = ["main.ts", "cli/entry.ts", ...globSync("workers/*/entry.ts", { cwd: SOURCE })];

export const RUNTIME_FLAGS = [
  "--no-config",
  "--no-lock",
  "--unstable-worker-options",
  // Hurl's lanes already fill the cores, so helper threads for garbage collection only get in their way.
  "--v8-flags=--single-threaded-gc",
  ...manifest.tasks.entroping.command.match(/--(?:allow|no)-\S+/g) ?? [],
];

/** Ink loads React's debugger only where that is installed. */
const BUNDLE_FLAGS = ["--quiet", "--minify", "--code-splitting", "--external", "react-devtools-core"];
const CHUNK_IMPORT = /\bimport\(("\.\/[\w.-]+-[A-Z0-9]{8}\.js")\)/g;

/** Replaces the folder with the bundle, which starts at main.js, and gives the paths of its modules. */
export function bundle(folder: string): string[] {
  rmSync(folder, { recursive: true, force: true });
  for (const entry of ENTRIES) deno("bundle", ...BUNDLE_FLAGS, "--outdir", join(folder, dirname(entry)), entry);
  const modules = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".js")).map((path) => join(folder, path));
  // At every start, Deno reads each module that a literal `import()` names. A computed name waits until it is needed.
  for (const path of modules) {
    Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace(CHUNK_IMPORT, "import(String($1))"));
  }
  Deno.writeTextFileSync(join(folder, "NOTICES.txt"), notices());
  return modules;
}

/** The libraries' licences ask to go along with their code. */
function notices(): string {
  const packages: Record<string, { localPath?: string }> = JSON.parse(deno("info", "--json", "main.ts")).npmPackages;
  return Object.entries(packages).flatMap(([name, { localPath: cwd }]) =>
    cwd
      ? globSync("{LICEN[CS]E,[Ll]icen[cs]e,NOTICE}*", { cwd })
        .map((file) => `== ${name} ==\n\n${Deno.readTextFileSync(join(cwd, file)).trim()}\n`)
      : []
  ).join("\n");
}

export function deno(...args: string[]): string {
  const { success, stdout, stderr } = new Deno.Command(Deno.execPath(), { args, cwd: SOURCE }).outputSync();
  if (!success) throw new Error(new TextDecoder().decode(stderr).trim());
  return new TextDecoder().decode(stdout);
}

/** `setUp` is shell code that sets `deno` and `library`. */
export function writeLauncher(path: string, setUp: string): void {
  const start = `DENO_NO_UPDATE_CHECK=1 exec "$deno" run --quiet ${RUNTIME_FLAGS.join(" ")} "$library/main.js" "$@"`;
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, `#!/bin/sh\n${setUp.trim()}\n${start}\n`, { mode: 0o755 });
}
