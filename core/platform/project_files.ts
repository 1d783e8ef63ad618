import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { locate, ProblemError } from "../problems/problem.ts";
import { PRIVATE_FOLDERS, stagingPath } from "../project/layout.ts";
import { attempt } from "./os_error.ts";

export const MEGABYTE = 1024 * 1024;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { fatal: true });
const exactDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export interface FolderEntry {
  name: string;
  isDirectory: boolean;
  isSymlink: boolean;
}

export interface GrowingFile {
  append(text: string): void;
  close(): void;
}

/** The files under one root. Paths are relative to it, with forward slashes; none may leave it, even through a link. */
export class ProjectFiles {
  /** Paths already known to be inside, with where they really are. */
  readonly #real = new Map<string, string>();

  /** `root` is absolute and free of links. */
  constructor(readonly root: string) {}

  /** The project path for `path` as typed in the folder `from`. */
  relativize(path: string, from = this.root): string {
    const inside = this.#inside(resolve(from, path));
    if (inside !== undefined) return inside;
    throw new ProblemError({ message: `${path} is outside the project`, hint: `Move it under ${this.root}.` });
  }

  /** Where `path` leads once links are followed. It need not exist. */
  realPath(path: string): string {
    const known = this.#real.get(path);
    if (known !== undefined) return known;
    const normal = this.relativize(path);
    if (normal === "") return "";
    const parent = this.realPath(dirname(normal));
    const name = normal.slice(normal.lastIndexOf("/") + 1);
    const candidate = parent ? `${parent}/${name}` : name;
    if (!this.#stat(candidate, Deno.lstatSync)?.isSymlink) return candidate;
    const target = attempt("follow the link", normal, () => Deno.realPathSync(this.absolute(candidate)));
    const inside = this.#inside(target);
    if (inside !== undefined) return inside;
    throw new ProblemError({
      message: `${normal} is a link to ${target}, outside the project`,
      hint: "Replace the link with a real file or folder.",
    });
  }

  /** For comparing paths, where one that cannot be followed is simply itself. */
  realPathOrSame(path: string): string {
    try {
      return this.realPath(path);
    } catch {
      return path;
    }
  }

  absolute(path: string): string {
    return `${this.root}/${path}`;
  }

  kindOf(path: string): "file" | "folder" | undefined {
    const info = this.#stat(this.realPath(path), Deno.statSync);
    return info && (info.isDirectory ? "folder" : "file");
  }

  /** False for a path that cannot be looked at. */
  wasSavedSince(path: string, time: Date): boolean {
    try {
      return (Deno.statSync(this.absolute(path)).mtime ?? time) > time;
    } catch {
      return false;
    }
  }

  /** Sorted by name; empty when the folder does not exist. */
  list(folder: string): FolderEntry[] {
    if (this.kindOf(folder) !== "folder") return [];
    const real = this.realPath(folder);
    const entries = attempt("list", folder, () => [...Deno.readDirSync(this.absolute(real))]);
    for (const { name, isSymlink } of entries) {
      if (!isSymlink) this.#real.set(folder ? `${folder}/${name}` : name, real ? `${real}/${name}` : name);
    }
    return entries.sort((a, b) => a.name < b.name ? -1 : 1);
  }

  /** UTF-8 text without its byte-order mark. */
  read(path: string, limitBytes: number): string {
    return readText(this.absolute(this.realPath(path)), path, limitBytes);
  }

  /** With its byte-order mark, for an edit that must keep it. */
  readExactly(path: string, limitBytes: number): string {
    return decodeText(readBytes(this.absolute(this.realPath(path)), path, limitBytes), path, exactDecoder);
  }

  /** `stem + ending`, with a number between them if that is there, or is `taken`. */
  freePath(stem: string, ending: string, taken: string[] = []): string {
    for (let number = 1;; number++) {
      const path = `${stem}${number > 1 ? `_${number}` : ""}${ending}`;
      if (!taken.includes(path) && !this.#stat(path, Deno.lstatSync)) return path;
    }
  }

  readIfPresent(path: string, limitBytes: number): string | undefined {
    return this.kindOf(path) ? this.read(path, limitBytes) : undefined;
  }

  bytesIfPresent(path: string, limitBytes: number): Uint8Array | undefined {
    return this.kindOf(path) && readBytes(this.absolute(this.realPath(path)), path, limitBytes);
  }

  /** Replaces the files only once all of them are safely on disk. With "kept", each keeps the mode that it had. */
  write(files: [path: string, content: string | Uint8Array][], access?: "private" | "kept"): void {
    const staged: string[] = [];
    try {
      for (const [path, content] of files) {
        this.#prepare(path, staged);
        staged.push(path);
        const bytes = typeof content === "string" ? encoder.encode(content) : content;
        const mode = access === "kept" ? this.#stat(path, Deno.statSync)?.mode ?? undefined : access && 0o600;
        attempt("write", path, () => Deno.writeFileSync(this.#staging(path), bytes, { mode }));
      }
      for (const [path] of files) this.#publish(path);
    } catch (error) {
      for (const path of staged) this.#discard(path);
      throw error;
    }
  }

  remove(path: string): void {
    this.realPath(path);
    attempt("delete", path, () => Deno.removeSync(this.absolute(path)));
  }

  /** Replaces `path` with an empty file of our own, so two writers never share one. */
  startGrowing(path: string): GrowingFile {
    this.#prepare(path);
    const file = attempt("write", path, () => Deno.openSync(this.#staging(path), { createNew: true, append: true }));
    this.#publish(path);
    let length = 0;
    const append = (text: string) => {
      const bytes = encoder.encode(text);
      try {
        for (let done = 0; done < bytes.length;) done += file.writeSync(bytes.subarray(done));
        length += bytes.length;
      } catch (error) {
        file.truncateSync(length);
        throw error;
      }
    };
    return { append: (text) => attempt("write", path, () => append(text)), close: () => file.close() };
  }

  #prepare(path: string, staged: string[] = []): void {
    if (this.kindOf(path) === "folder") {
      throw new ProblemError({ message: `cannot write ${path}: it is a folder`, hint: "Move or rename the folder." });
    }
    const folder = dirname(path);
    if (folder !== ".") attempt("write", path, () => Deno.mkdirSync(this.absolute(folder), { recursive: true }));
    // A leftover here could be a link, which writing would follow.
    this.#discard(path);
    const top = path.slice(0, path.indexOf("/"));
    const ignoreFile = `${top}/.gitignore`;
    const rules = PRIVATE_FOLDERS.get(top);
    if (rules && ![path, ...staged].includes(ignoreFile) && !this.kindOf(ignoreFile)) this.write([[ignoreFile, rules]]);
  }

  #publish(path: string): void {
    attempt("write", path, () => Deno.renameSync(this.#staging(path), this.absolute(path)));
  }

  #discard(path: string): void {
    if (this.#stat(stagingPath(path, Deno.pid), Deno.lstatSync)) Deno.removeSync(this.#staging(path));
  }

  #staging(path: string): string {
    return this.absolute(stagingPath(path, Deno.pid));
  }

  #stat(path: string, stat: (path: string) => Deno.FileInfo): Deno.FileInfo | undefined {
    return attempt("read", path, () => {
      try {
        return stat(this.absolute(path));
      } catch (error) {
        if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return undefined;
        throw error;
      }
    });
  }

  #inside(absolute: string): string | undefined {
    const path = relative(this.root, absolute).replaceAll(sep, "/");
    return path === ".." || path.startsWith("../") || isAbsolute(path) ? undefined : path;
  }
}

/** `name` is what problems call the file. */
export function readText(absolute: string, name: string, limitBytes: number): string {
  return decodeText(readBytes(absolute, name, limitBytes), name);
}

export function readBytes(absolute: string, name: string, limitBytes: number): Uint8Array {
  return attempt("read", name, () => {
    const { size, isFile, isDirectory } = Deno.statSync(absolute);
    if (!isFile && !isDirectory) throw new Error("it is not a regular file");
    if (size > limitBytes) throw new Error(`it is larger than the limit of ${limitBytes / MEGABYTE} MB`);
    return Deno.readFileSync(absolute);
  });
}

export function decodeText(bytes: Uint8Array, file: string, by = decoder): string {
  const hint = "Save it with the UTF-8 encoding.";
  // Without a byte-order mark, UTF-16 can be valid UTF-8 in which every other character is NUL.
  if (/^(?:fffe|feff|00..00|..00..00)/.test(bytes.subarray(0, 4).toHex())) {
    const message = 'the file is UTF-16, which Windows calls "Unicode", and not UTF-8 text';
    throw new ProblemError({ file, message, hint });
  }
  try {
    return by.decode(bytes);
  } catch {
    const text = new TextDecoder().decode(bytes);
    const { line } = locate(text, text.indexOf("\uFFFD"));
    throw new ProblemError({ file, line, message: "the file is not UTF-8 text", hint });
  }
}
