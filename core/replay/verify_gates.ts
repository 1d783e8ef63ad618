import type { HurlRunner } from "../hurl/runner.ts";
import { type Assert, literalOf } from "../hurl/syntax.ts";
import { quote } from "../hurl/template.ts";
import type { Gate } from "../policy/gate.ts";
import { ProblemError } from "../problems/problem.ts";
import { type Answer, replay, SYNTAX_REASON } from "./replay.ts";

/** Hurl compiles these arguments only when it has a document to apply them to. */
const STAND_INS = new Map([["jsonpath", "{}"], ["xpath", "<a/>"], ["regex", "a"], ["replaceRegex", "a"]]);

/** Has the installed Hurl parse each gate and compile its paths and patterns. Throws a problem for each it rejects. */
export async function verifyGates(hurl: HurlRunner, gates: Gate[]): Promise<void> {
  if (gates.length === 0) return;
  const trials = gates.flatMap((gate) =>
    trialsOf(gate.assert).map(([assert, document]) => ({ gate, assert, variables: [`document=${quote(document)}`] }))
  );
  const questions = trials.map(({ assert, variables }) => ({ assert, variables, playback: { headers: "" } }));
  const answers = await replay(hurl, questions, 1);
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

function trialsOf({ text, query, filters, predicate, operand }: Assert): [assert: string, document: string][] {
  const trials: [string, string][] = [[text, ""]];
  for (const { name, argument } of [query, ...filters]) {
    const document = STAND_INS.get(name);
    const literal = literalOf(argument);
    const term = name === "replaceRegex" ? "regex" : name;
    if (document && literal) trials.push([`variable "document" ${term} ${quote(literal)} exists\n`, document]);
  }
  if (predicate === "matches") trials.push([`variable "document" matches ${operand}\n`, "a"]);
  return trials;
}

function rejection(answer: Answer | undefined): string | undefined {
  if (answer?.verdict === "unjudged" && answer.reason.startsWith(SYNTAX_REASON)) {
    return answer.reason.slice(SYNTAX_REASON.length);
  }
  if (answer?.verdict === "failed" && /^Invalid (?:JSONPath|XPath expression|regex)/i.test(answer.message.title)) {
    return answer.message.detail ?? answer.message.title;
  }
}
