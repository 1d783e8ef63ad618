import type { Connection } from "../../core/hurl/runner.ts";

export function tlsOptions({ caFile, clientCert, clientKey }: Connection): string[] {
  const files = { cacert: caFile, cert: clientCert, key: clientKey };
  return Object.entries(files).flatMap(([option, path]) => path ? `--${option}=${path}` : []);
}

/** The project's proxy replaces the shell's. It travels in the environment, since an argument would show its password. */
export function withProxy(env: Record<string, string>, { proxy, noProxy }: Connection): Record<string, string> {
  const replaced = proxy ? /_proxy$/i : noProxy && /^no_proxy$/i;
  if (!replaced) return env;
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => !replaced.test(name)));
  return { ...kept, ...proxy && { all_proxy: proxy }, ...noProxy && { no_proxy: noProxy } };
}
