import { resolve } from "node:path";
import { printError } from "../print_error.ts";

/** Reports a failure as the commands do. */
export function runTask(task: () => void): void {
  try {
    task();
  } catch (error) {
    printError(error, Deno.env.toObject(), false);
    Deno.exit(1);
  }
}

/** A path from the folder in which the task was typed. */
export function typedPath(path: string): string {
  return resolve(Deno.env.get("INIT_CWD") ?? "", path);
}
