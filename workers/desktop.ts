// The user's editor, clipboard and screen. The supervisor serves them, so that no worker chooses what is run.
import { ProblemError } from "../core/problems/problem.ts";

export interface Desktop {
  /** Resolves when the editor has ended. `path` is absolute. */
  edit(path: string, line: number): Promise<void>;
  /** False when no clipboard program took the text. */
  copy(text: string): Promise<boolean>;
  /** While the screen is held, the supervisor gives it back if the command cannot. */
  holdScreen(isHeld: boolean): Promise<void>;
}

const RESTORE_SCREEN = "\x1b[?2026l\x1b[?2004l\x1b[?1049l\x1b[?25h";
const CLIPBOARDS = [["pbcopy"], ["wl-copy"], ["xclip", "-selection", "clipboard"], ["xsel", "--clipboard", "--input"]];

export function createDesktop(): { api: Desktop; isEditing(): boolean; release(): void } {
  let editor: Deno.ChildProcess | undefined;
  let holdsScreen = false;
  const api: Desktop = {
    async edit(path, line) {
      const command = Deno.env.get("VISUAL") || Deno.env.get("EDITOR") || "vi";
      // As for git, the variable is a shell command. The file is an argument, and stays text.
      const args = ["-c", `exec ${command} "$@"`, "editor", ...placeArguments(command, path, line)];
      editor = new Deno.Command("sh", { args, stdin: "inherit" }).spawn();
      const { success, code } = await editor.status.finally(() => editor = undefined);
      if (success) return;
      const outcome = code === 127 ? "was not found" : `ended with code ${code}`;
      throw new ProblemError({ message: `the editor "${command}" ${outcome}`, hint: "Set EDITOR to the one you use." });
    },
    async copy(text) {
      for (const command of CLIPBOARDS) if (await feed(command, text).catch(() => false)) return true;
      return false;
    },
    holdScreen: (isHeld) => Promise.resolve(void (holdsScreen = isHeld)),
  };
  const release = () => {
    try {
      editor?.kill("SIGTERM");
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
