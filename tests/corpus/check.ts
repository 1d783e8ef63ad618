// Usage: ./dev corpus FOLDER. Parses the folder's Hurl files and injects gates into them. It never runs them.
import { resolve } from "node:path";
import { filesUnder } from "../support/files.ts";
import { checkInjection } from "./injection.ts";

if (Deno.args.length !== 1) {
  console.error("Usage: ./dev corpus FOLDER");
  Deno.exit(2);
}
const folder = resolve(Deno.env.get("INIT_CWD") ?? "", Deno.args[0]);
const paths = filesUnder(folder).filter((path) => path.endsWith(".hurl"));
const scratch = Deno.makeTempDirSync();
let requests = 0;
let failed = 0;
for (const path of paths) {
  try {
    const bytes = Deno.readFileSync(`${folder}/${path}`);
    requests += checkInjection(new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes), scratch);
  } catch (error) {
    failed++;
    console.error(`${path}:${error.problems?.[0].line ?? ""} ${error.message}`);
  }
}
Deno.removeSync(scratch, { recursive: true });
console.log(`${paths.length - failed} of ${paths.length} Hurl files round-trip and take gates (${requests} requests)`);
Deno.exit(failed > 0 || paths.length === 0 ? 1 : 0);
