// The boundary between core and the worker that calls a model.

export interface Endpoint {
  client: "ollama" | "openai";
  provider: string;
  baseUrl: string;
  /** As the provider names it. */
  model: string;
  key?: string;
  /** Where the key is, or should be, read from. */
  keyVariable?: string;
  /** How far the provider can be made to keep to a schema. */
  structure: "json_schema" | "json_object" | "none";
  tokenParameter: "max_tokens" | "max_completion_tokens";
}

export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

export interface ChatRequest {
  endpoint: Endpoint;
  messages: Message[];
  /** The JSON Schema of the reply. */
  schema: object;
  temperature: number;
  maxTokens: number;
  contextTokens: number;
  timeoutMs: number;
}

export interface ChatReply {
  text: string;
  isCutOff: boolean;
  promptTokens?: number;
  completionTokens?: number;
}

export interface Model {
  /** `onProgress` is told what is happening, in a few words. */
  chat(request: ChatRequest, onProgress: (activity: string) => void): Promise<ChatReply>;
}

/** Starts a worker that can reach only this URL's host and port. Disposing of it ends a call under way. */
export type OpenModel = (baseUrl: string) => { api: Model } & Disposable;
