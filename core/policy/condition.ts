import type { Metadata } from "../hurl/metadata.ts";
import { didYouMean } from "../problems/suggest.ts";
import { evaluate, type Expression, parseExpression, type Tokens, type Truth } from "./expression.ts";
import type { Address, Known } from "./address.ts";

type Clause =
  | { subject: "true" }
  | { subject: "tags" | "method" | "path" | "url" | "meta"; key: string; operator: string; value: string };

export type Condition = Expression<Clause>;

const OPERATORS = {
  tags: ["contains"],
  method: ["=="],
  path: ["startswith", "contains"],
  url: ["contains"],
  meta: ["=="],
};
const SUBJECTS = Object.keys(OPERATORS) as (keyof typeof OPERATORS)[];

export function parseCondition(source: string): Condition {
  return parseExpression(source, readClause);
}

function readClause(tokens: Tokens): Clause {
  if (tokens.accept("true")) return { subject: "true" };
  const word = tokens.peek()?.toLowerCase() ?? "";
  const key = /^meta\.([a-z_]\w*)$/.exec(word)?.[1] ?? "";
  const subject = key ? "meta" : SUBJECTS.find((name) => name === word && name !== "meta") ??
    tokens.expected("true, tags, method, path, url or meta.KEY", didYouMean(word, ["true", ...SUBJECTS]));
  tokens.advance();
  const operators = OPERATORS[subject];
  const operator = operators.find((name) => tokens.accept(name)) ?? tokens.expected(
    `${operators.join(" or ")} after ${word}`,
    tokens.peek() === "!=" ? `Write: not ${word} ${operators[0]} '…'` : didYouMean(tokens.peek() ?? "", operators),
  );
  const value = /^(['"])([^]+)\1$/.exec(tokens.peek() ?? "")?.[2] ?? tokens.expected("a value in quotes, such as 'x'");
  if (operator === "startswith" && !value.startsWith("/")) {
    tokens.expected('a path that starts with "/"', `Write '/${value}'.`);
  }
  tokens.advance();
  return { subject, key, operator, value };
}

/** Whether a request meets the condition. `address` is called only when the answer depends on it. */
export function matches(condition: Condition, metadata: Metadata, method: string, address: () => Address): Truth {
  return evaluate(condition, (clause) => {
    switch (clause.subject) {
      case "true":
        return true;
      case "tags":
        return metadata.tags.includes(clause.value);
      case "meta":
        return metadata.values.get(clause.key) === clause.value;
      case "method":
        return method === clause.value.toUpperCase();
      case "url":
        return anyOf(address().urls, clause.operator, clause.value);
      case "path":
        return anyOf(address().paths, clause.operator, clause.value);
    }
  });
}

function anyOf(spellings: Known[], operator: string, value: string): Truth {
  let result: Truth = false;
  for (const { text, complete } of spellings) {
    if (operator === "contains" ? text.includes(value) : text.startsWith(value)) return true;
    if (!complete && (operator === "contains" || value.startsWith(text))) result = undefined;
  }
  return result;
}
