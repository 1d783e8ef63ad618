// Files that the user named on the command line. Unlike all others, they may lie outside the project.
import { join, resolve } from "node:path";
import { ProblemError } from "../problems/problem.ts";
import { attempt } from "./os_error.ts";
import { MEGABYTE, readBytes, readText } from "./project_files.ts";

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

/** A folder's files by their paths from it, dot files aside; nothing if there is no such folder. A link is refused. */
export function readFolder(
  path: string,
  cwd: string,
  limits: { files: number; bytes: number },
): Map<string, Uint8Array> | undefined {
  const files = new Map<string, Uint8Array>();
  let size = 0;
  const visit = (inner: string) => {
    const [name, absolute] = [join(path, inner), resolve(cwd, path, inner)];
    const { isSymlink, isDirectory } = attempt("read", name, () => Deno.lstatSync(absolute));
    if (isSymlink) throw new ProblemError({ message: `${name} is a link`, hint: "Use the real file or folder." });
    if (isDirectory) {
      const names = attempt("list", name, () => [...Deno.readDirSync(absolute)]).map(({ name }) => name).sort();
      for (const child of names) if (!child.startsWith(".")) visit(inner ? `${inner}/${child}` : child);
      return;
    }
    const bytes = readBytes(absolute, name, limits.bytes);
    if (files.set(inner, bytes).size <= limits.files && (size += bytes.length) <= limits.bytes) return;
    const message = `${path} holds more than the limit of ${limits.files} files or ${limits.bytes / MEGABYTE} MB`;
    throw new ProblemError({ message, hint: "Move out what does not belong there." });
  };
  try {
    if (Deno.lstatSync(resolve(cwd, path)).isFile) return undefined;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
  }
  visit("");
  return files;
}
