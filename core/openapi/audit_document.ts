import { type Block, code, paragraph, section, type Span, toned } from "../document/blocks.ts";
import { counted, grouped, someOf } from "../document/wording.ts";
import type { AuditReport, CoverageRow } from "./audit.ts";

const SEVERITIES = { error: toned("bad", "breaking"), warning: toned("warn", "warning"), info: toned("muted", "info") };

export function coverageMark({ status }: CoverageRow): Span {
  return status === "uncovered" ? toned("bad", "✗") : toned("good", "✓");
}

export function coverageFigures({ summary }: AuditReport): Block {
  const { covered_operations: covered, total_operations: total, stale_references: stale } = summary;
  const figures = [
    {
      value: grouped(covered),
      label: `of ${counted(total, "operation")} covered`,
      tone: covered === total ? "good" as const : "warn" as const,
    },
    ...stale > 0
      ? [{ value: grouped(stale), label: `stale reference${stale === 1 ? "" : "s"}`, tone: "bad" as const }]
      : [],
  ];
  return { kind: "figures", figures };
}

/** Stale references, and requests or files that the matrix could not place. */
export function auditRemarks({ stale_references, findings, traffic_routes: traffic }: AuditReport): Block[] {
  const stale = stale_references.map(({ test_path, operation_id, hint = "The spec has no such operation." }) =>
    paragraph(code(test_path), " names ", code(operation_id), toned("muted", `. ${hint}`))
  );
  const warnings = findings.filter(({ severity }) => severity === "warning").map(({ message }) => paragraph(message));
  const recorded = !traffic ? [] : [
    paragraph(
      `It calls ${counted(traffic.documented_routes.length, "operation")}, and leaves out ${
        grouped(traffic.spec_only_routes.length)
      }.`,
    ),
    ...traffic.undocumented_routes.map(({ method, path_template, call_count }) =>
      paragraph(
        toned("bad", "Not in the spec: "),
        code(`${method} ${path_template}`),
        toned("muted", ` · ${counted(call_count, "call")}`),
      )
    ),
  ];
  return [
    ...section("Stale references", stale),
    ...section("Not in the matrix", warnings),
    ...section("Recorded traffic", recorded),
  ];
}

export function auditDocument(report: AuditReport): Block[] {
  const rows = report.operation_matrix.map((row) => ({
    cells: [
      coverageMark(row),
      code(`${row.method} ${row.path}`),
      row.operation_id,
      row.negative_tests.length > 0 ? String(row.negative_tests.length) : "",
      toned("muted", someOf(row.tests, 2)),
    ],
  }));
  return [
    paragraph({ text: report.spec, strong: true }),
    ...section("Coverage", [{ kind: "table", columns: ["", "operation", "id", "negative", "tests"], rows }]),
    ...auditRemarks(report),
    ...changesOf(report),
    paragraph(),
    coverageFigures(report),
    ...verdictOf(report),
  ];
}

function changesOf({ openapi_diff: diff }: AuditReport): Block[] {
  const rows = Object.entries(SEVERITIES).flatMap(([severity, label]) =>
    diff?.findings.filter((finding) => finding.severity === severity).map(({ method, path, message, test_paths }) => ({
      cells: [
        label,
        code(`${method} ${path}`),
        message,
        toned("muted", severity === "error" ? someOf(test_paths, 1) : ""),
      ],
    })) ?? []
  );
  return section(
    `Changes since ${diff?.base_ref}`,
    rows.length > 0 ? [{ kind: "table", columns: ["", "operation", "change", "called by"], rows }] : [],
  );
}

function verdictOf({ openapi_diff: diff }: AuditReport): Block[] {
  if (!diff) return [];
  const count = diff.summary.breaking_findings;
  return [
    paragraph(
      toned(
        count > 0 ? "bad" : "good",
        `${count > 0 ? counted(count, "breaking change") : "No breaking change"} since ${diff.base_ref}.`,
      ),
    ),
  ];
}
