// Has Hurl judge checks against a response, real or mutated.
import type { HurlRunner } from "../../hurl/runner.ts";
import type { Assert } from "../../hurl/syntax.ts";
import { MEGABYTE } from "../../platform/project_files.ts";
import { type Exchange, type Question, questionFor, readsBody, variablesReadBy } from "../../replay/question.ts";
import type { Answer } from "../../replay/replay.ts";
import { ReplayQueue } from "../../replay/replay_queue.ts";
import { headerOf } from "../../run/response_body.ts";
import { type Check, readsLength, sees, type Subject } from "./checks.ts";
import { textAlong } from "./json_tree.ts";
import type { Mutant } from "./mutants.ts";

/** The checks, with the `subject` broken by the `mutant` if there is one. */
export interface Trial {
  subject: Subject;
  checks: Iterable<Check>;
  mutant?: Mutant;
}

/** That of the first check to fail, else of the first that could not be judged. */
export type Verdict = Answer & { line?: number };

/** In one round, which bounds the Hurl processes and the bodies in memory. */
const MOST_QUESTIONS = 4000;
const MOST_BYTES = 16 * MEGABYTE;
const encoder = new TextEncoder();

export class Judge {
  #queue: ReplayQueue;
  #remembered = 0;

  constructor(private hurl: HurlRunner, private signal: AbortSignal) {
    this.#queue = new ReplayQueue(hurl);
  }

  /** After a cancel, some trials have no verdict. */
  async verdicts<T extends Trial>(trials: T[]): Promise<Map<T, Verdict>> {
    const verdicts = new Map<T, Verdict>();
    let round: Promise<unknown>[] = [];
    let asked = 0;
    const finish = async () => {
      this.#queue.flush();
      await Promise.all(round);
      [round, asked] = [[], 0];
      // The queue knows a question by its whole text.
      if (this.#remembered >= MOST_BYTES) [this.#queue, this.#remembered] = [new ReplayQueue(this.hurl), 0];
    };
    for (const trial of trials) {
      if (this.signal.aborted) break;
      const answers = [...trial.checks].map((check) => this.#ask(check, trial));
      round.push(Promise.all(answers).then((all) => verdicts.set(trial, worstOf(all))));
      asked += answers.length;
      if (asked >= MOST_QUESTIONS || this.#remembered >= MOST_BYTES) await finish();
    }
    await finish();
    return verdicts;
  }

  async #ask(check: Check, trial: Trial): Promise<Verdict> {
    const question = questionOf(check, check.assert, trial);
    if ("reason" in question) return { verdict: "unjudged", ...question, line: check.line };
    for (const { assert, fact, playback } of [question, ...question.captures ?? []]) {
      this.#remembered += assert.length + (fact ?? Object(playback?.body).base64 ?? "").length;
    }
    return { ...await this.#queue.ask(question), line: check.line };
  }
}

function worstOf(verdicts: Verdict[]): Verdict {
  return verdicts.find(({ verdict }) => verdict === "failed") ??
    verdicts.find(({ verdict }) => verdict === "unjudged") ?? { verdict: "passed" };
}

/** A variable is captured again if the mutant may change it, or if it is of a kind that Hurl cannot be handed. */
function questionOf(check: Check, assert: Assert, trial: Trial): Question | { reason: string } {
  const isTouched = (it: Check): boolean => Boolean(mutantFor(it, trial)) || it.sources.some(isTouched);
  const captures: NonNullable<Question["captures"]> = [];
  let names = variablesReadBy(assert);
  for (const source of check.sources) {
    if (!source.capture) continue;
    const { name, query } = source.capture;
    if (!isTouched(source) && check.subject.recorded.exchange.variable(name)) continue;
    const capture = questionOf(source, query, trial);
    if ("reason" in capture) return capture;
    captures.push(...capture.captures ?? [], { ...capture, name, captures: undefined });
    names = names.filter((other) => other !== name);
  }
  const question = questionFor(assert, exchangeFor(check, mutantFor(check, trial)), names);
  return captures.length > 0 ? { ...question, captures } : question;
}

function mutantFor(check: Check, { subject, mutant }: Trial): Mutant | undefined {
  return mutant && check.subject === subject && sees(check, mutant) ? mutant : undefined;
}

/** The part of the exchange that the check reads. */
function exchangeFor({ assert, path, subject: { recorded: { exchange }, body } }: Check, mutant?: Mutant): Exchange {
  const { call } = exchange;
  const answering = (changed: Partial<typeof call.response>) => ({
    ...exchange,
    call: { ...call, response: { ...call.response, ...changed } },
    body: undefined,
  });
  const change = mutant?.change;
  if (change && "status" in change) return answering(change);
  if (!body) return answering({});
  const bytes = () => encoder.encode(textAlong(body, path, change));
  // The text is decoded already, so the headers that say how to decode it are left out.
  if (readsBody(assert)) return { ...answering({ headers: [] }), body: { base64: bytes().toBase64() } };
  const hasLength = headerOf(call, "content-length") && !headerOf(call, "content-encoding");
  if (!change || !readsLength(assert) || !hasLength) return answering({});
  return answering({ headers: [{ name: "Content-Length", value: String(bytes().length) }] });
}
