import * as z from "zod/mini";
import { table, toned } from "../document/blocks.ts";
import { auditProject } from "../openapi/audit.ts";
import { policyOf } from "../policy/load.ts";
import { parseJsonFile } from "../project/json_file.ts";
import { REPORTS_FOLDER } from "../project/layout.ts";
import { traceStories } from "../stories/trace.ts";
import { gateCoverageOf } from "./gate_coverage.ts";
import { renderJson } from "./json.ts";
import { latestRun, namedRun } from "./latest_run.ts";
import { effectivePolicyOf, namedPolicy } from "./policy.ts";
import { readSource, type ReportKind, type ReportPorts } from "./report.ts";
import { auditSchema } from "./schemas/audit.ts";
import { type Badge, traceabilitySchema } from "./schemas/review.ts";
import type { StoredRun } from "./stored_run.ts";
import { linkedStories } from "./traceability.ts";

type Options = Partial<Record<"runJson" | "policyJson" | "openapiJson" | "traceabilityJson", string>>;

interface Share {
  covered: number;
  total: number;
  source: string;
}

const STORED_AUDIT = `${REPORTS_FOLDER}/openapi-audit.json`;
const COLOURS = [[90, "brightgreen"], [75, "green"], [50, "yellow"]] as const;

/** What is not named is worked out from the project as it is now, since a report left in the folder may be old. */
export const badges: ReportKind<Options> = {
  title: "Badges",
  file: "badges",
  formats: ["folder"],
  mark: '"schemaVersion"',
  async make(ports, options) {
    const all = [
      badge("policy-gates", "policy gates", await gateShare(ports, options)),
      badge("openapi-operations", "openapi ops", await operationShare(ports, options.openapiJson)),
      badge("story-traceability", "story links", await storyShare(ports, options.traceabilityJson)),
    ];
    return {
      result: all.map(({ model }) => `${model.label} ${model.message}`).join(", "),
      parts: all.map(({ name, model }) => [`${name}.json`, renderJson(model)]),
      blocks: () =>
        table(
          ["badge", "figure", "from"],
          all.map(({ model, source }) => [model.label, model.message, toned("muted", source)]),
        ),
    };
  },
};

function badge(name: string, label: string, { covered, total, source }: Share) {
  // Rounded down, so that 100% means all.
  const percent = Math.floor(100 * covered / total);
  const color = COLOURS.find(([least]) => percent >= least)?.[1] ??
    (covered > 0 ? "orange" : total > 0 ? "red" : "lightgrey");
  const model: Badge = {
    schemaVersion: 1,
    label,
    message: `${covered}/${total} (${total > 0 ? `${percent}%` : "n/a"})`,
    color,
  };
  return { name, model, source };
}

async function gateShare(ports: ReportPorts, { runJson, policyJson }: Options): Promise<Share> {
  const { gates } = policyJson === undefined
    ? effectivePolicyOf(await policyOf(ports))
    : namedPolicy(ports, policyJson);
  const share = (ids: Set<string>, source: string) => {
    return { covered: gates.filter(({ id }) => ids.has(id)).length, total: gates.length, source };
  };
  const stored = runJson === undefined ? latestRun(ports.files) : namedRun(ports, runJson);
  const rules = (some: typeof gates) => JSON.stringify(some.map(({ id, condition, gate }) => [id, condition, gate]));
  const speaksForAll = ({ selection, shard, not_scheduled, gates: ran }: StoredRun) =>
    selection === "all tests" && !shard && not_scheduled.length === 0 && rules(ran) === rules(gates);
  if (stored && (runJson !== undefined || speaksForAll(stored.run))) return share(judgedGates(stored.run), stored.file);
  const matched = (await gateCoverageOf(ports)).gates.filter(({ matched }) => matched);
  return share(new Set(matched.map(({ id }) => id)), "the tests' requests");
}

function judgedGates({ tests }: StoredRun): Set<string> {
  return new Set(tests.flatMap(({ rule_ids, requests }) =>
    // The Python Entroping says only which gates it added to a test.
    requests.length === 0
      ? rule_ids
      : requests.flatMap(({ gates }) =>
        gates.flatMap(({ rule_id, outcome }) => outcome === "not_exercised" ? [] : rule_id)
      )
  ));
}

async function operationShare(ports: ReportPorts, file?: string): Promise<Share> {
  const { files } = ports;
  const policy = file === undefined ? await policyOf(ports) : undefined;
  let audit;
  if (policy?.document.sources?.spec) audit = auditProject(files, policy);
  else if (file !== undefined || files.kindOf(STORED_AUDIT)) {
    const hint = "Make one with: entroping architect audit --output json";
    const source = readSource(ports, file ?? files.absolute(files.realPath(STORED_AUDIT)));
    file ??= STORED_AUDIT;
    audit = parseJsonFile(
      source,
      file,
      z.pick(auditSchema, { schema_version: true, summary: true }),
      "an OpenAPI audit",
      hint,
    );
  }
  const { covered_operations: covered = 0, total_operations: total = 0 } = audit?.summary ?? {};
  return { covered, total, source: file ?? policy?.document.sources?.spec ?? "the policy names no spec" };
}

async function storyShare(ports: ReportPorts, file?: string): Promise<Share> {
  const hint = "Make one with: entroping report traceability --output json";
  const trace = file === undefined
    ? traceStories(ports.files, await policyOf(ports))
    : parseJsonFile(readSource(ports, file), file, traceabilitySchema, "a traceability report", hint);
  return { covered: linkedStories(trace), total: trace.stories.length, source: file ?? "the tests and stories" };
}
