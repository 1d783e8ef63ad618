// The command's side of its link to the supervisor.
import type { HurlRunner } from "../core/hurl/runner.ts";
import type { Download } from "../core/policy/remote_imports.ts";
import { ProblemError } from "../core/problems/problem.ts";
import { type FromCommand, type Launch, type ToCommand, type WorkerRequest, workerScope } from "./protocol.ts";
import { connect, type Connection, type Remote } from "./rpc.ts";

/** What Hurl needs to find programs, certificates, credentials files, proxies and the time zone. */
const HURL_ENVIRONMENT =
  /^(?:PATH|PATHEXT|HOME|USERPROFILE|SYSTEMROOT|TZ|LANG|LC_\w+|NETRC|KRB5\w+|SSL_CERT_(?:FILE|DIR)|CURL_CA_BUNDLE|OPENSSL_CONF|(?:HTTPS?|ALL|NO)_PROXY)$/i;

export interface Host extends Launch {
  /** Aborts on Ctrl-C, SIGTERM or SIGHUP. */
  signal: AbortSignal;
  /** The user's environment variables. */
  shell: Record<string, string>;
  /** Starts the Hurl worker on first use, and again after a crash. */
  hurl(): HurlRunner;
  download: Download;
}

/** Runs `main` once the supervisor has launched this worker, and hands back its exit code. */
export function runAsCommand(main: (host: Host) => Promise<number>): void {
  const scope = workerScope<ToCommand, FromCommand>();
  const interruption = new AbortController();
  const connections = new Map<number, Connection<unknown>>();
  const shell = Deno.env.toObject();
  let nextId = 0;
  let hurl: { id: number; api: HurlRunner } | undefined;

  const open = <Api extends Remote<Api>>(request: WorkerRequest) => {
    const id = nextId++;
    const { port1, port2 } = new MessageChannel();
    const connection = connect<Api>(port1);
    connections.set(id, connection);
    scope.postMessage({ type: "open", id, port: port2, ...request }, [port2]);
    return { id, api: connection.api };
  };
  const disconnect = (id: number, reason: string) => {
    const hint = "Run the command again. If this repeats, it is a fault in Entroping.";
    connections.get(id)?.close(new ProblemError({ message: `a worker stopped: ${reason}`, hint }));
    connections.delete(id);
    if (hurl?.id === id) hurl = undefined;
  };

  const services = {
    signal: interruption.signal,
    shell,
    hurl() {
      const env = Object.fromEntries(Object.entries(shell).filter(([name]) => HURL_ENVIRONMENT.test(name)));
      return (hurl ??= open<HurlRunner>({ worker: "hurl", env })).api;
    },
    async download(url, limitBytes) {
      const { hostname, port, protocol } = new URL(url);
      const host = `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
      const { id, api } = open<{ download: Download }>({ worker: "download", host });
      try {
        return await api.download(url, limitBytes);
      } finally {
        disconnect(id, "it has finished");
        scope.postMessage({ type: "close", id });
      }
    },
  } satisfies Omit<Host, keyof Launch>;

  scope.onmessage = async ({ data: message }) => {
    if (message.type === "interrupt") interruption.abort();
    else if (message.type === "lost") disconnect(message.id, message.reason);
    else scope.postMessage({ type: "exit", code: await main({ ...message.launch, ...services }) });
  };
}
