import { paragraph, toned } from "../../core/document/blocks.ts";
import { readNamed } from "../../core/platform/named_files.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import type { ReportFormat } from "../../core/project/layout.ts";
import { planDocument } from "../../core/reports/plan_report.ts";
import { problemBlock } from "../../core/reports/problem_document.ts";
import { parseRunReport, REPORT_SIZE_LIMIT } from "../../core/reports/stored_run.ts";
import { dryRun } from "../../core/run/dry_run.ts";
import { runTests } from "../../core/run/run.ts";
import { hasTeardown, type RunState } from "../../core/run/state.ts";
import { timingsOf } from "../../core/run/timings.ts";
import { watchTests } from "../../core/run/watch.ts";
import type { RunRequest } from "../../core/suite/selection.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";
import { printProblems } from "../print_error.ts";
import { RunReporter } from "../reporters/run_reporter.ts";

const WATCHING = "Waiting for a test, its data or the policy to be saved. Ctrl-C stops.";

interface RunOptions extends
  Pick<
    RunRequest,
    | "env"
    | "variables"
    | "suite"
    | "tagExpression"
    | "changedFrom"
    | "rerunFailures"
    | "parallel"
    | "failFast"
    | "shard"
    | "driftCheck"
  > {
  tag?: string[];
  operationId?: string[];
  report?: ReportFormat[];
  timings?: string;
  watch?: boolean;
  dryRun?: boolean;
  ci?: boolean;
  verbose?: boolean;
}

export async function run(paths: string[], options: RunOptions, host: Host): Promise<number> {
  const { tag: tags, operationId: operationIds, report: reports } = options;
  const files = new ProjectFiles(host.root);
  const projectPaths = paths.map((path) => files.relativize(path, host.cwd));
  const request: RunRequest = { ...options, paths: projectPaths, tags, operationIds, reports };
  if (request.shard && options.timings !== undefined) {
    const { tests } = parseRunReport(readNamed(options.timings, host.cwd, REPORT_SIZE_LIMIT), options.timings);
    request.shard = { ...request.shard, timings: timingsOf(tests) };
  }
  if (options.dryRun) return showPlan(request, files, host);
  if (!options.watch) return (await runAndReport(request, host, options)).completed?.exit_code ?? 1;

  const output = new Output(Deno.stdout, host.shell, options.ci);
  await watchTests(request, { ...host, files }, async (due, files) => {
    const state = await runAndReport(due, host, options, files);
    if (!host.signal.aborted) output.print(paragraph(), paragraph(toned("muted", WATCHING)), paragraph());
    return state;
  }, host.signal);
  return 0;
}

export async function runAndReport(
  request: RunRequest,
  host: Host,
  { ci = false, verbose = false }: Pick<RunOptions, "ci" | "verbose"> = {},
  files = new ProjectFiles(host.root),
): Promise<RunState> {
  const output = new Output(Deno.stdout, host.shell, ci);
  const reporter = new RunReporter(output, verbose);
  const state = await runTests(request, { ...host, files }, (state, events) => {
    host.lingerWhen(() => hasTeardown(state));
    reporter.update(state, events);
  }, host.signal);
  if (state.evidence) output.print(...state.evidence);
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
