// Which operations the tests call.
import type * as z from "zod/mini";
import { assertsOf, type Entry, literalOf, optionOf, writtenOf } from "../hurl/syntax.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import { didYouMean } from "../problems/suggest.ts";
import { TESTS_FOLDER } from "../project/layout.ts";
import type { auditSchema } from "../reports/schemas/audit.ts";
import { Redactor } from "../secrets/redactor.ts";
import { discoverTests } from "../suite/discover.ts";
import { loadTest } from "../suite/test_file.ts";
import { diffSpecs, type Severity } from "./diff.ts";
import { Overrides } from "./generate/overrides.ts";
import { loadSpec, loadSpecAt } from "./project_spec.ts";
import { Routes } from "./routes.ts";
import { type Operation, routeOf, type Spec } from "./spec.ts";
import { auditTraffic } from "./traffic_audit.ts";

export type AuditReport = z.output<typeof auditSchema>;
export type CoverageRow = AuditReport["operation_matrix"][number];

export function auditProject(
  files: ProjectFiles,
  policy: Policy,
  since?: { ref: string; shell: Record<string, string> },
): AuditReport {
  const spec = loadSpec(files, policy);
  const earlier = since && loadSpecAt(files, policy, since.ref, since.shell);
  const rows = new Map(spec.operations.map((operation) => [operation, emptyRow(operation)]));
  const byId = new Map(spec.operations.map((operation) => [operation.id, operation]));
  const [routes, earlierRoutes] = [new Routes(spec), earlier && new Routes(earlier)];
  const earlierCallers = new Map<Operation, Set<string>>();
  const findings: AuditReport["findings"] = [];
  const stale: AuditReport["stale_references"] = [];
  const warn = (code: string, message: string) =>
    findings.push({ code, severity: "warning", operation_id: null, method: null, path: null, message });
  const redactor = new Redactor();
  const ownPrefix = URL.parse(String(policy.document.settings.env_defaults.base_url))?.pathname ?? "";

  for (const path of discoverTests(files, [TESTS_FOLDER])) {
    const { parsed, problem, metadata: { values } } = loadTest(files, path);
    if (!parsed) warn("OPENAPI_TEST_UNREADABLE", `${path} is not counted: ${problem.message}`);
    const claimed = values.get("operation_id");
    if (claimed && !byId.has(claimed)) {
      stale.push({ operation_id: claimed, test_path: path, hint: didYouMean(claimed, byId.keys()) });
    }
    const isGenerated = values.get("source") === "openapi";
    let callsClaimed = false;
    for (const entry of parsed?.entries.filter(isSent) ?? []) {
      const { method, line } = entry.request.start;
      const address = pathOf(writtenOf(entry.request.start.url));
      const find = (among?: Routes) =>
        address === undefined ? undefined : among?.findOrSpanning(method, address, [ownPrefix]);
      const [operation, before] = [find(routes), find(earlierRoutes)];
      // What a generated test calls on its way is checked by that operation's own test.
      const counts = (it?: Operation) => it && (!isGenerated || it.id === claimed);
      if (before && counts(before)) earlierCallers.set(before, (earlierCallers.get(before) ?? new Set()).add(path));
      const status = expectedStatusOf(entry);
      if (!operation && address !== undefined && !isGenerated && status !== 404 && status !== 405) {
        warn(
          "OPENAPI_REQUEST_UNDOCUMENTED",
          `${path}:${line} calls ${method} ${redactor.redact(address)}, which the spec does not have`,
        );
      }
      const row = operation && counts(operation) && rows.get(operation);
      if (!row) continue;
      callsClaimed ||= operation.id === claimed;
      const isRefusal = (status ?? 0) >= 400 || values.has("negative_category") || values.has("security");
      const list = isRefusal ? row.negative_tests : row.tests;
      if (list.at(-1) !== path) list.push(path);
      if (status && !row.expected_statuses.includes(status)) row.expected_statuses.push(status);
    }
    const named = parsed && !callsClaimed && byId.get(claimed ?? "");
    if (named) {
      stale.push({ operation_id: named.id, test_path: path, hint: `No request in it calls ${routeOf(named)}.` });
    }
  }

  const { skipped } = new Overrides(policy, spec.operations);
  for (const [operation, row] of rows) {
    row.status = row.tests.length === 0 ? "uncovered" : row.tests.length === 1 ? "covered" : "ambiguous";
    row.negative_tests = row.negative_tests.filter((path) => !row.tests.includes(path));
    row.expected_statuses.sort();
    if (row.tests.length > 0) continue;
    const { operation_id, method, path } = row;
    const message = `no test calls ${routeOf(operation)}${row.negative_tests.length > 0 ? " expecting success" : ""}`;
    findings.push({
      code: "OPENAPI_COVERAGE_MISSING",
      severity: skipped.has(operation) ? "info" : "error",
      operation_id,
      method,
      path,
      message,
    });
  }
  const matrix = [...rows.values()];
  const count = (status: CoverageRow["status"]) => matrix.filter((row) => row.status === status).length;
  const diff = earlier && diffReport(earlier, spec, since.ref, earlierCallers);
  const foreign = policy.document.dependencies.flatMap(({ faults }) => URL.parse(faults?.url ?? "")?.host ?? []);
  const traffic = auditTraffic(files, spec, routes, foreign);
  const hasGaps = stale.length > 0 || traffic?.status === "fail" ||
    findings.some(({ severity }) => severity === "error");
  return {
    schema_version: "entroping.openapi-audit.v1",
    status: diff?.status ?? (hasGaps ? "fail" : "pass"),
    spec: spec.files[0] ?? "",
    summary: {
      total_operations: matrix.length,
      covered_operations: matrix.length - count("uncovered"),
      missing_operations: count("uncovered"),
      ambiguous_operations: count("ambiguous"),
      stale_references: stale.length,
    },
    operation_matrix: matrix,
    findings,
    stale_references: stale,
    traffic_routes: traffic,
    openapi_diff: diff,
  };
}

function emptyRow({ id, method, path, summary, responses }: Operation): CoverageRow {
  const documented_statuses = responses.map(({ status }) => status);
  return {
    operation_id: id,
    method,
    path,
    summary,
    status: "uncovered",
    tests: [],
    negative_tests: [],
    documented_statuses,
    expected_statuses: [],
  };
}

export function isSent(entry: Entry): boolean {
  return literalOf(optionOf(entry, "skip")?.value) !== "true";
}

/** After the origin or a leading variable, with `{{name}}` for the others. Nothing when the whole URL is a variable. */
export function pathOf(written: string): string | undefined {
  if (/^\{\{(?!base_url)[^{}]*\}\}$/.test(written)) return undefined;
  return written.replace(/^(?:[^/]*\/\/[^/?#]*|\{\{[^{}]*\}\}(?::[^/]*)?)\/*/, "/").replace(/[?#].*/, "");
}

export function expectedStatusOf(entry: Entry): number | undefined {
  const asserted = assertsOf(entry).find(({ query, predicate, negated }) =>
    query.name === "status" && /^(?:==|>=)$/.test(predicate) && !negated
  );
  return entry.response?.start.status ?? (Number(asserted?.operand) || undefined);
}

function diffReport(
  before: Spec,
  after: Spec,
  ref: string,
  callers: Map<Operation, Set<string>>,
): AuditReport["openapi_diff"] {
  const { counts, changes } = diffSpecs(before, after);
  const count = (wanted: Severity) => changes.filter(({ severity }) => severity === wanted).length;
  return {
    schema_version: "entroping.openapi-breaking-diff.v1",
    status: count("error") > 0 ? "fail" : "pass",
    base_ref: ref,
    summary: { ...counts, breaking_findings: count("error"), warnings: count("warning"), informational: count("info") },
    findings: changes.map(({ code, severity, message, before, after }) => ({
      code,
      severity,
      operation_id: (after ?? before)?.id ?? null,
      method: (after ?? before)?.method ?? null,
      path: (after ?? before)?.path ?? null,
      message,
      base_operation_id: before?.id ?? null,
      base_method: before?.method ?? null,
      base_path: before?.path ?? null,
      evidence: [before && `${ref}:${before.place}`, after && String(after.place)].filter((place) =>
        place !== undefined
      ),
      test_paths: [...before && callers.get(before) || []],
    })),
  };
}
