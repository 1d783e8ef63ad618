// What an assert gives away.
import { type Assert, literalOf, type Term } from "../hurl/syntax.ts";
import { HARD_TO_GUESS, type Redactor } from "./redactor.ts";

export function readsSecret(redactor: Redactor, { name, argument }: Term): boolean {
  const text = literalOf(argument) ?? "";
  if (name === "cookie") return !/\[(?!value)/i.test(text);
  // Of a path, only the last name is the value's own: `$.session.user` is not a secret.
  const own = name === "regex" ? undefined : text.match(/[A-Za-z_][\w-]*(?![\w(-])/g)?.at(-1);
  return own !== undefined && redactor.isSecretName(own);
}

/** Learns the value that a secret field is compared with, unless it is an ordinary word. */
export function learnFromAssert(redactor: Redactor, { query, predicate, operand = "" }: Assert): void {
  const value = /^"(?:\w+ )?([^\s{]*)"$/.exec(operand)?.[1] ?? "";
  if (/^[!=]=$/.test(predicate) && HARD_TO_GUESS.test(value) && readsSecret(redactor, query)) redactor.learn(value);
}
