import { learnFromFailure } from "../../run/test_secrets.ts";
import { Redactor } from "../../secrets/redactor.ts";
import type { Judge, Ruling } from "./judge.ts";
import type { Sample } from "./sample.ts";

const SHOWN_LENGTH = 240;

/** Why a gate ended as it did, in Hurl's words where it failed: short, and with the sample's secrets masked. */
export function explain({ gate, answer }: Ruling, sample: Sample, judge: Judge): string {
  if (answer.verdict === "passed") return "passed";
  if (answer.verdict === "unjudged") return `not exercised: ${answer.reason}`;
  const redactor = new Redactor(judge.secretNames);
  for (const [name, { text }] of [...judge.variables, ...sample.variables ?? []]) redactor.learnNamed(name, text);
  for (const [name, value] of sample.headers) redactor.learnHeader(name, value);
  if (typeof sample.body === "string") redactor.learnFrom(sample.body);
  learnFromFailure(redactor, { ...answer.message, kind: "gate", level: "block" }, gate.info.gate);
  const shown = (text: string) => {
    const masked = redactor.redact(text);
    return masked.length > SHOWN_LENGTH ? `${masked.slice(0, SHOWN_LENGTH).toWellFormed()}…` : masked;
  };
  const { title, actual, expected, detail } = answer.message;
  if (actual === undefined) return `failed: ${title}${detail ? `: ${detail.split("\n").map(shown).join("\n")}` : ""}`;
  const wanted = expected === undefined ? "" : `\nexpected ${shown(expected)}`;
  return `failed: got ${shown(actual.replace(/\s+/g, " "))}${wanted}`;
}
