import type { HurlRunner } from "../hurl/runner.ts";
import { keyOf, type Question } from "./question.ts";
import { type Answer, replay } from "./replay.ts";

/** Long enough for a Hurl process to be worth starting, short enough for results to look live. */
const GATHER_MS = 150;
/** A process waits for each playback in turn, so many questions are answered sooner by several. */
const QUESTIONS_PER_PROCESS = 500;

/** Asks each distinct question once, and gathers new ones so that many share a Hurl process. */
export class ReplayQueue {
  readonly #answers = new Map<string, Promise<Answer>>();
  #gathering?: { questions: Question[]; answers: PromiseWithResolvers<Answer[]>; timer: ReturnType<typeof setTimeout> };

  constructor(private hurl: HurlRunner) {}

  ask(question: Question): Promise<Answer> {
    const key = keyOf(question);
    const known = this.#answers.get(key);
    if (known) return known;
    const { questions, answers } = this.#gathering ??= {
      questions: [],
      answers: Promise.withResolvers(),
      timer: setTimeout(() => this.flush(), GATHER_MS),
    };
    const at = questions.push(question) - 1;
    const answer = answers.promise.then((all) => all[at] as Answer);
    this.#answers.set(key, answer);
    if (questions.length === QUESTIONS_PER_PROCESS) this.flush();
    return answer;
  }

  /** Sends the gathered questions now, because something is waiting for them. */
  flush(): void {
    if (!this.#gathering) return;
    const { questions, answers, timer } = this.#gathering;
    this.#gathering = undefined;
    clearTimeout(timer);
    answers.resolve(replay(this.hurl, questions));
  }
}
