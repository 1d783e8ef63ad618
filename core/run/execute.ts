import { HURL_EXIT } from "../hurl/output.ts";
import type { Batch, BatchEnd, FileEnd, HurlRunner } from "../hurl/runner.ts";
import { type Value, variablesFile } from "../hurl/variables.ts";
import { questionFor, readsBody } from "../replay/question.ts";
import { ReplayQueue } from "../replay/replay_queue.ts";
import type { Redactor } from "../secrets/redactor.ts";
import { type Chunk, ChunkQueue } from "./chunks.ts";
import { addCleanup, type Resumption, resumptionOf } from "./cleanup.ts";
import type { RunEvent } from "./events.ts";
import { type Check, type Observation, observe, unanswered } from "./observe.ts";
import type { RunPlan } from "./plan.ts";
import type { PlannedTest, RunnableTest } from "./prepare.ts";
import { type Attempt, isFailing, type TestStatus } from "./result.ts";
import { capturesIn } from "./setup.ts";
import { attemptOf, decidesStatus, resultOf } from "./verdict.ts";

/** Where a run's stages take place. */
export interface Venue {
  hurl: HurlRunner;
  place: Pick<Batch, "cwd" | "folder">;
  timings: Map<string, number>;
  redactor: Redactor;
  emit(event: RunEvent): void;
  witness?: Witness;
}

/** Sees each attempt that Hurl made at a test, unredacted, while its bodies can be read. */
export type Witness = (test: RunnableTest, observation: Observation, venue: Venue) => Promise<void>;

export interface Stage {
  tests: PlannedTest[];
  lanes: number;
  failFast: boolean;
}

/** Sends a stage's tests through lanes of Hurl processes, and emits each one's result. */
export class Execution {
  /** Hurl has been given a file, so a request may have gone out. */
  hasSent = false;
  readonly #queue: ChunkQueue;
  readonly #replays: ReplayQueue;
  readonly #earlierAttempts = new Map<PlannedTest, Attempt[]>();
  /** Work that no lane waits for: gates that cannot change a status, and removing stored bodies. */
  readonly #background: Promise<void>[] = [];
  /** Only a setup's are kept. */
  readonly #captures = new Map<string, Value>();
  #hasFailure = false;
  #cancelled = false;
  #error?: { cause: unknown };

  constructor(
    private plan: RunPlan,
    private stage: Stage,
    private venue: Venue,
    private onStatus: (test: PlannedTest, status: TestStatus, captures: Map<string, Value>) => void,
  ) {
    // Hurl starts the next file of a chunk before we see a result. That would defeat --fail-fast, and in a serial
    // run it would put a retry after tests that may depend on it.
    const isOrdered = !plan.selection.parallel || stage.tests.some(({ metadata }) => metadata.phase);
    const single = stage.failFast || (plan.policy.document.settings.retry > 0 && isOrdered);
    this.#queue = new ChunkQueue(stage.tests, stage.lanes, venue.timings, single);
    this.#replays = new ReplayQueue(venue.hurl);
  }

  /** Resolves once no Hurl process is left, to false if the run was cancelled. */
  async run(signal?: AbortSignal): Promise<boolean> {
    const cancel = () => this.#cancel();
    signal?.addEventListener("abort", cancel);
    if (signal?.aborted) cancel();
    await Promise.all(Array.from({ length: this.stage.lanes }, (_, lane) => this.#guard(this.#runLane(lane))));
    this.#replays.flush();
    await Promise.all(this.#background);
    signal?.removeEventListener("abort", cancel);
    if (this.#error) throw this.#error.cause;
    return !this.#cancelled;
  }

  #cancel(): void {
    if (this.#cancelled) return;
    this.#cancelled = true;
    this.#background.push(this.#guard(this.venue.hurl.stop()));
  }

  /** The first error ends the whole run, after everything else has stopped. */
  #guard(work: Promise<unknown>): Promise<void> {
    return work.then(() => {}, (cause) => {
      this.#error ??= { cause };
      this.#cancel();
    });
  }

  async #runLane(lane: number): Promise<void> {
    while (!this.#cancelled && !(this.#hasFailure && this.stage.failFast)) {
      let chunk = this.#queue.take(lane);
      if (!chunk) break;
      while (chunk.tests.length > 0 && !this.#cancelled) chunk = { ...chunk, tests: await this.#runChunk(lane, chunk) };
    }
    this.venue.emit({ event: "lane_changed", lane, index: null });
  }

  /** Resolves, once every status is known, to the tests that get another attempt. */
  async #runChunk(lane: number, chunk: Chunk): Promise<PlannedTest[]> {
    const tests: RunnableTest[] = [];
    const retries: PlannedTest[] = [];
    const statuses: Promise<void>[] = [];
    const results: Promise<void>[] = [];
    let awaitsReplay = false;
    const settle = (test: PlannedTest, observation: Observation) => {
      const open = observation.checks.filter(({ answer }) => !answer);
      const deciding = observation.exitCode === 0
        ? open.filter((check) => decidesStatus(check, test, observation))
        : [];
      const conclude = () => {
        const attempts = this.#countAttempt(test, observation);
        if (!attempts) return void retries.push(test);
        const report = () => this.#report(test, observation, attempts);
        if (open.length === deciding.length) report();
        else results.push(this.#guard(this.#answer(open).then(report)));
      };
      awaitsReplay ||= deciding.length > 0;
      if (deciding.length === 0) conclude();
      else statuses.push(this.#guard(this.#answer(deciding).then(conclude)));
    };

    for (const test of chunk.tests) {
      if (test.plan) tests.push(test);
      else settle(test, unanswered([test.refusal], test.refusal.kind === "syntax" ? HURL_EXIT.syntax : 1));
    }
    if (tests.length === 0) return [];

    const { timeout } = this.plan.policy.document.settings;
    const deferred: [RunnableTest, Observation, Resumption | undefined][] = [];
    const announce = (test: PlannedTest | undefined) =>
      test && this.venue.emit({ event: "lane_changed", lane, index: test.index });
    const batch = this.#batchOf(tests, chunk.folder);
    const byPosition = new Map(tests.map((test) => [test.index, test]));
    announce(tests[0]);
    this.hasSent = true;
    const end = await this.venue.hurl.run(batch, (ends) => {
      for (const fileEnd of ends) {
        const test = byPosition.get(fileEnd.position) as RunnableTest;
        if (test.metadata.phase === "setup" && fileEnd.kind === "ran") {
          for (const [name, value] of capturesIn(fileEnd.json)) this.#captures.set(name, value);
        }
        const observation = observe(test, fileEnd, this.plan, timeout, this.venue.redactor);
        this.#queue.record(test, observation.durationMs);
        const readsBodies = batch.keepBodies &&
          observation.checks.some((it) => !it.answer && readsBody(it.gate.assert));
        const resumption = resumptionOf(test, fileEnd, this.plan.variables);
        if (readsBodies || resumption || this.venue.witness) deferred.push([test, observation, resumption]);
        else settle(test, observation);
      }
      announce(tests[batch.positions.indexOf(ends.at(-1)?.position ?? -1) + 1]);
    });
    if (end.interrupted) this.#cancel();
    const folders = [end.folder];
    for (const [test, observation, resumption] of deferred) {
      withBodies(observation, end, test.index);
      if (resumption && !this.#cancelled) {
        folders.push(await this.#cleanUp(test, observation, resumption, chunk.folder));
      }
      await this.venue.witness?.(test, observation, this.venue);
      settle(test, observation);
    }
    if (awaitsReplay) this.#replays.flush();
    await Promise.all(statuses);
    const release = () => Promise.all(folders.map((folder) => this.venue.hurl.release(folder)));
    this.#background.push(this.#guard(Promise.all(results).then(release)));
    return retries;
  }

  /** Adds what it sent to the observation. Resolves to the folder of its stored bodies. */
  async #cleanUp(
    test: RunnableTest,
    observation: Observation,
    { fromEntry, variables }: Resumption,
    folder: string | undefined,
  ): Promise<string> {
    const batch = { ...this.#batchOf([test], folder), fromEntry, variables: variablesFile(variables) };
    const ends: FileEnd[] = [];
    const end = await this.venue.hurl.run(batch, (more) => ends.push(...more));
    if (end.interrupted) this.#cancel();
    for (const fileEnd of ends) {
      const cleanup = observe(test, fileEnd, { ...this.plan, variables }, batch.timeoutMs, this.venue.redactor);
      addCleanup(observation, withBodies(cleanup, end, test.index), test, fileEnd);
    }
    return end.folder;
  }

  #batchOf(tests: RunnableTest[], folder: string | undefined): Batch {
    return {
      ...this.venue.place,
      positions: tests.map(({ index }) => index),
      doubtful: tests.filter(({ plan }) => plan.doubtful).map(({ index }) => index),
      fileRoot: folder,
      variables: variablesFile(this.plan.variables),
      connection: this.plan.connection,
      followRedirects: this.plan.followRedirects,
      timeoutMs: this.plan.policy.document.settings.timeout,
      isShielded: tests.some(({ metadata }) => metadata.phase),
      keepBodies: Boolean(this.venue.witness) || tests.some(({ plan }) => plan.needsBodies),
    };
  }

  /** All the test's attempts if this was its last; nothing if it gets another. */
  #countAttempt(test: PlannedTest, observation: Observation): [...Attempt[], Attempt] | undefined {
    const earlier = this.#earlierAttempts.get(test) ?? [];
    const attempt = attemptOf(test, observation, earlier.length + 1);
    const couldDiffer = test.plan && !observation.failures.some(({ kind }) => kind === "syntax");
    if (isFailing(attempt.status) && couldDiffer && earlier.length < this.plan.policy.document.settings.retry) {
      this.#earlierAttempts.set(test, [...earlier, attempt]);
      return undefined;
    }
    this.#hasFailure ||= isFailing(attempt.status);
    this.onStatus(test, attempt.status, this.#captures);
    return [...earlier, attempt];
  }

  #report(test: PlannedTest, observation: Observation, attempts: [...Attempt[], Attempt]): void {
    if (this.#cancelled) return;
    const result = resultOf(
      test,
      observation,
      attempts,
      this.plan.policy.document.settings.timeout,
      this.venue.redactor,
    );
    this.venue.emit({ event: "test_result", index: test.index, result });
  }

  #answer(checks: Check[]): Promise<unknown> {
    return Promise.all(checks.map(async (check) => {
      if (check.answer || !check.exchange) return;
      if (!check.gate.assert) {
        return void (check.answer = await this.plan.contract?.judge(check.exchange, this.venue.hurl));
      }
      const question = questionFor(check.gate.assert, check.exchange);
      check.answer = "reason" in question ? { verdict: "unjudged", ...question } : await this.#replays.ask(question);
    }));
  }
}

function withBodies(observation: Observation, { bodies }: BatchEnd, position: number): Observation {
  for (const exchange of observation.exchanges.values()) exchange.body = bodies.get(position)?.[exchange.attempt];
  return observation;
}
