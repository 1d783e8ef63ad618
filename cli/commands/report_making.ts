import { paragraph, toned } from "../../core/document/blocks.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { REPORTS } from "../../core/reports/catalog.ts";
import { annotations } from "../../core/reports/findings/annotations.ts";
import type { FindingSources } from "../../core/reports/findings/gather.ts";
import {
  type Format,
  renderReport,
  type Report,
  type ReportKind,
  type ReportPorts,
  writeReport,
} from "../../core/reports/report.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";

export type ReportName = keyof typeof REPORTS;

/** `output` is a format, or a path for a report that has only one. */
export async function write(name: ReportName, options: { output?: string }, host: Host): Promise<number> {
  const [kind, ports] = [REPORTS[name] as ReportKind, portsOf(host)];
  const { output } = options;
  const format = kind.formats.find((it) => it === output && it !== "folder");
  const path = format || output === undefined ? undefined : ports.files.relativize(output, host.cwd);
  const report = await kind.make(ports, options);
  const written = writeReport(ports.files, kind, report, { format, path });
  new Output(Deno.stdout, host.shell).print(paragraph(report.result), paragraph(toned("muted", `Wrote ${written}`)));
  return report.fails ? 1 : 0;
}

/** Without a format, as text on a terminal and as Markdown elsewhere. */
export async function print(name: ReportName, options: { output?: Format | "text" }, host: Host): Promise<number> {
  const kind = REPORTS[name] as ReportKind;
  return show(kind, await kind.make(portsOf(host), options), options.output, host);
}

export function show(
  kind: Pick<ReportKind, "title">,
  report: Report,
  given: Format | "text" | undefined,
  host: Host,
): number {
  const format = given ?? (Deno.stdout.isTerminal() ? "text" : "md");
  const output = new Output(Deno.stdout, host.shell);
  if (format === "text") output.print(...report.blocks());
  else output.write(renderReport(kind, report, format));
  return report.fails ? 1 : 0;
}

export function bug(test: string | undefined, host: Host): Promise<number> {
  const options = { output: "md", test: test && new ProjectFiles(host.root).relativize(test, host.cwd) };
  return write("bug", options, host);
}

export async function annotate(options: FindingSources & { maxAnnotations: number }, host: Host): Promise<number> {
  const { text, result } = await annotations(portsOf(host), options, options.maxAnnotations);
  new Output(Deno.stdout, host.shell).write(text);
  new Output(Deno.stderr, host.shell).print(paragraph(result));
  return 0;
}

export function portsOf({ root, download, shell, cwd }: Host): ReportPorts {
  return { files: new ProjectFiles(root), download, shell, cwd };
}
