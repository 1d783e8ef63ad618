// Nothing of ours runs after a `kill -9`, so a shell waits for our end of its pipe to close.

/** Each line that it reads replaces the list of what to kill. */
const SCRIPT = `while read -r line; do targets=$line; done
[ -z "$targets" ] || kill -s KILL -- $targets
command -p rm -rf -- "$SCRATCH"`;

/** Should this process be killed, it kills the Hurl processes and removes the raw responses. */
export class Watchdog {
  readonly #targets = new Set<number>();
  readonly #shell?: Deno.ChildProcess;
  readonly #input?: WritableStreamDefaultWriter<Uint8Array>;

  constructor(scratch: string) {
    try {
      this.#shell = new Deno.Command("/bin/sh", {
        args: ["-c", SCRIPT],
        env: { SCRATCH: scratch },
        clearEnv: true,
        stdin: "piped",
        stdout: "null",
        stderr: "null",
        detached: true,
      }).spawn();
      this.#input = this.#shell.stdin.getWriter();
    } catch {
      // Without a shell, Hurl runs to the end of its file, and the next command removes the folder.
    }
  }

  /** `target` is a process or a group, as `kill` takes it. */
  note(target: number, isRunning: boolean): void {
    if (isRunning) this.#targets.add(target);
    else this.#targets.delete(target);
    this.#input?.write(new TextEncoder().encode(`${[...this.#targets].join(" ")}\n`)).catch(() => {});
  }

  dismiss(): void {
    try {
      this.#shell?.kill("SIGKILL");
    } catch {
      // It has already ended.
    }
  }
}
