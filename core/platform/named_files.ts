// Files that the user named on the command line. Unlike all others, they may lie outside the project.
import { join, resolve } from "node:path";
import { attempt } from "./os_error.ts";
import { readText } from "./project_files.ts";

export function readNamed(path: string, cwd: string, limitBytes: number): string {
  return readText(resolve(cwd, path), path, limitBytes);
}

/** The file itself, or those under the folder that have this ending, dot folders aside. */
export function namedFiles(path: string, cwd: string, ending: string): string[] {
  const absolute = resolve(cwd, path);
  if (!attempt("read", path, () => Deno.statSync(absolute)).isDirectory) return [path];
  return attempt("list", path, () => [...Deno.readDirSync(absolute)])
    .filter(({ name, isDirectory }) => isDirectory ? !name.startsWith(".") : name.endsWith(ending))
    .flatMap(({ name }) => namedFiles(join(path, name), cwd, ending)).sort();
}
