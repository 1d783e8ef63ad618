import { checkEssentials } from "../doctor/essentials.ts";
import { NotingFiles } from "../platform/noting_files.ts";
import { reviewWaivers } from "../policy/waivers.ts";
import { LOCK_FILE, POLICY_FILE } from "../project/layout.ts";
import type { RunPorts } from "../run/run.ts";
import { redactGate } from "../secrets/policy.ts";
import { Redactor } from "../secrets/redactor.ts";
import type { ProjectFacts } from "./updates.ts";

/** The state of Hurl and of the policy, and the files that the policy is made of. */
export async function examine(ports: RunPorts): Promise<{ facts: ProjectFacts; policyFiles: string[] }> {
  const paths = new Set([POLICY_FILE, LOCK_FILE]);
  const files = new NotingFiles(ports.files.root, (path) => paths.add(path));
  const { policy, policyCheck, hurlCheck: hurl } = await checkEssentials({ ...ports, files });
  const redactor = new Redactor(policy?.document.redaction.names);
  const outline = policy && {
    project: policy.document.project,
    gates: policy.gates.map(({ info }) => redactGate(redactor, info)),
    waivers: policy.waivers,
    notices: reviewWaivers(policy, files, new Date()).notices,
    protectedEnvironments: policy.document.settings.protected_environments,
    baseUrl: URL.parse(String(policy.document.settings.env_defaults.base_url))?.origin,
  };
  return { facts: { hurl, policyCheck, policy: outline }, policyFiles: [...paths] };
}
