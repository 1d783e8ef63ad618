// The real program, but the worker that $CRASH names throws, outside any handler, when a run is cancelled.
import { supervise } from "../../workers/supervisor.ts";

const source = (path) => new URL(`../../${path}/entry.ts`, import.meta.url);
const entries = { command: source("cli"), engine: source("workers/engine"), hurl: source("workers/hurl") };
const faulty = Deno.env.get("CRASH");

if (!("WorkerGlobalScope" in globalThis)) {
  supervise(Deno.args, { ...entries, [faulty]: new URL(import.meta.url) });
} else {
  const crash = () =>
    void setTimeout(() => {
      throw new Error("crashed on purpose");
    });
  const { postMessage } = MessagePort.prototype;
  MessagePort.prototype.postMessage = function (message) {
    return ["cancel", "stop"].includes(message.method) ? crash() : postMessage.call(this, message);
  };
  // The first message must wait for the real entry's handler.
  const first = new Promise((resolve) => globalThis.onmessage = resolve);
  const loading = faulty === "engine" ? import("../../workers/engine/entry.ts") : import("../../cli/entry.ts");
  let isEarly = false;
  first.then(() => isEarly = true);
  loading.then(async () => isEarly && globalThis.onmessage(await first));
}
