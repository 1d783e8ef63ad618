import type { Download } from "../../core/policy/remote_imports.ts";
import { ProblemError } from "../../core/problems/problem.ts";
import { type Start, workerScope } from "../protocol.ts";
import { serve } from "../rpc.ts";

const TIMEOUT_SECONDS = 10;

const download: Download = async (url, limitBytes) => {
  try {
    const response = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000) });
    const redirect = response.status >= 300 && response.status < 400 && response.headers.get("location");
    if (redirect) return { redirect };
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > limitBytes) throw new Error(`it is larger than the limit of ${limitBytes / 1024 / 1024} MB`);
      chunks.push(chunk);
    }
    return { body: await new Blob(chunks).bytes() };
  } catch (error) {
    throw new ProblemError({
      message: `cannot fetch ${url}: ${causeOf(error)}`,
      hint: "Check the URL and the network. Once fetched, an import is cached and needs neither.",
    });
  }
};

function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.name === "TimeoutError") return `no answer within ${TIMEOUT_SECONDS} s`;
  return error.cause ? causeOf(error.cause) : error.message.replace(/^error sending request.*?\(Connect\): /, "");
}

workerScope<Start, never>().onmessage = ({ data }) => serve(data.port, { download });
