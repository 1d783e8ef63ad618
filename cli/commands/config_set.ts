import { type AgentChange, setAgent } from "../../core/architect/set_agent.ts";
import { paragraph, toned } from "../../core/document/blocks.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";

export function set(change: AgentChange, host: Host): number {
  const { endpoint: { model, baseUrl, client, key, keyVariable }, persona } = setAgent(
    new ProjectFiles(host.root),
    change,
    host.shell,
  );
  const next = keyVariable && !key
    ? `Next, set ${keyVariable}.`
    : client === "ollama" && `If Ollama lacks it: ollama pull ${model}`;
  new Output(Deno.stdout, host.shell).print(
    paragraph(`The ${change.agent} now uses ${model} at ${baseUrl}.`),
    ...[persona && `Wrote its persona, ${persona}, for you to edit.`, next].flatMap((text) =>
      text ? paragraph(toned("muted", text)) : []
    ),
  );
  return 0;
}
