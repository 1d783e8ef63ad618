import { renderMarkdown } from "../../core/document/markdown.ts";
import { auditProject } from "../../core/openapi/audit.ts";
import { auditDocument } from "../../core/openapi/audit_document.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { loadPolicy } from "../../core/policy/load.ts";
import { RemoteImports } from "../../core/policy/remote_imports.ts";
import { renderJson } from "../../core/reports/json.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";

export async function audit(
  options: { changedFrom?: string; output: "text" | "md" | "json" },
  host: Host,
): Promise<number> {
  const files = new ProjectFiles(host.root);
  const policy = await loadPolicy(files, new RemoteImports(files, host.download));
  const { changedFrom: ref } = options;
  const report = auditProject(files, policy, ref === undefined ? undefined : { ref, shell: host.shell });
  const output = new Output(Deno.stdout, host.shell);
  if (options.output === "json") output.write(renderJson(report));
  else if (options.output === "md") output.write(renderMarkdown("OpenAPI audit", auditDocument(report)));
  else output.print(...auditDocument(report));
  return report.status === "pass" ? 0 : 1;
}
