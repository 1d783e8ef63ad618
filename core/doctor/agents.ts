import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import { ProblemError } from "../problems/problem.ts";
import { TOKEN_SHAPES } from "../secrets/shapes.ts";
import { checked, ok, unwell } from "./check.ts";

/** Each configured agent's persona, and whether its key is set. No provider is called and no key is read. */
export function checkAgents(files: ProjectFiles, policy: Policy, shell: Record<string, string>) {
  const agents = Object.entries(policy.document.agents).flatMap(([role, agent]) => agent ? { role, ...agent } : []);
  return Promise.all(agents.map(async ({ role, model, source, api_key_env = null }) => {
    const api_key_env_present = api_key_env === null ? null : Boolean(shell[api_key_env]);
    const check = await checked(() => {
      checkPersona(files, source);
      if (api_key_env_present !== false) return ok(`${model}, persona ${source}`);
      return unwell("warn", [{ message: `${api_key_env} is not set`, hint: "Set it before using this agent." }]);
    });
    return { role, model, source, api_key_env, api_key_env_present, ...check };
  }));
}

function checkPersona(files: ProjectFiles, file: string): void {
  const refuse = (message: string, hint: string) => new ProblemError({ file, message, hint });
  if (!/\.md$/i.test(file)) throw refuse("a persona must be a Markdown file", "Give it the ending .md.");
  const persona = files.read(file, MEGABYTE);
  if (/[^\P{Cc}\t\r\n]/u.test(persona)) throw refuse("the persona holds control characters", "Remove them.");
  if (persona.search(TOKEN_SHAPES) !== -1) throw refuse("the persona holds what looks like a credential", "Remove it.");
}
