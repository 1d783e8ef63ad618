// What setup files hand on to the files after them.
import { capturedBy, capturesOf, literalOf } from "../hurl/syntax.ts";
import { plainValue, type Value } from "../hurl/variables.ts";
import type { Problem } from "../problems/problem.ts";
import type { Variables } from "../suite/environment.ts";
import type { TestCase } from "../suite/gather.ts";
import { isWriting, safetyOf } from "../suite/safety.ts";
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

/** The names that setup files with data rows capture, and that nothing promises, each with its file. */
export function withheldCaptures(setup: TestCase[], promised: Rules["promised"]): Map<string, string> {
  return new Map(setup.flatMap(({ path, parsed }) => {
    return capturedBy(parsed?.entries).filter((name) => !promised.has(name)).map((name) => [name, path]);
  }));
}

/** The captures in one line of `hurl --json`. */
export function capturesIn(json: string): Map<string, Value> {
  return new Map(capturesByAttempt(json).flat());
}

/** Numbers keep every digit, and a list or object becomes its JSON. */
export function capturesByAttempt(json: string): [name: string, value: Value][][] {
  const exact = (_: string, value: unknown, context?: { source?: string }) =>
    typeof value === "number" ? rawJSON(context?.source ?? String(value)) : value;
  const { entries }: { entries: { captures: { name: string; value: unknown }[] }[] } = JSON.parse(json, exact);
  return entries.map(({ captures }) =>
    captures.map(({ name, value }) => {
      if (typeof value === "string") return [name, { text: value, typed: false }];
      const text = JSON.stringify(value);
      return [name, { text, typed: plainValue(text).typed || /^-?\d+\.\d+$/.test(text) }];
    })
  );
}

type Plan = Rules & { tests: PlannedTest[] };

/** For a teardown that has nothing to undo: what it would delete was there before the run. */
export const NOTHING_SENT: Failure = {
  kind: "blocked",
  level: "block",
  title: "Blocked with the rest of the run",
  detail: "no file before the teardown was sent, so there is nothing to undo",
};

/** The variables as the setup leaves them, and the tests that it leaves unable to run. */
export class SetupOutcome {
  readonly variables: Variables;
  readonly #captured = new Set<string>();
  readonly #ended = new Set<string>();
  readonly #failed = new Map<string, TestStatus>();
  readonly #phased: PlannedTest[];
  /** A failed setup file that hands nothing on can only be there for its effect, which any test may rely on. */
  #failedForAll?: string;

  constructor(private rules: Plan) {
    this.variables = new Map(rules.variables);
    this.#phased = rules.tests.filter(({ metadata }) => metadata.phase);
  }

  record({ path }: PlannedTest, status: TestStatus, captures: Map<string, Value>): void {
    this.#ended.add(path);
    const names = [...this.rules.promised].flatMap(([name, by]) => by === path ? name : []);
    for (const name of names) {
      const value = captures.get(name);
      if (!value) continue;
      this.variables.set(name, value);
      this.#captured.add(name);
    }
    if (!isFailing(status)) return;
    this.#failed.set(path, status);
    if (names.length === 0) this.#failedForAll ??= path;
  }

  /** A teardown must not delete whatever a default points to, in place of a capture that was never made. */
  dropDefaults(): void {
    for (const name of this.rules.promised.keys()) if (!this.#captured.has(name)) this.variables.delete(name);
  }

  /** A teardown runs as far as what was captured takes it, whatever has failed. */
  blockOf(test: PlannedTest): Failure | undefined {
    const { plan, metadata, path } = test;
    if (!plan) return undefined;
    const isTeardown = metadata.phase === "teardown";
    for (const [name, request] of plan.needs ?? []) {
      const by = this.#capturerOf(name);
      if (isTeardown ? this.#captured.has(name) || request > 0 : this.variables.has(name) && !this.#failed.has(by)) {
        continue;
      }
      return this.#blocked(by, `this file needs its "${name}"`);
    }
    if (isTeardown) return undefined;
    const by = this.#failedForAll;
    return by && by !== path ? this.#blocked(by, "every test is taken to rely on it") : this.#unbacked(test);
  }

  #blocked(setup: string, need: string): Failure {
    const status = this.#failed.get(setup);
    const outcome = !status ? "did not get to the capture" : status === "blocked" ? "was blocked" : "failed";
    const detail = `${setup} ${outcome}, and ${need}`;
    return { kind: "blocked", level: "block", title: "Blocked by the setup", detail, hint: "Mend the setup first." };
  }

  /** In a protected environment, `teardown-backed` holds only while every teardown file can run to its end. */
  #unbacked({ plan, metadata }: PlannedTest): Failure | undefined {
    const { protection } = this.rules;
    if (!protection) return undefined;
    const writes = plan?.requests.some(({ method }) => isWriting(method));
    const label = metadata.values.get("safety") ?? (writes ? protection.safety : undefined);
    if (safetyOf(label) !== "teardown-backed") return undefined;
    for (const { path, metadata, plan, refusal } of this.#phased) {
      if (metadata.phase !== "teardown") continue;
      const lost = plan?.needs?.keys().find((name) => this.#isLost(name));
      const cause = refusal?.detail ?? (lost && `it will not get "${lost}" from ${this.#capturerOf(lost)}`);
      if (!cause) continue;
      const detail = `this file is teardown-backed, but ${path} cannot run here (${cause})`;
      const hint = "Mend the teardown first.";
      return { kind: "blocked", level: "block", title: "Blocked in a protected environment", detail, hint };
    }
  }

  /** The capture has not been made, and will not be. */
  #isLost(name: string): boolean {
    const by = this.#capturerOf(name);
    return !this.#captured.has(name) && (this.#ended.has(by) || this.#isDoomed(by));
  }

  /** The setup file has failed, or is sure to be blocked when its turn comes. */
  #isDoomed(path: string): boolean {
    if (this.#ended.has(path)) return this.#failed.has(path);
    const plan = this.#phased.find((test) => test.path === path)?.plan;
    return !plan || [...plan.needs?.keys() ?? []].some((name) => this.#isDoomed(this.#capturerOf(name)));
  }

  #capturerOf(name: string): string {
    return this.rules.promised.get(name) ?? "";
  }
}

/** For each test, what would keep it from being sent even if every setup file that may run passed. */
export function foreseenBlocks(plan: Plan): (Failure | undefined)[] {
  const outcome = new SetupOutcome(plan);
  const anything = new Map(plan.promised.keys().map((name) => [name, plainValue("")]));
  let hasSent = plan.tests[0]?.metadata.phase === "teardown";
  return plan.tests.map((test) => {
    const { phase } = test.metadata;
    const block = test.refusal ?? outcome.blockOf(test);
    if (phase === "teardown") return block ?? (hasSent ? undefined : NOTHING_SENT);
    if (phase) outcome.record(test, block ? "blocked" : "passed", block ? new Map() : anything);
    hasSent ||= !block;
    return block;
  });
}
