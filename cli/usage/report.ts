import { type Command, InvalidArgumentError, Option } from "commander";
import { EXPERIMENTS, MOST_EXPERIMENT_SECONDS, ROLES } from "../../core/project/layout.ts";
import type { ReportName } from "../commands/report_making.ts";
import { type Act, outputOption, repeatable, repeatableChoice, reportOption, variableOption } from "./options.ts";

const making = () => import("../commands/report_making.ts");

export function defineReport(program: Command, act: Act): void {
  const report = program.command("report").description(
    "make reports from the latest run, the project and recorded traffic",
  );
  const written = (name: ReportName, description: string, output: Option) =>
    report.command(name).description(description).addOption(output)
      .action((options) => act(async (host) => (await making()).write(name, options, host)));
  const printed = (name: ReportName, description: string) =>
    report.command(name).description(description)
      .addOption(
        printedFormat(),
      )
      .action((options) => act(async (host) => (await making()).print(name, options, host)));
  const envOption = () => new Option("--env <name>", "match URLs with the variables of envs/NAME.env");

  report.command("bug")
    .description("write reports/bug.md from the latest run; exits 1 if nothing failed")
    .argument("[test]", "only this test's failures")
    .action((test?: string) => act(async (host) => (await making()).bug(test, host)));
  written(
    "failure-bundle",
    "gather the latest failed run into a folder to hand over",
    placeOption("folder", "failure-bundle"),
  );
  printed("delta", "compare two runs; exits 1 if a failure is new or has changed")
    .option("--base <path>", "the earlier JSON run report (default: reports/run-base.json)")
    .option("--current <path>", "the later one (default: the latest run)");
  withSources(written("review-summary", "sum up the findings for a pull request, into reports/", outputOption("md")));
  withSources(
    written("sarif", "write the findings as SARIF 2.1.0, for code scanning", placeOption("path", "entroping.sarif")),
  );
  withSources(report.command("github-annotations"))
    .description("print the findings as GitHub Actions annotations")
    .option("--max-annotations <n>", "the most to print, the worst first", parseCount, 50)
    .action((options) => act(async (host) => (await making()).annotate(options, host)));

  written("policy", "list the effective gates and where each comes from, into reports/", outputOption("md", "json"));
  printed("policy-diff", "compare the gates, imports and waivers of two policies")
    .option("--base <path>", "the earlier JSON policy report (default: reports/base-effective-policy.json)")
    .option("--current <path>", "the later one (default: the project's policy)");
  written(
    "gate-coverage",
    "list the tests and requests that each gate matches, into reports/",
    outputOption("md", "json"),
  )
    .addOption(envOption());
  written(
    "gate-injection",
    "list the gates and waivers that apply to some tests, into reports/",
    outputOption("md", "json"),
  )
    .requiredOption("--target <path>", "a test, or a folder of them; repeatable", repeatable(String))
    .addOption(envOption());
  printed("traceability", "show which stories have tests, and which tests have no story");
  written(
    "badges",
    "write Shields endpoint files for gate, operation and story coverage",
    placeOption("folder", "badges"),
  )
    .option("--run-json <path>", "count the gates that this run judged")
    .option("--policy-json <path>", "take the gates from this policy report")
    .option("--openapi-json <path>", "take the operations from this audit")
    .option("--traceability-json <path>", "take the stories from this report");
  written(
    "artifact-manifest",
    "list the reports with their sizes and checksums",
    placeOption("path", "artifact-manifest.json"),
  );

  written(
    "agent-bundle",
    "sum up what each agent has done, into reports/; exits 1 on an error",
    outputOption("md", "json"),
  )
    .addOption(repeatableChoice(new Option("--role <role>", "only this role; repeatable"), ROLES))
    .option("--scope <path>", "only the runs that wrote under this path, or wrote nothing");

  report.command("evidence")
    .description("show what the runs have proved of each operation, and the command that closes the cheapest gap")
    .option("--env <name>", "the evidence from runs with envs/NAME.env")
    .addOption(variableOption("a variable that those runs were given; repeatable"))
    .option("--base-ref <ref>", "put first the operations changed since a git ref (default: ENTROPING_BASE_REF)")
    .option("--save", "keep the map, so that later ones show what has changed")
    .option("--deepen", "first run one read-only experiment; needs --time-limit")
    .option("--time-limit <seconds>", "when to end the experiment", parseSeconds)
    .addOption(
      new Option("--experiment <name>", "the one to run, or repeat (default: the cheapest that closes a gap)")
        .choices(EXPERIMENTS),
    )
    .addOption(
      printedFormat("html"),
    )
    .action((options, command: Command) => {
      if (options.deepen && !options.timeLimit) command.error("error: '--deepen' needs '--time-limit <seconds>'");
      if (!options.deepen && (options.timeLimit || options.experiment)) {
        command.error(`error: '${options.timeLimit ? "--time-limit" : "--experiment"}' needs '--deepen'`);
      }
      return act(async (host) => (await import("../commands/evidence.ts")).evidence(options, host));
    });

  written("redaction", "count what was redacted from the recorded traffic, into reports/", outputOption("md", "html"));
  written(
    "capture-summary",
    "count the recorded sessions, hosts, methods and statuses, into reports/",
    outputOption("md", "json"),
  );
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

function withSources(command: Command): Command {
  return command
    .option("--run-json <path>", "take the results from this JSON run report (default: the latest run)")
    .option("--junit <path>", "take them from this JUnit report, unless --run-json is given")
    .option("--drift <path>", "a drift report (default: reports/drift.json, if it is of the same run)")
    .option("--traceability", "add the findings about stories");
}

function printedFormat(...others: string[]): Option {
  return new Option("--output <format>", "the format; text on a terminal and md elsewhere, unless given")
    .choices(["text", "md", "json", ...others]);
}

function placeOption(what: "path" | "folder", usual: string): Option {
  return new Option(`--output <${what}>`, `where to write, in the project (default: reports/${usual})`).argParser(
    (text) => {
      if (!/^(?:md|json|html|text)?$/i.test(text)) return text;
      throw new InvalidArgumentError(`This report has one format. Give a ${what}.`);
    },
  );
}

function parseSeconds(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0 && Number(text) <= MOST_EXPERIMENT_SECONDS) return Number(text);
  throw new InvalidArgumentError(`Give a number of seconds, above 0 and at most ${MOST_EXPERIMENT_SECONDS}.`);
}

function parseCount(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}
