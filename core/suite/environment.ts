import { FUNCTIONS } from "../hurl/template.ts";
import { type Value, valueOf } from "../hurl/variables.ts";
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import type { Settings } from "../policy/schema.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { suggestAmong } from "../problems/suggest.ts";
import { ENVS_FOLDER, POLICY_FILE } from "../project/layout.ts";

export interface Variable extends Value {
  /** Secret whatever its name. */
  secret?: boolean;
}

export type Variables = Map<string, Variable>;

export interface VariableSources {
  defaults: Settings["env_defaults"];
  /** The name of an environment file. */
  environment?: string;
  shell: Record<string, string>;
  /** From `--variable`. */
  overrides: [name: string, value: string][];
}

export function environmentPath(name: string): string {
  return `${ENVS_FOLDER}/${name}.env`;
}

export function environmentNames(files: ProjectFiles): string[] {
  return files.list(ENVS_FOLDER).flatMap(({ name }) => /^(.+)\.env$/.exec(name)?.[1] ?? []);
}

/** Later sources win: policy defaults, the environment file, the shell, then `--variable`. */
export function loadVariables(files: ProjectFiles, sources: VariableSources): Variables {
  const variables: Variables = new Map();
  const set = (name: string, variable: Variable, origin: string) => {
    const complaint = nameComplaint(name);
    if (complaint) throw new ProblemError({ message: `${origin}: ${complaint}`, hint: "Rename the variable." });
    variables.set(name, variable);
  };
  for (const [name, value] of Object.entries(sources.defaults)) {
    const variable = typeof value === "string" ? { text: value, typed: false } : valueOf(String(value));
    set(name, variable, `${POLICY_FILE}: settings.env_defaults`);
  }
  if (sources.environment !== undefined) {
    for (const [name, value] of readEnvironment(files, sources.environment)) variables.set(name, value);
  }
  for (const [key, written] of Object.entries(sources.shell)) {
    const [, kind, name] = /^HURL_(VARIABLE|SECRET)_(.+)$/.exec(key) ?? [];
    if (name) set(name, kind === "SECRET" ? { text: written, typed: false, secret: true } : valueOf(written), key);
  }
  for (const [name, written] of sources.overrides) set(name, valueOf(written), "--variable");
  return variables;
}

export function nameComplaint(name: string): string | undefined {
  if (FUNCTIONS.has(name)) return `"${name}" is a Hurl function and cannot be a variable`;
  if (!/^[\w\u00c0-\uffff-]+$/.test(name)) return "a variable name holds only letters, digits, _ and -";
}

function readEnvironment(files: ProjectFiles, name: string): Map<string, Value> {
  if (!/^[\w.-]+$/.test(name)) {
    const hint = `Give NAME for the file ${environmentPath("NAME")}.`;
    throw new ProblemError({ message: `"${name}" is not an environment name`, hint });
  }
  const path = environmentPath(name);
  const source = files.readIfPresent(path, MEGABYTE);
  if (source !== undefined) return parseEnvironment(source, path);
  const hint = files.kindOf(`${path}.example`)
    ? `Copy ${path}.example to ${path} and fill it in.`
    : suggestAmong(name, environmentNames(files)) ?? "Create it, with one name=value on each line.";
  throw new ProblemError({ message: `there is no environment "${name}": ${path} does not exist`, hint });
}

/** Problems never quote a line, which may be a secret. */
export function parseEnvironment(source: string, file: string): Map<string, Value> {
  const values = new Map<string, Value>();
  const lines = new Map<string, number>();
  const problems: Problem[] = [];
  for (const [at, text] of source.split(/\r\n?|\n/).entries()) {
    if (/^\s*(?:#|$)/.test(text)) continue;
    const [, left, right] = /^([^=]*)=([^]*)$/.exec(text) ?? [];
    const name = left?.trim().replace(/^export\s+/, "");
    const message = name === undefined
      ? 'this line has no "="'
      : nameComplaint(name) ?? (lines.has(name) ? `"${name}" is already set on line ${lines.get(name)}` : undefined);
    if (message) problems.push({ file, line: at + 1, message, hint: "Write one name=value on each line." });
    if (name === undefined) continue;
    const ambiguity = ambiguityIn(right?.trimEnd() ?? "");
    if (ambiguity) problems.push({ file, line: at + 1, ...ambiguity });
    lines.set(name, at + 1);
    values.set(name, valueOf(right?.trim() ?? ""));
  }
  if (problems.length > 0) throw new ProblemError(problems);
  return values;
}

/** Other tools read these forms differently from one another, and a wrong guess would be sent to the server. */
function ambiguityIn(value: string): Problem | undefined {
  if (/^\s*".*"$/.test(value) && !/^\s*".*"\s+#/.test(value)) return undefined;
  if (/\s#/.test(value)) {
    const hint = "Move a comment to a line of its own, or put the whole value in double quotes.";
    return { message: 'the " #" in this value may or may not start a comment', hint };
  }
  if (/^\s*'.*'$/.test(value)) {
    const hint = "Use double quotes instead; to keep the single ones, put double quotes around them.";
    return { message: "the single quotes around this value may or may not be part of it", hint };
  }
}
