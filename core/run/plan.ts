import { someOf } from "../document/wording.ts";
import type { Metadata } from "../hurl/metadata.ts";
import { changedPaths } from "../platform/git.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import type { Waiver } from "../policy/schema.ts";
import { reviewWaivers } from "../policy/waivers.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { didYouMean } from "../problems/suggest.ts";
import { LOCK_FILE, TESTS_FOLDER } from "../project/layout.ts";
import { affectsEveryTest, affectsTest } from "../suite/changes.ts";
import { DEFAULT_ENVIRONMENT, environmentNames, environmentPath, loadVariables } from "../suite/environment.ts";
import { blockedReason, isProtected } from "../suite/safety.ts";
import { describeSelection, metadataFilter, type Selection } from "../suite/selection.ts";
import { loadTest, type TestFile } from "../suite/test_file.ts";
import { planTest, type Rules, type TestPlan } from "./execution_copy.ts";
import type { Failure } from "./result.ts";

/** A selected test: its `plan`, or the `refusal` that keeps it from being sent. */
export type PlannedTest =
  & { index: number; path: string; source: string; metadata: Metadata; waivers: Waiver[] }
  & ({ plan: TestPlan; refusal?: undefined } | { plan?: undefined; refusal: Failure });

export type RunnableTest = PlannedTest & { plan: TestPlan };

/** Everything decided before the first request. */
export interface RunPlan extends Rules {
  policy: Policy;
  selection: Selection;
  tests: PlannedTest[];
  lanes: number;
  notices: Problem[];
  /** Present when nothing was selected. `expected` says that this is no fault: nothing has changed. */
  noMatch?: { message: string; expected: boolean };
  missing: { name: string; paths: string[]; problem: Problem }[];
}

export async function planRun(
  files: ProjectFiles,
  policy: Policy,
  selection: Selection,
  shell: Record<string, string>,
  onCopy?: (index: number, text: string) => void,
): Promise<RunPlan> {
  const { settings } = policy.document;
  const { env, changedFrom, variables: overrides = [] } = selection;
  const variables = loadVariables(files, { defaults: settings.env_defaults, environment: env, shell, overrides });
  const rules: Rules = { gates: policy.gates, variables, followRedirects: settings.follow_redirects };
  const { active, notices } = reviewWaivers(policy, files, new Date());
  for (const { url, change } of policy.pins) {
    if (change === "added") notices.push({ message: `pinned ${url}`, hint: `Commit ${LOCK_FILE}.` });
  }
  const changed = changedFrom === undefined ? undefined : new Set(await changedPaths(files.root, changedFrom, shell));
  const narrowing = changed && !affectsEveryTest(changed, policy, env) ? changed : undefined;
  const isGuarded = selection.protected || isProtected(settings.protected_environments, env ?? DEFAULT_ENVIRONMENT);

  const isWanted = metadataFilter(selection);
  const labels = new Set<string>();
  const tests: PlannedTest[] = [];
  let wanted = 0;
  for (const path of selection.candidates) {
    const file = loadTest(files, path);
    const { source, metadata } = file;
    if (!isWanted(file)) {
      for (const label of [...metadata.tags, metadata.values.get("operation_id") ?? ""]) labels.add(label);
      continue;
    }
    wanted++;
    const waivers = active.get(path) ?? [];
    const { copy, ...prepared } = prepare(files, file, waivers, rules);
    const { plan } = prepared;
    if (narrowing && !affectsTest(narrowing, files, path, plan?.files ?? [])) continue;
    const block = plan && isGuarded && refuseUnsafe(plan, metadata.values.get("safety") ?? selection.safety);
    if (copy !== undefined && !block) onCopy?.(tests.length, copy);
    tests.push({ index: tests.length, path, source, metadata, waivers, ...(block ? { refusal: block } : prepared) });
  }

  return {
    ...rules,
    policy,
    selection,
    tests,
    lanes: selection.parallel ? Math.max(1, Math.min(settings.parallel_workers, tests.length)) : 1,
    notices,
    noMatch: tests.length > 0 ? undefined : explainNoMatch(selection, wanted, labels),
    missing: missingVariables(files, tests, rules, env),
  };
}

/** The ids of the gates that match one of the test's requests, or may. */
export function plannedGateIds({ plan }: PlannedTest): string[] {
  const ids = new Set<string>();
  for (const { gates } of plan?.requests ?? []) for (const { info } of gates) ids.add(info.id);
  return [...ids];
}

function prepare(
  files: ProjectFiles,
  file: TestFile,
  waivers: Waiver[],
  rules: Rules,
): { plan: TestPlan; copy: string } | { plan?: undefined; copy?: undefined; refusal: Failure } {
  if (file.problem) return { refusal: refusalFor(file.problem) };
  const { plan, copy } = planTest(file, waivers, rules);
  try {
    // Hurl would follow a link out of the project and send what it found.
    for (const { path, complete } of plan.files) if (complete) files.realPath(path);
    return { plan, copy };
  } catch (error) {
    if (!(error instanceof ProblemError) || !error.problems[0]) throw error;
    return { refusal: refusalFor(error.problems[0]) };
  }
}

function refusalFor({ message, line, column, excerpt, hint }: Problem): Failure {
  const [kind, title] = line ? ["syntax", "Syntax error"] as const : ["error", "Cannot run this file"] as const;
  return { kind, level: "block", title, detail: message, line, column, source: excerpt, hint };
}

function refuseUnsafe(plan: TestPlan, safety: string | undefined): Failure | undefined {
  const detail = blockedReason(safety, plan.requests.map(({ method }) => method));
  const hint = "If it is safe here, add # entroping: safety=read-only, idempotent or teardown-backed.";
  return detail
    ? { kind: "blocked", level: "block", title: "Blocked in a protected environment", detail, hint }
    : undefined;
}

function explainNoMatch(selection: Selection, wanted: number, labels: Set<string>): RunPlan["noMatch"] {
  if (wanted > 0) {
    return { message: `No test is affected by the changes since ${selection.changedFrom}.`, expected: true };
  }
  if (selection.candidates.length === 0) {
    const where = selection.paths?.length ? selection.paths.join(", ") : `${TESTS_FOLDER}/`;
    return { message: `There is no .hurl file in ${where}. Add one, then run again.`, expected: false };
  }
  const [typed] = [...selection.tags ?? [], ...selection.operationIds ?? []];
  const hint = (typed && didYouMean(typed, labels)) ?? "Tests are labelled by # entroping: comments.";
  return { message: `No test matches ${describeSelection(selection)}. ${hint}`, expected: false };
}

function missingVariables(files: ProjectFiles, tests: PlannedTest[], rules: Rules, env?: string): RunPlan["missing"] {
  const uses = tests.flatMap(({ path, plan }) => plan?.missing.map((use) => ({ ...use, path })) ?? []);
  return [...Map.groupBy(uses, ({ name }) => name)].map(([name, group]) => {
    const paths = [...new Set(group.map(({ path }) => path))];
    const message = `the variable "${name}" is not set; needed by ${someOf(paths, 3)}`;
    const environments = env === undefined ? environmentNames(files) : [];
    const place = environments.length > 0
      ? `Choose an environment with --env (${environments.join(", ")}), or set it`
      : `Set it in ${env === undefined ? "settings.env_defaults" : environmentPath(env)},`;
    const hint = didYouMean(name, rules.variables.keys()) ??
      `${place} with --variable ${name}=VALUE, or as HURL_VARIABLE_${name}.`;
    return { name, paths, problem: { ...group[0]?.use, message, hint } };
  });
}
