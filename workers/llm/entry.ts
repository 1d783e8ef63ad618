import type { Model } from "../../core/architect/models/model.ts";
import { elapsed } from "../../core/document/wording.ts";
import { ProblemError } from "../../core/problems/problem.ts";
import { type Start, workerScope } from "../protocol.ts";
import { serve } from "../rpc.ts";
import { CLIENTS } from "./clients.ts";
import { failureOf } from "./failures.ts";

const MOST_RETRIES = 2;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 60_000;

const without = new Set<string>();

const chat: Model["chat"] = async (request, onProgress) => {
  for (let retries = 0;;) {
    const signal = AbortSignal.timeout(request.timeoutMs);
    try {
      return await CLIENTS[request.endpoint.client](request, { signal, without, onProgress });
    } catch (error) {
      const { retryMs, refused, ...problem } = failureOf(error, request, signal.aborted);
      if (refused && !without.has(refused)) {
        without.add(refused);
        continue;
      }
      if (retryMs === undefined || retryMs > LONGEST_WAIT_MS || retries === MOST_RETRIES) {
        throw new ProblemError(problem);
      }
      const waitMs = retryMs || FIRST_WAIT_MS * 3 ** retries;
      retries++;
      onProgress(`no reply; trying again in ${elapsed(waitMs)}`);
      await new Promise((resume) => setTimeout(resume, waitMs));
    }
  }
};

workerScope<Start, never>().onmessage = ({ data }) => serve(data.port, { chat });
