import { paragraph } from "../../core/document/blocks.ts";
import { renderHtml } from "../../core/document/html.ts";
import { renderMarkdown } from "../../core/document/markdown.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import type { TrafficStore } from "../../core/platform/traffic_store.ts";
import { REPORTS_FOLDER } from "../../core/project/layout.ts";
import { renderJson } from "../../core/reports/json.ts";
import { openTraffic, type Selected, selectTraffic } from "../../core/traffic/selection.ts";
import * as summaries from "../../core/traffic/summaries.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";

export function redaction({ output }: { output: "md" | "html" }, host: Host): number {
  return write(
    `redaction-review.${output}`,
    host,
    (store, selected) =>
      (output === "md" ? renderMarkdown : renderHtml)("Redaction review", summaries.redactionDocument(store, selected)),
  );
}

export function captureSummary({ output }: { output: "md" | "json" }, host: Host): number {
  return write(`capture-summary.${output}`, host, (store, selected) => {
    const report = summaries.captureSummary(store, selected);
    return output === "json"
      ? renderJson(report)
      : renderMarkdown("Capture summary", summaries.captureSummaryDocument(report));
  });
}

function write(name: string, host: Host, render: (store: TrafficStore, selected: Selected[]) => string): number {
  const files = new ProjectFiles(host.root);
  const path = `${REPORTS_FOLDER}/${name}`;
  using store = openTraffic(files);
  files.write([[path, render(store, selectTraffic(store, {}, "all"))]]);
  new Output(Deno.stdout, host.shell).print(paragraph(`Wrote ${path}`));
  return 0;
}
