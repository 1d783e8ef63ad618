import { type ToWorker, workerScope } from "../protocol.ts";
import { serve } from "../rpc.ts";
import { createHurlRunner } from "./runner.ts";

workerScope<ToWorker<{ env: Record<string, string> }>, never>().onmessage = ({ data: { port, scratch, env } }) =>
  serve(port, createHurlRunner(scratch, env));
