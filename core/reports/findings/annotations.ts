import { visible } from "../../document/visible.ts";
import { counted } from "../../document/wording.ts";
import type { ReportPorts } from "../report.ts";
import { type Finding, pathPrefix } from "./finding.ts";
import { type FindingSources, gatherFindings } from "./gather.ts";
import { summaryOf } from "./summary.ts";

const COMMANDS = { error: "error", warning: "warning", note: "notice" };

/** GitHub Actions' workflow commands, one a line and the worst first, and the outcome. */
export async function annotations(
  ports: ReportPorts,
  sources: FindingSources,
  most: number,
): Promise<{ text: string; result: string }> {
  const review = await gatherFindings(ports, sources);
  const shown = review.findings.slice(0, most);
  const hidden = review.findings.length - shown.length;
  if (hidden > 0) {
    const message = `${counted(hidden, "more finding")}. Raise --max-annotations, or see: entroping report sarif`;
    shown.push({ rule: "", severity: "note", title: "Not shown", message });
  }
  const prefix = pathPrefix(ports);
  return { text: shown.map((finding) => workflowCommand(finding, prefix)).join(""), result: summaryOf(review).result };
}

export function workflowCommand({ severity, title, message, file, line, column }: Finding, prefix: string): string {
  const escaped = (text: string, special: RegExp) => visible(text).replace(special, encodeURIComponent);
  const properties = Object.entries({ file: file && prefix + file, line, col: column, title })
    .flatMap(([name, value]) => value ? `${name}=${escaped(String(value), /[%\n:,]/g)}` : []);
  return `::${COMMANDS[severity]} ${properties.join(",")}::${escaped(message || title, /[%\n]/g)}\n`;
}
