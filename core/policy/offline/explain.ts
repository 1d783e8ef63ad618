import { clipped } from "../../document/wording.ts";
import { quote } from "../../hurl/write.ts";
import { MEGABYTE } from "../../platform/project_files.ts";
import type { ReplayQueue } from "../../replay/replay_queue.ts";
import { learnFromFailure } from "../../run/test_secrets.ts";
import { Redactor } from "../../secrets/redactor.ts";
import type { Judge, Ruling } from "./judge.ts";
import type { Sample } from "./sample.ts";

const SHOWN_LENGTH = 240;
const SHOWN_BEFORE_MATCH = 60;

/** Why a gate ended as it did, in Hurl's words where it failed: short, and with the sample's secrets masked. */
export async function explain(
  { gate, answer }: Ruling,
  sample: Sample,
  judge: Judge,
  queue: ReplayQueue,
): Promise<string> {
  if (answer.verdict === "passed") return "passed";
  if (answer.verdict === "unjudged") return `not exercised: ${answer.reason}`;
  const redactor = new Redactor(judge.secretNames);
  for (const [name, { text }] of [...judge.variables, ...sample.variables ?? []]) redactor.learnNamed(name, text);
  for (const [name, value] of sample.headers) redactor.learnHeader(name, value);
  if (typeof sample.body === "string") redactor.learnFrom(sample.body);
  learnFromFailure(redactor, { ...answer.message, kind: "gate", level: "block" }, gate.info.gate);
  const shown = (text: string) => clipped(redactor.redact(text), SHOWN_LENGTH);
  const { title, actual, expected, detail } = answer.message;
  if (actual === undefined) return `failed: ${title}${detail ? `: ${detail.split("\n").map(shown).join("\n")}` : ""}`;
  const wanted = expected === undefined ? "" : `\nexpected ${shown(expected)}`;
  const masked = redactor.redact(actual);
  const at = masked.length > SHOWN_LENGTH ? await unwantedMatchIn(masked, expected, queue) : -1;
  const excerpt = at > SHOWN_BEFORE_MATCH ? `…${masked.slice(at - SHOWN_BEFORE_MATCH).toWellFormed()}` : masked;
  return `failed: got ${clipped(excerpt.replace(/\s+/g, " "), SHOWN_LENGTH)}${wanted}`;
}

/** Where a search found what it should not, or -1. Hurl runs the pattern, which JavaScript may misread or hang on. */
async function unwantedMatchIn(text: string, expected = "", queue: ReplayQueue): Promise<number> {
  const [, predicate, sought = ""] = /^not (contains|matches) \w+ <([^]*)>$/.exec(expected) ?? [];
  if (predicate !== "matches") return predicate ? text.indexOf(sought) : -1;
  const assert = ` regex ${quote(`(${sought.replace(/^\/(.*)\/$/s, "$1")})`)} not exists\n`;
  const answer = await queue.ask({ assert, variables: [], fact: quote(text.slice(0, MEGABYTE).toWellFormed()) });
  const found = answer.verdict === "failed" && /^string <([^]*)>$/.exec(answer.message.actual ?? "")?.[1];
  return found ? text.indexOf(found) : -1;
}
