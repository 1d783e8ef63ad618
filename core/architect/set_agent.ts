import type { ProjectFiles } from "../platform/project_files.ts";
import { requireProject } from "../policy/load.ts";
import { POLICY_SIZE_LIMIT } from "../policy/remote_imports.ts";
import { policySchema } from "../policy/schema.ts";
import { ProblemError } from "../problems/problem.ts";
import { AGENTS_FOLDER, POLICY_FILE, type Role } from "../project/layout.ts";
import { withValue } from "../project/yaml_edit.ts";
import { parseYamlFile } from "../project/yaml_file.ts";
import { hasTokenPrefix, TOKEN_SHAPES } from "../secrets/shapes.ts";
import type { Endpoint } from "./models/model.ts";
import { endpointOf } from "./models/providers.ts";
import { BUILT_IN_PERSONAS, personaPath } from "./persona.ts";

export interface AgentChange {
  agent: Role;
  model: string;
  apiBase?: string;
  apiKeyEnv?: string;
}

/** Changes nothing else in the policy. `persona` is the file that had to be created, if one had. */
export function setAgent(
  files: ProjectFiles,
  { agent: role, model, apiBase, apiKeyEnv }: AgentChange,
  shell: Record<string, string>,
): { endpoint: Endpoint; persona?: string } {
  requireProject(files);
  if ([model, apiBase, apiKeyEnv].some((value = "") => hasTokenPrefix(value) || value.search(TOKEN_SHAPES) !== -1)) {
    throw new ProblemError({
      message: "a value looks like an API key, so nothing was written",
      hint: "Keep the key in an environment variable, and give --api-key-env that variable's name.",
    });
  }
  const agentIn = (text: string) =>
    parseYamlFile(text.replace(/^\uFEFF/, ""), POLICY_FILE, policySchema).value.agents[role];
  let text = files.readExactly(POLICY_FILE, POLICY_SIZE_LIMIT);
  const source = agentIn(text)?.source;
  const persona = personaPath(files, source ?? `${AGENTS_FOLDER}/${role}.md`);
  const values = {
    source: source ? undefined : persona,
    model: model.trim(),
    api_base: apiBase,
    api_key_env: apiKeyEnv,
  };
  for (const [field, value] of Object.entries(values)) {
    if (value !== undefined) text = withValue(text, POLICY_FILE, ["agents", role, field], value);
  }
  const endpoint = endpointOf(agentIn(text) ?? { model }, shell);
  const isNew = !files.kindOf(persona);
  if (isNew && !persona.startsWith(`${AGENTS_FOLDER}/`)) {
    throw new ProblemError({
      file: persona,
      message: "the persona does not exist",
      hint: `Write it, or name one under ${AGENTS_FOLDER}/.`,
    });
  }
  files.write([...isNew ? [[persona, BUILT_IN_PERSONAS[role]] as [string, string]] : [], [POLICY_FILE, text]], "kept");
  return { endpoint, persona: isNew ? persona : undefined };
}
