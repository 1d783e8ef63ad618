// The policy's settings for reaching the service, with their variables filled in.
import { posix } from "node:path";
import type { Connection } from "../hurl/runner.ts";
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import { ProblemError } from "../problems/problem.ts";
import { didYouMean } from "../problems/suggest.ts";
import type { FieldPath } from "../project/yaml_file.ts";
import type { Variables } from "../suite/environment.ts";

export interface Readiness {
  url: string;
  timeoutMs: number;
}

/** The program for `HurlRunner`s of this project: a path from its root, a name on PATH, or nothing for `hurl`. */
export function hurlProgramOf(files: ProjectFiles, { document }: Policy): string | undefined {
  const program = document.settings.connection.hurl;
  return program?.includes("/") ? posix.resolve(files.root, program) : program;
}

export function readinessOf(policy: Policy, variables: Variables): Readiness | undefined {
  const { ready } = policy.document.settings;
  if (!ready) return undefined;
  const field = ["settings", "ready", "url"];
  const url = filled(ready.url, field, policy, variables);
  if (/^https?:\/\/\S+$/i.test(url)) return { url, timeoutMs: ready.timeout };
  throw new ProblemError(policy.problemAt(field, "must be an http(s) URL", 'For example: "{{base_url}}/health"'));
}

/** A setting whose variable is empty counts as absent, so that one environment can do without it. */
export function connectionOf(files: ProjectFiles, policy: Policy, variables: Variables): Connection {
  const { connection } = policy.document.settings;
  const fieldOf = (name: keyof typeof connection) => ["settings", "connection", name];
  const setting = (name: keyof typeof connection, text = connection[name] ?? "") =>
    filled(text, fieldOf(name), policy, variables) || undefined;
  const file = (name: keyof typeof connection) => {
    const path = setting(name);
    if (!path) return undefined;
    const absolute = posix.resolve(files.root, path);
    // Only Hurl may look outside the project, and it names a file that it does not find there.
    const complaint = absolute.startsWith(`${files.root}/`) && complaintAbout(files, files.relativize(absolute));
    if (complaint) throw new ProblemError(policy.problemAt(fieldOf(name), ...complaint));
    return absolute;
  };
  const [clientCert, clientKey] = [file("client_cert"), file("client_key")];
  if (clientCert?.includes(":")) {
    const message = `Hurl would take the ":" in ${clientCert} for the start of a password`;
    throw new ProblemError(policy.problemAt(fieldOf("client_cert"), message, "Rename or move the file."));
  }
  if (clientKey && !clientCert) {
    throw new ProblemError(policy.problemAt(fieldOf("client_key"), "is of no use alone", "Add client_cert."));
  }
  // A "/", "#" or "@" in a password would end it. A ":" stays, since one variable may hold both user and password.
  const encoded = (value: string) => encodeURIComponent(value.toWellFormed()).replaceAll("%3A", ":");
  const proxy = connection.proxy?.replace(
    /[^/]*@/,
    (user) => filled(user, fieldOf("proxy"), policy, variables, encoded),
  );
  return {
    caFile: file("ca_file"),
    clientCert,
    clientKey,
    proxy: setting("proxy", proxy),
    noProxy: setting("no_proxy"),
  };
}

function complaintAbout(files: ProjectFiles, path: string): [message: string, hint: string] | undefined {
  const pem = files.readIfPresent(path, 16 * MEGABYTE);
  if (pem === undefined) return [`${path} does not exist`, "Give its path from the project root."];
  if (!pem.includes("-----BEGIN ")) return [`${path} is not a PEM file`, "Convert it with openssl."];
  // OpenSSL would ask for the passphrase on the terminal, once for each Hurl process.
  if (/^(?:-----BEGIN |Proc-Type: 4,)ENCRYPTED/m.test(pem)) {
    return [`${path} has a passphrase`, "Use a copy without one: openssl pkey -in KEY -out COPY"];
  }
}

export function filled(
  text: string,
  field: FieldPath,
  policy: Policy,
  variables: Variables,
  spell = (value: string) => value,
): string {
  return text.replace(/\{\{\s*([^{}\s]+)\s*\}\}/g, (_, name: string) => {
    const value = variables.get(name);
    if (value) return spell(value.text);
    const hint = didYouMean(name, variables.keys()) ?? "Set it in settings.env_defaults or in the environment's file.";
    throw new ProblemError(policy.problemAt(field, `the variable "${name}" is not set`, hint));
  });
}
