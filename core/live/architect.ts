import { auditProject, type AuditReport } from "../openapi/audit.ts";
import { type BuildPlan, type BuildProgress, planBuild } from "../openapi/build.ts";
import { applyChanges, type Change } from "../project/generated.ts";
import { redactedChange } from "../openapi/build_document.ts";
import { NotingFiles } from "../platform/noting_files.ts";
import { loadPolicy } from "../policy/load.ts";
import { RemoteImports } from "../policy/remote_imports.ts";
import type { RunPorts } from "../run/run.ts";

const PROGRESS_MS = 100;

/** Proposes changes to a project that is kept open, and writes only those that are then accepted. */
export class LiveArchitect {
  #proposed: Change[] = [];

  /** `watch` is told which files the coverage was made from. */
  constructor(private ports: () => RunPorts, private watch: (paths: string[]) => void) {}

  async audit(): Promise<AuditReport> {
    const { files: { root }, download } = this.ports();
    const paths: string[] = [];
    const files = new NotingFiles(root, (path) => paths.push(path));
    try {
      return auditProject(files, await loadPolicy(files, new RemoteImports(files, download)));
    } finally {
      this.watch(paths.filter((path) => !path.endsWith(".hurl")));
    }
  }

  /** The plan as it may be shown: a hand-edited file can hold a secret. */
  async propose(onProgress: (progress: BuildProgress) => void): Promise<BuildPlan> {
    let last = { stage: "", at: 0 };
    const plan = await planBuild({}, this.ports(), (progress) => {
      if (progress.stage === last.stage && performance.now() - last.at < PROGRESS_MS) return;
      last = { stage: progress.stage, at: performance.now() };
      onProgress(progress);
    });
    this.#proposed = plan.changes;
    return { ...plan, changes: plan.changes.map((change) => redactedChange(change)) };
  }

  accept(paths: string[]): void {
    const accepted = new Set(paths);
    applyChanges(this.ports().files, this.#proposed.filter(({ path }) => accepted.has(path)));
  }
}
