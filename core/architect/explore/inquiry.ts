// The checkpoints: test, state a hypothesis, have it doubted, and try the anomaly again.
import { commandLine } from "../../document/wording.ts";
import { sha256 } from "../../platform/digest.ts";
import { ProblemError } from "../../problems/problem.ts";
import type { Redactor } from "../../secrets/redactor.ts";
import { type Agent, InvalidReply } from "../agent.ts";
import type { Bug, Checkpoint, Exploration, ExploreEvent, Hypothesis, Idea, Trial } from "./exploration.ts";
import { type Briefing, doubt, hypothesize, proposeTests } from "./questions.ts";
import { requestsIn, type Sender, type Sent } from "./sender.ts";
import type { Phases, Target } from "./target.ts";
import { type Draft, trialOf, uselessness } from "./trials.ts";

const IDEAS_PER_CHECKPOINT = 3;
/** A model that is down or too slow stays so. One that replies badly may do better with other ideas. */
const MOST_OUTAGES = 2;

export interface Means {
  explorer: Agent;
  skeptic: Agent;
  briefing: Briefing;
  sender: Sender;
  target: Target;
  phases: Phases;
  /** Where the exploration will be stored. */
  folder: string;
  signal: AbortSignal;
  emit(event: ExploreEvent): void;
}

/** Adds to `exploration` as it goes, so that whatever stops it loses nothing. */
export class Inquiry {
  /** The agents that have given a reply that could be used. */
  readonly heeded = new Set<Agent>();
  readonly rejections = new Map<Agent, InvalidReply>();
  #outages = 0;

  constructor(private exploration: Exploration, private means: Means) {}

  get trials(): Trial[] {
    return this.exploration.checkpoints.flatMap(({ trials }) => trials);
  }

  async pursue(ideas: Idea[]): Promise<Exploration["ending"]> {
    const { checkpoints, budget } = this.exploration;
    const { sender, signal, emit } = this.means;
    const waiting = [...ideas];
    for (let number = 1; number <= budget.checkpoints && !signal.aborted; number++) {
      if (sender.room < 1) return "requests";
      const last = checkpoints.at(-1);
      const suspect = last?.review?.verdict === "weak" && this.#trial(last.hypothesis?.anomaly);
      const kept = ideas.filter(({ id }) => suspect && id === suspect.idea);
      const offered = [...kept, ...waiting.splice(0, IDEAS_PER_CHECKPOINT - kept.length)];
      if (offered.length === 0) return "ideas";
      const checkpoint: Checkpoint = { number, ideas: offered.map(({ id }) => id), trials: [] };
      checkpoints.push(checkpoint);
      emit({ event: "checkpoint_started", number, of: budget.checkpoints, ideas: offered });
      const ending = await this.#pass(checkpoint, offered, suspect ? last : undefined);
      if (ending) return ending;
      if (this.#outages >= MOST_OUTAGES) return "stopped";
    }
    return "checkpoints";
  }

  /** Gives an ending if no further checkpoint could do better. */
  async #pass(checkpoint: Checkpoint, ideas: Idea[], doubted?: Checkpoint): Promise<Exploration["ending"] | undefined> {
    const { explorer, skeptic, briefing, sender, phases, signal, emit } = this.means;
    const proposed = await this.#ask(explorer, "no tests", () => proposeTests(explorer, briefing, ideas, doubted));
    if (!proposed) return;
    for (const { message } of proposed.dropped) this.#warn(`a test was dropped: ${message}`);
    const drafts = sender.affordable(proposed.drafts);
    if (drafts.length === 0) return "requests";
    const first = this.trials.length + 1;
    checkpoint.trials = await this.#run(drafts, (at) => `T${first + at}`);
    emit({ event: "tested", trials: checkpoint.trials });
    if (signal.aborted) return;
    // To try a failing login again and again could lock the account.
    if (sender.hasSetupFailed) return "stopped";
    if (checkpoint.trials.every(({ outcome }) => outcome === "no_result")) return;
    if (this.trials.every(({ exchanges }) => exchanges.every(({ status }) => status === null))) return "stopped";
    // A locked door is no ground for a hypothesis.
    if (uselessness(this.trials, phases)) return;

    const earlier = this.trials.filter(({ id }) => id === doubted?.hypothesis?.anomaly);
    const shown = [...earlier, ...checkpoint.trials.filter(({ outcome }) => outcome !== "no_result")];
    const hypothesis = await this.#ask(explorer, "no hypothesis", () => hypothesize(explorer, shown, briefing.sources));
    if (!hypothesis) return;
    emit({ event: "hypothesized", hypothesis: checkpoint.hypothesis = hypothesis });
    const review = await this.#ask(skeptic, "no review", () => doubt(skeptic, hypothesis, shown, briefing.sources));
    if (review) emit({ event: "reviewed", review: checkpoint.review = review });
    const anomaly = this.#trial(hypothesis.anomaly);
    if (anomaly) await this.#file(anomaly, hypothesis, checkpoint);
  }

  /** Files the bug as inconclusive first, and corroborates it only once a rerun has shown it again. */
  async #file(trial: Trial, hypothesis: Hypothesis, { number, review }: Checkpoint): Promise<void> {
    const { sender, folder, target, briefing: { sources }, signal, emit } = this.means;
    const { bugs } = this.exploration;
    const id = `bug-${(await sha256(trial.signature ?? "")).slice(0, 8)}`;
    const known = bugs.findIndex((bug) => bug.id === id);
    if (bugs[known]?.status === "corroborated") return;
    const reproducer = `${folder}/${id}.hurl`;
    const bug: Bug = bugs[known < 0 ? bugs.length : known] = {
      id,
      status: "inconclusive",
      reason: review ? "the Skeptic found the evidence weak" : "the Skeptic gave no verdict",
      checkpoint: number,
      hypothesis,
      review,
      trial,
      report: `${folder}/${id}.md`,
      reproducer,
      command: reproduction(reproducer, target, sources.redactor),
    };
    if (review?.verdict === "strong_enough") {
      const fits = requestsIn(trial.hurl) <= sender.room;
      bug.reason = fits ? "the reproducer's rerun did not finish" : "the budget left no room to rerun the reproducer";
      const [rerun] = fits && !signal.aborted ? await this.#run([trial], () => `${trial.id} again`) : [];
      bug.rerun = rerun;
      if (rerun?.signature === trial.signature) {
        [bug.status, bug.reason] = ["corroborated", "the Skeptic was satisfied, and a rerun showed it again"];
      } else if (rerun && rerun.outcome !== "no_result") bug.reason = "a rerun of the reproducer did not show it again";
    }
    emit({ event: "bug", bug });
  }

  async #run(drafts: Draft[], idOf: (at: number) => string): Promise<Trial[]> {
    const { sender, briefing: { sources } } = this.means;
    const sent = await sender.test(drafts.map(({ hurl }) => hurl));
    return drafts.map((draft, at) => trialOf(idOf(at), draft, sent[at] as Sent, this.exploration.target, sources));
  }

  /** A call that fails costs its checkpoint a step, and no more. */
  async #ask<Result>(agent: Agent, loss: string, call: () => Promise<Result>): Promise<Result | undefined> {
    try {
      const result = await call();
      this.heeded.add(agent);
      this.#outages = 0;
      return result;
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      if (this.means.signal.aborted) return undefined;
      if (error instanceof InvalidReply) this.rejections.set(agent, error);
      else this.#outages++;
      const hint = error instanceof InvalidReply ? undefined : error.problems[0]?.hint;
      this.#warn(`checkpoint ${this.exploration.checkpoints.length} has ${loss}: ${error.message}`, hint);
    }
  }

  #warn(message: string, hint?: string): void {
    this.means.emit({ event: "notice", problem: { message, hint } });
  }

  #trial(id: string | null | undefined): Trial | undefined {
    return this.trials.find((trial) => trial.id === id);
  }
}

/** A secret that was given with --variable is left for the user to fill in. */
function reproduction(path: string, { env, overrides }: Target, redactor: Redactor): string {
  const variables = [...new Map(overrides)].flatMap(([name, value]) => [
    "--variable",
    `${name}=${redactor.isSecretName(name) ? "VALUE" : redactor.maskKnown(value)}`,
  ]);
  return commandLine(["run", path, ...env ? ["--env", env] : [], ...variables]);
}
