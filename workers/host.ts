// A worker's side of its link to the supervisor.
import type { Model, OpenModel } from "../core/architect/models/model.ts";
import type { HurlRunner } from "../core/hurl/runner.ts";
import type { Download } from "../core/policy/remote_imports.ts";
import { ProblemError } from "../core/problems/problem.ts";
import type { CapturePorts } from "../core/traffic/capture.ts";
import type { Proxy } from "../core/traffic/proxy.ts";
import { hostAndPortOf } from "../core/traffic/scope.ts";
import { type FromWorker, type Launch, type ServiceRequest, type ToWorker, workerScope } from "./protocol.ts";
import { connect, type Connection, type Remote, serve } from "./rpc.ts";

/** What Hurl needs to find programs, certificates, credentials files, proxies and the time zone. */
const HURL_ENVIRONMENT =
  /^(?:PATH|PATHEXT|HOME|USERPROFILE|SYSTEMROOT|TZ|LANG|LC_\w+|NETRC|KRB5\w+|SSL_CERT_(?:FILE|DIR)|CURL_CA_BUNDLE|OPENSSL_CONF|(?:HTTPS?|ALL|NO)_PROXY)$/i;

/** By then a run's latest events have been seen, and the supervisor's deadline has not passed. */
const LINGER_CHECK_MS = 1000;

export interface Host extends Launch {
  /** Aborts on Ctrl-C, SIGTERM or SIGHUP. */
  signal: AbortSignal;
  /** The user's environment variables. */
  shell: Record<string, string>;
  /** Starts the Hurl worker on first use, and again after a crash. */
  hurl(program?: string): HurlRunner;
  /** While this holds after a signal, there is no deadline for stopping. A second one still ends the command. */
  lingerWhen(needsTime: () => boolean): void;
  download: Download;
  model: OpenModel;
  proxy: CapturePorts["proxy"];
  /** Starts another worker that this one's grant lists. */
  open<Api extends Remote<Api>>(request: ServiceRequest): Sibling<Api>;
  /** Commands to run in turn once this one has succeeded. */
  next: string[][];
}

export interface Sibling<Api> extends Disposable {
  api: Api;
  /** It has crashed or been disposed of, and every call is rejected. */
  isGone(): boolean;
}

const scope = workerScope<ToWorker, FromWorker>();

/** Runs `main` once the supervisor has started this worker, and hands back its exit code. */
export function runAsCommand(main: (host: Host) => Promise<number>): void {
  link(false, async (host) => scope.postMessage({ type: "exit", code: await main(host), next: host.next }));
}

/** Serves an API that needs workers of its own. Its Hurl runs at a lower priority. */
export function runAsService<Api extends Remote<Api>>(create: (host: Host) => Api): void {
  link(true, (host, port) => serve(port, create(host)));
}

function link(inBackground: boolean, onStart: (host: Host, port: MessagePort) => void): void {
  const interruption = new AbortController();
  const connections = new Map<number, Connection<unknown>>();
  const shell = Deno.env.toObject();
  let nextId = 0;
  let lingers = () => false;
  const hurls = new Map<string | undefined, Sibling<HurlRunner>>();

  const disconnect = (id: number, reason: string) => {
    const hint = "Try again. If this repeats, it is a fault in Entroping.";
    connections.get(id)?.close(new ProblemError({ message: `a worker stopped: ${reason}`, hint }));
    connections.delete(id);
  };
  const open = <Api extends Remote<Api>>(request: ServiceRequest): Sibling<Api> => {
    const id = nextId++;
    const { port1, port2 } = new MessageChannel();
    const connection = connect<Api>(port1);
    connections.set(id, connection);
    scope.postMessage({ type: "open", id, port: port2, ...request }, [port2]);
    return {
      api: connection.api,
      isGone: () => !connections.has(id),
      [Symbol.dispose]() {
        disconnect(id, "it has finished");
        scope.postMessage({ type: "close", id });
      },
    };
  };

  const services = {
    signal: interruption.signal,
    shell,
    open,
    next: [],
    lingerWhen: (needsTime) => void (lingers = needsTime),
    hurl(program) {
      let hurl = hurls.get(program);
      if (!hurl || hurl.isGone()) {
        const env = Object.fromEntries(Object.entries(shell).filter(([name]) => HURL_ENVIRONMENT.test(name)));
        hurls.set(program, hurl = open<HurlRunner>({ worker: "hurl", program, env, inBackground }));
      }
      return hurl.api;
    },
    proxy: (listensOn, reach) => open<Proxy>({ worker: "proxy", listensOn, reach }),
    model: (url) => open<Model>({ worker: "llm", host: hostAndPortOf(new URL(url)) }),
    async download(url, limitBytes) {
      using worker = open<{ download: Download }>({ worker: "download", host: hostAndPortOf(new URL(url)) });
      return await worker.api.download(url, limitBytes);
    },
  } satisfies Omit<Host, keyof Launch>;

  scope.onmessage = ({ data: message }) => {
    if (message.type === "interrupt") {
      setTimeout(() => lingers() && scope.postMessage({ type: "linger" }), LINGER_CHECK_MS);
      interruption.abort();
    } else if (message.type === "lost") disconnect(message.id, message.reason);
    else onStart({ ...message.launch, ...services }, message.port);
  };
}
