import { checkEssentials } from "../doctor/essentials.ts";
import { NotingFiles } from "../platform/noting_files.ts";
import type { Policy } from "../policy/load.ts";
import { reviewWaivers } from "../policy/waivers.ts";
import { LOCK_FILE, POLICY_FILE } from "../project/layout.ts";
import type { RunPorts } from "../run/run.ts";
import { redactGate } from "../secrets/policy.ts";
import { Redactor } from "../secrets/redactor.ts";
import { environmentNames, loadVariables } from "../suite/environment.ts";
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
    baseUrls: new Map(["", ...environmentNames(ports.files)].flatMap((name) => baseUrlIn(name, policy, ports))),
    hasSpec: Boolean(policy.document.sources?.spec),
  };
  return { facts: { hurl, policyCheck, policy: outline }, policyFiles: [...paths] };
}

function baseUrlIn(name: string, { document }: Policy, { files, shell }: RunPorts): [string, string][] {
  try {
    const sources = { defaults: document.settings.env_defaults, environment: name || undefined, shell, overrides: [] };
    const { origin, pathname } = new URL(loadVariables(files, sources).get("base_url")?.text ?? "");
    return [[name, origin + pathname.replace(/\/$/, "")]];
  } catch {
    // It is only an offer, and a run says what is wrong.
    return [];
  }
}
