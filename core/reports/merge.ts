import { someOf } from "../document/wording.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { inRunOrder, isFailing, testKey } from "../run/result.ts";
import type { Shard } from "../suite/shard.ts";
import type { StoredRun } from "./stored_run.ts";

export interface ShardReport {
  file: string;
  report: StoredRun;
}

/** What the shards of one run have in common, and how to say that one differs. */
const SHARED: [(report: StoredRun) => unknown, string][] = [
  [({ project }) => project, "is of another project"],
  [({ environment }) => environment, "ran in another environment"],
  [({ shard }) => shard?.count, "is one of another number of shards"],
  [({ gates }) => JSON.stringify(gates), "ran under other gates"],
  [({ shard }) => shard?.tests_sha256, "chose from other tests, or other versions of them"],
  [({ shard }) => shard?.split_sha256, "was split by other --timings"],
];

/** One run from all its shards. Each ran the setup and teardown; the worst result of each file stands for them. */
export function mergeShards(shards: ShardReport[]): StoredRun {
  const [first] = checked(shards);
  const reports = shards.map(({ report }) => report);
  const tests = new Map<string, StoredRun["tests"][number]>();
  const badness = ({ status, failures }: StoredRun["tests"][number]) =>
    (isFailing(status) ? 2 : 0) + Math.min(1, failures.length);
  for (const test of reports.flatMap(({ tests }) => tests)) {
    const earlier = tests.get(testKey(test));
    if (!earlier || badness(test) > badness(earlier)) tests.set(testKey(test), test);
  }
  const unique = <T>(items: T[]) => [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
  return {
    ...first.report,
    run_id: crypto.randomUUID(),
    shard: undefined,
    generated_at: reports.map(({ generated_at }) => generated_at).sort().at(-1) ?? "",
    summary: {
      fail_fast: reports.some(({ summary }) => summary.fail_fast),
      duration_ms: Math.max(...reports.map(({ summary }) => summary.duration_ms)),
    },
    notices: unique(reports.flatMap(({ notices }) => notices)),
    tests: [...tests.values()].sort(inRunOrder),
    not_scheduled: unique(reports.flatMap((it) => it.not_scheduled)).filter((it) => !tests.has(testKey(it))),
  };
}

function checked(shards: ShardReport[]): [ShardReport, ...ShardReport[]] {
  const hint = "Give the JSON report of each shard of one run, once.";
  const [first, ...others] = shards;
  if (!first) throw new ProblemError({ message: "no shard's report was found", hint });
  const problems: Problem[] = [];
  const byIndex = new Map<number, string>();
  for (const { file, report } of shards) {
    const { shard } = report;
    const difference = first.report.shard && SHARED.find(([valueOf]) => valueOf(report) !== valueOf(first.report))?.[1];
    const twin = shard && byIndex.get(shard.index);
    const message = !shard
      ? "this report is not of a shard: its run had no --shard"
      : difference
      ? `this shard does not belong with ${first.file}: it ${difference}`
      : twin && `shard ${shard.index}/${shard.count} is repeated: it is also ${twin}`;
    if (message) problems.push({ file, message, hint });
    else if (shard) byIndex.set(shard.index, file);
  }
  if (problems.length > 0) throw new ProblemError(problems);
  const { count } = first.report.shard as Shard;
  const missing = Array.from({ length: count }, (_, at) => at + 1).filter((index) => !byIndex.has(index));
  if (missing.length === 0) return [first, ...others];
  throw new ProblemError({
    message: `missing shard${missing.length > 1 ? "s" : ""} ${someOf(missing.map((index) => `${index}/${count}`), 10)}`,
    hint: `${hint} A shard that was cancelled or could not start writes none.`,
  });
}
