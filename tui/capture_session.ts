import { counted } from "../core/document/wording.ts";
import type { TrafficQuery } from "../core/live/traffic.ts";
import { problemsOf } from "../core/problems/problem.ts";
import type { CaptureRequest } from "../core/traffic/capture.ts";
import { DROPPING, whyNothing } from "../core/traffic/capture_document.ts";
import type { FreezeRequest } from "../core/traffic/freeze/freeze.ts";
import type { Session } from "./session.ts";
import type { Capture } from "./state/capture.ts";

const LOOK_MS = 250;
/** Looking shares a thread with recording, and takes no more than a fifth of it. */
const REST_PER_MS = 4;

/** Carries out what the Capture pane asks for. */
export class CaptureSession {
  #query = "{}";
  #timer?: ReturnType<typeof setTimeout>;
  #isLooking = false;
  #recording?: Promise<void>;

  constructor(private session: Session) {}

  /** A page says what it shows, and that is then kept fresh for as long as the pane is open. */
  need(query: TrafficQuery): void {
    const key = JSON.stringify(query);
    if (key === this.#query && this.#timer) return;
    this.#query = key;
    if (!this.#isLooking) this.#lookIn(0);
  }

  start(request: CaptureRequest, onStart: (sessionId: number) => void): void {
    this.#set({ recording: {} });
    const update = (change: Capture["recording"]) =>
      this.#set({ recording: { ...this.session.state.capture.recording, ...change } });
    this.#recording = this.session.engine?.capture(request, (event) => {
      if (event.kind === "started") {
        update({ start: event.start });
        return onStart(event.start.sessionId);
      }
      const hasDropped = event.counts.dropped > 0 && !this.session.state.capture.recording?.counts?.dropped;
      const [news] = hasDropped ? [DROPPING] : event.incidents;
      update({ counts: event.counts });
      if (news) this.session.say("warn", news);
    }).then((counts) => {
      const start = this.session.state.capture.recording?.start;
      if (counts.recorded > 0) this.session.say("good", `Recorded ${counted(counts.recorded, "exchange")}.`);
      else if (start) this.session.say("warn", whyNothing(start, counts));
    }, (error) => this.session.complain(error)).finally(() => this.#set({ recording: undefined }));
  }

  /** Resolves once all that was recorded is stored. */
  async stop(): Promise<void> {
    if (!this.session.state.capture.recording) return;
    await this.session.engine?.stopCapture().catch(() => {});
    await this.#recording;
  }

  async preview(request: FreezeRequest): Promise<void> {
    this.#set({ freezing: { request } });
    const outcome = await this.session.engine?.previewFreeze(request).then(
      (preview) => ({ preview }),
      (error) => ({ problems: problemsOf(error) }),
    );
    if (this.session.state.capture.freezing?.request === request) this.#set({ freezing: { request, ...outcome } });
  }

  async write(path: string): Promise<void> {
    try {
      await this.session.engine?.writeFreeze();
      this.session.dispatch({ kind: "back" });
      this.session.say("good", `Wrote ${path}. It is now among the tests.`);
    } catch (error) {
      this.session.complain(error);
    }
  }

  #lookIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#look(), ms);
  }

  async #look(): Promise<void> {
    const [engine, query, startedAt] = [this.session.engine, this.#query, performance.now()];
    if (!engine || this.session.state.navigation.pane !== "Capture") return this.#timer = undefined;
    this.#isLooking = true;
    const change = await engine.lookAtTraffic(JSON.parse(query))
      .then(
        (view) => view && { view, problems: undefined },
        (error) => this.session.state.capture.problems ? undefined : { problems: problemsOf(error) },
      );
    this.#isLooking = false;
    if (!this.session.engine) return;
    this.#lookIn(query === this.#query ? Math.max(LOOK_MS, REST_PER_MS * (performance.now() - startedAt)) : 0);
    if (change) this.#set(change);
  }

  #set(change: Partial<Capture>): void {
    this.session.set({ capture: { ...this.session.state.capture, ...change } });
  }
}
