import { dirname, relative, sep } from "node:path";
import { attempt } from "./os_error.ts";
import { ProjectFiles } from "./project_files.ts";

/** An editor saves in several steps, and a checkout changes many files. */
const SETTLE_MS = 40;

/** Collects the project paths that change in chosen places. Watching the whole project would include node_modules. */
export class Watcher implements Disposable {
  readonly #watchers = new Map<string, Deno.FsWatcher>();
  readonly #trees = new Set<string>();
  readonly #folders = new Set<string>();
  readonly #changed = new Set<string>();
  #wake?: () => void;

  constructor(private root: string) {}

  /** Adds folders with all below them, and single files. Neither need exist yet. */
  include(trees: string[], files: string[]): void {
    for (const tree of trees) this.#trees.add(tree);
    for (const path of [...trees, ...files]) {
      for (let folder = path; folder !== ".";) this.#folders.add(folder = dirname(folder));
    }
    this.#attach();
  }

  /** Waits for changes. There are none once `signal` aborts or `timeoutMs` has passed. */
  async changes(signal: AbortSignal, timeoutMs?: number): Promise<Set<string>> {
    if (this.#changed.size === 0 && !signal.aborted) {
      const { promise, resolve: wake } = Promise.withResolvers<void>();
      const stop = () => wake();
      const timer = timeoutMs === undefined ? undefined : setTimeout(stop, timeoutMs);
      this.#wake = wake;
      signal.addEventListener("abort", stop);
      await promise;
      signal.removeEventListener("abort", stop);
      clearTimeout(timer);
    }
    if (signal.aborted) return new Set();
    await new Promise((resume) => setTimeout(resume, SETTLE_MS));
    const changed = new Set(this.#changed);
    this.#changed.clear();
    // A folder that was replaced needs a new watch.
    for (const path of changed) this.#detach(path);
    this.#attach();
    return changed;
  }

  [Symbol.dispose](): void {
    for (const folder of this.#watchers.keys()) this.#detach(folder);
  }

  #attach(): void {
    const files = new ProjectFiles(this.root);
    for (const folder of new Set([...this.#trees, ...this.#folders])) {
      if (this.#watchers.has(folder) || !isFolder(files, folder)) continue;
      const options = { recursive: this.#trees.has(folder) };
      const watcher = attempt("watch", folder, () => Deno.watchFs(files.absolute(folder), options));
      this.#watchers.set(folder, watcher);
      // A watch that breaks counts as a change to its folder, which renews it.
      this.#collect(watcher).catch(() => this.#note(folder));
    }
  }

  #detach(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
  }

  async #collect(watcher: Deno.FsWatcher): Promise<void> {
    for await (const { kind, paths } of watcher) {
      if (kind !== "access") paths.forEach((path) => this.#note(relative(this.root, path).replaceAll(sep, "/")));
    }
  }

  #note(path: string): void {
    this.#changed.add(path);
    this.#wake?.();
  }
}

function isFolder(files: ProjectFiles, path: string): boolean {
  try {
    return files.kindOf(path) === "folder";
  } catch {
    return false;
  }
}

/** Whether `path`, or a folder that holds it, is among the changed paths. */
export function isTouched(changed: Set<string>, path: string): boolean {
  return changed.has(path) || (path.includes("/") && isTouched(changed, path.slice(0, path.lastIndexOf("/"))));
}
