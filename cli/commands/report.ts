import { paragraph, toned } from "../../core/document/blocks.ts";
import { counted } from "../../core/document/wording.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import type { ReportFormat } from "../../core/project/layout.ts";
import { mergeReports } from "../../core/reports/merge_reports.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";
import { runEnding } from "../reporters/run_ending.ts";

export async function merge(
  paths: string[],
  { report = [] }: { report?: ReportFormat[] },
  host: Host,
): Promise<number> {
  const state = await mergeReports(new ProjectFiles(host.root), paths, host.cwd, report);
  const output = new Output(Deno.stdout, host.shell);
  const facts = ` · environment ${state.started?.environment} · ${counted(state.selected.length, "test")}, merged`;
  output.print(paragraph({ text: state.planned?.project ?? "", strong: true }, toned("muted", facts)));
  output.write(runEnding(state, false, output.colour));
  return state.completed?.exit_code ?? 1;
}
