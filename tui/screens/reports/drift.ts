import { type Block, code, fields, paragraph, toned } from "../../../core/document/blocks.ts";
import { counted, moment } from "../../../core/document/wording.ts";
import { DRIFT_MARKS, driftDocument, testOf } from "../../../core/drift/drift_document.ts";
import type { DriftReport } from "../../../core/drift/formats.ts";
import { DRIFT_BASELINE, DRIFT_CANDIDATE } from "../../../core/project/layout.ts";
import { editBinding, openBinding, runBinding } from "../../actions.ts";
import type { Binding } from "../../keymap.ts";
import { advice, filterFor, listPage, type Route, type Row } from "../../page.ts";
import type { Session } from "../../session.ts";
import { awaited, runAdvice } from "../empty.ts";

const MOST_PREVIEWED = 30;

const lookUp = (session: Session) => session.lookups.get("drift", (engine) => engine.lookAtDrift());
const lacksBaseline = (report?: DriftReport) => report?.findings.some(({ kind }) => kind === "missing_baseline");

export function driftRow(session: Session): Row {
  const { report, candidate } = lookUp(session)?.value ?? {};
  const drifted = report?.summary.drifted;
  const status = lacksBaseline(report) ? "not compared" : drifted ? counted(drifted, "finding") : "";
  return { left: ["Drift"], right: [toned("warn", candidate === "promoted" ? "" : status)] };
}

export function driftBlocks(session: Session): Block[] {
  const drift = lookUp(session);
  if (!drift?.value) return awaited(drift);
  const { report, candidate } = drift.value;
  if (!report) return [runAdvice(session, "No run has looked for drift.", "D", "runs all tests and compares them")];
  if (candidate === "promoted") {
    return [
      runAdvice(
        session,
        `The run of ${moment(report.generated_at)} is the baseline.`,
        "D",
        "compares a new run with it",
      ),
    ];
  }
  const isLatest = report.run_id === session.state.project.run.started?.run_id;
  const canPromote = candidate === "waiting" && report.findings.length > 0 && !session.ports.readOnly;
  const condition = lacksBaseline(report) ? "If the API is as it should be," : "If these changes are meant,";
  return [
    paragraph(
      toned(
        isLatest ? "muted" : "warn",
        `From ${isLatest ? "the latest" : "an earlier"} run, ${moment(report.generated_at)} · ${report.environment}`,
      ),
    ),
    paragraph(),
    ...driftDocument(report, MOST_PREVIEWED),
    ...canPromote ? [paragraph(), advice(condition, "P", "makes that run the baseline")] : [],
  ];
}

export function driftBindings(session: Session): Binding[] {
  const findings = lookUp(session)?.value?.report?.findings ?? [];
  return [
    ...findings.length > 0 ? [openBinding(session, "List the findings", findingsPage)] : [],
    ...baselineBindings(session),
  ];
}

function baselineBindings(session: Session): Binding[] {
  const { report, candidate } = lookUp(session)?.value ?? {};
  const question = {
    title: "Make this the drift baseline?",
    blocks: [
      paragraph(`${DRIFT_CANDIDATE} replaces ${DRIFT_BASELINE}.`),
      paragraph(),
      ...report ? driftDocument(report, MOST_PREVIEWED) : [],
    ],
  };
  const promote = () =>
    session.perform(async (engine) =>
      `Wrote ${
        (await engine.promoteDrift(report?.run_id)).map(({ path }) => path).join(" and ")
      }. D compares a new run with it.`
    );
  return [
    runBinding(
      session,
      { keys: ["D"], label: "Run all tests, and look for drift", hint: "check drift" },
      () => ({ reports: ["drift"] }),
    ),
    {
      keys: ["P"],
      label: "Promote the candidate to the drift baseline",
      hint: "promote",
      group: "action",
      disabled: candidate !== "waiting" && "No candidate is waiting. D makes one, if the tests pass.",
      act: () => session.confirm(question, "promote", promote),
    },
  ];
}

const findingsPage: Route = (_, view, session) => {
  const matches = filterFor(view.filter);
  const findings = lookUp(session)?.value?.report?.findings ?? [];
  const values = (side: object) => Object.keys(side).length > 0 ? code(JSON.stringify(side, null, 2)) : undefined;
  const page = listPage(view, {
    title: [toned("muted", "Reports › "), { text: "Drift", strong: true }],
    items: findings.filter(({ path, message, severity }) =>
      (!view.failuresOnly || severity !== "info") && matches(`${path} ${message}`)
    ),
    keyOf: ({ path, line, message }) => `${path}:${line} ${message}`,
    rowOf: (finding) => ({
      left: [DRIFT_MARKS[finding.severity], ` ${finding.message}`],
      right: [toned("muted", testOf(finding) ?? "")],
    }),
    detailOf: ({ kind, path, line, message, baseline, current }) => ({
      title: kind,
      blocks: [
        paragraph(message),
        paragraph(),
        fields([["in", line ? `${path}:${line}` : path], ["baseline", values(baseline)], ["now", values(current)]]),
      ],
    }),
    bindingsOf: (finding) => testOf(finding) ? [editBinding(session, finding.path, finding.line)] : [],
    narrows: { failures: true },
    empty: [paragraph("There is no finding any more.")],
  });
  return { ...page, bindings: [...page.bindings, ...baselineBindings(session)] };
};
