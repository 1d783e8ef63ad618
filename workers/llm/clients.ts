import { Ollama } from "ollama/browser";
import OpenAI from "openai";
import type { ChatReply, ChatRequest, Endpoint } from "../../core/architect/models/model.ts";
import { counted } from "../../core/document/wording.ts";

/** `without` names the optional parameters that the server has refused. */
type Client = (
  request: ChatRequest,
  call: { signal: AbortSignal; without: Set<string>; onProgress(activity: string): void },
) => Promise<ChatReply>;

export const CLIENTS: Record<Endpoint["client"], Client> = {
  async ollama({ endpoint: { baseUrl, model, key }, messages, schema, ...limits }, { signal, onProgress }) {
    const ollama = new Ollama({
      host: baseUrl,
      headers: key ? { authorization: `Bearer ${key}` } : {},
      fetch: (input, init) => fetch(input, { ...init, signal }),
    });
    // Ollama's own context is short, and it cuts a longer prompt without a word.
    const options = { temperature: limits.temperature, num_predict: limits.maxTokens, num_ctx: limits.contextTokens };
    const reply: ChatReply = { text: "", isCutOff: false };
    let parts = 0;
    for await (const part of await ollama.chat({ model, messages, format: schema, options, stream: true })) {
      reply.text += part.message.content;
      if (++parts % 10 === 0) onProgress(`writing, ${counted(parts, "token")}`);
      if (!part.done) continue;
      reply.isCutOff = part.done_reason === "length";
      [reply.promptTokens, reply.completionTokens] = [part.prompt_eval_count, part.eval_count];
    }
    return reply;
  },

  async openai({ endpoint, messages, schema, temperature, maxTokens, timeoutMs }, { signal, without }) {
    const client = new OpenAI({
      baseURL: endpoint.baseUrl,
      apiKey: endpoint.key ?? "none",
      defaultHeaders: endpoint.key ? {} : { authorization: null },
      maxRetries: 0,
      timeout: timeoutMs + 1000,
    });
    const formats = {
      json_schema: {
        type: "json_schema",
        json_schema: { name: "reply", strict: true, schema: commonSubsetOf(schema) },
      },
      json_object: { type: "json_object" },
      none: undefined,
    } as const;
    const { choices: [choice] = [], usage } = await client.chat.completions.create({
      model: endpoint.model,
      messages,
      [endpoint.tokenParameter]: maxTokens,
      temperature: without.has("temperature") ? undefined : temperature,
      response_format: without.has("response_format") ? undefined : formats[endpoint.structure],
    }, { signal });
    if (!choice?.message) throw new Error("its answer is not a chat completion");
    return {
      text: choice.message.content ?? choice.message.refusal ?? "",
      isCutOff: choice.finish_reason === "length",
      promptTokens: usage?.prompt_tokens,
      // Gemini bills a model's thoughts as output, but counts them only in the total.
      completionTokens: usage?.total_tokens ? usage.total_tokens - usage.prompt_tokens : usage?.completion_tokens,
    };
  },
};

/** Hosted providers refuse a strict schema that bounds the length of a text. */
function commonSubsetOf(schema: object): Record<string, unknown> {
  return JSON.parse(JSON.stringify(schema, (key, value) => /^(?:m..Length|\$schema)$/.test(key) ? undefined : value));
}
