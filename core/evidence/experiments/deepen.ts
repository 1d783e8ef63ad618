// One read-only experiment, within a time limit.
import { type Experiment, EXPERIMENTS } from "../../project/layout.ts";
import type { ReportPorts } from "../../reports/report.ts";
import { evidenceMap, type EvidenceRequest, openSurvey } from "../evidence.ts";
import { Grid, verdictOf } from "../grid.ts";
import type { Sighting } from "../ledger.ts";

import { experimentFor, skippedIn } from "../means.ts";
import { cheapest } from "../next.ts";
import type { Row } from "../rows.ts";
import type { EvidenceMap } from "../schema.ts";
import { probeAuth } from "./auth.ts";
import { checkContract } from "./contract.ts";
import { injectFaults } from "./faults.ts";
import type { Experimenter, ExperimentPorts, Target } from "./trial.ts";

const EXPERIMENTERS: Record<Experiment, Experimenter> = {
  contract: checkContract,
  auth: probeAuth,
  faults: injectFaults,
};

export interface DeepenRequest extends EvidenceRequest {
  /** In seconds, from now. */
  timeLimit: number;
  /** Without it, the cheapest that closes a gap. One that is named also repeats what it has tried before. */
  experiment?: Experiment;
}

/** Resolves, once no process of the experiment is left, to the map with what it saw. */
export async function deepen(
  request: DeepenRequest,
  ports: ExperimentPorts & ReportPorts,
  signal: AbortSignal,
): Promise<EvidenceMap> {
  const startedAt = performance.now();
  const limit = AbortSignal.timeout(Math.ceil(request.timeLimit * 1000));
  const { survey, outlook } = await openSurvey(request, ports);
  const grid = new Grid(survey);
  const { way: experiment = request.experiment, gaps: targets = [] } =
    choose(grid, outlook.changed, request.experiment) ?? {};
  const fresh: Sighting[] = [];
  const isRun = experiment !== undefined && targets.length > 0;
  if (isRun) {
    const either = AbortSignal.any([signal, limit]);
    for await (const sighting of EXPERIMENTERS[experiment](survey, targets, ports, either)) fresh.push(sighting);
  }
  const outcome = !isRun ? "nothing_to_run" : limit.aborted ? "timed_out" : "finished";
  const duration_ms = Math.round(performance.now() - startedAt);
  if (isRun) {
    // A run may have ended meanwhile.
    survey.reread();
    survey.keep(fresh, { ...survey.ledger.overruns, [experiment]: outcome === "timed_out" ? request.timeLimit : 0 });
  }
  const map = await evidenceMap(request, ports);
  const closed = map.summary.pass + map.summary.fail - grid.all().filter(verdictOf).length;
  return { ...map, deepening: { experiment, outcome, closed: Math.max(0, closed), duration_ms } };
}

function choose(grid: Grid, changed: Set<Row>, named?: Experiment): { way: Experiment; gaps: Target[] } | undefined {
  const skipped = skippedIn(grid);
  const possible = new Map(
    grid.all().flatMap((slot) => {
      const means = experimentFor(grid, slot, skipped);
      return means ? [[slot, means] as const] : [];
    }),
  );
  const untried = new Map([...possible].filter(([{ proofs }]) => proofs.every(({ stale }) => stale)));
  if (!named) return cheapest(untried, changed, EXPERIMENTS);
  const rankOf = ([slot]: Target) => (untried.has(slot) ? 0 : 2) + (changed.has(slot.row) ? 0 : 1);
  const all = cheapest(possible, new Set(), [named]);
  all?.gaps.sort((a, b) => rankOf(a) - rankOf(b));
  return all;
}
