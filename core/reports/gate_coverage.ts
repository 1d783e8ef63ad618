import { type Block, code, leftOut, paragraph, section, table, toned } from "../document/blocks.ts";
import { counted, grouped, someOf } from "../document/wording.ts";
import { ProblemError } from "../problems/problem.ts";
import { TESTS_FOLDER } from "../project/layout.ts";
import { discoverTests } from "../suite/discover.ts";
import { describeMatch, gateMatcher, PERHAPS } from "./gate_matches.ts";
import type { ReportKind, ReportPorts } from "./report.ts";
import type { GateCoverage } from "./schemas/policy.ts";

const MOST_TESTS = 50;

export const gateCoverage: ReportKind<{ env?: string }> = {
  title: "Gate coverage",
  file: "gate-coverage",
  formats: ["md", "json"],
  async make(ports, { env }) {
    const model = await gateCoverageOf(ports, env);
    const { matched_gates, total_gates, total_tests } = model.summary;
    const unreadable = model.unreadable_tests.length > 0
      ? `; ${counted(model.unreadable_tests.length, "file")} could not be read`
      : "";
    const result = `${matched_gates} of ${counted(total_gates, "gate")} matched by ${
      counted(total_tests, "test")
    }${unreadable}`;
    return { model, result, blocks: () => [paragraph({ text: result, strong: true }), ...coverageBlocks(model)] };
  },
};

export async function gateCoverageOf(ports: ReportPorts, env?: string): Promise<GateCoverage> {
  const matcher = await gateMatcher(ports, env);
  const unreadable_tests: GateCoverage["unreadable_tests"] = [];
  const found = discoverTests(ports.files, [TESTS_FOLDER]).flatMap((path) => {
    try {
      return matcher.match(path);
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      unreadable_tests.push({ path, message: error.problems[0]?.message ?? "" });
      return [];
    }
  });
  const gates = matcher.gates.map((gate, at) => {
    const tests = found.flatMap(({ test, requests }) =>
      requests[at]?.length ? { ...test, exchanges: requests[at] } : []
    );
    return { ...gate, matched: tests.some(({ exchanges }) => exchanges.some(({ certain }) => certain)), tests };
  });
  const matched_gates = gates.filter(({ matched }) => matched).length;
  return {
    schema_version: "entroping.gate-coverage-report.v1",
    ...matcher.origin,
    summary: {
      total_gates: gates.length,
      matched_gates,
      unmatched_gates: gates.length - matched_gates,
      total_tests: found.length,
      total_test_matches: gates.reduce((sum, { tests }) => sum + tests.length, 0),
    },
    gates,
    unreadable_tests,
  };
}

function coverageBlocks({ gates, unreadable_tests }: GateCoverage): Block[] {
  const overview = gates.map(({ id, enforcement, condition, matched, tests }) => [
    toned("accent", id),
    enforcement,
    code(condition),
    matched ? grouped(tests.length) : toned("warn", tests.length > 0 ? `perhaps ${grouped(tests.length)}` : "none"),
  ]);
  const isUnsure = gates.some(({ tests }) => tests.some(({ exchanges }) => exchanges.some(({ certain }) => !certain)));
  return [
    ...table(["gate", "level", "when", "tests"], overview),
    ...isUnsure ? [paragraph(toned("muted", PERHAPS))] : [],
    ...section(
      "Not counted",
      table(["file", "why"], unreadable_tests.map(({ path, message }) => [code(path), message])),
    ),
    ...gates.flatMap(({ id, tests }) =>
      section(id, [
        ...table(
          ["test", "tags", "operation", "requests"],
          tests.slice(0, MOST_TESTS).map((
            it,
          ) => [code(it.path), it.tags.join(", "), it.operation_id ?? "", someOf(it.exchanges.map(describeMatch), 5)]),
        ),
        ...leftOut(tests.length - MOST_TESTS, "the JSON report"),
      ])
    ),
  ];
}
