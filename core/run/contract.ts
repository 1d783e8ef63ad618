import type { Contract } from "../openapi/contract.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";

/** Nothing unless a gate asks for it: other runs pay for neither the spec nor the code that reads it. */
export async function contractFor(files: ProjectFiles, policy: Policy): Promise<Contract | undefined> {
  if (policy.gates.every(({ assert }) => assert)) return undefined;
  return (await import("../openapi/contract.ts")).loadContract(files, policy);
}
