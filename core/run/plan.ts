import { someOf } from "../document/wording.ts";
import type { Connection } from "../hurl/runner.ts";
import type { Contract } from "../openapi/contract.ts";
import { changedPaths, hurlFilesMatchingAt } from "../platform/git.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import { reviewWaivers } from "../policy/waivers.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { didYouMean } from "../problems/suggest.ts";
import { DEFAULT_ENVIRONMENT, LOCK_FILE } from "../project/layout.ts";
import { affectsEveryTest, affectsSetup } from "../suite/changes.ts";
import { isHurlPath } from "../suite/discover.ts";
import { environmentNames, environmentPath, loadVariables } from "../suite/environment.ts";
import { Gathering, type NoMatch, type TestCase } from "../suite/gather.ts";
import { isProtected } from "../suite/safety.ts";
import type { Selection } from "../suite/selection.ts";
import { type Shard, takeShard } from "../suite/shard.ts";
import { connectionOf, type Readiness, readinessOf } from "./connection.ts";
import { contractFor } from "./contract.ts";
import type { Rules } from "./execution_copy.ts";
import { type OnCopy, type PlannedTest, prepareTest } from "./prepare.ts";
import { promiseCaptures, withheldCaptures } from "./setup.ts";

/** For git, which takes POSIX patterns. */
const SETUP_LINE = "entroping[[:blank:]]*:[[:blank:]]*phase[^a-z]*set";

/** Everything decided before the first request. */
export interface RunPlan extends Rules {
  policy: Policy;
  selection: Selection;
  /** The setup, then the tests, then the teardown, each in path order. */
  tests: PlannedTest[];
  /** The paths of the setup files, even when nothing was selected. */
  setups: string[];
  lanes: number;
  connection: Connection;
  /** Present when a gate asks for it. */
  contract?: Contract;
  ready?: Readiness;
  shard?: Shard;
  notices: Problem[];
  /** Present when nothing was selected. */
  noMatch?: NoMatch;
  missing: { name: string; paths: string[]; problem: Problem }[];
}

export async function planRun(
  files: ProjectFiles,
  policy: Policy,
  selection: Selection,
  shell: Record<string, string>,
  onCopy?: OnCopy,
): Promise<RunPlan> {
  const { settings } = policy.document;
  const { env, variables: overrides = [] } = selection;
  const variables = loadVariables(files, { defaults: settings.env_defaults, environment: env, shell, overrides });
  const { active, notices } = reviewWaivers(policy, files, new Date());
  for (const { url, change } of policy.pins) {
    if (change === "added") notices.push({ message: `pinned ${url}`, hint: `Commit ${LOCK_FILE}.` });
  }
  const isGuarded = selection.protected || isProtected(settings.protected_environments, env ?? DEFAULT_ENVIRONMENT);
  const rules: Rules = {
    gates: policy.gates,
    waivers: active,
    variables,
    promised: new Map(),
    followRedirects: settings.follow_redirects,
    protection: isGuarded ? { safety: selection.safety } : undefined,
  };

  const contract = await contractFor(files, policy);
  notices.push(...contract?.spec.warnings ?? []);
  const gathering = new Gathering(
    files,
    selection,
    narrowingOf(files, policy, selection, shell, contract?.spec.files),
    policy,
  );
  const { setup, teardown, problems } = gathering;
  const everyCase = selection.shard && [...gathering.tests()];
  const share = selection.shard && await takeShard(everyCase ?? [], [...setup, ...teardown], selection.shard);
  const tests: PlannedTest[] = [];
  const add = (test: TestCase, under = rules) => tests.push(prepareTest(files, test, tests.length, under, onCopy));
  for (const test of setup) {
    add(test);
    problems.push(...promiseCaptures(test, rules.promised));
  }
  for (const test of share?.tests ?? gathering.tests()) add(test);
  const isEmpty = tests.length === setup.length && !gathering.wantsPhases;
  const withheld = withheldCaptures(setup, rules.promised);
  // A teardown must not take a default for what a data row has captured.
  const certain = new Map([...variables].filter(([name]) => !withheld.has(name)));
  for (const test of teardown) add(test, { ...rules, variables: certain });
  if (problems.length > 0) throw new ProblemError(problems);
  if (isEmpty) tests.length = 0;

  const leftOut = { message: `Shard ${share?.shard.index}/${share?.shard.count} has no test.`, expected: true };
  const mainCount = tests.length - setup.length - teardown.length;
  return {
    ...rules,
    policy,
    selection,
    tests,
    setups: [...new Set(setup.map(({ path }) => path))],
    lanes: selection.parallel ? Math.max(1, Math.min(settings.parallel_workers, mainCount)) : 1,
    connection: connectionOf(files, policy, variables),
    contract,
    ready: readinessOf(policy, variables),
    shard: share?.shard,
    notices,
    noMatch: !isEmpty ? undefined : everyCase?.length ? leftOut : gathering.explainNone(),
    missing: missingVariables(files, tests, rules, withheld, env),
  };
}

/** The changed paths that narrow the selection, if any do. */
function narrowingOf(
  files: ProjectFiles,
  policy: Policy,
  selection: Selection,
  shell: Record<string, string>,
  specFiles: string[] = [],
): Set<string> | undefined {
  const { saved, changedFrom } = selection;
  const paths = changedFrom === undefined ? saved : changedPaths(files.root, changedFrom, shell);
  const changed = paths && new Set(paths);
  if (!changed || affectsEveryTest(changed, policy, selection) || specFiles.some((path) => changed.has(path))) {
    return undefined;
  }
  if (changedFrom === undefined || !paths.some(isHurlPath)) return changed;
  const setups = hurlFilesMatchingAt(files.root, changedFrom, SETUP_LINE, shell);
  return affectsSetup(changed, setups) ? undefined : changed;
}

function missingVariables(
  files: ProjectFiles,
  tests: PlannedTest[],
  rules: Rules,
  withheld: Map<string, string>,
  env?: string,
): RunPlan["missing"] {
  const uses = tests.flatMap((test) => test.plan?.missing.map((use) => ({ ...use, test })) ?? []);
  return [...Map.groupBy(uses, ({ name }) => name)].map(([name, group]) => {
    const paths = [...new Set(group.map(({ test }) => test.path))];
    const { use, test: { row } } = group[0] as typeof uses[number];
    const lack = row ? `is not set, and ${row.file} has no such column` : "is not set";
    const message = `the variable "${name}" ${lack}; needed by ${someOf(paths, 3)}`;
    const columns = [...row?.variables.keys() ?? []];
    const environments = env === undefined ? environmentNames(files) : [];
    const place = environments.length > 0
      ? `Choose an environment with --env (${environments.join(", ")}), or set it`
      : `${row ? "Add the column, or set" : "Set"} it in ${
        env ? `${environmentPath(env)},` : "settings.env_defaults,"
      }`;
    const capturer = rules.promised.get(name);
    const hint = capturer
      ? `${capturer} captures it too late. Setup files run in path order, so rename one.`
      : withheld.has(name)
      ? `${withheld.get(name)} captures it, but a setup with data rows hands on no captures, and a teardown takes no ` +
        "default for them. Capture it in a setup file without rows."
      : didYouMean(name, [...columns, ...rules.promised.keys(), ...rules.variables.keys()]) ??
        `${place} with --variable ${name}=VALUE, or as HURL_VARIABLE_${name}.`;
    return { name, paths, problem: { ...use, message, hint } };
  });
}
