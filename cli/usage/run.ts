import { type Command, InvalidArgumentError, Option } from "commander";
import { ProblemError } from "../../core/problems/problem.ts";
import { MOST_SHARDS } from "../../core/project/layout.ts";
import { parseTagExpression } from "../../core/suite/tag_expression.ts";
import { type Act, refuseOptions, repeatable, reportOption, sendTrafficOption, variableOption } from "./options.ts";

const SELECTORS = ["tag", "tagExpression", "operationId", "changedFrom", "rerunFailures"];

export function defineRun(program: Command, act: Act): void {
  program.command("run")
    .description("run the Hurl tests under the policy")
    .argument("[paths...]", "test files or folders (default: tests)")
    .option("--env <name>", "load variables from envs/NAME.env")
    .addOption(variableOption())
    .addOption(
      new Option("--suite <name>", "run as suites/NAME.yaml says; --env replaces its env, --report adds to its reports")
        .conflicts([...SELECTORS, "parallel", "failFast"]),
    )
    .option("--tag <tag>", "only tests with this tag; repeat for any of several", repeatable(String))
    .addOption(
      new Option("--tag-expression <expression>", 'only tests whose tags satisfy, say, "smoke and not slow"')
        .argParser(checkTagExpression).conflicts("tag"),
    )
    .addOption(
      new Option("--operation-id <id>", "only tests of this operation; repeatable")
        .argParser(repeatable(String)).conflicts(SELECTORS.filter((name) => name !== "operationId")),
    )
    .option("--changed-from <ref>", "only tests affected by changes since a git ref")
    .addOption(
      new Option("--rerun-failures", "only the tests that did not pass in the latest run")
        .conflicts(SELECTORS.filter((name) => name !== "rerunFailures")),
    )
    .option("--parallel", "run settings.parallel_workers files at once")
    .option("--fail-fast", "start no further test after a failure")
    .option("--shard <i/n>", "only share I of N, for one of several machines", parseShard)
    .option("--timings <report>", "balance the shards by the durations in this earlier JSON report")
    .addOption(reportOption())
    .option("--drift-check", "write the drift report, and fail if the responses differ from the baseline")
    .addOption(
      new Option("--watch", "then rerun the tests that each save affects, until Ctrl-C")
        .conflicts(["dryRun", "shard", "rerunFailures"]),
    )
    .option("--dry-run", "show the plan and send nothing")
    .option("--ci", "print plain lines, even on a terminal")
    .option("--verbose", "show every request, every failure and failing responses")
    .action((paths: string[], options, command: Command) => {
      if (paths.length > 0 && (options.suite !== undefined || options.rerunFailures)) {
        command.error("error: paths cannot be used with '--suite' or '--rerun-failures', which choose their own");
      }
      if (!options.shard) refuseOptions(command, ["timings"], "--shard");
      return act(async (host) => {
        // Asking first lets Hurl answer while the rest of this command loads.
        if (!options.dryRun) host.hurl().version("hurl").catch(() => {});
        return (await import("../commands/run.ts")).run(paths, options, host);
      });
    });

  program.command("studio")
    .description("open the live terminal app; on a terminal, entroping alone does too")
    .option("--env <name>", "start in the environment envs/NAME.env")
    .addOption(variableOption())
    .option("--parallel", "start with parallel runs switched on")
    .addOption(new Option("--watch", "start with reruns on save switched on").conflicts("readOnly"))
    .addOption(sendTrafficOption())
    .option("--read-only", "only look: no runs, no edits, nothing written")
    .action((options) => act(async (host) => (await import("../commands/studio.ts")).studio(options, host)));
}

function parseShard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text.replaceAll(" ", ""))?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MOST_SHARDS) return { index, count };
  throw new InvalidArgumentError(`Write it as I/N, such as 2/4, with I from 1 to N and N at most ${MOST_SHARDS}.`);
}

function checkTagExpression(text: string): string {
  try {
    parseTagExpression(text);
    return text;
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    throw new InvalidArgumentError(`At character ${error.problems[0]?.column}: ${error.message}.`);
  }
}
