import { hurlPrograms } from "../launch.ts";
import { stepBack } from "../priority.ts";
import { type Start, type WorkerRequest, workerScope } from "../protocol.ts";
import { serve } from "../rpc.ts";
import { createHurlRunner } from "./runner.ts";

workerScope<Start<WorkerRequest & { worker: "hurl" }>, never>().onmessage = async ({ data }) => {
  if (data.inBackground) await stepBack();
  serve(data.port, createHurlRunner(data.launch.scratch, data.env, hurlPrograms(data.program)));
};
