import { cpSync } from "node:fs";
import { evidenceMap } from "../../core/evidence/evidence.ts";
import { loadSpec } from "../../core/openapi/project_spec.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { policyOf } from "../../core/policy/load.ts";
import { writeFiles } from "../support/files.ts";
import { installed } from "../support/npm.ts";
import { timed } from "./measure.ts";

const POLICY = (baseUrl) =>
  `project: github
sources: { spec: github.json }
gates:
  - { id: no_server_errors, condition: true, gate: status < 500, enforcement: block }
  - { id: reads_are_quick, condition: "method == 'GET'", gate: duration < 5000, enforcement: warn }
settings: { env_defaults: { base_url: "${baseUrl}" } }
`;

/** The map is timed in this process, from reading the policy and the spec to the next command. */
export async function benchEvidence(harness) {
  const source = `${
    installed("@octokit/openapi", "@apidevtools/swagger-parser@13")
  }/@octokit/openapi/generated/api.github.com.json`;
  const ports = (cwd) => ({ files: new ProjectFiles(cwd), shell: {}, cwd });
  const [untested, generated, run] = ["untested", "generated", "run"].map((name) => {
    const cwd = `${harness.work}/evidence-${name}`;
    writeFiles(cwd, { "qanstitution.yaml": POLICY(harness.baseUrl) });
    cpSync(source, `${cwd}/github.json`);
    return cwd;
  });
  const policy = await policyOf(ports(run));
  const { operations } = loadSpec(ports(run).files, policy);
  const testOf = ({ method, path }) => `${method} {{base_url}}${path.replace(/\{[^}]*\}/g, "1")}\nHTTP 200\n`;
  writeFiles(run, Object.fromEntries(operations.map((operation, at) => [`tests/${at}.hurl`, testOf(operation)])));
  await harness.measure({ cwd: run, command: [harness.entroping, "run", "--parallel"], exitCodes: [0, 1] });
  await timed({ cwd: generated, command: [harness.entroping, "architect", "build", "--new"] });

  const inProcess = (cwd, work) => ({
    cwd,
    remembers: true,
    async how() {
      const started = performance.now();
      await work(ports(cwd));
      return performance.now() - started;
    },
  });
  const mapping = (cwd, hasEvidence = false) =>
    inProcess(cwd, async (ports) => {
      const { summary } = await evidenceMap({}, ports);
      if (summary.operations >= operations.length && (summary.pass >= operations.length) === hasEvidence) return;
      throw new Error(`the map of ${cwd} counts ${JSON.stringify(summary)}`);
    });
  const maps = {
    "its map, with no test": mapping(untested),
    "its map, with generated tests that have not run": mapping(generated),
    "its map, after a test of each operation has run": mapping(run, true),
  };
  const ratio = await harness.compare({
    "loading GitHub's spec": inProcess(untested, ({ files }) => loadSpec(files, policy)),
    ...maps,
  });
  return Object.keys(maps).map((
    name,
  ) => [`times loading the spec, for ${name}`, ratio(name, "loading GitHub's spec"), "≤", 3]);
}
