import type { AgentPorts } from "../architect/agent.ts";
import { proposeTests } from "../architect/build.ts";
import type { ExploreRequest } from "../architect/explore/exploration.ts";
import { eventBlocks } from "../architect/explore/exploration_document.ts";
import { explore } from "../architect/explore/explore.ts";
import type { PromptRequest } from "../architect/proposal.ts";
import { proposalRemarks } from "../architect/proposal_document.ts";
import { proposeEdits } from "../architect/refactor.ts";
import { type Block, paragraph } from "../document/blocks.ts";
import { counted, grouped, someOf } from "../document/wording.ts";
import { auditStrength } from "../evidence/strength/audit.ts";
import { remediesFor } from "../evidence/strength/remedies.ts";
import { auditProject, type AuditReport } from "../openapi/audit.ts";
import { planBuild } from "../openapi/build.ts";
import { planFigures, planRemarks, redactedChange } from "../openapi/build_document.ts";
import { NotingFiles } from "../platform/noting_files.ts";
import { policyOf } from "../policy/load.ts";
import { ProblemError } from "../problems/problem.ts";
import { applyChanges, type Change } from "../project/generated.ts";
import { DEFAULT_ENVIRONMENT, EXPLORATION_BUDGET } from "../project/layout.ts";
import { Redactor } from "../secrets/redactor.ts";
import type { RunRequest } from "../suite/selection.ts";

const PROGRESS_MS = 100;

export type ProposalRequest =
  | { from: "spec" }
  /** New tests; or with `targets`, changes to these. */
  | ({ from: "prompt"; targets?: string[] } & PromptRequest)
  /** Asserts for the mutants that have survived, in a fresh audit or in the earlier ones. */
  | { from: "survivors"; operation?: string; isFresh: boolean; run: RunRequest };

/** Proposed changes as they may be shown: a file can hold a secret. */
export interface Review {
  title: string;
  remarks: Block[];
  changes: Change[];
}

export type ExplorationRequest = Pick<ExploreRequest, "target" | "env" | "variables" | "sendTraffic">;

/** Blocks for the stage that `starts`, or else for the one that is going on. */
export type ExplorationNews = { activity: string } | { starts?: string; blocks: Block[] };

/** Proposes changes to a project that is kept open, and writes only those that are then accepted. */
export class LiveArchitect {
  #proposed: Change[] = [];

  /** `watch` is told which files the coverage was made from. */
  constructor(private ports: () => AgentPorts, private watch: (paths: string[]) => void) {}

  async audit(): Promise<AuditReport> {
    const { files: { root }, download } = this.ports();
    const paths: string[] = [];
    const files = new NotingFiles(root, (path) => paths.push(path));
    try {
      return auditProject(files, await policyOf({ files, download }));
    } finally {
      this.watch(paths.filter((path) => !path.endsWith(".hurl")));
    }
  }

  async propose(
    request: ProposalRequest,
    onProgress: (activity: string) => void,
    signal: AbortSignal,
  ): Promise<Review> {
    this.#proposed = [];
    if (request.from === "spec") return await this.#fromSpec(onProgress);
    if (request.from === "survivors") {
      if (request.isFresh && !await auditStrength(request.run, this.ports(), signal, onProgress)) {
        throw new ProblemError({ message: "cancelled" });
      }
      const { changes, remarks } = remediesFor(
        this.ports().files,
        request.run.env ?? DEFAULT_ENVIRONMENT,
        request.operation,
      );
      this.#proposed = changes;
      return { title: "Surviving mutants", remarks, changes: changes.map((it) => redactedChange(it, new Redactor())) };
    }
    const proposal = await (request.targets ? proposeEdits : proposeTests)(request, {
      ...this.ports(),
      onProgress,
      signal,
    });
    this.#proposed = proposal.changes;
    const needs = proposal.needs.length > 0 ? [paragraph(`To run, it needs ${someOf(proposal.needs, 8)}.`)] : [];
    return {
      title: `The ${proposal.manifest.agent}'s answer`,
      remarks: [...proposalRemarks(proposal), ...needs],
      changes: proposal.shown,
    };
  }

  async explore(
    request: ExplorationRequest,
    tell: (news: ExplorationNews) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const ports = { ...this.ports(), signal, onProgress: (activity: string) => tell({ activity }) };
    await explore({ ...request, ...EXPLORATION_BUDGET }, ports, (event) => {
      const starts = event.event === "checkpoint_started"
        ? `Checkpoint ${event.number}`
        : event.event === "finished"
        ? "Result"
        : undefined;
      tell({ starts, blocks: eventBlocks(event) });
    });
  }

  accept(paths: string[]): void {
    const accepted = new Set(paths);
    applyChanges(this.ports().files, this.#proposed.filter(({ path }) => accepted.has(path)));
  }

  async #fromSpec(onProgress: (activity: string) => void): Promise<Review> {
    let last = { stage: "", at: 0 };
    const plan = await planBuild({}, this.ports(), ({ stage, done, total }) => {
      if (stage === last.stage && performance.now() - last.at < PROGRESS_MS) return;
      last = { stage, at: performance.now() };
      onProgress(total > 0 ? `${stage}, ${grouped(done)} of ${counted(total, "operation")}` : stage);
    });
    this.#proposed = plan.changes;
    const changes = plan.changes.map((change) => redactedChange(change));
    return { title: plan.spec, remarks: [planFigures(plan), ...planRemarks(plan, true)], changes };
  }
}
