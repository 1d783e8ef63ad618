import type { Metadata } from "../hurl/metadata.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import type { Waiver } from "../policy/schema.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import type { DataRow } from "../suite/data_rows.ts";
import type { TestCase } from "../suite/gather.ts";
import { blockedReason } from "../suite/safety.ts";
import { planTest, type Rules, type TestPlan } from "./execution_copy.ts";
import type { Failure } from "./result.ts";

/** A selected test: its `plan`, or the `refusal` that keeps it from being sent. */
export type PlannedTest =
  & { index: number; path: string; source: string; metadata: Metadata; row?: DataRow; waivers: Waiver[] }
  & ({ plan: TestPlan; refusal?: undefined } | { plan?: undefined; refusal: Failure });

export type RunnableTest = PlannedTest & { plan: TestPlan };

/** Takes the execution copy of the test with this index. */
export type OnCopy = (index: number, text: string) => void;

export function prepareTest(
  files: ProjectFiles,
  test: TestCase,
  index: number,
  rules: Rules,
  onCopy?: OnCopy,
): PlannedTest {
  const { path, source, metadata, row } = test;
  const waivers = rules.waivers.get(path) ?? [];
  const refused = (refusal: Failure) => ({ index, path, source, metadata, row, waivers, refusal });
  if (test.problem) return refused(refusalFor(test.problem));
  const { plan, copy } = planTest(test, waivers, rules);
  try {
    // Hurl would follow a link out of the project and send what it found.
    for (const { path, complete } of plan.files) if (complete) files.realPath(path);
  } catch (error) {
    if (!(error instanceof ProblemError) || !error.problems[0]) throw error;
    return refused(refusalFor(error.problems[0]));
  }
  const unsafe = rules.protection && refuseUnsafe(plan, metadata.values.get("safety") ?? rules.protection.safety);
  if (unsafe) return refused(unsafe);
  onCopy?.(index, copy);
  return { index, path, source, metadata, row, waivers, plan };
}

/** The ids of the gates that match one of the test's requests, or may. */
export function plannedGateIds({ plan }: PlannedTest): string[] {
  const ids = new Set<string>();
  for (const { gates } of plan?.requests ?? []) for (const { info } of gates) ids.add(info.id);
  return [...ids];
}

function refusalFor({ message, line, column, excerpt, hint }: Problem): Failure {
  const [kind, title] = line ? ["syntax", "Syntax error"] as const : ["error", "Cannot run this file"] as const;
  return { kind, level: "block", title, detail: message, line, column, source: excerpt, hint };
}

function refuseUnsafe(plan: TestPlan, safety: string | undefined): Failure | undefined {
  const reason = blockedReason(safety, plan.requests.map(({ method }) => method));
  return reason && { kind: "blocked", level: "block", title: "Blocked in a protected environment", ...reason };
}
