import type { Span } from "../../../core/document/blocks.ts";
import type { ListedReport } from "../../../core/live/reports.ts";
import type { Format } from "../../../core/reports/report.ts";
import type { Binding } from "../../keymap.ts";
import { filterFor, listPage, type Route } from "../../page.ts";
import type { Session } from "../../session.ts";
import { awaited } from "../empty.ts";
import { driftBindings, driftBlocks, driftRow } from "./drift.ts";

const TITLE: Span = { text: "Reports", strong: true };

/** Drift comes first, as a row of its own. */
export const reportsPage: Route = (_, view, session) => {
  const listed = session.lookups.get("reports", (engine) => engine.listReports());
  if (!listed?.value) return { title: [TITLE], side: awaited(listed), bindings: [] };
  const matches = filterFor(view.filter);
  return listPage<ListedReport | null>(view, {
    title: [TITLE],
    items: [null, ...listed.value].filter((report) => matches(report?.title ?? "drift")),
    keyOf: (report) => report?.name ?? "drift",
    rowOf: (report) => report ? { left: [report.title] } : driftRow(session),
    detailOf(report) {
      if (!report) return { title: "Drift", blocks: driftBlocks(session) };
      const shown = session.lookups.get(`report ${report.name}`, (engine) => engine.showReport(report.name));
      return { title: report.title, blocks: shown?.value ?? awaited(shown, "note") };
    },
    bindingsOf: (report) =>
      report
        ? report.formats.map((format, at) => saveBinding(session, report, format, at === 0))
        : driftBindings(session),
    narrows: { failures: false },
    empty: [],
  });
};

/** The other formats are in the palette. */
function saveBinding(session: Session, { name }: ListedReport, format: Format, isUsual: boolean): Binding {
  return {
    keys: isUsual ? ["s"] : [],
    label: `Save this report${format === "folder" ? "" : ` as ${format}`}`,
    hint: "save",
    group: "action",
    act: () => session.perform(async (engine) => `Wrote ${await engine.saveReport(name, { format })}.`),
  };
}
