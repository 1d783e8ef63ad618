import type { Policy } from "../../policy/load.ts";
import type { Problem } from "../../problems/problem.ts";
import { didYouMean } from "../../problems/suggest.ts";
import { type Operation, routeOf } from "../spec.ts";
import { wildcardPattern } from "../wildcards.ts";
import { Dynamic, isFields, type Value } from "./value.ts";

/** The policy's `openapi` section. */
export class Overrides {
  readonly skipped = new Set<Operation>();
  readonly headers: [name: string, value: Value][];
  /** The skips that match nothing. */
  readonly unmatched: Problem[] = [];
  readonly #values: Map<string, Value>;
  readonly #asked = new Set<string>();
  readonly #used = new Set<string>();

  constructor(private policy: Policy, operations: Operation[]) {
    const { values, headers, skip } = policy.document.openapi;
    this.headers = Object.entries(headers).map(([name, value]) => [name, withVariables(value)]);
    this.#values = new Map(Object.entries(values).map(([name, value]) => [name, withVariables(value)]));
    for (const [at, written] of skip.entries()) {
      const pattern = wildcardPattern(written.split("*"), ".*", "i");
      const namesOf = (operation: Operation) => [operation.id, routeOf(operation), operation.path];
      const matching = operations.filter((operation) => namesOf(operation).some((name) => pattern.test(name)));
      for (const operation of matching) this.skipped.add(operation);
      if (matching.length > 0) continue;
      const hint = didYouMean(written, operations.flatMap(namesOf)) ?? "Give an id, a path, or a method and a path.";
      this.unmatched.push(policy.problemAt(["openapi", "skip", at], `no operation matches "${written}"`, hint));
    }
  }

  /** By the first of `names` that has one; a value for this operation alone comes first. */
  valueFor({ id }: Operation, ...names: string[]): Value | undefined {
    if (this.#values.size === 0) return undefined;
    for (const name of [...names.map((name) => `${id}.${name}`), ...names]) {
      this.#asked.add(name);
      if (!this.#values.has(name)) continue;
      this.#used.add(name);
      return this.#values.get(name);
    }
  }

  unused(): Problem[] {
    return [...this.#values.keys()].filter((name) => !this.#used.has(name)).map((name) =>
      this.policy.problemAt(
        ["openapi", "values", name],
        "no test sends this",
        didYouMean(name, this.#asked) ?? "Remove it.",
      )
    );
  }
}

function withVariables(value: unknown): Value {
  if (Array.isArray(value)) return value.map(withVariables);
  if (isFields(value)) {
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, withVariables(inner)]));
  }
  const pieces = typeof value === "string" ? value.split(/\{\{\s*([\w-]+)\s*\}\}/) : [];
  if (pieces.length < 2) return value as Value;
  return new Dynamic(pieces.map((piece, at) => at % 2 ? { variable: piece } : piece).filter(Boolean), "text");
}
