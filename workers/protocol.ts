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
  /** `env` is all the environment that Hurl will get. */
  | { worker: "hurl"; env: Record<string, string> }
  | { worker: "download"; host: string };

export type ToCommand = { type: "launch"; launch: Launch } | { type: "interrupt" } | {
  type: "lost";
  id: number;
  reason: string;
};

export type FromCommand =
  | ({ type: "open"; id: number; port: MessagePort } & WorkerRequest)
  | { type: "close"; id: number }
  | { type: "exit"; code: number };

export type ToWorker<Request> = Request & { port: MessagePort; scratch: string };

/** The worker's global scope, typed for its messages. */
export function workerScope<In, Out>() {
  return globalThis as unknown as {
    onmessage: (event: MessageEvent<In>) => void;
    postMessage(message: Out, transfer?: Transferable[]): void;
  };
}
