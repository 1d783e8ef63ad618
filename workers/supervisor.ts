import { attempt } from "../core/platform/os_error.ts";
import { problemsOf } from "../core/problems/problem.ts";
import { createDesktop } from "./desktop.ts";
import { COMMAND_GRANTS, DEFAULT_GRANT, type Grant, permissionsFor, WORKER_GRANTS } from "./grants.ts";
import { grantNameOf, rootFor, withDefaultCommand } from "./launch.ts";
import type { FromWorker, Launch, ToWorker, WorkerRequest } from "./protocol.ts";
import { serve } from "./rpc.ts";
import { Scratch } from "./scratch.ts";
import { Watchdog } from "./watchdog.ts";

export type Entries = Record<"command" | WorkerRequest["worker"], URL>;

/** A worker, and those that it asked for. */
interface Running {
  worker: Worker;
  helpers: Map<number, Running>;
  /** The processes and groups that it has running, as `kill` takes them. */
  processes: Set<number>;
}

const SIGNAL_EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;
/** How long an interrupted command has to stop by itself. */
const STOP_DEADLINE_MS = 3000;
/** One Ctrl-C arrives twice when a parent, such as `deno task`, passes it on. */
const ECHO_MS = 250;

/** Runs the command in a worker with its grant, and owns its signals, its exit code and the clean-up. */
export function supervise(args: string[], entries: Entries): void {
  const desktop = createDesktop(args);
  let command: Running | undefined;
  let scratch: Scratch | undefined;
  let watchdog: Watchdog | undefined;
  let signalExitCode: number | undefined;
  let signalledAt = 0;
  let deadline: ReturnType<typeof setTimeout> | undefined;

  /** Ends a worker, and the processes that it started. */
  const stop = (running: Running | undefined) => {
    if (!running) return;
    running.worker.terminate();
    for (const target of running.processes) {
      kill(target);
      watchdog?.note(target, false);
    }
    running.processes.clear();
    running.helpers.forEach(stop);
  };
  const cleanUp = () => {
    stop(command);
    desktop.release();
    scratch?.remove();
    watchdog?.dismiss();
    scratch = watchdog = undefined;
  };
  const exit = (code: number): never => {
    cleanUp();
    Deno.exit(signalExitCode ?? code);
  };
  const fail = (error: unknown): never => {
    cleanUp();
    for (const { message, hint } of problemsOf(error)) console.error(`error: ${message}${hint ? `\n  ${hint}` : ""}`);
    if (args.includes("--debug")) console.error(error);
    return exit(1);
  };

  for (const [signal, code] of Object.entries(SIGNAL_EXIT_CODES)) {
    Deno.addSignalListener(signal as Deno.Signal, () => {
      if (signal === "SIGINT" && desktop.isEditing()) return;
      if (signalExitCode) return void (performance.now() - signalledAt > ECHO_MS && exit(code));
      [signalExitCode, signalledAt] = [code, performance.now()];
      command?.worker.postMessage({ type: "interrupt" } satisfies ToWorker);
      deadline = setTimeout(() => exit(code), STOP_DEADLINE_MS);
    });
  }

  const start = (
    name: string,
    entry: URL,
    grant: Grant,
    launch: Launch,
    onCrash: (why: string) => void,
    request?: WorkerRequest,
  ) => {
    const permissions = permissionsFor(grant, launch, request);
    if (Array.isArray(permissions.write)) scratch?.noteWritable(permissions.write.map(String));
    const worker = new Worker(entry, { type: "module", deno: { permissions } });
    const running: Running = { worker, helpers: new Map(), processes: new Set() };
    worker.onerror = (event) => {
      event.preventDefault();
      onCrash(event.message);
    };
    worker.onmessage = ({ data: message }: MessageEvent<FromWorker>) => {
      if (message.type === "exit") return running === command && proceed(message.code, message.next);
      if (message.type === "linger") return running === command && clearTimeout(deadline);
      if (message.type === "process") {
        watchdog?.note(message.target, message.state === "running");
        if (message.state === "running") return void running.processes.add(message.target);
        // What was killed may be a wrapper, with the real Hurl below it.
        if (running.processes.delete(message.target) && message.state === "killed") kill(message.target);
        return;
      }
      const { id } = message;
      const close = () => {
        stop(running.helpers.get(id));
        running.helpers.delete(id);
      };
      if (message.type === "close") return close();
      const lose = (reason: string) => {
        close();
        worker.postMessage({ type: "lost", id, reason } satisfies ToWorker);
      };
      const { worker: wanted, port } = message;
      if (!grant.workers?.includes(wanted)) return lose(`${name} may not use the ${wanted} worker`);
      if (wanted === "desktop") return serve(port, desktop.api);
      try {
        const helper = start(wanted, entries[wanted], WORKER_GRANTS[wanted], launch, lose, message as WorkerRequest);
        running.helpers.set(id, helper);
        helper.worker.postMessage({ ...message, type: "start", launch }, [port]);
      } catch (error) {
        lose(String(error));
      }
    };
    return running;
  };

  let queue = [withDefaultCommand(args)];
  const proceed = (code: number, next: string[][]): void => {
    const [words, ...rest] = [...next, ...queue];
    if (!words || code !== 0 || signalExitCode) return exit(code);
    queue = rest;
    cleanUp();
    try {
      const name = grantNameOf(words);
      const grant = Object.hasOwn(COMMAND_GRANTS, name) && COMMAND_GRANTS[name] || DEFAULT_GRANT;
      const runsHurl = grant.workers?.some((worker) => worker === "hurl" || worker === "engine");
      try {
        if (runsHurl || grant.write) scratch = attempt("create", "a temporary folder", () => new Scratch());
      } catch (error) {
        if (runsHurl) throw error;
      }
      scratch?.removeLeftovers();
      const folder = runsHurl && scratch?.path || "";
      const cwd = attempt("open", "the current folder", Deno.cwd);
      const launch = { args: words, cwd, root: rootFor(words, cwd, folder), scratch: folder };
      command = start(name, entries.command, grant, launch, (reason) => fail(new Error(reason)));
      command.worker.postMessage({ type: "start", launch });
      if (folder) watchdog = new Watchdog(folder);
    } catch (error) {
      fail(error);
    }
  };
  proceed(0, []);
}

function kill(target: number): void {
  try {
    Deno.kill(target, "SIGKILL");
  } catch {
    // It has already ended.
  }
}
