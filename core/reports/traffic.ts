import { counted } from "../document/wording.ts";
import type { TrafficStore } from "../platform/traffic_store.ts";
import { openTraffic, type Selected, selectTraffic } from "../traffic/selection.ts";
import * as summaries from "../traffic/summaries.ts";
import type { Report, ReportKind, ReportPorts } from "./report.ts";

export const redaction: ReportKind = {
  title: "Redaction review",
  file: "redaction-review",
  formats: ["md", "html"],
  make: fromTraffic((store, selected) => {
    const blocks = summaries.redactionDocument(store, selected);
    return { blocks: () => blocks };
  }),
};

export const captureSummary: ReportKind = {
  title: "Capture summary",
  file: "capture-summary",
  formats: ["md", "json"],
  make: fromTraffic((store, selected) => {
    const model = summaries.captureSummary(store, selected);
    return { model, blocks: () => summaries.captureSummaryDocument(model) };
  }),
};

function fromTraffic(summarise: (store: TrafficStore, selected: Selected[]) => Omit<Report, "result">) {
  return ({ files }: ReportPorts): Report => {
    using store = openTraffic(files);
    const selected = selectTraffic(store, {}, "all");
    const exchanges = selected.reduce((sum, { rows }) => sum + rows.length, 0);
    return {
      ...summarise(store, selected),
      result: `${counted(exchanges, "exchange")} in ${counted(selected.length, "session")}`,
    };
  };
}
