// Usage: ./dev bench [--no-peers] [PART…]. Exits 1 if a target is missed.
import { cpus } from "node:os";
import { benchCapture } from "./capture.ts";
import { benchEvidence } from "./evidence.ts";
import { startHarness } from "./harness.ts";
import { benchOpenApi } from "./openapi.ts";
import { benchPolicy } from "./policy.ts";
import { benchRealSuites } from "./real_suites.ts";
import { benchReports } from "./reports.ts";
import { benchRun } from "./run.ts";
import { benchStrength } from "./strength.ts";
import { benchStudio } from "./studio.ts";

const PARTS = {
  run: benchRun,
  suites: benchRealSuites,
  studio: benchStudio,
  openapi: benchOpenApi,
  capture: benchCapture,
  reports: benchReports,
  policy: benchPolicy,
  strength: benchStrength,
  evidence: benchEvidence,
};

const named = Deno.args.filter((arg) => arg !== "--no-peers");
const unknown = named.find((name) => !PARTS[name]);
if (unknown) throw new Error(`there is no part "${unknown}"; use ${Object.keys(PARTS).join(", ")}`);

await using harness = await startHarness();
// One untimed run fills Deno's code cache and warms the server.
await harness.measure(harness.project("warm-up", 1000).entroping);
console.log(`${cpus().length} × ${cpus()[0].model}, Deno ${Deno.version.deno}`);
for (const part of named.length > 0 ? named : Object.keys(PARTS)) {
  console.log(`\n${part}\n`);
  const targets = await PARTS[part](harness, !Deno.args.includes("--no-peers"));
  console.log();
  for (const [name, figure, relation, target] of targets.filter(([, figure]) => figure !== undefined)) {
    const holds = relation === "≥" ? figure >= target : figure <= target;
    console.log(
      `${name.padEnd(56)}${figure.toFixed(2).padStart(7)}  ${relation} ${target}  ${holds ? "met" : "MISSED"}`,
    );
    if (!holds) Deno.exitCode = 1;
  }
}
