import root from "@bomb.sh/tab";
import tab from "@bomb.sh/tab/commander";
import type { Command } from "commander";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { environmentNames } from "../../core/suite/environment.ts";
import { suiteNames } from "../../core/suite/manifest.ts";
import type { Host } from "../../workers/host.ts";

export function printScript(shell: string): number {
  root.setup("entroping", "entroping", shell);
  return 0;
}

/** Answers the script's `entroping complete -- WORDS`. */
export function complete(words: string[], program: Command, host: Host): number {
  // The library adds a "complete" command of its own, and refuses a program that has one.
  Object.assign(program, { commands: program.commands.filter((command) => command.name() !== "complete") });
  const completion = tab(program);
  completion.commands.delete("complete");
  const files = new ProjectFiles(host.root);
  for (const [name, list] of [["env", environmentNames], ["suite", suiteNames]] as const) {
    const option = completion.commands.get("run")?.options.get(name);
    if (option) option.handler = (offer) => list(files).forEach((value) => offer(value, ""));
  }
  completion.parse(words);
  return 0;
}
