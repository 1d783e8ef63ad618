import { problemsOf } from "../core/problems/problem.ts";
import type { Engine } from "../workers/engine/api.ts";
import type { Session } from "./session.ts";
import type { Architect, Decision } from "./state/architect.ts";

/** Carries out what the Architect pane asks for. */
export class ArchitectSession {
  #isOutdated = true;
  #isAuditing = false;

  constructor(private session: Session, private engine: () => Engine | undefined) {}

  /** Something was saved, so the coverage may have changed. */
  outdate(): void {
    this.#isOutdated = true;
    this.refresh();
  }

  /** The coverage is worked out only while its pane is open, since that reads the spec and every test. */
  async refresh(): Promise<void> {
    const { navigation, project } = this.session.state;
    const engine = this.engine();
    if (!this.#isOutdated || this.#isAuditing || navigation.pane !== "Architect" || !project.isProject || !engine) {
      return;
    }
    [this.#isOutdated, this.#isAuditing] = [false, true];
    const coverage = await engine.audit().then((report) => ({ report }), (error) => ({ problems: problemsOf(error) }));
    this.#isAuditing = false;
    this.#set({ coverage });
  }

  async generate(): Promise<void> {
    this.#set({ progress: { stage: "Starting", done: 0, total: 0 }, proposal: undefined, decisions: new Map() });
    const proposal = await this.engine()?.propose((progress) => this.#set({ progress }))
      .then((plan) => ({ plan }), (error) => ({ problems: problemsOf(error) }));
    this.#set({ progress: undefined, proposal });
  }

  /** The decision shows at once, so that the next key meets the next file; it is taken back if writing fails. */
  async decide(paths: string[], decision: Decision): Promise<void> {
    const record = (decision?: Decision) => {
      const decisions = new Map(this.session.state.architect.decisions);
      for (const path of paths) decision ? decisions.set(path, decision) : decisions.delete(path);
      this.#set({ decisions });
    };
    record(decision);
    if (decision === "rejected") return;
    try {
      await this.engine()?.accept(paths);
    } catch (error) {
      record();
      this.session.complain(error);
    }
  }

  #set(change: Partial<Architect>): void {
    this.session.set({ architect: { ...this.session.state.architect, ...change } });
  }
}
