// The user's editor, clipboard, screen and command. The supervisor serves them, so that no worker chooses what is run.
import { attempt } from "../core/platform/os_error.ts";
import { ProblemError } from "../core/problems/problem.ts";

export interface Desktop {
  /** Resolves when the editor has ended. `path` is absolute. */
  edit(path: string, line: number): Promise<void>;
  /** False when no clipboard program took the text. */
  copy(text: string): Promise<boolean>;
  /** Runs what follows `--` on the command line, with these variables, and gives its exit code. An empty value unsets. */
  runCommand(variables: Record<string, string>): Promise<number>;
  /** While the screen is held, the supervisor gives it back if the command cannot. */
  holdScreen(isHeld: boolean): Promise<void>;
}

const RESTORE_SCREEN = "\x1b[?2026l\x1b[?2004l\x1b[?1049l\x1b[?25h";
const CLIPBOARDS = [["pbcopy"], ["wl-copy"], ["xclip", "-selection", "clipboard"], ["xsel", "--clipboard", "--input"]];

export function createDesktop(args: string[]): { api: Desktop; isEditing(): boolean; release(): void } {
  let editor: Deno.ChildProcess | undefined;
  let command: Deno.ChildProcess | undefined;
  let holdsScreen = false;
  const api: Desktop = {
    async edit(path, line) {
      const program = Deno.env.get("VISUAL") || Deno.env.get("EDITOR") || "vi";
      // As for git, the variable is a shell command. The file is an argument, and stays text.
      const words = ["-c", `exec ${program} "$@"`, "editor", ...placeArguments(program, path, line)];
      editor = new Deno.Command("sh", { args: words, stdin: "inherit" }).spawn();
      const { success, code } = await editor.status.finally(() => editor = undefined);
      if (success) return;
      const outcome = code === 127 ? "was not found" : `ended with code ${code}`;
      throw new ProblemError({ message: `the editor "${program}" ${outcome}`, hint: "Set EDITOR to the one you use." });
    },
    async copy(text) {
      for (const clipboard of CLIPBOARDS) if (await feed(clipboard, text).catch(() => false)) return true;
      return false;
    },
    async runCommand(variables) {
      const [program = "", ...words] = args.slice(args.indexOf("--") + 1 || Infinity);
      const env = Object.fromEntries(
        Object.entries({ ...Deno.env.toObject(), ...variables }).filter(([name]) => variables[name] !== ""),
      );
      command = attempt(
        "start",
        program,
        () => new Deno.Command(program, { args: words, env, clearEnv: true, stdin: "inherit" }).spawn(),
      );
      return (await command.status.finally(() => command = undefined)).code;
    },
    holdScreen: (isHeld) => Promise.resolve(void (holdsScreen = isHeld)),
  };
  const release = () => {
    try {
      (editor ?? command)?.kill("SIGTERM");
      if (!holdsScreen) return;
      holdsScreen = false;
      Deno.stdout.writeSync(new TextEncoder().encode(RESTORE_SCREEN));
    } catch {
      // The terminal has gone.
    }
  };
  return { api, isEditing: () => editor !== undefined, release };
}

function placeArguments(editor: string, path: string, line: number): string[] {
  const isOneOf = (names: string) => new RegExp(`(?:^|/)(?:${names})(?:["'\\s]|$)`).test(editor);
  if (isOneOf("code|code-insiders|codium|cursor|windsurf")) return ["--goto", `${path}:${line}`];
  if (isOneOf("subl|zed|hx|helix")) return [`${path}:${line}`];
  if (isOneOf("idea|webstorm|pycharm|goland|kate|mate")) return ["--line", String(line), path];
  return [`+${line}`, path];
}

async function feed([program = "", ...args]: string[], text: string): Promise<boolean> {
  const child = new Deno.Command(program, { args, stdin: "piped", stdout: "null", stderr: "null" }).spawn();
  await new Blob([text]).stream().pipeTo(child.stdin);
  return (await child.status).success;
}
