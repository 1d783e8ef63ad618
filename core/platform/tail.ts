import { attempt } from "./os_error.ts";
import { MEGABYTE, type ProjectFiles } from "./project_files.ts";

const PIECE_BYTES = MEGABYTE / 4;

/** Reads the lines of a growing file as they come, and starts again when another file takes its place. */
export class Tail implements Disposable {
  #file?: Deno.FsFile;
  #decoder = new TextDecoder();
  #partial = "";

  constructor(private files: ProjectFiles, private path: string) {}

  /** Some of the lines not yet read; nothing when there are no more for now. */
  next(): string[] | undefined {
    return attempt("read", this.path, () => {
      if (this.files.kindOf(this.path) !== "file") return undefined;
      const absolute = this.files.absolute(this.path);
      if (this.#file?.statSync().ino !== Deno.statSync(absolute).ino) {
        this[Symbol.dispose]();
        this.#file = Deno.openSync(absolute);
      }
      const piece = new Uint8Array(PIECE_BYTES);
      const size = this.#file?.readSync(piece);
      if (!size) return undefined;
      const lines = this.#decoder.decode(piece.subarray(0, size), { stream: true }).split("\n");
      lines[0] = this.#partial + lines[0];
      this.#partial = lines.pop() ?? "";
      return lines;
    });
  }

  [Symbol.dispose](): void {
    this.#file?.close();
    this.#file = undefined;
    this.#decoder = new TextDecoder();
    this.#partial = "";
  }
}
