import { type Block, code, fields, leftOut, paragraph, section, type Span, table, toned } from "../document/blocks.ts";
import { counted, elapsed, grouped } from "../document/wording.ts";
import { ProblemError } from "../problems/problem.ts";
import { REPORTS_FOLDER } from "../project/layout.ts";
import { inRunOrder, isFailing, outcomeIn, testName, type TestResult } from "../run/result.ts";
import { keyed, lastingRowName, lengthsOf, usualBase } from "./comparison.ts";
import { causeOf } from "./failure_document.ts";
import { describeRun, namedRun, requireRun, type RunFile } from "./latest_run.ts";
import type { ReportKind, ReportPorts } from "./report.ts";
import type { Delta } from "./schemas/review.ts";
import { resultOf, type StoredRun } from "./stored_run.ts";

const USUAL_BASE = `${REPORTS_FOLDER}/run-base.json`;
const MOST_ROWS = 100;
/** Less than this is noise, and stays in the JSON. */
const NOTABLE_MS = 100;
const LISTS = [
  ["added_failures", "New failures", "new"],
  ["changed_failures", "Failing differently", "changed"],
  ["resolved_failures", "Resolved", "resolved"],
  ["unchanged_failures", "Still failing", "unchanged"],
  ["missing_tests", "No longer run", "no longer run"],
] as const;

export const delta: ReportKind<{ base?: string; current?: string }> = {
  title: "Run delta",
  file: "run-delta",
  formats: ["md", "json"],
  make(ports, options) {
    const base = namedRun(ports, options.base ?? usualBase(ports, USUAL_BASE, "a JSON run report")).run;
    const current = (options.current === undefined ? currentRun(ports) : namedRun(ports, options.current)).run;
    const model = compare(base, current);
    const counts = LISTS.flatMap(([list, , word]) =>
      model[list].length > 0 ? `${grouped(model[list].length)} ${word}` : []
    );
    const fails = model.status === "fail";
    const result = `${fails ? "Worse than the base" : "No new failure"}${
      counts.length > 0 ? `: ${counts.join(", ")}` : ""
    }`;
    const blocks = () => [
      paragraph({ text: result, tone: fails ? "bad" : "good", strong: true }),
      fields(
        Object.entries({ base, current }).map((
          [side, run],
        ) => [side, `${counted(run.tests.length, "test")} · ${describeRun(run)}`]),
      ),
      ...deltaBlocks(model),
    ];
    return { model, result, fails, blocks };
  },
};

function currentRun({ files }: ReportPorts): RunFile {
  const latest = requireRun(files);
  if (!latest.outdated) return latest;
  throw new ProblemError({
    file: latest.file,
    message: latest.outdated,
    hint: "Run the tests again, or name this file with --current.",
  });
}

function compare(base: StoredRun, current: StoredRun): Delta {
  const ran = ({ tests }: StoredRun) =>
    new Map(
      [...keyed(tests.map(resultOf), ({ path, row }) => JSON.stringify([path, lastingRowName(row)]))]
        .filter(([, { status }]) => status !== "skipped"),
    );
  const [earlier, later] = [ran(base), ran(current)];
  const lists: Omit<Delta, "schema_version" | "status" | "base" | "current" | "summary"> = {
    added_failures: [],
    changed_failures: [],
    resolved_failures: [],
    unchanged_failures: [],
    missing_tests: [],
    latency_deltas: [],
    policy_gate_deltas: [],
  };
  for (const [key, test] of [...new Map([...earlier, ...later])].sort(([, a], [, b]) => inRunOrder(a, b))) {
    const [was, is] = [earlier.get(key), later.get(key)];
    const id = { path: test.path, name: testName(test) };
    const list = listFor(was, is);
    if (list) {
      lists[list].push({
        ...id,
        base_status: was?.status ?? null,
        current_status: is?.status ?? null,
        base_exit_code: was?.exit_code ?? null,
        current_exit_code: is?.exit_code ?? null,
        base_rule_ids: was?.rule_ids ?? [],
        current_rule_ids: is?.rule_ids ?? [],
      });
    }
    if (!is) continue;
    const delta_ms = was ? is.duration_ms - was.duration_ms : 0;
    if (delta_ms) {
      lists.latency_deltas.push({
        ...id,
        base_duration_ms: is.duration_ms - delta_ms,
        current_duration_ms: is.duration_ms,
        delta_ms,
      });
    }
    const added_rule_ids = [...failedGates(is).difference(failedGates(was))];
    const resolved_rule_ids = [...failedGates(was)].filter((id) =>
      (outcomeIn(is, id) ?? "passed") === "passed" && !failedGates(is).has(id)
    );
    if (added_rule_ids.length + resolved_rule_ids.length > 0) {
      lists.policy_gate_deltas.push({ ...id, added_rule_ids, resolved_rule_ids });
    }
  }
  const side = ({ project, environment, generated_at, tests }: StoredRun) => {
    return { project, environment, generated_at, total: tests.length };
  };
  return {
    schema_version: "entroping.run-delta-report.v1",
    status: lists.added_failures.length + lists.changed_failures.length > 0 ? "fail" : "pass",
    base: side(base),
    current: side(current),
    summary: { base_total: base.tests.length, current_total: current.tests.length, ...lengthsOf(lists) },
    ...lists,
  };
}

function listFor(was?: TestResult, is?: TestResult): typeof LISTS[number][0] | undefined {
  if (!is) return "missing_tests";
  if (!was || !isFailing(was.status)) return isFailing(is.status) ? "added_failures" : undefined;
  if (!isFailing(is.status)) return "resolved_failures";
  const [before, after] = [checksFailedBy(was), checksFailedBy(is)];
  const hasNewCause = before.size > 0 && !after.isSubsetOf(before);
  return hasNewCause || was.status !== is.status || was.exit_code !== is.exit_code
    ? "changed_failures"
    : "unchanged_failures";
}

/** Other causes, such as a refused connection, are worded differently from run to run. */
function checksFailedBy({ failures }: TestResult): Set<string> {
  return new Set(
    failures.filter(({ level, kind }) => level === "block" && (kind === "assert" || kind === "gate")).map(causeOf),
  );
}

function failedGates(test?: TestResult): Set<string> {
  return new Set(test?.failures.flatMap(({ rule_id }) => rule_id ?? []));
}

function deltaBlocks(model: Delta): Block[] {
  const listed = <T>(title: string, columns: string[], items: T[], cellsOf: (item: T) => Span[]) =>
    section(title, [
      ...table(columns, items.slice(0, MOST_ROWS).map(cellsOf)),
      ...leftOut(items.length - MOST_ROWS, "the JSON report"),
    ]);
  const notable = model.latency_deltas.filter(({ delta_ms }) => Math.abs(delta_ms) >= NOTABLE_MS);
  return [
    ...LISTS.flatMap(([list, title]) =>
      listed(
        title,
        ["test", "base", "current"],
        model[list],
        (it) => [code(it.name), it.base_status ?? "not run", it.current_status ?? "not run"],
      )
    ),
    ...listed("Gates", ["test", "now failing", "no longer failing"], model.policy_gate_deltas, (it) => [
      code(it.name),
      toned("bad", it.added_rule_ids.join(", ")),
      toned("good", it.resolved_rule_ids.join(", ")),
    ]),
    ...listed("Durations", ["test", "base", "current"], notable.sort((a, b) => b.delta_ms - a.delta_ms), (it) => [
      code(it.name),
      elapsed(it.base_duration_ms),
      elapsed(it.current_duration_ms),
    ]),
  ];
}
