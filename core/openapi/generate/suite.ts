// Every file that a spec gives. The same spec and policy give the same bytes.
import { someOf } from "../../document/wording.ts";
import type { Policy } from "../../policy/load.ts";
import type { Problem } from "../../problems/problem.ts";
import { GENERATED_FOLDER } from "../../project/layout.ts";
import { type Operation, routeOf, type Spec } from "../spec.ts";
import { SchemaValidator, Undecidable } from "../validate.ts";
import { Access, SHARED_TOKEN } from "./access.ts";
import { expectSuccess } from "./asserts.ts";
import { type Draft, printDraft } from "./draft.ts";
import type { Fixture } from "./fixtures.ts";
import { endsSession } from "./intent.ts";
import { authRefusals, lacksAuthStatus, schemaRefusals } from "./negative.ts";
import { Overrides } from "./overrides.ts";
import { arrangeAndCall, testSuccess } from "./positive.ts";
import { Resources } from "./resources.ts";
import { type Api, Scenario } from "./scenario.ts";
import { Obstacle, unsupported } from "./value.ts";
import { snakeCase } from "../../names/words.ts";

export interface GeneratedTest {
  path: string;
  text: string;
  operationId?: string;
  fixtures: Fixture[];
  /** The variables that it expects to be given. */
  needs: string[];
}

/** An operation without a test. */
export interface Gap {
  operationId: string;
  route: string;
  cause: "skipped" | "unsupported" | "unreachable";
  reason: string;
  /** The name under `openapi.values` that would give it one. */
  unlock?: string;
}

export interface Suite {
  tests: GeneratedTest[];
  gaps: Gap[];
  warnings: Problem[];
  /** Skips that match nothing, so that the operations they were meant for would be called. */
  errors: Problem[];
}

const SLUG_LENGTH = 100;

/** What the names of an operation's files begin with. */
export function slugOf(operationId: string): string {
  return snakeCase(operationId).slice(0, SLUG_LENGTH) || "operation";
}

/** With `isWanted`, only the setup and some operations' tests. It is asked as each operation's turn comes. */
export function generateSuite(
  spec: Spec,
  policy: Policy,
  tags: string[],
  onProgress?: (done: number, total: number) => void,
  isWanted?: (operation: Operation, soFar: Suite) => boolean,
): Suite {
  const overrides = new Overrides(policy, spec.operations);
  const resources = new Resources(spec.operations);
  const allowed = spec.operations.filter((operation) => !overrides.skipped.has(operation));
  const shared = { resources, overrides, validator: new SchemaValidator("request") };
  const suite: Suite = { tests: [], gaps: [], warnings: [...spec.warnings], errors: overrides.unmatched };
  const names = new Set<string>();
  const add = (drafts: Draft[]) => {
    const printed = drafts.map((draft) => ({ draft, ...printDraft(draft, spec.basePaths[0] ?? "", tags) }));
    for (const { draft: { name: wanted, operation }, ...test } of printed) {
      let name = wanted;
      for (let count = 2; names.has(name); count++) name = `${wanted}_${count}`;
      names.add(name);
      suite.tests.push({ path: `${GENERATED_FOLDER}/${name}.hurl`, operationId: operation?.id, ...test });
    }
  };

  let api: Api = { ...shared, access: new Access(allowed, resources) };
  try {
    if (api.access.login) add(sessionDrafts(api));
  } catch (thrown) {
    const error = obstacleIn(thrown);
    const hint = error.unlock && `Give it under openapi.values.${error.unlock} in the policy.`;
    suite.warnings.push({
      message: `no setup file logs in, since ${error.reason}; credentials are variables instead`,
      hint,
    });
    api = {
      ...shared,
      access: new Access(
        allowed.filter((it) => it !== api.access.login?.operation && it !== api.access.register),
        resources,
      ),
    };
  }

  const unguarded: string[] = [];
  for (const [at, operation] of spec.operations.entries()) {
    onProgress?.(at, spec.operations.length);
    if (isWanted?.(operation, suite) === false) continue;
    const gap = { operationId: operation.id, route: routeOf(operation) };
    try {
      if (overrides.skipped.has(operation)) {
        suite.gaps.push({ ...gap, cause: "skipped", reason: "the policy skips it" });
      } else {
        add(draftsFor(api, operation));
        if (lacksAuthStatus(operation)) unguarded.push(operation.id);
      }
    } catch (thrown) {
      const error = obstacleIn(thrown);
      suite.gaps.push({
        ...gap,
        cause: error.isUnsupported ? "unsupported" : "unreachable",
        reason: error.reason,
        unlock: error.unlock,
      });
    }
  }
  if (unguarded.length > 0) {
    const message = `no test tries bad credentials where neither 401 nor 403 is documented: ${someOf(unguarded, 3)}`;
    suite.warnings.push({ message, hint: "Document the refusal in the spec." });
  }
  suite.warnings.push(...overrides.unused());
  return suite;
}

function obstacleIn(thrown: unknown): Obstacle {
  if (thrown instanceof Obstacle) return thrown;
  if (thrown instanceof Undecidable) return unsupported(thrown.message);
  throw thrown;
}

/** The setup that logs in for every test, and the teardown that deletes the account if the setup registered one. */
function sessionDrafts(api: Api): Draft[] {
  const scenario = new Scenario(api, SHARED_TOKEN.replace(/token$/, ""));
  const { register } = api.access;
  scenario.logIn(register && scenario.make(register));
  const { steps } = scenario;
  const [login] = register ? [] : steps;
  // A second login could end the first session, so the setup is the test of the login.
  if (login) expectSuccess(login, false);
  const { steps: ending, leftovers } = scenario.cleanUp();
  const metadata = { phase: "setup", ...login && { safety: "idempotent" } };
  const setup = {
    name: "setup",
    operation: login?.operation,
    metadata,
    steps,
    cleanup: { steps: [], leftovers },
    exports: true,
  };
  return ending.length > 0 ? [setup, { name: "teardown", metadata: { phase: "teardown" }, steps: ending }] : [setup];
}

function draftsFor(api: Api, operation: Operation): Draft[] {
  const name = slugOf(operation.id);
  const { login, register } = api.access;
  const success = new Scenario(api);
  const drafts: Draft[] = [];
  if (operation !== login?.operation || register) {
    testSuccess(success, operation);
    // Without an account of its own, a logout may end the shared session too, so it comes last.
    const metadata: Draft["metadata"] = endsSession(operation) && !register ? { phase: "teardown" } : {};
    drafts.push({ name, operation, metadata, cleanup: success.cleanUp(), steps: success.steps });
  }
  if (endsSession(operation) || !operation.responses.some(({ status }) => /^(?:40[013]|422)$/.test(status))) {
    return drafts;
  }

  const scenario = new Scenario(api);
  const { step } = arrangeAndCall(scenario, operation);
  scenario.retract();
  const cleanup = scenario.cleanUp();
  for (const { folder, suffix, metadata, steps } of [...authRefusals(step), ...schemaRefusals(step, api.validator)]) {
    drafts.push({
      name: `${folder}/${name}_${suffix}`,
      operation,
      metadata,
      tag: folder,
      steps: [...scenario.steps, ...steps],
      cleanup,
    });
  }
  return drafts;
}
