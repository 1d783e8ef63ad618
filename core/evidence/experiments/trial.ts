// How every experiment runs its tests.
import type { Policy } from "../../policy/load.ts";
import type { Witness } from "../../run/execute.ts";
import type { TestResult } from "../../run/result.ts";
import type { RunPorts } from "../../run/run.ts";
import { finishedResults } from "../../run/state.ts";
import { runUnpublished } from "../../run/unpublished.ts";
import type { CapturePorts } from "../../traffic/capture.ts";
import type { Slot } from "../grid.ts";
import type { Sighting } from "../ledger.ts";
import { onlyReads } from "../prospects.ts";
import type { Survey } from "../survey.ts";

export type ExperimentPorts = RunPorts & Pick<CapturePorts, "proxy">;

/** A cell to exercise, with the read-only tests that may be used for it. */
export type Target = [slot: Slot, tests: string[]];

/** Yields what it sees as it goes, so that a time limit loses only the work under way. */
export type Experimenter = (
  survey: Survey,
  targets: Target[],
  ports: ExperimentPorts,
  signal: AbortSignal,
) => AsyncGenerator<Sighting>;

interface Trial {
  tests: string[];
  drafts?: Map<string, string>;
  /** In the place of the policy's. */
  gates?: Policy["gates"];
  witness?: Witness;
}

/** Runs tests one at a time and once each, after the setup files that only read, and with no teardown. */
export async function runTrial(
  survey: Survey,
  trial: Trial,
  ports: RunPorts,
  signal: AbortSignal,
): Promise<TestResult[]> {
  const { policy: own, request: { env, variables }, phases, sources } = survey;
  const { tests, drafts = [], gates = own.gates, witness } = trial;
  const document = { ...own.document, settings: { ...own.document.settings, retry: 0 } };
  const policy = { ...own, document, gates, waivers: gates === own.gates ? own.waivers : [] };
  const setups = phases.filter((it) => it.metadata.phase === "setup" && onlyReads(it)).map(({ path }) => path);
  const others = [...new Set(setups)].filter((path) => !tests.includes(path));
  // The text that was found to be read-only is the text that runs.
  const selection = {
    env,
    variables,
    paths: tests,
    candidates: tests,
    others,
    drafts: new Map([...sources, ...drafts]),
  };
  return finishedResults(await runUnpublished({ policy, selection, witness }, ports, signal));
}
