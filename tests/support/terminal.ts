import { cleanEnvironment, fromSource, isInstalled, until } from "./project.ts";

export const NEEDS_TMUX = { ignore: !isInstalled("tmux") };

const shellWords = (words) => words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");

/** Runs entroping on a real terminal, in a tmux server of its own. When it ends, the screen says "exit CODE". */
export function onTerminal(app, args, { columns = 100, rows = 30, env = {}, command = fromSource() } = {}) {
  const tmux = (...words) => {
    const { stdout } = new Deno.Command("tmux", {
      args: ["-u", "-f", "/dev/null", "-S", `${app.home}/tmux`, ...words],
      clearEnv: true,
      env: { ...cleanEnvironment(), TMPDIR: app.temp, LANG: "C.UTF-8", SHELL: "/bin/sh", ...env },
    }).outputSync();
    return new TextDecoder().decode(stdout);
  };
  const script = `trap : INT; ${
    shellWords([...command, ...args.split(" ").filter(Boolean)])
  }; echo "exit $?"; exec cat`;
  tmux("new-session", "-d", "-x", String(columns), "-y", String(rows), "-c", app.root, script);
  const self = {
    tmux,
    screen: (...flags) => tmux("capture-pane", "-p", ...flags),
    press: (...keys) => tmux("send-keys", ...keys),
    type: (text) => tmux("send-keys", "-l", "--", text),
    async shows(pattern) {
      await until(() => pattern.test(self.screen()), () => `${pattern} on:\n${self.screen()}`);
      return self.screen();
    },
    [Symbol.dispose]: () => tmux("kill-server"),
  };
  return self;
}
