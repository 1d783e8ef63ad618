import { auditStrength, type StrengthRequest } from "../../core/evidence/strength/audit.ts";
import { strengthDocument } from "../../core/evidence/strength/document.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { renderReport } from "../../core/reports/report.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";
import { withProgress } from "../reporters/progress.ts";

interface Options extends Pick<StrengthRequest, "env" | "variables" | "parallel" | "minScore"> {
  tag?: string[];
  operationId?: string[];
  output: "text" | "md" | "json";
}

export async function audit(paths: string[], options: Options, host: Host): Promise<number> {
  const { tag: tags, operationId: operationIds, output: format } = options;
  const files = new ProjectFiles(host.root);
  const projectPaths = paths.map((path) => files.relativize(path, host.cwd));
  const request = { ...options, paths: projectPaths, tags, operationIds };
  // A teardown must get to run after a Ctrl-C.
  host.lingerWhen(() => true);
  const model = await withProgress(host, (tell) => auditStrength(request, { ...host, files }, host.signal, tell));
  if (!model) return 130;
  const report = strengthDocument(model, format === "md" ? format : "text");
  const output = new Output(Deno.stdout, host.shell);
  if (format === "text") output.print(...report.blocks());
  else output.write(renderReport({ title: "Assertion strength" }, report, format));
  return report.fails ? 1 : 0;
}
