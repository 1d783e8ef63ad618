import * as z from "zod/mini";
import { someOf } from "../document/wording.ts";
import type { Policy } from "../policy/load.ts";
import { agentSchema, type AgentSettings } from "../policy/schema.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import type { Role } from "../project/layout.ts";
import type { RunPorts } from "../run/run.ts";
import type { Redactor } from "../secrets/redactor.ts";
import type { ChatReply, Endpoint, Message, OpenModel } from "./models/model.ts";
import { DEFAULT_MODEL, endpointOf, staysOnThisMachine } from "./models/providers.ts";
import { parseReply } from "./parse_reply.ts";
import { BUILT_IN_PERSONAS, readPersona } from "./persona.ts";

const MOST_ATTEMPTS = 3;
/** Few enough for code and JSON in any common tokenizer. */
const CHARACTERS_PER_TOKEN = 3;
/** At a lower one, a model that is told of a fault tends to repeat itself. */
const RETRY_TEMPERATURE = 0.4;
const MOST_COMPLAINTS = 6;

export interface AgentPorts extends RunPorts {
  model: OpenModel;
  signal: AbortSignal;
  onProgress?(activity: string): void;
}

export interface Task<Reply, Result> {
  /** How to answer. It follows the persona. */
  rules: string;
  /** The task is not the one that the persona describes, so that is left out. */
  isImpersonal?: boolean;
  /** What to answer. Whatever in it came from a user or an API is redacted already. */
  question: string;
  schema: z.ZodMiniType<Reply>;
  /** The problems that it throws go back to the model. */
  accept(reply: Reply): Result | Promise<Result>;
}

type Instructions = Pick<Task<unknown, unknown>, "rules" | "schema" | "isImpersonal">;

/** No reply could be used. `stage` is how far the last one got. */
export class InvalidReply extends ProblemError {
  constructor(message: string, hint: string, readonly stage: "structure" | "content") {
    super({ message, hint });
  }
}

/** One role on its model. It keeps count of what its calls have used. */
export class Agent {
  readonly settings: AgentSettings;
  readonly endpoint: Endpoint;
  readonly persona: string;
  readonly calls: (Omit<ChatReply, "text"> & { sent: string; ms: number })[] = [];
  readonly maxTokens: number;
  readonly #contextTokens: number;

  /** A role that the policy leaves out has its built-in persona, on the builder's model or else the default. */
  constructor(
    readonly role: Role,
    { document: { agents } }: Policy,
    private redactor: Redactor,
    private ports: AgentPorts,
  ) {
    const own = agents[role];
    this.settings = own ??
      { ...agents.builder ?? agentSchema.parse({ source: "-", model: DEFAULT_MODEL }), source: "built-in" };
    this.persona = own ? readPersona(ports.files, own.source) : BUILT_IN_PERSONAS[role];
    this.endpoint = endpointOf(this.settings, ports.shell);
    const { key, keyVariable } = this.endpoint;
    if (keyVariable && !key) {
      const message = `${keyVariable} is not set, and ${this.settings.model} needs it`;
      throw new ProblemError({ message, hint: `Set it in your shell: export ${keyVariable}=…` });
    }
    const isLocal = staysOnThisMachine(this.endpoint);
    const { max_tokens, context_tokens } = this.settings;
    this.#contextTokens = context_tokens ?? (isLocal ? 6144 : 32_768) + (max_tokens ?? (isLocal ? 2048 : 8192));
    this.maxTokens = max_tokens ?? Math.min(isLocal ? 2048 : 8192, Math.floor(this.#contextTokens / 4));
  }

  /** The characters left for a question. A retry takes room too. */
  roomFor(task: Instructions): number {
    const tokens = this.#contextTokens - this.maxTokens;
    return Math.floor(0.75 * tokens * CHARACTERS_PER_TOKEN) - this.#instructions(task).length;
  }

  async ask<Reply, Result>(task: Task<Reply, Result>): Promise<Result> {
    const excess = task.question.length - this.roomFor(task);
    if (excess > 0) {
      throw new ProblemError({
        message: `the prompt is about ${
          Math.ceil(excess / CHARACTERS_PER_TOKEN)
        } tokens too long for ${this.settings.model}`,
        hint: `Ask for less at once, or raise agents.${this.role}.context_tokens, now ${this.#contextTokens}.`,
      });
    }
    const opening: Message[] = [{ role: "system", content: this.#instructions(task) }, {
      role: "user",
      content: task.question,
    }];
    let correction: Message[] = [];
    for (let attempt = 1;; attempt++) {
      const { text, isCutOff } = await this.#chat([...opening, ...correction], task.schema, attempt);
      let stage: InvalidReply["stage"] = "structure";
      try {
        if (isCutOff) {
          throw new ProblemError({
            message: `the reply was cut off at ${this.maxTokens} tokens`,
            hint: "Be briefer.",
          });
        }
        const reply = parseReply(text, task.schema);
        stage = "content";
        return await task.accept(reply);
      } catch (error) {
        if (!(error instanceof ProblemError)) throw error;
        const problems = error.problems.slice(0, MOST_COMPLAINTS).map((it) => this.#masked(it));
        if (attempt === MOST_ATTEMPTS) {
          throw new InvalidReply(
            `${this.settings.model} gave no usable reply in ${attempt} attempts: ${
              someOf(problems.map(({ message }) => message), 2)
            }`,
            isCutOff
              ? `Raise agents.${this.role}.max_tokens, or ask for less.`
              : "Word the prompt more exactly, or use a larger model.",
            stage,
          );
        }
        const faults = problems.map(({ message, hint = "" }) => `- ${message}. ${hint}`).join("\n");
        const room = 0.2 * (this.#contextTokens - this.maxTokens) * CHARACTERS_PER_TOKEN - excess;
        correction = [
          { role: "assistant", content: text.length > room || isCutOff || !text.trim() ? "(left out)" : text },
          { role: "user", content: `That reply cannot be used:\n${faults}\nSend the whole JSON again, corrected.` },
        ];
      }
    }
  }

  /** A problem may quote the provider or the model. */
  #masked({ message, hint }: Problem): Problem {
    return { message: this.redactor.maskKnown(message), hint };
  }

  #instructions({ rules, schema, isImpersonal }: Instructions): string {
    // Ollama holds the model to the schema, and a small model is only distracted by reading it.
    const shape = this.endpoint.client === "ollama"
      ? ""
      : ` that fits this schema: ${JSON.stringify(z.toJSONSchema(schema))}`;
    const persona = isImpersonal ? "" : `${this.persona.trim()}\n\n`;
    return `${persona}${rules.trim()}\n\nReply with nothing but one JSON object${shape}`;
  }

  async #chat(messages: Message[], schema: z.ZodMiniType, attempt: number): Promise<ChatReply> {
    const { model: open, signal, onProgress } = this.ports;
    const { model, temperature, timeout } = this.settings;
    const tell = (activity: string) =>
      onProgress?.(`${model}${attempt > 1 ? `, attempt ${attempt}` : ""}: ${activity}`);
    const masked = messages.map(({ role, content }) => ({ role, content: this.redactor.maskKnown(content) }));
    const startedAt = performance.now();
    using worker = open(this.endpoint.baseUrl);
    const cancel = () => worker[Symbol.dispose]();
    signal.addEventListener("abort", cancel);
    try {
      signal.throwIfAborted();
      tell("reading");
      const { text, ...usage } = await worker.api.chat({
        endpoint: this.endpoint,
        messages: masked,
        schema: z.toJSONSchema(schema),
        temperature: attempt > 1 ? Math.max(temperature, RETRY_TEMPERATURE) : temperature,
        maxTokens: this.maxTokens,
        contextTokens: this.#contextTokens,
        timeoutMs: timeout,
      }, tell);
      this.calls.push({ ...usage, sent: JSON.stringify(masked), ms: performance.now() - startedAt });
      return { text, ...usage };
    } catch (error) {
      if (signal.aborted) throw new ProblemError({ message: "cancelled" });
      if (!(error instanceof ProblemError)) throw error;
      throw new ProblemError(
        error.problems.map((it) => this.#masked({ ...it, message: `${this.role}: ${it.message}` })),
      );
    } finally {
      signal.removeEventListener("abort", cancel);
    }
  }
}
