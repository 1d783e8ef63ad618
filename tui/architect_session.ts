import type { ExplorationNews, ExplorationRequest, ProposalRequest } from "../core/live/architect.ts";
import type { Engine } from "../workers/engine/api.ts";
import { type Outcome, outcomeOf } from "./lookups.ts";
import type { Session } from "./session.ts";
import type { Architect, Decision } from "./state/architect.ts";

/** Carries out what the Architect pane asks for. */
export class ArchitectSession {
  #work?: Promise<unknown>;

  constructor(private session: Session) {}

  async propose(request: ProposalRequest): Promise<void> {
    this.#set({ proposal: undefined, decisions: new Map() });
    const proposal = await this.#start((engine) => engine.propose(request, (activity) => this.#set({ activity })));
    const unanswered = request.from === "prompt" && proposal?.problems ? request.prompt : undefined;
    this.#set({ activity: undefined, proposal, unanswered });
  }

  async explore(request: ExplorationRequest): Promise<void> {
    let stages: NonNullable<Architect["exploration"]>["stages"] = [];
    const receive = (news: ExplorationNews) => {
      if ("activity" in news) return this.#set(news);
      const last = news.starts ? undefined : stages.at(-1);
      const stage = {
        title: news.starts ?? last?.title ?? "Discovery",
        blocks: [...last?.blocks ?? [], ...news.blocks],
      };
      this.#set({ exploration: { stages: stages = [...stages.filter((it) => it !== last), stage] } });
    };
    this.#set({ exploration: { stages } });
    const refusal = await this.#start((engine) => engine.explore(request, receive));
    this.#set({ activity: undefined, exploration: refusal?.problems ? { stages: [], refusal } : { stages } });
  }

  /** Resolves once the work has ended in order. */
  async stop(): Promise<void> {
    await this.session.engine?.stopArchitect().catch(() => {});
    await this.#work;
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

  #start<T>(work: (engine: Engine) => Promise<T>): Promise<Outcome<T>> | undefined {
    const { engine } = this.session;
    this.#set({ activity: "Starting" });
    return this.#work = engine && outcomeOf(work(engine)).finally(() => this.session.lookups.outdate());
  }

  #set(change: Partial<Architect>): void {
    this.session.set({ architect: { ...this.session.state.architect, ...change } });
  }
}
