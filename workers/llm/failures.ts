// What a failed call to a model means, and whether another try could help.
import type { ChatRequest } from "../../core/architect/models/model.ts";
import { elapsed } from "../../core/document/wording.ts";
import type { Problem } from "../../core/problems/problem.ts";

const OPTIONAL_PARAMETERS = ["temperature", "response_format"];
const SAID_LENGTH = 300;

export interface Failure extends Problem {
  /** Worth another try after this long; 0 leaves the wait to the caller. */
  retryMs?: number;
  /** Worth another try without this parameter. */
  refused?: string;
}

export function failureOf(error: unknown, { endpoint, timeoutMs }: ChatRequest, hasTimedOut: boolean): Failure {
  const { client, provider, baseUrl, model, keyVariable } = endpoint;
  if (hasTimedOut) {
    return {
      message: `${model} gave no reply within ${elapsed(timeoutMs)}`,
      hint: "Raise the agent's timeout, or choose a smaller model.",
    };
  }
  const { status_code, status = status_code, headers, code }: { [key: string]: unknown } = Object(error);
  const said = deepestMessage(error).replace(/^\d{3} /, "").slice(0, SAID_LENGTH);
  if (typeof status !== "number") {
    if (!/refused|dns|lookup|unreachable/i.test(said)) {
      return { message: `the call to ${baseUrl} failed: ${said}`, hint: "Check api_base.", retryMs: 0 };
    }
    return client === "ollama"
      ? {
        message: `Ollama is not running at ${baseUrl}`,
        hint: 'Install it from https://ollama.com, and start it with "ollama serve".',
      }
      : { message: `cannot reach ${baseUrl}: ${said}`, hint: "Check the network, and api_base." };
  }
  const answered = `${provider} answered ${status}: ${said}`;
  if (status === 404) {
    return client === "ollama"
      ? { message: `Ollama does not have the model ${model}`, hint: `Get it with: ollama pull ${model}` }
      : { message: answered, hint: `Check that ${baseUrl} has a model named ${model}.` };
  }
  if (status === 401 || status === 403) {
    // The provider's own words quote a part of the key.
    return keyVariable
      ? {
        message: `${provider} refused the key in ${keyVariable} (${status})`,
        hint: "Check the key, and what it may use.",
      }
      : {
        message: `${provider} wants a key (${status})`,
        hint: "Name the variable that holds it in the agent's api_key_env.",
      };
  }
  if (status === 402 || code === "insufficient_quota") {
    return { message: answered, hint: "Check the account's credit." };
  }
  const retryMs = 1000 * (headers instanceof Headers && Number(headers.get("retry-after")) || 0);
  if (status === 429) {
    return { message: `${provider}'s rate limit was reached: ${said}`, hint: "Try again later.", retryMs };
  }
  if (status >= 500 || status === 408) return { message: answered, hint: "Try again later.", retryMs };
  return {
    message: answered,
    hint: "Check the agent's model, max_tokens and context_tokens.",
    refused: OPTIONAL_PARAMETERS.find((name) => said.includes(name)),
  };
}

function deepestMessage(error: unknown): string {
  return error instanceof Error ? (error.cause ? deepestMessage(error.cause) : error.message) : String(error);
}
