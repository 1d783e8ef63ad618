import {
  type Block,
  code,
  fields,
  type Inline,
  paragraph,
  section,
  type Span,
  toned,
} from "../../../core/document/blocks.ts";
import { counted, grouped } from "../../../core/document/wording.ts";
import type { AuditReport, CoverageRow } from "../../../core/openapi/audit.ts";
import { auditRemarks, coverageFigures, coverageMark } from "../../../core/openapi/audit_document.ts";
import { STATUS_MARKS } from "../../../core/reports/run_summary.ts";
import { editBinding, openBinding, rerunBinding } from "../../actions.ts";
import { advice, filterFor, listPage, type Route } from "../../page.ts";
import type { Session } from "../../session.ts";
import { memoized } from "../../state/memo.ts";
import type { Project } from "../../state/project.ts";
import { awaited, runAdvice } from "../empty.ts";
import { testBlocks, testPage } from "../failures/test.ts";
import { exploreBindings } from "./exploring.ts";
import { proposalBindings, refactorBinding } from "./review.ts";

const TITLE: Span = { text: "Coverage", strong: true };

/** The whole spec comes first, as a row of its own. */
const rowsOf = memoized((report: AuditReport, filter: string, gapsOnly: boolean): (CoverageRow | null)[] => {
  const matches = filterFor(filter);
  const rows = report.operation_matrix.filter(({ method, path, operation_id, status }) =>
    (!gapsOnly || status === "uncovered") && matches(`${method} ${path} ${operation_id}`)
  );
  return filter || gapsOnly ? rows : [null, ...rows];
});

const lookUp = (session: Session) => session.lookups.get("audit", (engine) => engine.audit());

export const coveragePage: Route = ({ project: { results } }, view, session) => {
  const coverage = lookUp(session);
  if (!coverage?.value) {
    const otherwise = coverage && !session.ports.readOnly
      ? [paragraph(), advice("With or without a spec,", "i", "asks a model for a test")]
      : [];
    return {
      title: [TITLE],
      side: [...awaited(coverage), ...otherwise],
      bindings: [...proposalBindings(session), ...exploreBindings(session)],
    };
  }
  const { value: report, value: { summary } } = coverage;
  const page = listPage(view, {
    title: [TITLE, toned("muted", ` ${grouped(summary.covered_operations)} of ${grouped(summary.total_operations)}`)],
    items: rowsOf(report, view.filter, view.failuresOnly),
    keyOf: (row) => row?.operation_id ?? "",
    rowOf: (row) =>
      row
        ? {
          left: [coverageMark(row), ` ${row.method.padEnd(6)} ${row.path}`],
          right: [toned(
            "muted",
            row.tests.length + row.negative_tests.length > 0
              ? String(row.tests.length + row.negative_tests.length)
              : "",
          )],
        }
        : { left: [{ text: report.spec, strong: true }] },
    detailOf: (row) =>
      row
        ? { title: row.operation_id, blocks: operationBlocks(row, results, session) }
        : { title: report.spec, blocks: specBlocks(report, session) },
    bindingsOf(row) {
      const paths = row ? [...row.tests, ...row.negative_tests] : [];
      if (!row) return [editBinding(session, report.spec)];
      return paths.length === 0 ? [] : [
        openBinding(session, "List its tests", testsPage(row.operation_id)),
        rerunBinding(session, `Run the tests of ${row.operation_id}`, () => paths),
        refactorBinding(session, () => paths),
      ];
    },
    narrows: { failures: true },
    empty: [],
  });
  return { ...page, bindings: [...proposalBindings(session), ...exploreBindings(session), ...page.bindings] };
};

function generateAdvice({ ports }: Session, why: string): Block {
  return ports.readOnly ? paragraph(why) : advice(why, "b", "generates tests from the spec, for you to review");
}

function specBlocks(report: AuditReport, session: Session): Block[] {
  const { missing_operations: missing } = report.summary;
  const why = missing > 0 ? `${counted(missing, "operation")} without a test.` : "Every operation is called by a test.";
  return [coverageFigures(report), paragraph(), generateAdvice(session, why), ...auditRemarks(report)];
}

function testLine(path: string, results: Project["results"]): Inline {
  const status = results.get(path)?.result.status;
  return [status ? STATUS_MARKS[status] : toned("muted", "·"), ` ${path}`];
}

function operationBlocks(row: CoverageRow, results: Project["results"], session: Session): Block[] {
  const statuses = row.documented_statuses.flatMap((status): Inline => [
    row.expected_statuses.includes(Number(status)) ? toned("good", `✓ ${status}`) : toned("muted", `· ${status}`),
    "  ",
  ]);
  const listed = (paths: string[]) => paths.map((path) => paragraph(...testLine(path, results)));
  return [
    fields([["request", code(`${row.method} ${row.path}`)], ["about", row.summary]]),
    ...section("Statuses that a test expects", [paragraph(...statuses)]),
    ...section(
      "Tests",
      row.tests.length > 0 ? listed(row.tests) : [generateAdvice(session, "None expects it to succeed.")],
    ),
    ...section("Tests that expect a refusal", listed(row.negative_tests)),
  ];
}

function testsPage(operationId: string): Route {
  return ({ project: { results } }, view, session) => {
    const row = lookUp(session)?.value?.operation_matrix.find(({ operation_id }) => operation_id === operationId);
    return listPage(view, {
      title: [toned("muted", "Coverage › "), { text: operationId, strong: true }],
      items: [...row?.tests ?? [], ...row?.negative_tests ?? []],
      keyOf: (path) => path,
      rowOf: (path) => ({ left: testLine(path, results).with(1, ` ${path.replace(/^tests\//, "")}`) }),
      detailOf(path) {
        const known = results.get(path);
        return {
          title: path,
          blocks: known ? testBlocks(known) : [runAdvice(session, "No result yet.", "r", "runs it")],
        };
      },
      bindingsOf: (path) => [
        ...results.has(path) ? [openBinding(session, "Show its requests", testPage({ path }))] : [],
        rerunBinding(session, `Run ${path}`, () => [path]),
        editBinding(session, path),
        refactorBinding(session, () => [path]),
      ],
      empty: [paragraph("No test calls this operation any more.")],
    });
  };
}
