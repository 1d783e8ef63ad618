import { STATE_FOLDER } from "../project/layout.ts";
import { ProjectFiles } from "./project_files.ts";

/** Tells which of the user's files are asked for, so that even work that fails shows which saves could mend it. */
export class NotingFiles extends ProjectFiles {
  constructor(root: string, private onRead: (path: string) => void) {
    super(root);
  }

  override read(path: string, limitBytes: number): string {
    this.#note(path);
    return super.read(path, limitBytes);
  }

  override readIfPresent(path: string, limitBytes: number): string | undefined {
    this.#note(path);
    return super.readIfPresent(path, limitBytes);
  }

  #note(path: string): void {
    if (!path.startsWith(`${STATE_FOLDER}/`) && !/^(?:\.\.)?\//.test(path)) this.onRead(path);
  }
}
