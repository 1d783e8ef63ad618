import { cpSync, rmSync } from "node:fs";
import { writeFiles } from "../support/files.ts";
import { installed } from "../support/npm.ts";
import { peakMemory, timed } from "./measure.ts";

const CONTRACT_GATE = `  - { id: contract, condition: true, gate: response matches openapi, enforcement: block }
sources: { spec: openapi.yaml }
`;
const SPEC = `openapi: 3.1.0
info: { title: Bench, version: "1" }
paths:
  /items:
    post:
      responses:
        201: { description: Made., content: { application/json: { schema: { $ref: "#/components/schemas/Made" } } } }
  /items/{id}:
    get:
      responses:
        200: { description: Found., content: { application/json: { schema: { $ref: "#/components/schemas/Item" } } } }
components:
  schemas:
    Made:
      type: object
      required: [name, serial]
      properties: { name: { type: string, minLength: 1 }, serial: { type: integer, minimum: 1 } }
    Item:
      allOf:
        - $ref: "#/components/schemas/Made"
        - required: [id, tags]
          properties: { id: { type: integer }, tags: { type: array, items: { enum: [kitchen, steel] } } }
`;
/** Prints only the time of the call, which reads, parses and validates: no start-up and no imports. */
const VALIDATE = `const parser = require("@apidevtools/swagger-parser");
const started = performance.now();
parser.validate(process.argv[1]).then(() => console.log(performance.now() - started));`;

export async function benchOpenApi(harness) {
  const modules = installed("@octokit/openapi", "@apidevtools/swagger-parser@13");
  const generating = (name, more) => {
    const cwd = `${harness.work}/${name}`;
    writeFiles(cwd, { "qanstitution.yaml": `project: github\nsources: { spec: github.json }\n${more}` });
    cpSync(`${modules}/@octokit/openapi/generated/api.github.com.json`, `${cwd}/github.json`);
    const fresh = (measure) => (contender) => {
      for (const folder of ["tests", "envs"]) rmSync(`${cwd}/${folder}`, { recursive: true, force: true });
      return measure(contender);
    };
    return { cwd, command: [harness.entroping, "architect", "build", "--new"], how: fresh(timed), fresh };
  };
  const github = generating("github", "");
  const unlocked = generating(
    "unlocked",
    "openapi: { values: { org: a, enterprise: b, username: c, branch: d, sha: e } }\n",
  );
  const validating = () => {
    const { stdout } = new Deno.Command("node", { args: ["-e", VALIDATE, `${github.cwd}/github.json`], cwd: modules })
      .outputSync();
    return parseFloat(new TextDecoder().decode(stdout));
  };
  const timing = (step) => ({
    cwd: github.cwd,
    how() {
      const args = ["run", "--allow-all", `${import.meta.dirname}/prompt_timer.ts`, step];
      const { stdout } = new Deno.Command(Deno.execPath(), { args, cwd: prompted.cwd, stderr: "inherit" }).outputSync();
      return parseFloat(new TextDecoder().decode(stdout));
    },
  });
  const prompted = generating("prompted", "");
  const gated = harness.project("contract", 1000, CONTRACT_GATE).entroping;
  writeFiles(gated.cwd, { "openapi.yaml": SPEC });

  const ratio = await harness.compare({
    "swagger-parser validates GitHub's spec": { cwd: github.cwd, how: validating },
    "architect build": github,
    "  with five values that unlock more": unlocked,
    "architect audit": { cwd: github.cwd, command: [harness.entroping, "architect", "audit"], exitCodes: [1] },
    "loading that spec": timing("load"),
    "  and building a prompt from it": timing("prompt"),
    "1,000 files": harness.project("plain", 1000).entroping,
    "  with the contract gate": gated,
  });
  return [
    [
      "times swagger-parser's time, to generate",
      ratio("architect build", "swagger-parser validates GitHub's spec"),
      "≤",
      8,
    ],
    ["MB at the peak", await harness.measure({ ...github, how: github.fresh(peakMemory) }), "≤", 600],
    [
      "times loading the spec, to build a prompt too",
      ratio("  and building a prompt from it", "loading that spec"),
      "≤",
      2,
    ],
    ["times the run's time, with the contract gate", ratio("  with the contract gate", "1,000 files"), "≤", 1.5],
  ];
}
