// Which gates judge: the project's, or a candidate's.
import type { HurlRunner } from "../../hurl/runner.ts";
import { hurlSupport } from "../../hurl/version.ts";
import { ProblemError } from "../../problems/problem.ts";
import { verifyGates } from "../../replay/verify_gates.ts";
import { hurlProgramOf } from "../../run/connection.ts";
import { contractFor } from "../../run/contract.ts";
import type { RunPorts } from "../../run/run.ts";
import { loadVariables } from "../../suite/environment.ts";
import type { Gate } from "../gate.ts";
import { loadImport, loadPolicy, projectSource } from "../load.ts";
import { RemoteImports } from "../remote_imports.ts";
import type { Judge } from "./judge.ts";

export type JudgePorts = Pick<RunPorts, "files" | "hurl" | "download"> & { signal?: AbortSignal };

export interface Candidate {
  /** A project path. Its gates stand in for the project's, whose settings still hold. */
  policy?: string;
  /** One assert, as the only gate. */
  gate?: string;
  condition?: string;
  variables?: [name: string, value: string][];
}

/** The fault is in the policy, not in what it was to judge. */
export class PolicyError extends ProblemError {}

/** Variables come from the policy and `candidate` alone, so that a verdict is the same on every machine. */
export async function openJudge(candidate: Candidate, ports: JudgePorts): Promise<Judge> {
  const { files, download, signal } = ports;
  const remote = new RemoteImports(files, download);
  const project = await blamingPolicy(() => loadPolicy(files, remote));
  const program = hurlProgramOf(files, project);
  const hurl = await supportedHurl(ports.hurl(program), program);
  return await blamingPolicy(async () => {
    const { settings, redaction } = project.document;
    const file = candidate.policy === undefined
      ? undefined
      : await loadImport(files.realPath(candidate.policy), projectSource(files, remote));
    const gates = candidate.gate === undefined ? (file ?? project).gates : await gatesFrom(candidate);
    await verifyGates(hurl, gates).catch(candidate.gate === undefined ? undefined : withoutPlace);
    const overrides = candidate.variables ?? [];
    return {
      gates,
      hurl,
      signal,
      variables: loadVariables(files, { defaults: settings.env_defaults, shell: {}, overrides }),
      secretNames: [...redaction.names, ...file?.secretNames ?? []],
      contract: await contractFor(files, { ...project, gates }),
    };
  });
}

export async function supportedHurl(hurl: HurlRunner, program?: string): Promise<HurlRunner> {
  const { problem } = hurlSupport(await hurl.version("hurl"), program);
  if (problem) throw new ProblemError(problem);
  return hurl;
}

async function gatesFrom({ gate, condition = "true" }: Candidate): Promise<Gate[]> {
  const text = JSON.stringify({ gates: [{ id: "candidate", gate, condition, enforcement: "block" }] });
  return (await loadImport("--gate", { locate: String, read: () => text }).catch(withoutPlace)).gates;
}

/** A gate from the command line is in no file. */
function withoutPlace(error: unknown): never {
  if (!(error instanceof ProblemError)) throw error;
  throw new ProblemError(
    error.problems.map(({ message, hint }) => ({
      message: message.replace(/^gates\[0\]\.(\w+):(?: gate "candidate")?/, "--$1"),
      hint,
    })),
  );
}

async function blamingPolicy<T>(act: () => Promise<T>): Promise<T> {
  try {
    return await act();
  } catch (error) {
    throw error instanceof ProblemError ? new PolicyError(error.problems) : error;
  }
}
