import { paragraph, toned } from "../../core/document/blocks.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import type { ReportFormat } from "../../core/project/layout.ts";
import { planDocument } from "../../core/reports/plan_report.ts";
import { problemBlock } from "../../core/reports/problem_document.ts";
import { dryRun } from "../../core/run/dry_run.ts";
import { runTests } from "../../core/run/run.ts";
import type { RunState } from "../../core/run/state.ts";
import type { RunRequest } from "../../core/suite/selection.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";
import { printProblems } from "../print_error.ts";
import { RunReporter } from "../reporters/run_reporter.ts";

interface RunOptions
  extends
    Pick<RunRequest, "env" | "suite" | "tagExpression" | "changedFrom" | "rerunFailures" | "parallel" | "failFast"> {
  variable?: [string, string][];
  tag?: string[];
  operationId?: string[];
  report?: ReportFormat[];
  dryRun?: boolean;
  ci?: boolean;
  verbose?: boolean;
}

export async function run(paths: string[], options: RunOptions, host: Host): Promise<number> {
  const { variable: variables, tag: tags, operationId: operationIds, report: reports } = options;
  const files = new ProjectFiles(host.root);
  const projectPaths = paths.map((path) => files.relativize(path, host.cwd));
  const request: RunRequest = { ...options, paths: projectPaths, variables, tags, operationIds, reports };
  if (options.dryRun) return showPlan(request, files, host);
  return (await runAndReport(request, host, options)).completed?.exit_code ?? 1;
}

export async function runAndReport(
  request: RunRequest,
  host: Host,
  { ci = false, verbose = false }: Pick<RunOptions, "ci" | "verbose"> = {},
): Promise<RunState> {
  const reporter = new RunReporter(new Output(Deno.stdout, host.shell, ci), verbose);
  const ports = { ...host, files: new ProjectFiles(host.root), hurl: host.hurl() };
  const state = await runTests(request, ports, (state, events) => reporter.update(state, events), host.signal);
  printProblems(state.problems, host.shell, ci);
  return state;
}

async function showPlan(request: RunRequest, files: ProjectFiles, host: Host): Promise<number> {
  const { report, notices, problems, written, exitCode } = await dryRun(request, { ...host, files });
  const output = new Output(Deno.stdout, host.shell);
  output.print(...planDocument(report), ...notices.map((notice) => problemBlock("note", notice)));
  printProblems(problems, host.shell);
  output.print(paragraph(), paragraph(toned(exitCode === 0 ? "good" : "bad", report.message)));
  if (written) output.print(paragraph(toned("muted", `Wrote ${written}`)));
  return exitCode;
}
