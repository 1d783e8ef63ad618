// The record of one use of a model. It holds hashes and counts, and no word of the prompt or the reply.
import * as z from "zod/mini";
import { sha256 } from "../platform/digest.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import { AGENT_RUNS_FOLDER, ROLES } from "../project/layout.ts";
import { renderJson } from "../reports/json.ts";
import { text } from "../reports/schemas/fields.ts";
import { type Agent, InvalidReply } from "./agent.ts";

const amount = z.nullable(z.number());

export const manifestSchema = z.object({
  schema_version: z.literal("entroping.agent-run-manifest.v1"),
  generated_at: text,
  command: z.enum(["architect build", "architect refactor", "architect audit", "architect explore"]),
  mode: z.enum(["create", "merge", "refactor", "review", "explore"]),
  agent: z.enum(ROLES),
  model: text,
  provider: z.nullish(text),
  output_paths: z.array(text),
  tags: z.array(text),
  latency_ms: z.number(),
  calls: z.optional(z.number()),
  persona: z.object({ source_path: text, sha256: text }),
  prompt: z.object({ intent_sha256: text, package_sha256: text }),
  validation: z.object({
    status: z.enum(["passed", "failed"]),
    structured_output_validated: z.boolean(),
    hurl_validated: z.boolean(),
  }),
  usage: z.object({ prompt_tokens: amount, completion_tokens: amount, total_tokens: amount }),
  cost: z.nullish(
    z.object({ estimated_usd: amount, input_cost_per_1m_tokens_usd: amount, output_cost_per_1m_tokens_usd: amount }),
  ),
});

export type Manifest = z.output<typeof manifestSchema>;
export type Purpose = Pick<Manifest, "command" | "mode" | "tags"> & { intent: string };

/** Does the work, and records it whether or not it succeeds, as long as the model replied. */
export async function withManifest<Result>(
  files: ProjectFiles,
  agent: Agent,
  { intent, ...purpose }: Purpose,
  work: () => Promise<Result>,
  pathsOf: (result: Result) => string[],
): Promise<Result & { manifest: Manifest }> {
  const record = async (output_paths: string[], validation: Manifest["validation"]) => {
    const { role, settings, endpoint, persona, calls } = agent;
    const [intent_sha256, package_sha256] = [await sha256(intent), await sha256(calls[0]?.sent ?? "")];
    const manifest: Manifest = {
      schema_version: "entroping.agent-run-manifest.v1",
      generated_at: new Date().toISOString(),
      ...purpose,
      agent: role,
      model: settings.model,
      provider: endpoint.provider,
      output_paths,
      latency_ms: Math.round(calls.reduce((sum, { ms }) => sum + ms, 0)),
      calls: calls.length,
      persona: { source_path: settings.source, sha256: await sha256(persona) },
      prompt: { intent_sha256, package_sha256 },
      validation,
      ...spendingOf(agent),
    };
    const time = manifest.generated_at.replace(/[-:]|\.\d+/g, "");
    const stem = `${AGENT_RUNS_FOLDER}/${time}-${purpose.command.replace(" ", "-")}-${role}-${
      intent_sha256.slice(0, 12)
    }`;
    files.write([[files.freePath(stem, ".json"), renderJson(manifest)]]);
    return manifest;
  };
  let result;
  try {
    result = await work();
  } catch (error) {
    const structured_output_validated = !(error instanceof InvalidReply) || error.stage === "content";
    if (agent.calls.length > 0) {
      await record([], { status: "failed", structured_output_validated, hurl_validated: false });
    }
    throw error;
  }
  const validation = {
    status: "passed",
    structured_output_validated: true,
    hurl_validated: purpose.mode !== "review",
  } as const;
  return { ...result, manifest: await record(pathsOf(result), validation) };
}

/** A figure that the provider did not give for every call is unknown, not smaller. */
function spendingOf({ calls, settings }: Agent): Pick<Manifest, "usage" | "cost"> {
  const total = (counts: (number | null | undefined)[]) =>
    counts.reduce<number | null>((sum, count) => sum === null || typeof count !== "number" ? null : sum + count, 0);
  const [read, written] = [total(calls.map((it) => it.promptTokens)), total(calls.map((it) => it.completionTokens))];
  const { input_cost_per_1m_tokens_usd: input = null, output_cost_per_1m_tokens_usd: output = null } = settings;
  const priced = (tokens: number | null, rate: number | null) =>
    tokens === null || rate === null ? null : tokens * rate;
  const millionths = total([priced(read, input), priced(written, output)]);
  return {
    usage: { prompt_tokens: read, completion_tokens: written, total_tokens: total([read, written]) },
    cost: {
      estimated_usd: millionths === null ? null : Math.round(millionths) / 1e6,
      input_cost_per_1m_tokens_usd: input,
      output_cost_per_1m_tokens_usd: output,
    },
  };
}
