import { attempt } from "../core/platform/os_error.ts";
import { problemsOf } from "../core/problems/problem.ts";
import { COMMAND_GRANTS, DEFAULT_GRANT, type Grant, permissionsFor, WORKER_GRANTS } from "./grants.ts";
import { commandIn, rootFor } from "./launch.ts";
import type { FromCommand, ToCommand, WorkerRequest } from "./protocol.ts";

export type Entries = Record<"command" | WorkerRequest["worker"], URL>;

const SIGNAL_EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;
/** How long an interrupted command has to stop by itself. */
const STOP_DEADLINE_MS = 3000;

/** Runs the command in a worker with its grant, and owns its signals, its exit code and the clean-up. */
export function supervise(args: string[], entries: Entries): void {
  const workers = new Map<number | "command", Worker>();
  let scratch = "";
  let signalExitCode: number | undefined;

  const exit = (code: number): never => {
    // Ending a worker ends the processes that it started.
    for (const worker of workers.values()) worker.terminate();
    if (scratch) removeScratch(scratch);
    Deno.exit(signalExitCode ?? code);
  };
  const fail = (error: unknown): never => {
    for (const { message, hint } of problemsOf(error)) console.error(`error: ${message}${hint ? `\n  ${hint}` : ""}`);
    if (args.includes("--debug")) console.error(error);
    return exit(1);
  };
  const tell = (message: ToCommand) => workers.get("command")?.postMessage(message);

  for (const [signal, code] of Object.entries(SIGNAL_EXIT_CODES)) {
    Deno.addSignalListener(signal as Deno.Signal, () => {
      signalExitCode ??= code;
      tell({ type: "interrupt" });
      setTimeout(() => exit(code), STOP_DEADLINE_MS);
    });
  }

  try {
    const name = commandIn(args);
    const grant = Object.hasOwn(COMMAND_GRANTS, name) && COMMAND_GRANTS[name] || DEFAULT_GRANT;
    if (grant.workers?.includes("hurl")) {
      scratch = attempt("create", "a temporary folder", () => Deno.makeTempDirSync({ prefix: "entroping-" }));
    }
    const cwd = attempt("open", "the current folder", Deno.cwd);
    const root = rootFor(args, cwd, scratch);
    const start = (
      id: number | "command",
      entry: URL,
      own: Grant,
      onCrash: (reason: string) => void,
      host?: string,
    ) => {
      const worker = new Worker(entry, {
        type: "module",
        deno: { permissions: permissionsFor(own, root, scratch, host) },
      });
      worker.onerror = (event) => {
        event.preventDefault();
        onCrash(event.message);
      };
      workers.set(id, worker);
      return worker;
    };
    const stop = (id: number) => {
      workers.get(id)?.terminate();
      workers.delete(id);
    };

    const command = start("command", entries.command, grant, (reason) => fail(new Error(reason)));
    command.onmessage = ({ data: message }: MessageEvent<FromCommand>) => {
      if (message.type === "exit") return exit(message.code);
      const { id } = message;
      if (message.type === "close") return stop(id);
      const lose = (reason: string) => {
        stop(id);
        tell({ type: "lost", id, reason });
      };
      if (!grant.workers?.includes(message.worker)) return lose(`${name} may not use the ${message.worker} worker`);
      const host = "host" in message ? message.host : undefined;
      try {
        start(id, entries[message.worker], WORKER_GRANTS[message.worker], lose, host)
          .postMessage({ ...message, scratch }, [message.port]);
      } catch (error) {
        lose(String(error));
      }
    };
    tell({ type: "launch", launch: { args, cwd, root, scratch } });
  } catch (error) {
    fail(error);
  }
}

/** A Hurl that is still being killed can add a file while the folder is emptied, so this tries more than once. */
function removeScratch(scratch: string, tries = 5): void {
  try {
    Deno.removeSync(scratch, { recursive: true });
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return;
    if (tries > 1) removeScratch(scratch, tries - 1);
    else console.error(`error: cannot remove the temporary folder ${scratch}\n  It may hold responses; delete it.`);
  }
}
