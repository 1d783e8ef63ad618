import { auditProject } from "../openapi/audit.ts";
import { auditDocument } from "../openapi/audit_document.ts";
import { counted, grouped } from "../document/wording.ts";
import { policyOf } from "../policy/load.ts";
import type { ReportKind } from "./report.ts";

export const audit: ReportKind<{ changedFrom?: string }> = {
  title: "OpenAPI audit",
  file: "openapi-audit",
  formats: ["md", "json"],
  async make(ports, { changedFrom: ref }) {
    const { files, shell } = ports;
    const model = auditProject(files, await policyOf(ports), ref === undefined ? undefined : { ref, shell });
    const { covered_operations, total_operations } = model.summary;
    const result = `${grouped(covered_operations)} of ${counted(total_operations, "operation")} covered`;
    return { model, result, fails: model.status === "fail", blocks: () => auditDocument(model) };
  },
};
