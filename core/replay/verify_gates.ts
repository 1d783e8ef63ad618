import type { HurlRunner } from "../hurl/runner.ts";
import { type Assert, literalOf } from "../hurl/syntax.ts";
import { quote } from "../hurl/write.ts";
import type { Gate } from "../policy/gate.ts";
import { ProblemError } from "../problems/problem.ts";
import type { Question } from "./question.ts";
import { type Answer, replay } from "./replay.ts";

/** Hurl compiles these arguments only when it has a document to apply them to. */
const STAND_INS = new Map([["jsonpath", "{}"], ["xpath", "<a/>"], ["regex", "a"]]);

/** Has the installed Hurl parse each gate and compile its paths and patterns. Throws a problem for each it rejects. */
export async function verifyGates(hurl: HurlRunner, gates: Gate[]): Promise<void> {
  const trials = gates.flatMap((gate) =>
    gate.assert ? trialsOf(gate.assert).map((question) => ({ gate, question })) : []
  );
  if (trials.length === 0) return;
  const answers = await replay(hurl, trials.map(({ question }) => question), 1);
  const causes = new Map<Gate, string>();
  for (const [at, { gate }] of trials.entries()) {
    const cause = rejection(answers[at]);
    if (cause && !causes.has(gate)) causes.set(gate, cause);
  }
  if (causes.size === 0) return;
  const hint = "Check it against https://hurl.dev/docs/asserting-response.html and your version of Hurl.";
  throw new ProblemError(
    [...causes].map(([gate, cause]) =>
      gate.problem(`gate "${gate.info.id}" has an invalid Hurl assert: ${cause}`, hint)
    ),
  );
}

function trialsOf({ text, query, filters, predicate, operand }: Assert): Question[] {
  const trials: Question[] = [{ assert: text, variables: [] }];
  const tryOn = (document: string, check: string) =>
    trials.push({ assert: ` ${check}\n`, variables: [], fact: quote(document) });
  for (const { name, argument } of [query, ...filters]) {
    const term = name === "replaceRegex" ? "regex" : name;
    const document = STAND_INS.get(term);
    const literal = literalOf(argument);
    if (document && literal) tryOn(document, `${term} ${quote(literal)} exists`);
  }
  if (predicate === "matches") tryOn("a", `matches ${operand}`);
  return trials;
}

function rejection(answer: Answer | undefined): string | undefined {
  if (answer?.verdict === "unjudged" && answer.unparsable) return answer.reason;
  if (answer?.verdict === "failed" && /^Invalid (?:JSONPath|XPath expression|regex)/i.test(answer.message.title)) {
    return answer.message.detail ?? answer.message.title;
  }
}
