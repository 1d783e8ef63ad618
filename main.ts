import { supervise } from "./workers/supervisor.ts";

// The bundle keeps this layout, with .js for .ts.
const entry = (path: string) => new URL(path + import.meta.url.slice(-3), import.meta.url);

supervise(Deno.args, {
  command: entry("./cli/entry"),
  hurl: entry("./workers/hurl/entry"),
  engine: entry("./workers/engine/entry"),
  viewer: entry("./workers/engine/entry"),
  proxy: entry("./workers/proxy/entry"),
  llm: entry("./workers/llm/entry"),
  download: entry("./workers/download/entry"),
});
