import { type Block, code, fields, paragraph, section, type Span, toned } from "../document/blocks.ts";
import { renderHtml } from "../document/html.ts";
import { elapsed } from "../document/wording.ts";
import type { GateInfo } from "../policy/gate.ts";
import { isFailing, type RequestResult, testName, type TestResult } from "../run/result.ts";
import type { RunState } from "../run/state.ts";
import { failureBlocks, failureTitle, groupBlock, groupFailures } from "./failure_document.ts";
import { problemBlock } from "./problem_document.ts";
import type { RunReport } from "./run_report.ts";
import { gateTable, outcomeSpan, resultLine, runFigures, warningsIn } from "./run_summary.ts";

const FACETS = ["failed", "warned", "passed", "skipped"];
/** Past this many causes, open ones would push everything else out of sight. */
const OPEN_GROUPS = 5;

export function renderRunPage(report: RunReport, state: RunState, evidence: Block[] = []): string {
  const { project, environment, generated_at, hurl_version, summary, gates, tests, notices } = report;
  const time = `${generated_at.slice(0, 16).replace("T", " ")} UTC`;
  const causes = groupFailures(tests).map((group, at) => ({
    ...groupBlock(group, gates, true),
    folded: at >= OPEN_GROUPS || group[0].failure.level !== "block",
  }));
  const definition = (
    gate: GateInfo,
  ) => [code(gate.gate), code(gate.condition), toned("muted", `${gate.source_path}:${gate.line}`)];
  return renderHtml(`${project}: ${summary.exit_code === 0 ? "passed" : "failed"}`, [
    paragraph(
      toned("muted", `Environment ${environment} · ${state.started?.selection} · ${time} · Hurl ${hurl_version}`),
    ),
    runFigures(state, summary.duration_ms),
    ...section("Notes", notices.map((notice) => problemBlock("note", notice))),
    ...section("What went wrong", causes),
    ...section("Gates", gates.length > 0 ? [gateTable(state, gates, definition, ["Assert", "When", "Policy"])] : []),
    ...section("Evidence", evidence),
    {
      kind: "filter",
      placeholder: "Filter tests by path, tag, URL or gate",
      facets: FACETS.filter((facet) => tests.some((test) => facetOf(test) === facet)),
    },
    ...section("Gate matrix", gates.length > 0 ? [gateMatrix(report)] : []),
    ...section("Tests", tests.map((test) => testBlock(test, gates))),
    paragraph(toned("muted", `Run ${report.run_id}`)),
  ]);
}

function facetOf(test: TestResult): string {
  return isFailing(test.status) ? "failed" : warningsIn(test) > 0 ? "warned" : test.status;
}

function gateMatrix({ gates, tests }: RunReport): Block {
  const rows = tests.map((test) => {
    const cells = gates.map((gate) => {
      const outcome = test.gate_results.find(({ rule_id }) => rule_id === gate.id)?.result;
      return outcome ? outcomeSpan(outcome, gate) : toned("muted", "–");
    });
    return { facet: facetOf(test), cells: [testName(test), toned("muted", test.tags.join(", ")), ...cells] };
  });
  return { kind: "table", columns: ["Test", "Tags", ...gates.map(({ id }) => id)], rows };
}

function testBlock(test: TestResult, gates: GateInfo[]): Block {
  const { requests, failures, retry, tags, operation_id } = test;
  const applied = gates.filter(({ id }) => test.rule_ids.includes(id));
  const reasons = new Set(requests.flatMap((request) => request.gates.flatMap(({ reason }) => reason ?? [])));
  const blocks: Block[] = requests.length === 0 ? [] : [{
    kind: "table",
    columns: ["Line", "Request", "Status", "Time", ...applied.map(({ id }) => id)],
    rows: requests.map((request) => ({ cells: requestCells(request, applied) })),
  }];
  blocks.push(fields([
    ["tags", tags.join(", ")],
    ["operation", operation_id],
    ["attempts", retry?.attempts.map((it) => `${it.attempt}: ${it.status} in ${elapsed(it.duration_ms)}`).join("\n")],
    ["unjudged", [...reasons].join("\n")],
  ]));
  for (const failure of failures) {
    blocks.push({
      kind: "section",
      title: failureTitle(failure),
      blocks: failureBlocks({ test, failure }, gates, true),
    });
  }
  return { kind: "section", title: resultLine(test), blocks, folded: true, facet: facetOf(test) };
}

function requestCells({ line, method, url, status, duration_ms, gates }: RequestResult, applied: GateInfo[]): Span[] {
  const outcomes = applied.map((gate) => {
    const outcome = gates.find(({ rule_id }) => rule_id === gate.id)?.outcome;
    return outcome ? outcomeSpan(outcome, gate) : toned("muted", "–");
  });
  const time = toned("muted", duration_ms === undefined ? "" : elapsed(duration_ms));
  return [toned("muted", String(line)), code(`${method} ${url}`), String(status ?? "–"), time, ...outcomes];
}
