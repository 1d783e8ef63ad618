import { fieldsOf, literalOf, writtenOf } from "../hurl/syntax.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import { HARD_TO_GUESS, Redactor } from "../secrets/redactor.ts";
import { environmentNames, loadVariables, type Variable } from "../suite/environment.ts";
import type { TestFile } from "../suite/test_file.ts";
import { PROVIDER_KEYS } from "./models/providers.ts";

/** A shorter value in the shell is a setting, whatever its name. */
const SHORTEST_SHELL_SECRET = 8;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[^]*?(?:-----END|$)/g;

/** The variables of every environment, and a redactor that knows all their secrets and the shell's. */
export function knownSecrets(files: ProjectFiles, { document }: Policy, shell: Record<string, string>) {
  const redactor = new Redactor(document.redaction.names);
  const variables = new Map<string, Variable>();
  const sources = [{ shell: {} }, ...environmentNames(files).map((environment) => ({ environment, shell: {} })), {
    shell,
  }];
  for (const source of sources) {
    for (
      const [name, variable] of loadVariables(files, {
        defaults: document.settings.env_defaults,
        overrides: [],
        ...source,
      })
    ) {
      if (variable.secret) redactor.learn(variable.text);
      else redactor.learnNamed(name, variable.text);
      variables.set(name, variable);
    }
  }
  const keys = [...PROVIDER_KEYS, ...Object.values(document.agents).map((agent) => agent?.api_key_env)];
  for (const [name, value] of Object.entries(shell)) {
    const looksSecret = redactor.isSecretName(name) && value.length >= SHORTEST_SHELL_SECRET && !value.startsWith("/");
    if (looksSecret || keys.includes(name)) redactor.learn(value.trim());
  }
  return { variables, redactor };
}

/** Also learns what no single line gives away: a value by its section, and each line of a private key. */
export function learnFromTest(redactor: Redactor, { source, parsed }: Pick<TestFile, "source" | "parsed">): void {
  redactor.learnFrom(source);
  for (const key of source.match(PRIVATE_KEY) ?? []) redactor.learn(key.match(/[\w+/=]{16,}/g));
  for (const entry of parsed?.entries ?? []) {
    const users = fieldsOf(entry, "Options").filter(({ name }) => literalOf(name) === "user");
    const passwords = users.map(({ value }) => writtenOf(value).replace(/^[^:]*:/, ""));
    const values = [...fieldsOf(entry, "BasicAuth"), ...fieldsOf(entry, "Cookies")].map(({ value }) =>
      writtenOf(value)
    );
    redactor.learn([...passwords, ...values]);
  }
}

/** In a sentence, a secret may follow its name with only a word between, as in "the password is hunter2". */
export function redactProse(redactor: Redactor, text: string): string {
  for (
    const [, name = "", value = ""] of text.matchAll(/\b([\w-]{2,40})(?=(?:[:=]| is|) +["'`]?([^\s"'`]*[^\s"'`.,;)]))/g)
  ) {
    if (HARD_TO_GUESS.test(value) && redactor.isSecretName(name)) redactor.learn(value);
  }
  return redactor.redact(text);
}
