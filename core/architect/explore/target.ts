// Where an exploration may go, and which of the project's setup and teardown files may go with it.
import { capturedBy, type Entry, fieldsOf } from "../../hurl/syntax.ts";
import { needsOf } from "../../hurl/variables.ts";
import type { ProjectFiles } from "../../platform/project_files.ts";
import type { Policy } from "../../policy/load.ts";
import { type Problem, ProblemError } from "../../problems/problem.ts";
import { DEFAULT_ENVIRONMENT, TESTS_FOLDER } from "../../project/layout.ts";
import { discoverTests } from "../../suite/discover.ts";
import { environmentNames, loadVariables, type Variables } from "../../suite/environment.ts";
import { Gathering, type TestCase } from "../../suite/gather.ts";
import { isProtected, isWriting, safetyOf } from "../../suite/safety.ts";
import { uniqueValue } from "../../suite/unique.ts";
import type { ExploreRequest } from "./exploration.ts";

/** Any other may repeat a request, or send it elsewhere. */
const PLAIN_OPTION =
  /^(?:aws-sigv4|cacert|cert|compressed|delay|http[\d.]+|insecure|ipv[46]|key|skip|user|variable|(?:very-)?verbose)$/;

export interface Target {
  url: string;
  env?: string;
  /** The user's own, then `base_url`. */
  overrides: [name: string, value: string][];
  variables: Variables;
}

/** The setup and teardown that run around each batch of tests. */
export interface Phases {
  paths: string[];
  requests: number;
  /** The variables that a test can use. */
  names: Set<string>;
  leftOut: Problem[];
}

export function targetOf(
  { target, env, variables = [] }: ExploreRequest,
  files: ProjectFiles,
  { document: { settings } }: Policy,
  shell: Record<string, string>,
): Target {
  const parsed = URL.parse(target.trim());
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.href !== parsed.origin + parsed.pathname) {
    const message = "the target must be an http(s) URL without a user, a password or a query";
    throw new ProblemError({ message, hint: "For example: --target http://localhost:8000" });
  }
  const hint = "Explore a copy of the API that can come to no harm.";
  const isGuarded = (name: string) => isProtected(settings.protected_environments, name);
  if (isGuarded(env ?? DEFAULT_ENVIRONMENT)) {
    throw new ProblemError({ message: `"${env ?? DEFAULT_ENVIRONMENT}" is a protected environment`, hint });
  }
  for (const environment of environmentNames(files).filter(isGuarded)) {
    const base = loadVariables(files, { defaults: {}, environment, shell: {}, overrides: [] }).get("base_url");
    if (URL.parse(base?.text ?? "")?.host !== parsed.host) continue;
    throw new ProblemError({ message: `${parsed.host} serves the protected environment "${environment}"`, hint });
  }
  const url = parsed.href.replace(/\/+$/, "");
  const overrides: Target["overrides"] = [...variables, ["base_url", url]];
  const sources = { defaults: settings.env_defaults, environment: env, shell, overrides };
  return { url, env, overrides, variables: loadVariables(files, sources) };
}

export function phasesOf(files: ProjectFiles, policy: Policy, { variables }: Target, allowWrites: boolean): Phases {
  const selection = { candidates: [], others: discoverTests(files, [TESTS_FOLDER]) };
  const { setup, teardown, problems } = new Gathering(files, selection, undefined, policy);
  if (problems.length > 0) throw new ProblemError(problems);
  const phases: Phases = { paths: [], requests: 0, names: new Set(variables.keys()), leftOut: [] };
  const captured = new Set<string>();
  for (const [path, cases] of Map.groupBy([...setup, ...teardown], ({ path }) => path)) {
    const [test] = cases as [TestCase];
    if (!test.parsed) continue;
    const { parsed, row, metadata: { phase } } = test;
    const needs = [...needsOf(parsed)].filter((name) => !row?.variables.has(name) && !uniqueValue(name));
    const lacking = needs.find((name) => !phases.names.has(name));
    // What it would delete may have been there before.
    const mayUndoNothing = phase === "teardown" && setup.some(({ path }) => !phases.paths.includes(path)) &&
      !needs.some((name) => captured.has(name));
    const [reason, hint] = objectionTo(test, parsed.entries, allowWrites) ??
      (lacking ? [`nothing sets {{${lacking}}}`, "Set it with --env or --variable."] : undefined) ??
      (mayUndoNothing ? ["it may undo a setup that does not run"] : []);
    if (reason) {
      phases.leftOut.push({ file: path, message: `this ${phase} does not run: ${reason}`, hint });
      continue;
    }
    phases.paths.push(path);
    phases.requests += cases.length * parsed.entries.length;
    for (const name of row || phase === "teardown" ? [] : capturedBy(parsed.entries)) {
      phases.names.add(name);
      captured.add(name);
    }
  }
  return phases;
}

function objectionTo({ metadata, row }: TestCase, entries: Entry[], allowWrites: boolean): string[] | undefined {
  const safety = safetyOf(metadata.values.get("safety"));
  const write = entries.map(({ request }) => request.start.method).find(isWriting);
  if (!allowWrites && safety === "destructive") return ["it is labelled destructive", "--allow-writes allows it."];
  if (!allowWrites && write && safety !== "read-only" && safety !== "idempotent") {
    const hint = "If it changes nothing, like a login, add # entroping: safety=read-only. Else give --allow-writes.";
    return [`it sends ${write}`, hint];
  }
  const hint = "Give what it captures with --variable.";
  const options = entries.flatMap((entry) => fieldsOf(entry, "Options"));
  const option = options.map(({ name }) => String(name[0])).find((name) => !PLAIN_OPTION.test(name));
  if (option) return [`its option ${option} could add or divert requests`, hint];
  const setsBase = row?.variables.has("base_url") || capturedBy(entries).includes("base_url") ||
    options.some(({ name, value }) => name[0] === "variable" && value[0] === "base_url");
  const staysAtBase = entries.every(({ request: { start: { url: [first, next = "/"] } } }) =>
    typeof first === "object" && first.name === "base_url" && /^[/?]/.test(String(next))
  );
  if (setsBase || !staysAtBase) return ["a request may go elsewhere than the target", hint];
}
