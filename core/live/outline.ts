import { checkHurl, checkPolicy } from "../doctor/essentials.ts";
import { ProjectFiles } from "../platform/project_files.ts";
import { reviewWaivers } from "../policy/waivers.ts";
import { LOCK_FILE, POLICY_FILE, STATE_FOLDER } from "../project/layout.ts";
import type { RunPorts } from "../run/run.ts";
import { redactGate } from "../secrets/policy.ts";
import { Redactor } from "../secrets/redactor.ts";
import type { ProjectFacts } from "./updates.ts";

/** Notes what is read, so that even a policy that fails to load tells which files could mend it. */
class NotingFiles extends ProjectFiles {
  readonly paths = new Set([POLICY_FILE, LOCK_FILE]);

  override read(path: string, limitBytes: number): string {
    if (!path.startsWith(`${STATE_FOLDER}/`)) this.paths.add(path);
    return super.read(path, limitBytes);
  }
}

/** The state of Hurl and of the policy, and the files that the policy is made of. */
export async function examine(ports: RunPorts): Promise<{ facts: ProjectFacts; policyFiles: string[] }> {
  const files = new NotingFiles(ports.files.root);
  const hurl = checkHurl(await ports.hurl.version("hurl"));
  const { policy, check: policyCheck } = await checkPolicy({ ...ports, files }, hurl.status === "ok");
  const redactor = new Redactor(policy?.document.redaction.names);
  const outline = policy && {
    project: policy.document.project,
    gates: policy.gates.map(({ info }) => redactGate(redactor, info)),
    waivers: policy.waivers,
    notices: reviewWaivers(policy, files, new Date()).notices,
    protectedEnvironments: policy.document.settings.protected_environments,
  };
  return { facts: { hurl, policyCheck, policy: outline }, policyFiles: [...files.paths] };
}
