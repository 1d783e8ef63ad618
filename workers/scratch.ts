// A command's temporary folder, and the clearing up after a command that was killed.
import { stagingPath } from "../core/project/layout.ts";

const FOLDER_NAME = /^entroping-pid(\d+)-[\da-f]{8,}$/;
/** Locked for as long as its process lives, however that ends. It lists where the process may write, a path a line. */
const OWNER = "owner";
const FILES = "files";

export class Scratch {
  /** For the workers. */
  readonly path: string;
  readonly #folder: string;
  readonly #owner: Deno.FsFile;

  constructor() {
    [this.#folder, this.#owner] = claimFolder();
    Deno.mkdirSync(this.path = `${this.#folder}/${FILES}`);
  }

  /** Should this process be killed, the next looks there for its staging files. */
  noteWritable(paths: string[]): void {
    quietly(() => this.#owner.writeSync(new TextEncoder().encode(paths.map((path) => `${path}\n`).join(""))));
  }

  /** Removes what this user's dead processes left: their temporary folders, and their staging files. */
  removeLeftovers(): void {
    const parent = this.#folder.replace(/[^\\/]*$/, "");
    const found = (quietly(() => [...Deno.readDirSync(parent)]) ?? []).flatMap(({ name, isDirectory }) => {
      const pid = isDirectory && FOLDER_NAME.exec(name)?.[1];
      const folder = parent + name;
      return pid && folder !== this.#folder
        ? { folder, pid: Number(pid), owner: quietly(() => this.#seize(folder)) }
        : [];
    });
    for (const { folder, pid, owner } of found) {
      if (!owner) continue;
      using _ = owner;
      // The id of a dead process may be that of a live one by now, and with it the names of its staging files.
      if (found.some((other) => other.pid === pid && !other.owner)) {
        quietly(() => Deno.removeSync(`${folder}/${FILES}`, { recursive: true }));
        continue;
      }
      const places = quietly(() => Deno.readTextFileSync(`${folder}/${OWNER}`))?.split("\n").slice(0, -1);
      for (const place of new Set(places)) removeStaged(place, stagingPath("", pid));
      quietly(() => Deno.removeSync(folder, { recursive: true }));
    }
  }

  /** A Hurl that is still being killed can add a file while the folder is emptied, so this tries more than once. */
  remove(tries = 5): void {
    try {
      Deno.removeSync(this.#folder, { recursive: true });
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) {
        if (tries > 1) return this.remove(tries - 1);
        console.error(`error: cannot remove the temporary folder ${this.#folder}\n  It may hold responses; delete it.`);
      }
    }
    this.#owner.close();
  }

  /** The folder's lock, if the folder is this user's and its process is dead. */
  #seize(folder: string): Deno.FsFile | undefined {
    if (Deno.lstatSync(folder).uid !== this.#owner.statSync().uid) return undefined;
    const owner = openOwner(folder);
    if (quietly(() => owner.tryLockSync(true))) return owner;
    owner.close();
  }
}

/** Until it is locked, a new folder looks abandoned, and another process may remove it. */
function claimFolder(): [folder: string, owner: Deno.FsFile] {
  const folder = Deno.makeTempDirSync({ prefix: `entroping-pid${Deno.pid}-` });
  let owner;
  try {
    const file = owner = openOwner(folder);
    // Where there are no locks, no other process can seize it either.
    quietly(() => file.lockSync(true));
    Deno.statSync(`${folder}/${OWNER}`);
    return [folder, owner];
  } catch (error) {
    owner?.close();
    if (error instanceof Deno.errors.NotFound) return claimFolder();
    quietly(() => Deno.removeSync(folder, { recursive: true }));
    throw error;
  }
}

function openOwner(folder: string): Deno.FsFile {
  return Deno.openSync(`${folder}/${OWNER}`, { create: true, write: true });
}

function removeStaged(path: string, ending: string): void {
  if (path.endsWith(ending)) return quietly(() => Deno.removeSync(path));
  for (const { name, isDirectory } of quietly(() => [...Deno.readDirSync(path)]) ?? []) {
    if (isDirectory || name.endsWith(ending)) removeStaged(`${path}/${name}`, ending);
  }
}

/** Clearing up after others must not stop this command. */
function quietly<Result>(act: () => Result): Result | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}
