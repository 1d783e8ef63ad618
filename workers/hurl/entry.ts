import { type Start, workerScope } from "../protocol.ts";
import { serve } from "../rpc.ts";
import { createHurlRunner } from "./runner.ts";

workerScope<Start<{ env: Record<string, string> }>, never>().onmessage = ({ data: { port, launch, env } }) =>
  serve(port, createHurlRunner(launch.scratch, env));
