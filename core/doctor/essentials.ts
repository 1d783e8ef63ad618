// The two things without which no run starts.
import { counted } from "../document/wording.ts";
import { describeHurl, type HurlSupport, hurlSupport } from "../hurl/version.ts";
import { type Policy, policyOf } from "../policy/load.ts";
import { verifyGates } from "../replay/verify_gates.ts";
import { hurlProgramOf } from "../run/connection.ts";
import { contractFor } from "../run/contract.ts";
import type { RunPorts } from "../run/run.ts";
import { type Check, checked, ok, unwell } from "./check.ts";

export interface Essentials {
  /** There whenever it loaded, even if Hurl then rejected a gate. */
  policy?: Policy;
  policyCheck: Check;
  /** The policy's own choice of Hurl, if it has one. */
  program?: string;
  support: HurlSupport;
  hurlCheck: Check;
}

export async function checkEssentials({ files, download, hurl }: RunPorts): Promise<Essentials> {
  let policy: Policy | undefined;
  const loaded = await checked(async () => {
    const { document, gates, imports } = policy = await policyOf({ files, download });
    return ok(`${document.project}: ${counted(gates.length, "gate")}, ${counted(imports.length, "import")}`);
  });
  const program = policy && hurlProgramOf(files, policy);
  const support = hurlSupport(await hurl(program).version("hurl"), program);
  const policyCheck = await checked(async () => {
    if (policy && !support.problem) await verifyGates(hurl(program), policy.gates);
    if (policy) await contractFor(files, policy);
    return loaded;
  });
  const hurlCheck = support.problem ? unwell("warn", [support.problem]) : ok(describeHurl(support.version ?? ""));
  return { policy, policyCheck, program, support, hurlCheck };
}
