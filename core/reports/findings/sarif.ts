import { visible } from "../../document/visible.ts";
import { POLICY_FILE } from "../../project/layout.ts";
import type { ReportKind } from "../report.ts";
import { type Finding, pathPrefix } from "./finding.ts";
import { type FindingSources, gatherFindings } from "./gather.ts";
import { summaryOf } from "./summary.ts";

export const sarif: ReportKind<FindingSources> = {
  title: "SARIF",
  file: "entroping",
  formats: ["sarif"],
  mark: '"name": "Entroping"',
  async make(ports, sources) {
    const review = await gatherFindings(ports, sources);
    const prefix = pathPrefix(ports);
    const rules = [...new Set(review.findings.map(({ rule }) => rule))].sort().map((id) => ({
      id,
      shortDescription: { text: visible(id.replace("entroping.", "").replace(".", ": ")) },
    }));
    const run = {
      tool: { driver: { name: "Entroping", rules } },
      columnKind: "unicodeCodePoints",
      invocations: [{ executionSuccessful: review.counts !== undefined }],
      results: review.findings.map((finding) => sarifResult(finding, prefix)),
      properties: { sources: Object.fromEntries(review.sources) },
    };
    const model = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
    return { ...summaryOf(review), model };
  },
};

/** Code scanning refuses a result that has no place, so one about the whole project points at its policy. */
function sarifResult({ rule, severity, title, message, file = POLICY_FILE, line, column }: Finding, prefix: string) {
  const uri = (prefix + file).toWellFormed().split("/").map(encodeURIComponent).join("/");
  const region = { startLine: line || 1, startColumn: column || undefined };
  // In a SARIF message, "[text](target)" is a link.
  const text = visible(`${title}\n${message}`.trimEnd()).replaceAll("](", "]\u2060(");
  return {
    ruleId: rule,
    level: severity,
    message: { text },
    locations: [{ physicalLocation: { artifactLocation: { uri }, region } }],
  };
}
