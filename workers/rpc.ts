// Calls across a MessagePort. A function argument becomes a channel back to the caller while the call lasts.
import { type Problem, ProblemError } from "../core/problems/problem.ts";

type Request = { id: number; method: string; args: unknown[]; callbackAt: number };
type Reply =
  & { id: number }
  & ({ progress: unknown } | { value: unknown } | { problems: Problem[] } | { fault: string; stack?: string });

export type Remote<Api> = { [Name in keyof Api]: (...args: never[]) => Promise<unknown> };

export function serve<Api extends Remote<Api>>(port: MessagePort, api: Api): void {
  port.onmessage = async ({ data: { id, method, args, callbackAt } }: MessageEvent<Request>) => {
    const reply = (message: Reply) => port.postMessage(message);
    if (callbackAt !== -1) args[callbackAt] = (progress: unknown) => reply({ id, progress });
    try {
      reply({ id, value: await api[method as keyof Api](...args as never[]) });
    } catch (error) {
      // An error loses its class on the way, so it travels as a record.
      if (error instanceof ProblemError) reply({ id, problems: error.problems });
      else reply({ id, fault: String(error), stack: error instanceof Error ? error.stack : undefined });
    }
  };
}

export interface Connection<Api> {
  api: Api;
  /** Rejects every call, under way or still to come. */
  close(reason: Error): void;
}

export function connect<Api extends Remote<Api>>(port: MessagePort): Connection<Api> {
  const calls = new Map<number, PromiseWithResolvers<unknown> & { onProgress: unknown }>();
  let nextId = 0;
  let closedBy: Error | undefined;
  port.onmessage = ({ data: reply }: MessageEvent<Reply>) => {
    const call = calls.get(reply.id);
    if (!call) return;
    try {
      if ("progress" in reply) return void (call.onProgress as (progress: unknown) => void)(reply.progress);
      if ("problems" in reply) throw new ProblemError(reply.problems);
      if ("fault" in reply) throw Object.assign(new Error(reply.fault), { stack: reply.stack });
      call.resolve(reply.value);
    } catch (error) {
      call.reject(error);
    }
    calls.delete(reply.id);
  };
  const call = (method: string, args: unknown[]) => {
    if (closedBy) return Promise.reject(closedBy);
    const id = nextId++;
    const callbackAt = args.findIndex((arg) => typeof arg === "function");
    const pending = { ...Promise.withResolvers(), onProgress: args[callbackAt] };
    calls.set(id, pending);
    port.postMessage({ id, method, args: callbackAt === -1 ? args : args.with(callbackAt, null), callbackAt });
    return pending.promise;
  };
  return {
    // Without the exception for "then", the api would be taken for a promise.
    api: new Proxy({} as Api, {
      get: (_, method) => method === "then" ? undefined : (...args: unknown[]) => call(String(method), args),
    }),
    close(reason) {
      closedBy = reason;
      for (const { reject } of calls.values()) reject(reason);
      calls.clear();
      port.close();
    },
  };
}
