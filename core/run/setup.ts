// What setup files hand on to the files after them.
import { capturesOf, literalOf } from "../hurl/syntax.ts";
import { plainValue, type Value } from "../hurl/variables.ts";
import type { Problem } from "../problems/problem.ts";
import type { Variables } from "../suite/environment.ts";
import type { TestCase } from "../suite/gather.ts";
import type { Rules } from "./execution_copy.ts";
import type { PlannedTest } from "./prepare.ts";
import { type Failure, isFailing, type TestStatus } from "./result.ts";

/** TypeScript's library does not have it yet. */
const { rawJSON } = JSON as JSON & { rawJSON(text: string): unknown };

/** Adds the names that the file captures. Data rows promise none: each would capture the same ones. */
export function promiseCaptures({ path, parsed, row }: TestCase, promised: Rules["promised"]): Problem[] {
  return (row ? [] : parsed?.entries.flatMap(capturesOf) ?? []).flatMap(({ name: template, line, text }) => {
    const name = literalOf(template);
    if (name === undefined) return [];
    const earlier = promised.get(name) ?? path;
    promised.set(name, earlier);
    if (earlier === path) return [];
    const message = `the setup file ${earlier} captures "${name}" too`;
    return { file: path, line, excerpt: text.trimEnd(), message, hint: "Give each its own name, as for two users." };
  });
}

/** The captures in one line of `hurl --json`. Numbers keep every digit, and a list or object becomes its JSON. */
export function capturesIn(json: string): Map<string, Value> {
  const exact = (_: string, value: unknown, context?: { source?: string }) =>
    typeof value === "number" ? rawJSON(context?.source ?? String(value)) : value;
  const { entries }: { entries: { captures: { name: string; value: unknown }[] }[] } = JSON.parse(json, exact);
  return new Map(
    entries.flatMap(({ captures }) => captures).map(({ name, value }) => {
      if (typeof value === "string") return [name, { text: value, typed: false }];
      const text = JSON.stringify(value);
      return [name, { text, typed: plainValue(text).typed || /^-?\d+\.\d+$/.test(text) }];
    }),
  );
}

/** The variables as the setup leaves them, and the tests that it leaves unable to run. */
export class SetupOutcome {
  readonly variables: Variables;
  readonly #ended = new Set<string>();
  readonly #failed = new Map<string, TestStatus>();
  /** A failed setup file that hands nothing on can only be there for its effect, which any test may rely on. */
  #failedForAll?: string;

  constructor(private rules: Rules) {
    this.variables = new Map(rules.variables);
  }

  record({ path }: PlannedTest, status: TestStatus, captures: Map<string, Value>): void {
    this.#ended.add(path);
    const names = [...this.rules.promised].flatMap(([name, by]) => by === path ? name : []);
    for (const name of names) {
      const value = captures.get(name);
      if (value) this.variables.set(name, value);
      // A teardown must not delete whatever a default of the same name points to.
      else if (isFailing(status)) this.variables.delete(name);
    }
    if (!isFailing(status)) return;
    this.#failed.set(path, status);
    if (names.length === 0) this.#failedForAll ??= path;
  }

  /** After a run that was cut short, the setup files that have not ended count as having captured nothing. */
  abandon(): void {
    for (const [name, by] of this.rules.promised) if (!this.#ended.has(by)) this.variables.delete(name);
  }

  /** A teardown runs as far as what was captured takes it, whatever has failed. */
  blockOf({ plan, metadata, path }: PlannedTest): Failure | undefined {
    if (!plan) return undefined;
    const isTeardown = metadata.phase === "teardown";
    for (const [name, request] of plan.needs ?? []) {
      const by = this.rules.promised.get(name) ?? "";
      const isUsable = this.variables.has(name);
      if (isTeardown ? isUsable || request > 0 : isUsable && !this.#failed.has(by)) continue;
      return this.#blocked(by, `this file needs its "${name}"`);
    }
    const by = this.#failedForAll;
    return !by || by === path || isTeardown ? undefined : this.#blocked(by, "every test is taken to rely on it");
  }

  #blocked(setup: string, need: string): Failure {
    const status = this.#failed.get(setup);
    const outcome = !status ? "did not get to the capture" : status === "blocked" ? "was blocked" : "failed";
    const detail = `${setup} ${outcome}, and ${need}`;
    return { kind: "blocked", level: "block", title: "Blocked by the setup", detail, hint: "Mend the setup first." };
  }
}

/** For each test, what would keep it from being sent even if every setup file that may run passed. */
export function foreseenBlocks(plan: Rules & { tests: PlannedTest[] }): (Failure | undefined)[] {
  const outcome = new SetupOutcome(plan);
  const anything = new Map(plan.promised.keys().map((name) => [name, plainValue("")]));
  return plan.tests.map((test) => {
    const block = test.refusal ?? outcome.blockOf(test);
    if (test.metadata.phase === "setup") {
      outcome.record(test, block ? "blocked" : "passed", block ? new Map() : anything);
    }
    return block;
  });
}
