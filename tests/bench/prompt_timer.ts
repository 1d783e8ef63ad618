// Usage: prompt_timer.ts load|prompt, in a project. Prints the milliseconds of that step alone, in a cold process.
import { groundingFor } from "../../core/architect/grounding/grounding.ts";
import { readSources } from "../../core/architect/grounding/sources.ts";
import { loadSpec } from "../../core/openapi/project_spec.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { loadPolicy } from "../../core/policy/load.ts";
import { RemoteImports } from "../../core/policy/remote_imports.ts";

const files = new ProjectFiles(Deno.cwd());
const policy = await loadPolicy(files, new RemoteImports(files));
const started = performance.now();
if (Deno.args[0] === "load") loadSpec(files, policy);
else {
  const text = groundingFor(
    await readSources({ files, shell: {} }),
    "Create an issue, then comment on it",
    12_000,
    true,
  );
  if (!text.includes("POST /repos/{owner}/{repo}/issues/{issue_number}/comments")) throw new Error(text);
}
console.log(performance.now() - started);
