import type { ProposalRequest } from "../core/live/architect.ts";
import { outcomeOf } from "./lookups.ts";
import type { Session } from "./session.ts";
import type { Architect, Decision } from "./state/architect.ts";

/** Carries out what the Architect pane asks for. */
export class ArchitectSession {
  constructor(private session: Session) {}

  async propose(request: ProposalRequest): Promise<void> {
    const { engine } = this.session;
    if (!engine) return;
    this.#set({ activity: "Starting", proposal: undefined, decisions: new Map() });
    const proposal = await outcomeOf(engine.propose(request, (activity) => this.#set({ activity })));
    this.#set({ activity: undefined, proposal });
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
      await this.session.engine?.accept(paths);
    } catch (error) {
      record();
      this.session.complain(error);
    }
  }

  #set(change: Partial<Architect>): void {
    this.session.set({ architect: { ...this.session.state.architect, ...change } });
  }
}
