import { attempt } from "../../core/platform/os_error.ts";
import { type FromWorker, workerScope } from "../protocol.ts";

const VERSION_DEADLINE_MS = 5000;

const supervisor = workerScope<never, FromWorker>();

/** Starts Hurl's programs, and can end all that it started. */
export class Processes {
  readonly #running = new Set<Deno.ChildProcess>();
  #stops = 0;

  /** Changes with each `stop`, so that work begun before it can tell. */
  get epoch(): number {
    return this.#stops;
  }

  start(
    program: string,
    args: string[],
    env: Record<string, string>,
    cwd?: string,
    detached = false,
  ): Deno.ChildProcess {
    const command = new Deno.Command(program, {
      args,
      cwd,
      env,
      clearEnv: true,
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
      detached,
    });
    const child = attempt("start", program, () => command.spawn());
    this.#running.add(child);
    const target = detached ? -child.pid : child.pid;
    supervisor.postMessage({ type: "process", target, state: "running" });
    child.status.then(({ signal }) => {
      this.#running.delete(child);
      supervisor.postMessage({ type: "process", target, state: signal && detached ? "killed" : "exited" });
    });
    return child;
  }

  async version(program: string, env: Record<string, string>): Promise<string | undefined> {
    let child;
    try {
      child = this.start(program, ["--version"], env);
    } catch {
      return undefined;
    }
    const deadline = Promise.withResolvers<undefined>();
    const timer = setTimeout(() => (kill(child), deadline.resolve(undefined)), VERSION_DEADLINE_MS);
    const output = await Promise.race([child.output(), deadline.promise]);
    clearTimeout(timer);
    return new TextDecoder().decode(output?.stdout.length ? output.stdout : output?.stderr).split("\n")[0];
  }

  async stop(): Promise<void> {
    this.#stops++;
    for (const child of this.#running) kill(child);
    await Promise.all([...this.#running].map(({ status }) => status));
  }
}

export function kill(child: Deno.ChildProcess): void {
  try {
    child.kill("SIGKILL");
  } catch {
    // It has already ended.
  }
}
