import type { Tone } from "../core/document/blocks.ts";
import type { ProjectUpdate } from "../core/live/updates.ts";
import { problemsOf } from "../core/problems/problem.ts";
import type { RunRequest } from "../core/suite/selection.ts";
import type { Desktop } from "../workers/desktop.ts";
import type { Engine } from "../workers/engine/api.ts";
import type { Sibling } from "../workers/host.ts";
import { ArchitectSession } from "./architect_session.ts";
import { CaptureSession } from "./capture_session.ts";
import type { Binding } from "./keymap.ts";
import { Lookups } from "./lookups.ts";
import type { Detail } from "./page.ts";
import { IDLE_ARCHITECT } from "./state/architect.ts";
import { START } from "./state/navigation.ts";
import { isRunning, type ProjectAction, UNKNOWN_PROJECT } from "./state/project.ts";
import { type Action, isInProtected, reduce, type RunOptions, type Studio } from "./state/studio.ts";

/** The world outside Studio. */
export interface StudioPorts {
  root: string;
  readOnly: boolean;
  openEngine(): Sibling<Engine>;
  desktop: Pick<Desktop, "edit" | "copy">;
  /** Ends Studio, after which the commands in `next` run in turn. */
  leave(next: string[][]): void;
  /** Commands that the caller adds to the palette. */
  extraBindings?(session: Session): Binding[];
}

/** Updates that come closer together than this share a frame. */
const FRAME_MS = 100;
const CLOCK_MS = 1000;
/** An engine that stops sooner than this would only stop again, so it waits for the user. */
const STABLE_MS = 5000;

/** Holds Studio's state, and carries out what its keys ask for. */
export class Session {
  state: Studio;
  /** Lends the terminal to another program. The app sets it once it holds the terminal. */
  suspend = (use: () => Promise<void>) => use();
  readonly architect: ArchitectSession = new ArchitectSession(this);
  readonly lookups: Lookups = new Lookups(this);
  readonly capture: CaptureSession = new CaptureSession(this);
  #listener?: () => void;
  #engine?: Sibling<Engine>;
  #pending: ProjectAction[] = [];
  #frame?: ReturnType<typeof setTimeout>;
  #clock?: ReturnType<typeof setTimeout>;
  #run?: Promise<void>;
  #isQuitting = false;

  constructor(options: RunOptions, readonly ports: StudioPorts) {
    this.state = {
      options,
      project: UNKNOWN_PROJECT,
      architect: IDLE_ARCHITECT,
      capture: {},
      found: new Map(),
      navigation: START,
    };
  }

  get engine(): Engine | undefined {
    return this.#engine?.api;
  }

  readonly subscribe = (listener: () => void) => {
    this.#listener = listener;
    return () => this.#listener = undefined;
  };

  dispatch(action: Action): void {
    const before = this.state;
    const { navigation, project } = this.state = reduce(before, action);
    const hasEnded = project.run.completed && project.run.completed !== before.project.run.completed;
    if (hasEnded || project.evidenceAt !== before.project.evidenceAt || navigation.pane !== before.navigation.pane) {
      this.lookups.outdate();
    }
    this.#listener?.();
  }

  set(change: (Action & { kind: "set" })["change"]): void {
    this.dispatch({ kind: "set", change });
  }

  say(tone: Tone, text: string): void {
    this.set({ message: { tone, text } });
  }

  complain(error: unknown): void {
    const [{ message = "", hint = "" } = {}] = problemsOf(error);
    this.say("bad", `${message}. ${hint}`);
  }

  confirm(question: Detail, label: string, act: () => void): void {
    this.set({ overlay: { kind: "confirm", question, yes: { label, act }, scroll: 0 } });
  }

  /** Unless there is a `usual` one, offers the address that a run would use. */
  askForTarget(question: Detail, submit: (target: string) => void, usual?: string | null): void {
    const { options: { env = "", variables }, project: { policy } } = this.state;
    const text = usual ?? variables?.findLast(([name]) => name === "base_url")?.[1] ?? policy?.baseUrls.get(env) ??
      "http://";
    this.set({ overlay: { kind: "input", question, text, submit } });
  }

  /** Has the engine change something, and says the sentence that `act` gives. */
  perform(act: (engine: Engine) => Promise<string>): void {
    this.#attempt(
      this.engine && act(this.engine).then((sentence) => (this.lookups.outdate(), this.say("good", sentence))),
    );
  }

  /** Starts following the project, afresh if it was already. */
  connect(): void {
    this.#disconnect();
    const engine = this.#engine = this.ports.openEngine();
    const startedAt = Date.now();
    this.lookups.outdate();
    this.#receive({ kind: "facts", facts: { unreadable: [] } });
    engine.api.follow((update) => {
      this.#receive(update);
      if (update.kind !== "saved" || update.isOldNews) return;
      this.lookups.outdate();
      this.#rerun(update);
    }).catch((error) => {
      if (engine !== this.#engine) return;
      this.#receive({ kind: "outage", problems: problemsOf(error) });
      if (Date.now() - startedAt > STABLE_MS) this.connect();
    });
  }

  reload(): void {
    this.#receive({ kind: "outage" });
    this.connect();
  }

  run(request: RunRequest): void {
    if (this.state.project.outage) {
      this.#receive({ kind: "outage" });
      if (this.#engine?.isGone()) this.connect();
    }
    this.set({ ownRun: "going" });
    this.#run = this.#attempt(this.#engine?.api.run({ ...this.state.options, ...request })).then(() => {
      this.#flush();
      this.set({ ownRun: undefined });
    });
  }

  cancel(): void {
    this.set({ ownRun: "cancelling" });
    this.#attempt(this.#engine?.api.cancel());
  }

  edit(path: string, line = 1): void {
    this.#attempt(this.suspend(() => this.ports.desktop.edit(`${this.ports.root}/${path}`, line)));
  }

  copy(what: string, text: string): void {
    this.#attempt(
      this.ports.desktop.copy(text).then((isSure) => {
        const copied = isSure ? `Copied ${what}.` : `Asked the terminal to copy ${what}.`;
        this.say("good", copied + (text.includes("[REDACTED]") ? " Its secrets are masked." : ""));
      }),
    );
  }

  /** Lets a run stop in order, teardown included. Asked a second time, it does not wait. */
  async quit(next: string[][] = []): Promise<void> {
    if ((this.state.ownRun || this.state.architect.activity) && !this.#isQuitting) {
      this.#isQuitting = true;
      if (this.state.ownRun) this.cancel();
      await Promise.all([this.#run, this.architect.stop()]);
    }
    if (this.state.capture.recording) await this.capture.stop();
    this.#disconnect();
    clearTimeout(this.#frame);
    clearTimeout(this.#clock);
    this.ports.leave(next);
  }

  /** Waits for the run that is going on, if there is one. */
  async #rerun({ tests, environments, everything }: ProjectUpdate & { kind: "saved" }): Promise<void> {
    while (this.state.ownRun) await this.#run;
    this.#flush();
    const { watch, env = "" } = this.state.options;
    if (!watch || this.#isQuitting || !this.#engine || isInProtected(this.state)) return;
    if (everything || environments.includes(env)) this.run({});
    else if (tests.length > 0) this.run({ paths: tests });
  }

  #disconnect(): void {
    const engine = this.#engine;
    this.#engine = undefined;
    engine?.[Symbol.dispose]();
  }

  async #attempt(work: Promise<unknown> | undefined): Promise<void> {
    try {
      await work;
    } catch (error) {
      this.complain(error);
    }
  }

  #receive(action: ProjectAction): void {
    const last = this.#pending.at(-1);
    if (action.kind === "events" && last?.kind === "events" && last.origin === action.origin) {
      last.events.push(...action.events);
    } else this.#pending.push(action);
    // Only a run's events come often enough to need pacing.
    if (this.#frame && action.kind === "events") return;
    clearTimeout(this.#frame);
    this.#frame = setTimeout(() => this.#nextFrame());
  }

  #nextFrame(): void {
    this.#frame = this.#pending.length > 0 ? setTimeout(() => this.#nextFrame(), FRAME_MS) : undefined;
    if (this.#frame) this.#flush();
  }

  #flush(): void {
    this.dispatch({ kind: "project", actions: this.#pending.splice(0) });
    clearTimeout(this.#clock);
    // Only a run's clock ever needs a frame when nothing has happened.
    if (isRunning(this.state.project)) this.#clock = setTimeout(() => this.#flush(), CLOCK_MS);
  }
}
