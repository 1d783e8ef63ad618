import type { AgentSettings } from "../../policy/schema.ts";
import { ProblemError } from "../../problems/problem.ts";
import { suggestAmong } from "../../problems/suggest.ts";
import type { Endpoint } from "./model.ts";

/** It runs on a laptop, has an open licence and a long context, and does not think aloud before it answers. */
export const DEFAULT_MODEL = "ollama/qwen2.5-coder:7b";
const OLLAMA_PORT = "11434";

type Provider = Pick<Endpoint, "baseUrl" | "keyVariable" | "structure" | "tokenParameter">;

const ANY_SERVER = { structure: "json_schema", tokenParameter: "max_tokens" } as const;

const PROVIDERS = new Map<string, Provider>([
  ["ollama", { ...ANY_SERVER, baseUrl: `http://127.0.0.1:${OLLAMA_PORT}` }],
  ["openai", {
    baseUrl: "https://api.openai.com/v1",
    keyVariable: "OPENAI_API_KEY",
    structure: "json_schema",
    tokenParameter: "max_completion_tokens",
  }],
  // Its OpenAI-compatible endpoint ignores response_format.
  ["anthropic", {
    ...ANY_SERVER,
    baseUrl: "https://api.anthropic.com/v1",
    keyVariable: "ANTHROPIC_API_KEY",
    structure: "none",
  }],
  ["gemini", {
    ...ANY_SERVER,
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    keyVariable: "GEMINI_API_KEY",
  }],
  ["deepseek", {
    ...ANY_SERVER,
    baseUrl: "https://api.deepseek.com",
    keyVariable: "DEEPSEEK_API_KEY",
    structure: "json_object",
  }],
]);

export const PROVIDER_KEYS = [...PROVIDERS.values()].flatMap(({ keyVariable }) => keyVariable ?? []);

/** Where the agent's calls go, with the key if the shell has it. */
export function endpointOf(
  { model, api_base, api_key_env }: Pick<AgentSettings, "model" | "api_base" | "api_key_env">,
  shell: Record<string, string>,
): Endpoint {
  const [, prefix = "", rest = ""] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  const name = prefix.toLowerCase().replace(/^ollama_chat$/, "ollama");
  const known = PROVIDERS.get(name);
  if (!known && !api_base) {
    throw new ProblemError({
      message: `the model "${model}" names no provider that is known, and its agent has no api_base`,
      hint: `Write it as PROVIDER/MODEL, such as ${DEFAULT_MODEL}. ${suggestAmong(name, PROVIDERS.keys())}`,
    });
  }
  const written = api_base ?? (name === "ollama" && shell.OLLAMA_HOST ? ollamaUrl(shell.OLLAMA_HOST) : known?.baseUrl);
  const url = URL.parse(written ?? "");
  if (!url) throw new ProblemError({ message: `"${written}" is not a URL`, hint: "Check api_base and OLLAMA_HOST." });
  const baseUrl = url.href.replace(/\/+$/, "");
  const isHome = (provider?: Provider) => provider && new URL(provider.baseUrl).origin === url.origin;
  const owner = [...PROVIDERS].find(([, { keyVariable }]) => api_key_env && keyVariable === api_key_env.toUpperCase());
  if (owner && !isHome(owner[1])) {
    throw new ProblemError({
      message: `${api_key_env} is the key of ${owner[0]}, and is not sent to ${url.origin}`,
      hint: "Put that server's key in a variable of its own, and name it in api_key_env.",
    });
  }
  const keyVariable = api_key_env ?? (isHome(known) ? known?.keyVariable : undefined);
  return {
    // Behind another address, "openai/" only says which protocol is spoken.
    ...known && (name !== "openai" || isHome(known)) ? known : ANY_SERVER,
    client: name === "ollama" && !baseUrl.endsWith("/v1") ? "ollama" : "openai",
    provider: known ? name : url.host,
    baseUrl,
    model: known ? rest : model,
    keyVariable,
    key: keyVariable && shell[keyVariable]?.trim() || undefined,
  };
}

/** As Ollama reads the variable: the scheme and the port may be left out. */
function ollamaUrl(host: string): string {
  const reachable = host.trim().replace("0.0.0.0", "127.0.0.1").replace(/^:/, "127.0.0.1:");
  return reachable.includes("://")
    ? reachable
    : `http://${reachable}${/:\d+\/?$/.test(reachable) ? "" : `:${OLLAMA_PORT}`}`;
}

/** A local Ollama passes a "cloud" model's calls on. */
export function staysOnThisMachine({ baseUrl, model }: Endpoint): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(new URL(baseUrl).hostname) && !/[:-]cloud$/i.test(model);
}
