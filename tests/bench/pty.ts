import { cleanEnvironment } from "../support/project.ts";
import { shellWords } from "../support/terminal.ts";

const [COLUMNS, ROWS] = [120, 40];

/** Runs a command on a pseudo-terminal, through util-linux's `script`, and times what it draws. */
export function onPty(command, cwd) {
  const child = new Deno.Command("script", {
    args: ["-qec", `stty cols ${COLUMNS} rows ${ROWS}; printf started; exec ${shellWords(command)}`, "/dev/null"],
    cwd,
    clearEnv: true,
    env: { ...cleanEnvironment(), TERM: "xterm-256color", SHELL: "/bin/sh" },
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const keys = child.stdin.getWriter();
  const waiting = new Set();
  const self = {
    bytes: 0,
    /** When the text is next drawn. */
    drawn: (text) =>
      new Promise((resolve, reject) =>
        waiting.add({ text, seen: "", resolve, timer: setTimeout(reject, 60_000, new Error(`${text} was not drawn`)) })
      ),
    async press(key, text) {
      const [pressedAt, drawn] = [performance.now(), self.drawn(text)];
      keys.write(new TextEncoder().encode(key));
      return await drawn - pressedAt;
    },
    async [Symbol.asyncDispose]() {
      await keys.write(Uint8Array.of(3)).catch(() => {});
      await child.status;
    },
  };
  (async () => {
    for await (const piece of child.stdout.pipeThrough(new TextDecoderStream())) {
      self.bytes += piece.length;
      for (const wait of waiting) {
        wait.seen = wait.seen.slice(-100) + piece;
        if (!wait.seen.includes(wait.text)) continue;
        waiting.delete(wait);
        clearTimeout(wait.timer);
        wait.resolve(performance.now());
      }
    }
  })();
  return self;
}
