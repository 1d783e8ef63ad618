import { type Block, fields, paragraph, toned } from "../document/blocks.ts";
import { counted, elapsed } from "../document/wording.ts";
import { DEFAULT_ENVIRONMENT, type ReportFormat } from "../project/layout.ts";
import type { RunPlan } from "../run/plan.ts";
import { plannedGateIds } from "../run/prepare.ts";
import { testName } from "../run/result.ts";
import { foreseenBlocks } from "../run/setup.ts";
import type { Redactor } from "../secrets/redactor.ts";
import { describeSelection } from "../suite/selection.ts";
import type { PlanReport } from "./schemas/plan.ts";

export function planReport(
  plan: RunPlan,
  formats: ReportFormat[],
  wouldWrite: string[],
  redactor: Redactor,
): PlanReport {
  const { selection, policy: { document: { project, settings } }, missing, noMatch } = plan;
  const blocks = foreseenBlocks(plan);
  const tests = plan.tests.map((test, at) => ({
    path: test.path,
    phase: test.metadata.phase,
    row: test.row && { file: test.row.file, line: test.row.line },
    locks: test.metadata.locks,
    needs_setup: [...new Set(test.plan?.needs?.keys().flatMap((name) => [plan.promised.get(name) ?? ""]))],
    tags: test.metadata.tags,
    operation_id: test.metadata.values.get("operation_id") ?? null,
    injected_rule_ids: plannedGateIds(test),
    missing_variables: [...new Set(test.plan?.missing.map(({ name }) => name))],
    blocked_reason: blocks[at]?.title,
  }));
  const refused = tests.filter(({ blocked_reason }) => blocked_reason).length;
  const obstacles = [
    missing.length > 0 && `${counted(missing.length, "variable")} not set`,
    refused > 0 && `${counted(refused, "test")} cannot run`,
  ].filter(Boolean);
  const paths = new Set(tests.map(({ path }) => path));
  const ruleIds = plan.gates.map(({ info }) => info.id);
  const applied = new Set(tests.flatMap(({ injected_rule_ids }) => injected_rule_ids));
  return {
    schema_version: "entroping.run-plan.v1",
    status: noMatch ? "no_match" : obstacles.length > 0 ? "blocked" : "ready",
    message: noMatch?.message ?? (obstacles.length > 0 ? `Blocked: ${obstacles.join(", ")}.` : "Ready to run."),
    project,
    environment: selection.env ?? DEFAULT_ENVIRONMENT,
    filters: {
      tag_filters: selection.tags ?? [],
      tag_expression: selection.tagExpression ?? null,
      operation_ids: selection.operationIds ?? [],
      changed_from: selection.changedFrom ?? null,
      selection_label: describeSelection(selection),
    },
    reports: { requested_formats: formats, would_write: wouldWrite },
    execution: {
      parallel: selection.parallel ?? false,
      fail_fast: selection.failFast ?? false,
      drift_check: selection.driftCheck ?? false,
      worker_count: plan.lanes,
      timeout_ms: settings.timeout,
      retry: settings.retry,
      shard: plan.shard,
      ready: plan.ready && { url: redactor.redact(plan.ready.url), timeout_ms: plan.ready.timeoutMs },
    },
    selection: {
      discovered_count: selection.candidates.length,
      selected_count: tests.length,
      skipped_count: selection.candidates.filter((path) => !paths.has(path)).length,
    },
    gates: {
      effective_rule_ids: ruleIds,
      injected_rule_ids: ruleIds.filter((id) => applied.has(id)),
      injected_count: tests.reduce((sum, { injected_rule_ids }) => sum + injected_rule_ids.length, 0),
    },
    variables: { provided_count: plan.variables.size, missing: missing.map(({ name, paths }) => ({ name, paths })) },
    tests,
  };
}

export function planDocument(report: PlanReport): Block[] {
  const { selection, execution, gates, filters } = report;
  const unmatched = gates.effective_rule_ids.filter((id) => !gates.injected_rule_ids.includes(id));
  const rows = report.tests.map((test) => {
    const { phase, locks, needs_setup, injected_rule_ids, blocked_reason } = test;
    const remarks = [phase, ...locks.map((lock) => `lock ${lock}`), ...needs_setup.map((path) => `needs ${path}`)];
    return {
      cells: [
        testName(test),
        blocked_reason ? toned("bad", blocked_reason) : toned("muted", injected_rule_ids.join(", ") || "no gate"),
        remarks.filter(Boolean).join(", "),
      ],
    };
  });
  const lanes = `${counted(execution.worker_count, "lane")}${
    execution.fail_fast ? ", stopping at the first failure" : ""
  }`;
  return [
    paragraph({ text: report.project, strong: true }, toned("muted", ` · environment ${report.environment} · dry run`)),
    ...(rows.length === 0 ? [] : [
      {
        kind: "section",
        title: ["Tests and their gates"],
        blocks: [{ kind: "table", columns: ["", "", ""], rows }],
      } as Block,
    ]),
    {
      kind: "section",
      title: ["Plan"],
      blocks: [fields([
        [
          "selected",
          `${counted(selection.selected_count, "test")} (${filters.selection_label}), ${
            counted(selection.skipped_count, "file")
          } left out`,
        ],
        ["shard", execution.shard && `${execution.shard.index}/${execution.shard.count}`],
        ["waits for", execution.ready && `${execution.ready.url}, up to ${elapsed(execution.ready.timeout_ms)}`],
        ["execution", `${lanes}, ${elapsed(execution.timeout_ms)} per file, retry ${execution.retry}`],
        ["idle gates", unmatched.join(", ")],
        [
          "unchecked",
          gates.effective_rule_ids.length > 0
            ? "the gates' paths and patterns: entroping doctor has Hurl try them"
            : "",
        ],
        ["would write", report.reports.would_write.join(", ")],
      ])],
    },
  ];
}
