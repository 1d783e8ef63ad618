import { counted } from "../document/wording.ts";
import { type Policy, policyOf } from "../policy/load.ts";
import { parseJsonFile } from "../project/json_file.ts";
import { POLICY_FILE } from "../project/layout.ts";
import { redactGate } from "../secrets/policy.ts";
import { policyDocument, redactorOf } from "./policy_document.ts";
import { readSource, type ReportKind, type ReportPorts } from "./report.ts";
import { type EffectivePolicy, effectivePolicySchema } from "./schemas/policy.ts";

export const effectivePolicy: ReportKind = {
  title: "Effective policy",
  file: "effective-policy",
  formats: ["md", "json"],
  async make(ports) {
    const policy = await policyOf(ports);
    return {
      model: effectivePolicyOf(policy),
      result: `${counted(policy.gates.length, "gate")}, ${counted(policy.imports.length, "import")}`,
      blocks: () => policyDocument(policy, new Date()),
    };
  },
};

export function effectivePolicyOf(policy: Policy, redactor = redactorOf(policy)): EffectivePolicy {
  return {
    schema_version: "entroping.effective-policy-report.v1",
    project: policy.document.project,
    config_path: POLICY_FILE,
    imports: policy.imports.map((name) => redactor.redact(name)),
    gates: policy.gates.map(({ info }) => redactGate(redactor, info)),
    waivers: policy.waivers.map(({ line: _, ...waiver }) => waiver),
  };
}

export function namedPolicy(ports: ReportPorts, file: string): EffectivePolicy {
  const hint = "Make one with: entroping report policy --output json";
  return parseJsonFile(readSource(ports, file), file, effectivePolicySchema, "an effective policy report", hint);
}
