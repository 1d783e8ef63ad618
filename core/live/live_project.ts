import { isTouched, Watcher } from "../platform/watcher.ts";
import { type Problem, problemsOf } from "../problems/problem.ts";
import {
  ENVS_FOLDER,
  EVENT_LOG,
  EVIDENCE_FOLDER,
  HISTORY,
  LATEST_RUN,
  LOCK_FILE,
  POLICY_FILE,
  STRENGTH_STORE,
  SUITES_FOLDER,
  TESTS_FOLDER,
} from "../project/layout.ts";
import { eventsOf, readRunReport } from "../reports/stored_run.ts";
import type { RunEvent } from "../run/events.ts";
import { readHistory } from "../run/history.ts";
import { type RunPorts, runTests } from "../run/run.ts";
import { affectsSetup } from "../suite/changes.ts";
import { environmentNames, environmentPath } from "../suite/environment.ts";
import { suiteOutlines } from "../suite/manifest.ts";
import type { RunRequest } from "../suite/selection.ts";
import { LogFollower } from "./log_follower.ts";
import { examine } from "./outline.ts";
import { TestList } from "./test_list.ts";
import type { ProjectFacts, ProjectUpdate, RunOrigin } from "./updates.ts";

const FOLDERS = [TESTS_FOLDER, ENVS_FOLDER, SUITES_FOLDER];
const TESTS_PER_SLICE = 200;
/** A larger message would hold up the thread that receives it. */
const EVENTS_PER_UPDATE = 500;
/** How often a run in another process is checked for life while it logs nothing. */
const LIFE_CHECK_MS = 1000;

/** A project that is kept open: says what it holds and how that changes, and runs its tests. */
export class LiveProject {
  readonly #tests = new TestList();
  readonly #ownRuns = new Set<string>();
  readonly #unreadable = new Map<string, Problem[]>();
  #policyFiles = [POLICY_FILE];
  #specFiles: string[] = [];
  #watcher?: Watcher;
  #ownRun?: Promise<unknown>;
  /** Until it has been compared with the files. */
  #foreignRun?: { startedAt: Date; hasEnded?: boolean };
  /** A run has been passed on since the report was last looked at, so a new report would tell nothing new. */
  #sawRun = false;

  /** `ports` are made anew for each use, since files move and workers are replaced. */
  constructor(private ports: () => RunPorts, private emit: (update: ProjectUpdate) => void) {}

  async run(request: RunRequest, signal: AbortSignal): Promise<void> {
    const run = runTests(request, this.ports(), (_, events) => this.#pass("own", events), signal);
    this.#ownRun = run.catch(() => {});
    await run;
  }

  /** From now on, saving one of these is told too. */
  watchSpec(paths: string[]): void {
    this.#specFiles = paths;
    this.#watcher?.include([], paths);
  }

  /** Reports the project, quickest facts first, then each change until `signal` aborts. */
  async follow(signal: AbortSignal): Promise<void> {
    const { files } = this.ports();
    await this.#guard("tests", () => this.#list(new Set()));
    using watcher = this.#watcher = new Watcher(files.root);
    using log = new LogFollower(files, (id) => this.#ownRuns.has(id));
    const readPolicy = async () => {
      await this.#guard("policy", () => this.#examine());
      await this.#guard(
        "watch",
        () => watcher.include(FOLDERS, [EVENT_LOG, `${EVIDENCE_FOLDER}/*`, ...this.#policyFiles]),
      );
    };
    const readLog = () => this.#guard("log", () => log.read().forEach((events) => this.#pass("elsewhere", events)));

    this.#tell({ history: readHistory(files) });
    await readPolicy();
    await this.#guard("report", () => this.#readReport());
    await readLog();
    while (!signal.aborted) {
      await this.#readTests(signal);
      await this.#guard("tests", () => this.#compareWithRun());
      const inputs = this.#tests.paths.filter((path) => !path.startsWith(`${TESTS_FOLDER}/`));
      await this.#guard("inputs", () => watcher.include([], inputs));
      const changed = await this.#changes(watcher, signal, log.isFollowing ? LIFE_CHECK_MS : undefined);
      const within = (folder: string) => changed.values().some((path) => `${path}/`.startsWith(`${folder}/`));
      const policyChanged = this.#policyFiles.some((path) => isTouched(changed, path));
      if (policyChanged || within(ENVS_FOLDER)) await readPolicy();
      if (
        policyChanged || FOLDERS.some(within) ||
        [...inputs, ...this.#specFiles].some((path) => isTouched(changed, path))
      ) {
        await this.#guard("tests", () => this.emit(this.#saved(changed)));
      }
      await readLog();
      if (isTouched(changed, LATEST_RUN)) await this.#guard("report", () => this.#readReport());
      if (within(EVIDENCE_FOLDER) || isTouched(changed, STRENGTH_STORE)) this.#tell({ evidenceAt: Date.now() });
      if (isTouched(changed, HISTORY)) this.#tell({ history: readHistory(this.ports().files) });
    }
  }

  /** What is saved during our own run is told after it, since its results are of the files as they were. */
  async #changes(watcher: Watcher, signal: AbortSignal, timeoutMs?: number): Promise<Set<string>> {
    const changed = await watcher.changes(signal, timeoutMs);
    await this.#ownRun;
    return changed;
  }

  #saved(changed: Set<string>): ProjectUpdate & { kind: "saved" } {
    const wasSetup = affectsSetup(changed, this.#tests.setups);
    const tests = this.#list(changed);
    const environments = environmentNames(this.ports().files).filter((it) => isTouched(changed, environmentPath(it)));
    const policyChanged = this.#policyFiles.some((path) => isTouched(changed, path));
    return {
      kind: "saved",
      tests,
      environments,
      everything: policyChanged || wasSetup || affectsSetup(new Set(tests), this.#tests.setups),
    };
  }

  /** The results of a run that was not ours may be older than the files. */
  #compareWithRun(): void {
    const { startedAt, hasEnded } = this.#foreignRun ?? {};
    if (!startedAt || !hasEnded) return;
    this.#foreignRun = undefined;
    const { files } = this.ports();
    const policy = this.#policyFiles.filter((path) => path !== LOCK_FILE);
    const paths = [...this.#tests.paths, ...policy, ...environmentNames(files).map(environmentPath)];
    const changed = new Set(paths.filter((path) => files.wasSavedSince(path, startedAt)));
    if (changed.size > 0) this.emit({ ...this.#saved(changed), isOldNews: true });
  }

  #list(changed: Set<string>): string[] {
    const { files } = this.ports();
    this.#tell({ isProject: files.list("").some(({ name }) => name === POLICY_FILE) });
    const touched = this.#tests.discover(files, changed);
    if (touched.length <= TESTS_PER_SLICE) this.#tests.read(files, TESTS_PER_SLICE);
    this.#tell({ tests: this.#tests.all });
    this.#tell({ environments: environmentNames(files), suites: suiteOutlines(files) });
    return touched;
  }

  async #readTests(signal: AbortSignal): Promise<void> {
    const { files } = this.ports();
    while (!this.#tests.isRead && !signal.aborted) {
      this.#tests.read(files, TESTS_PER_SLICE);
      if (this.#tests.isRead) return this.#tell({ tests: this.#tests.all });
      await new Promise((resume) => setTimeout(resume));
      await this.#ownRun;
    }
  }

  async #examine(): Promise<void> {
    const { facts, policyFiles } = await examine(this.ports());
    this.#policyFiles = policyFiles;
    this.#tell(facts);
  }

  #readReport(): void {
    const { files } = this.ports();
    if (!this.#sawRun && files.kindOf(LATEST_RUN)) this.#pass("stored", eventsOf(readRunReport(files, LATEST_RUN)));
    this.#sawRun = false;
  }

  #pass(origin: RunOrigin, events: RunEvent[]): void {
    const [first] = events;
    if (origin === "own" && first?.event === "run_started") this.#ownRuns.add(first.run_id);
    if (first?.event === "run_started") {
      this.#foreignRun = origin === "own" ? undefined : { startedAt: new Date(first.started_at) };
    }
    if (this.#foreignRun) this.#foreignRun.hasEnded = events.at(-1)?.event === "run_completed";
    this.#sawRun = true;
    for (let from = 0; from < events.length; from += EVENTS_PER_UPDATE) {
      this.emit({ kind: "events", origin, events: events.slice(from, from + EVENTS_PER_UPDATE) });
    }
  }

  /** What goes wrong in one part is told, until that part next succeeds; the others go on. */
  async #guard(part: string, act: () => unknown): Promise<void> {
    try {
      await act();
      if (!this.#unreadable.delete(part)) return;
    } catch (error) {
      this.#unreadable.set(part, problemsOf(error));
    }
    this.#tell({ unreadable: [...this.#unreadable.values()].flat() });
  }

  #tell(facts: ProjectFacts): void {
    this.emit({ kind: "facts", facts });
  }
}
