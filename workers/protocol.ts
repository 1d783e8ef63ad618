// The messages between the supervisor and the workers that it starts.

/** What the supervisor settled before starting the command. Paths are absolute. */
export interface Launch {
  args: string[];
  cwd: string;
  /** The project's folder, or the folder in which the command will make one. */
  root: string;
  /** A private temporary folder, removed at exit. Empty for a command that needs none. */
  scratch: string;
}

export type WorkerRequest =
  /** `env` is all the environment that Hurl will get. `program` is the policy's own choice of Hurl. */
  | { worker: "hurl"; program?: string; env: Record<string, string>; inBackground: boolean }
  | { worker: "download" | "llm"; host: string }
  /** `reach` is the hosts of the capture scope, or `true` for all. */
  | { worker: "proxy"; listensOn: number[]; reach: string[] | true }
  /** Studio's use cases, off the thread that draws. The viewer is the same code with a grant to read only. */
  | { worker: "engine" | "viewer" };

/** The supervisor itself answers for the desktop. */
export type ServiceRequest = WorkerRequest | { worker: "desktop" };

/** A worker's first message. It serves its API on `port`. */
export type Start<Request = unknown> = Request & { type: "start"; launch: Launch; port: MessagePort };

export type ToWorker = Start | { type: "interrupt" } | { type: "lost"; id: number; reason: string };

export type FromWorker =
  | ({ type: "open"; id: number; port: MessagePort } & ServiceRequest)
  | { type: "close"; id: number }
  /** Only from a command: having been interrupted, it is cleaning up, and needs longer than the deadline. */
  | { type: "linger" }
  /** A process, which could outlive its worker, has started or ended. `target` is its id; negative if it leads a group. */
  | { type: "process"; target: number; state: "running" | "exited" | "killed" }
  /** Only from a command. After exit code 0, the commands in `next` run in turn, each with its own grant. */
  | { type: "exit"; code: number; next: string[][] };

/** The worker's global scope, typed for its messages. */
export function workerScope<In, Out>() {
  return globalThis as unknown as {
    onmessage: (event: MessageEvent<In>) => void;
    postMessage(message: Out, transfer?: Transferable[]): void;
  };
}
