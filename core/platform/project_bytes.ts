import { attempt } from "./os_error.ts";
import { MEGABYTE, type ProjectFiles } from "./project_files.ts";

/** A file exactly as it is, for a checksum or a copy. Nothing when it does not exist. */
export function bytesIfPresent(files: ProjectFiles, path: string, limitBytes: number): Uint8Array | undefined {
  if (!files.kindOf(path)) return undefined;
  const absolute = files.absolute(files.realPath(path));
  return attempt("read", path, () => {
    const { size, isFile } = Deno.statSync(absolute);
    if (!isFile) throw new Error("it is not a regular file");
    if (size > limitBytes) throw new Error(`it is larger than the limit of ${limitBytes / MEGABYTE} MB`);
    return Deno.readFileSync(absolute);
  });
}
