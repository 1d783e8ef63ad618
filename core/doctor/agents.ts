import { endpointOf } from "../architect/models/providers.ts";
import { readPersona } from "../architect/persona.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import { checked, ok, unwell } from "./check.ts";

/** Each configured agent's persona and endpoint, and whether its key is set. No provider is called. */
export function checkAgents(files: ProjectFiles, policy: Policy, shell: Record<string, string>) {
  const agents = Object.entries(policy.document.agents).flatMap(([role, agent]) => agent ? { role, ...agent } : []);
  return Promise.all(agents.map(async (agent) => {
    const { role, model, source, api_key_env = null } = agent;
    const check = await checked(() => {
      readPersona(files, source);
      const { key, keyVariable } = endpointOf(agent, shell);
      if (key || !keyVariable) return ok(`${model}, persona ${source}`);
      return unwell("warn", [{ message: `${keyVariable} is not set`, hint: "Set it before using this agent." }]);
    });
    return {
      role,
      model,
      source,
      api_key_env,
      api_key_env_present: api_key_env === null ? null : Boolean(shell[api_key_env]),
      ...check,
    };
  }));
}
