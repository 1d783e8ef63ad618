import type { Command } from "commander";
import { type Act, outputOption, reportOption } from "./options.ts";

export function defineReport(program: Command, act: Act): void {
  const report = program.command("report").description("make reports from earlier runs and recorded traffic");
  const trafficReports = () => import("../commands/traffic_reports.ts");
  report.command("redaction")
    .description("count what was redacted from the recorded traffic, into reports/")
    .addOption(outputOption("md", "html"))
    .action((options) => act(async (host) => (await trafficReports()).redaction(options, host)));
  report.command("capture-summary")
    .description("count the recorded sessions, hosts, methods and statuses, into reports/")
    .addOption(outputOption("md", "json"))
    .action((options) => act(async (host) => (await trafficReports()).captureSummary(options, host)));
  report.command("promote-drift-baseline")
    .description("make a reviewed candidate the drift baseline")
    .option("--candidate <path>", "the candidate (default: reports/drift-baseline.candidate.json)")
    .option("--output <path>", "where to write it (default: .entroping/drift-baseline.json)")
    .option("--dependencies", "also start a dependency baseline; one that exists is renewed anyway")
    .action((options) => act(async (host) => (await import("../commands/promote.ts")).promote(options, host)));
  report.command("merge")
    .description("join the shards' JSON reports into the latest run; exits 1 if that run failed")
    .argument("<paths...>", "the reports, or folders that hold them")
    .addOption(reportOption())
    .action((paths: string[], options) =>
      act(async (host) => (await import("../commands/report.ts")).merge(paths, options, host))
    );
}
