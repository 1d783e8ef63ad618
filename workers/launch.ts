// What the supervisor must know before it can grant anything: the command, and the folder that it acts on.
import { attempt } from "../core/platform/os_error.ts";
import { POLICY_FILE } from "../core/project/layout.ts";

export function commandIn(args: string[]): string {
  return args.find((arg) => !arg.startsWith("-")) ?? "";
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
      const at = args.findLastIndex((arg) => arg === "--keep" || arg.startsWith("--keep="));
      const kept = args[at] === "--keep" ? args[at + 1] : args[at]?.slice("--keep=".length);
      const folder = kept || `${scratch}/demo`;
      return attempt("create", folder, () => {
        Deno.mkdirSync(folder, { recursive: true });
        return Deno.realPathSync(folder);
      });
    }
    default:
      return nearestProject(cwd) ?? cwd;
  }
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
