// What the supervisor must know before it can grant anything: the command, and the folder that it acts on.
import { attempt } from "../core/platform/os_error.ts";
import { POLICY_FILE } from "../core/project/layout.ts";
import type { Launch } from "./protocol.ts";

export function commandIn(args: string[]): string {
  return args.find((arg) => !arg.startsWith("-")) ?? "";
}

/** The one report that sends requests. */
export const DEEPENING = "report --deepen";

export function grantNameOf(args: string[]): string {
  const command = commandIn(args);
  return command === "report" && args.includes("--deepen") ? DEEPENING : command;
}

/** On a terminal, no command at all means Studio. */
export function withDefaultCommand(args: string[]): string[] {
  return args.length === 0 && Deno.stdin.isTerminal() && Deno.stdout.isTerminal() ? ["studio"] : args;
}

export function rootFor(args: string[], cwd: string, scratch: string): string {
  switch (commandIn(args)) {
    case "init":
      return cwd;
    case "demo": {
      const folder = optionIn(args, "--keep") || `${scratch}/demo`;
      return attempt("create", folder, () => {
        Deno.mkdirSync(folder, { recursive: true });
        return Deno.realPathSync(folder);
      });
    }
    default:
      return nearestProject(cwd) ?? cwd;
  }
}

/** The files that the command is told to read, which may lie outside the project. */
export function namedPaths({ args, cwd }: Launch): string[] {
  const words = args.flatMap((arg) => arg.startsWith("-") ? /=(.+)/s.exec(arg)?.[1] ?? [] : arg);
  const namesFiles = ["report", "import", "config"].includes(commandIn(args));
  return (namesFiles ? words.slice(2) : [optionIn(args, "--timings")]).flatMap((path) => absolute(path, cwd));
}

/** The file or folder at the project's top that holds what `--output` names. */
export function outputPaths({ args, cwd, root }: Launch): string[] {
  return absolute(optionIn(args, "--output"), cwd).flatMap((path) => {
    const parts = path.split("/").filter((part) => part !== "." && part !== "");
    const normal = parts.reduce((to, part) => part === ".." ? to.replace(/\/[^/]*$/, "") : `${to}/${part}`, "");
    return normal.startsWith(`${root}/`) ? normal.slice(root.length + 1).split("/", 1) : [];
  });
}

function absolute(path: string | undefined, cwd: string): string[] {
  return !path ? [] : [path.startsWith("/") ? path : `${cwd}/${path}`];
}

/** A Hurl that is chosen by its path brings the hurlfmt beside it. */
export function hurlPrograms(hurl = "hurl"): { hurl: string; hurlfmt: string } {
  return { hurl, hurlfmt: hurl.replace(/[^/]*$/, "hurlfmt") };
}

function optionIn(args: string[], flag: string): string | undefined {
  const at = args.findLastIndex((arg) => arg === flag || arg.startsWith(`${flag}=`));
  return args[at] === flag ? args[at + 1] : args[at]?.slice(flag.length + 1);
}

function nearestProject(folder: string): string | undefined {
  try {
    Deno.lstatSync(`${folder}/${POLICY_FILE}`);
    return folder;
  } catch {
    const parent = folder.replace(/[\\/][^\\/]*$/, "");
    return parent === folder || parent === "" ? undefined : nearestProject(parent);
  }
}
