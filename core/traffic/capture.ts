// A capture from start to end: the proxy's traffic, through the recorder, into the store.
import { posix } from "node:path";
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { systemAuthorities } from "../platform/system_authorities.ts";
import { type Policy, policyOf } from "../policy/load.ts";
import type { Download } from "../policy/remote_imports.ts";
import { ProblemError } from "../problems/problem.ts";
import { CA_BUNDLE, CA_CERTIFICATE, CA_KEY } from "../project/layout.ts";
import { connectionOf } from "../run/connection.ts";
import { loadVariables } from "../suite/environment.ts";
import type { ExchangeRow } from "./exchange.ts";
import type { Authority, Proxy } from "./proxy.ts";
import { Recorder, type RecordingCounts } from "./recorder.ts";
import { OVERSCAN } from "./redact.ts";
import { reachOf, type Scope, scopeOf, type ScopeRequest } from "./scope.ts";

export interface CaptureRequest extends ScopeRequest {
  port: number;
  /** Rather than fail when that one is in use. */
  takesAnyPort?: boolean;
  reverse?: boolean;
  session?: string;
}

export interface CapturePorts {
  files: ProjectFiles;
  download: Download;
  shell: Record<string, string>;
  /** Starts the proxy's worker, which may listen on these ports and reach these hosts. */
  proxy(ports: number[], reach: string[] | true): { api: Proxy } & Disposable;
}

export interface CaptureStart {
  session: string;
  sessionId: number;
  /** Where the proxy listens. */
  url: string;
  scope: Scope;
  isReverse: boolean;
  /** What sends a program's traffic through the proxy. An empty value unsets the variable. */
  environment: Record<string, string>;
}

export interface CaptureCounts extends RecordingCounts {
  /** Passed on, but outside the scope. */
  unrecorded: number;
  incidents: number;
}

export type CaptureEvent =
  | { kind: "started"; start: CaptureStart }
  | { kind: "traffic"; rows: ExchangeRow[]; incidents: string[]; counts: CaptureCounts };

/** Records until `signal` aborts. Each incident is told once. */
export async function capture(
  request: CaptureRequest,
  ports: CapturePorts,
  emit: (event: CaptureEvent) => void,
  signal: AbortSignal,
): Promise<CaptureCounts> {
  const { files } = ports;
  const scope = scopeOf(request);
  const isReverse = Boolean(request.reverse);
  if (isReverse && !scope.target) {
    throw new ProblemError({ message: "--reverse has nowhere to forward to", hint: "Add --target URL." });
  }
  const candidates = request.takesAnyPort ? [request.port, 0] : [request.port];
  using worker = ports.proxy(candidates, reachOf(scope));
  const policy = await policyOf(ports);
  const proxy = worker.api;
  const authority = await authorityOf(files, policy, proxy);
  const bodyBytes = Math.max(MEGABYTE, policy.document.capture.body_kilobytes * 1024 + OVERSCAN);
  if (!isReverse) files.write([[CA_BUNDLE, authority.certificate + systemAuthorities()]]);
  using recorder = new Recorder(files, policy, scope, request.session);
  const settings = {
    scope,
    isReverse,
    authority,
    trusted: trustedBy(files, policy, ports.shell) ?? (systemAuthorities() || undefined),
    bodyBytes,
  };
  const port = await proxy.listen({ ...settings, port: request.port })
    .catch((error) => request.takesAnyPort ? proxy.listen({ ...settings, port: 0 }) : Promise.reject(error));
  const url = `http://127.0.0.1:${port}`;
  const stop = () => void proxy.stop().catch(() => {});
  signal.addEventListener("abort", stop, { once: true });
  if (signal.aborted) stop();
  const environment = isReverse
    ? { HURL_VARIABLE_base_url: url + new URL(scope.target ?? url).pathname.replace(/\/$/, "") }
    : proxyVariables(url, files);
  emit({
    kind: "started",
    start: { session: recorder.name, sessionId: recorder.session, url, scope, isReverse, environment },
  });

  const told = new Set<string>();
  const seen = { unrecorded: 0, incidents: 0 };
  for (let isLast = false; !isLast;) {
    const batch = await proxy.take();
    const rows = recorder.add(batch.exchanges);
    const incidents = batch.incidents.filter((incident) =>
      !told.has(incident) && told.size < 1000 && told.add(incident)
    );
    seen.unrecorded += batch.unrecorded;
    seen.incidents += batch.incidents.length;
    emit({ kind: "traffic", rows, incidents, counts: { ...recorder.counts, ...seen } });
    isLast = batch.isLast;
  }
  return { ...recorder.counts, ...seen };
}

async function authorityOf(files: ProjectFiles, { document }: Policy, proxy: Proxy): Promise<Authority> {
  const [certificate, key] = [CA_CERTIFICATE, CA_KEY].map((path) => files.readIfPresent(path, MEGABYTE));
  if (certificate && key) return { certificate, key };
  const authority = await proxy.createAuthority(document.project);
  files.write([[CA_KEY, authority.key]], "private");
  files.write([[CA_CERTIFICATE, authority.certificate]]);
  return authority;
}

/** The policy's `ca_file`, which is also what runs trust. */
function trustedBy(files: ProjectFiles, policy: Policy, shell: Record<string, string>): string | undefined {
  const { connection: { ca_file }, env_defaults: defaults } = policy.document.settings;
  if (!ca_file) return undefined;
  const only = {
    ...policy,
    document: { ...policy.document, settings: { ...policy.document.settings, connection: { ca_file } } },
  };
  const { caFile } = connectionOf(files, only, loadVariables(files, { defaults, shell, overrides: [] }));
  return caFile && files.read(files.relativize(posix.normalize(caFile)), 16 * MEGABYTE);
}

function proxyVariables(url: string, files: ProjectFiles): Record<string, string> {
  const all = (names: string, value: string) => names.split(" ").map((name) => [name, value]);
  return Object.fromEntries([
    ...all("http_proxy https_proxy HTTP_PROXY HTTPS_PROXY", url),
    ...all("no_proxy NO_PROXY all_proxy ALL_PROXY", ""),
    ...all("SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE GIT_SSL_CAINFO", files.absolute(CA_BUNDLE)),
    ...all("NODE_EXTRA_CA_CERTS DENO_CERT", files.absolute(CA_CERTIFICATE)),
    ["NODE_USE_ENV_PROXY", "1"],
  ]);
}
