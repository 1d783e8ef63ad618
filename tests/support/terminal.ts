import { cleanEnvironment, fromSource, isInstalled, until } from "./project.ts";

export const NEEDS_TMUX = { ignore: !isInstalled("tmux") };

let servers = 0;

export const shellWords = (words) => words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");

/**
 * Runs entroping on a real terminal, in a tmux server of its own. When it ends, the screen says "exit CODE",
 * or "exit raw" if it left the terminal in another mode.
 */
export function onTerminal(app, args, { columns = 100, rows = 30, env = {}, command = fromSource() } = {}) {
  // A server that is still ending would take a new session with it.
  const socket = `${app.home}/tmux-${servers++}`;
  const tmux = (...words) => {
    const { stdout } = new Deno.Command("tmux", {
      args: ["-u", "-f", "/dev/null", "-S", socket, ...words],
      clearEnv: true,
      env: { ...cleanEnvironment(), TMPDIR: app.temp, LANG: "C.UTF-8", SHELL: "/bin/sh", ...env },
    }).outputSync();
    return new TextDecoder().decode(stdout);
  };
  const words = shellWords([...command, ...args.split(" ").filter(Boolean)]);
  const script =
    `trap : INT; before=$(stty -g); ${words}; code=$?; [ "$(stty -g)" = "$before" ] || code=raw; echo "exit $code"; exec cat`;
  tmux("new-session", "-d", "-x", String(columns), "-y", String(rows), "-c", app.root, script);
  const self = {
    tmux,
    screen: (...flags) => tmux("capture-pane", "-p", ...flags),
    press: (...keys) => tmux("send-keys", ...keys),
    type: (text) => tmux("send-keys", "-l", "--", text),
    /** The process that the command started as. */
    pid() {
      const shell = tmux("display", "-p", "#{pane_pid}").trim();
      return Number(new TextDecoder().decode(new Deno.Command("pgrep", { args: ["-P", shell] }).outputSync().stdout));
    },
    isRestored: () => tmux("display", "-p", "#{alternate_on}#{cursor_flag}").trim() === "01",
    async shows(pattern) {
      await until(() => pattern.test(self.screen()), () => `${pattern} on:\n${self.screen()}`);
      return self.screen();
    },
    [Symbol.dispose]: () => tmux("kill-server"),
  };
  return self;
}
