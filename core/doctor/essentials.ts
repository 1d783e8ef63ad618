// The two things without which no run starts.
import { counted } from "../document/wording.ts";
import { hurlSupport } from "../hurl/version.ts";
import { loadPolicy, type Policy } from "../policy/load.ts";
import { RemoteImports } from "../policy/remote_imports.ts";
import { verifyGates } from "../replay/verify_gates.ts";
import type { RunPorts } from "../run/run.ts";
import { type Check, checked, ok, unwell } from "./check.ts";

export function checkHurl(versionLine: string | undefined): Check {
  const { version, problem } = hurlSupport(versionLine);
  return problem ? unwell("warn", [problem]) : ok(`version ${version}`);
}

/** The policy is there whenever it loaded, even if Hurl then rejected a gate. */
export async function checkPolicy(ports: RunPorts, hurlWorks: boolean): Promise<{ policy?: Policy; check: Check }> {
  let policy: Policy | undefined;
  const check = await checked(async () => {
    const { document, gates, imports } = policy = await loadPolicy(
      ports.files,
      new RemoteImports(ports.files, ports.download),
    );
    if (hurlWorks) await verifyGates(ports.hurl, gates);
    return ok(`${document.project}: ${counted(gates.length, "gate")}, ${counted(imports.length, "import")}`);
  });
  return { policy, check };
}
