import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { visible } from "../core/document/visible.ts";
import { ProblemError } from "../core/problems/problem.ts";
import { MOST_SHARDS, REPORT_FORMATS } from "../core/project/layout.ts";
import { parseTagExpression } from "../core/suite/tag_expression.ts";
import manifest from "../deno.json" with { type: "json" };
import { FAULT_NAMES } from "../fixtures/shop/faults.ts";
import type { Host } from "../workers/host.ts";
import { Output } from "./output.ts";

const USAGE_EXIT_CODE = 2;
const SELECTORS = ["tag", "tagExpression", "operationId", "changedFrom", "rerunFailures"];

/** Runs a command's module, which is loaded only now, and records its exit code. */
type Act = (perform: (host: Host) => Promise<number>) => Promise<void>;

export async function runProgram(host: Host): Promise<number> {
  let exitCode = 0;
  const stderr = new Output(Deno.stderr, host.shell);
  const program = defineProgram(async (perform) => void (exitCode = await perform(host)), stderr);
  try {
    await program.parseAsync(host.args.length > 0 ? host.args : ["--help"], { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : USAGE_EXIT_CODE;
    (await import("./print_error.ts")).printError(error, host.shell, host.args.includes("--debug"));
    return 1;
  }
}

/** The whole command set. docs/cli.md and the shell completions are made from it. */
export function defineProgram(act: Act, stderr?: Output): Command {
  const stdout = new Output(Deno.stdout, {});
  const program = new Command("entroping")
    .description("Enforce one policy on every request of every Hurl test.")
    .version(manifest.version, "-V, --version", "print the version")
    .option("--debug", "show a stack trace with an error")
    .helpOption("-h, --help", "show this help")
    .helpCommand(false)
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr?.write(visible(text)) })
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();

  program.command("run")
    .description("run the Hurl tests under the policy")
    .argument("[paths...]", "test files or folders (default: tests)")
    .option("--env <name>", "load variables from envs/NAME.env")
    .option("--variable <name=value>", "set a variable; repeatable", repeatable(parseVariable))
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
      if (options.timings !== undefined && !options.shard) command.error("error: '--timings' needs '--shard'");
      return act(async (host) => {
        // Asking first lets Hurl answer while the rest of this command loads.
        if (!options.dryRun) host.hurl().version("hurl").catch(() => {});
        return (await import("./commands/run.ts")).run(paths, options, host);
      });
    });

  const architect = program.command("architect").description("write and audit tests from the OpenAPI spec");
  architect.command("build")
    .description("generate tests from sources.spec; keeps files that were edited by hand")
    .option("--new", "generate from the spec; this is the default")
    .option("--changed-from <ref>", "only the files that the spec's changes since a git ref affect")
    .option("--tag <tag>", "add this tag to every generated test; repeatable", repeatable(parseTag))
    .addOption(new Option("--check", "write nothing, and exit 1 if a file is stale").conflicts(["force", "prune"]))
    .option("--force", "replace files that were edited by hand too")
    .option("--prune", "delete unedited files that the spec no longer gives")
    .option("--verbose", "list every file, and every operation without a test")
    .action((options) => act(async (host) => (await import("./commands/architect_build.ts")).build(options, host)));
  architect.command("audit")
    .description("show which operations the tests cover; exits 1 if one is uncovered or a reference is stale")
    .addOption(new Option("--focus <focus>", "what to audit").choices(["logic"]).default("logic"))
    .option("--changed-from <ref>", "also compare the spec with a git ref; then only a breaking change exits 1")
    .addOption(
      new Option("--output <format>", "how to print the result").choices(["text", "md", "json"]).default("text"),
    )
    .action((options) => act(async (host) => (await import("./commands/architect_audit.ts")).audit(options, host)));

  withScope(program.command("watch"))
    .description("record the traffic of a scope through a proxy, redacted, until Ctrl-C")
    .argument("[command...]", "after --: run this with the proxy and its certificate set, and end with it")
    .option("--port <port>", "the proxy's port (default: 8080; a free one for a command, unless --reverse)", parsePort)
    .option("--reverse", "be the target: forward every request to it, so that clients need no proxy setting")
    .option("--passthrough [hosts...]", "let these other hosts by, or all, undecrypted and unrecorded")
    .action((words: string[], options, command: Command) =>
      act(async (host) => {
        if (words.length > 0 && host.args.at(-words.length - 1) !== "--") {
          command.error("error: put -- before the command to run");
        }
        return (await import("./commands/watch.ts")).watch(words, options, host);
      })
    );

  withScope(program.command("import").description("bring in traffic from elsewhere").command("har"))
    .description("record a browser's HAR file as a session, redacted")
    .argument("<file>", "the HAR file")
    .action((file: string, options) =>
      act(async (host) => (await import("./commands/import.ts")).har(file, options, host))
    );

  withFilters(program.command("freeze"), "the latest")
    .description("turn a recorded session into a Hurl test, or into WireMock mappings")
    .requiredOption("--name <flow>", "the test's name: it is written to tests/generated/FLOW.hurl")
    .option("--golden", "also assert the responses' stable values, and the types of the others")
    .addOption(
      new Option("--mock <service>", "write mappings for this recorded host to mocks/SERVICE/ instead").conflicts([
        "golden",
        "verify",
      ]),
    )
    .addOption(
      new Option("--verify", "replay the test first, and loosen the asserts on values that moved").conflicts("dryRun"),
    )
    .option("--allow-writes", "let --verify send requests that write")
    .option("--env <name>", "for --verify: load variables from envs/NAME.env")
    .option("--variable <name=value>", "for --verify: set a variable; repeatable", repeatable(parseVariable))
    .option("--force", "replace a file that was edited by hand")
    .option("--dry-run", "show what would be written, and write nothing")
    .action((options) => act(async (host) => (await import("./commands/freeze.ts")).freeze(options, host)));

  withFilters(program.command("map"), "all")
    .description("show the recorded hosts and routes, with counts, failures and latency")
    .addOption(
      new Option("--export <format>", "print in this format; png is written to reports/").choices([
        "mermaid",
        "dot",
        "md",
        "png",
      ]),
    )
    .action((options) => act(async (host) => (await import("./commands/map.ts")).map(options, host)));

  program.command("studio")
    .description("open the live terminal app; on a terminal, entroping alone does too")
    .option("--env <name>", "start in the environment envs/NAME.env")
    .option("--variable <name=value>", "set a variable; repeatable", repeatable(parseVariable))
    .option("--parallel", "start with parallel runs switched on")
    .addOption(new Option("--watch", "start with reruns on save switched on").conflicts("readOnly"))
    .option("--read-only", "only look: no runs, no edits, nothing written")
    .action((options) => act(async (host) => (await import("./commands/studio.ts")).studio(options, host)));

  program.command("init")
    .description("start a project in this folder; never overwrites")
    .option("--minimal", "leave out the sample test, environment example and .gitignore, and ask nothing")
    .option("--github-actions", "add a GitHub Actions workflow")
    .action((options) => act(async (host) => (await import("./commands/init.ts")).init(options, host)));

  program.command("demo")
    .description("watch a gate catch a fault that passing tests miss")
    .option("--keep <dir>", "leave the demo project in this new or empty folder")
    .addOption(new Option("--serve", "only run the demo API, until Ctrl-C").conflicts("keep"))
    .addOption(new Option("--studio", "open Studio on the demo project, with its API running").conflicts("serve"))
    .option("--port <port>", "the demo API's port (default: 4580 with --serve, else a free one)", parsePort)
    .addOption(
      repeatableChoice(
        new Option("--fault <name>", "serve, or open Studio, with this fault on; repeatable"),
        FAULT_NAMES,
      ),
    )
    .action((options) => act(async (host) => (await import("./commands/demo.ts")).demo(options, host)));

  program.command("doctor")
    .description("check the tools, the policy and the tests")
    .option("--ci", "also check that a CI run has what it needs")
    .addOption(new Option("--output <format>", "how to print the result").choices(["text", "json"]).default("text"))
    .addOption(new Option("--permissions", "print what each command may read, write, reach and run").conflicts("ci"))
    .action((options) => act(async (host) => (await import("./commands/doctor.ts")).doctor(options, host)));

  const report = program.command("report").description("make reports from earlier runs and recorded traffic");
  const trafficReports = () => import("./commands/traffic_reports.ts");
  report.command("redaction")
    .description("count what was redacted from the recorded traffic, into reports/")
    .addOption(new Option("--output <format>", "the report's format").choices(["md", "html"]).default("md"))
    .action((options) => act(async (host) => (await trafficReports()).redaction(options, host)));
  report.command("capture-summary")
    .description("count the recorded sessions, hosts, methods and statuses, into reports/")
    .addOption(new Option("--output <format>", "the report's format").choices(["md", "json"]).default("md"))
    .action((options) => act(async (host) => (await trafficReports()).captureSummary(options, host)));
  report.command("merge")
    .description("join the shards' JSON reports into the latest run; exits 1 if that run failed")
    .argument("<paths...>", "the reports, or folders that hold them")
    .addOption(reportOption())
    .action((paths: string[], options) =>
      act(async (host) => (await import("./commands/report.ts")).merge(paths, options, host))
    );

  const config = program.command("config").description("inspect and maintain the policy");
  const configCommands = () => import("./commands/config.ts");
  config.command("list")
    .description("show the effective policy, and where each gate comes from")
    .action(() => act(async (host) => (await configCommands()).list(host)));
  config.command("update-imports")
    .description("fetch remote imports again and pin what they now hold")
    .action(() => act(async (host) => (await configCommands()).updateImports(host)));
  config.command("schema")
    .description("print the JSON Schema of qanstitution.yaml")
    .action(() => act(async (host) => (await configCommands()).schema(host)));

  const completions = () => import("./commands/completions.ts");
  program.command("completions")
    .description("print a shell's completion script")
    .addArgument(program.createArgument("<shell>", "the shell").choices(["bash", "zsh", "fish", "powershell"]))
    .action((shell: string) => act(async () => (await completions()).printScript(shell)));
  program.command("complete", { hidden: true })
    .argument("[words...]")
    .action((words: string[]) => act(async (host) => (await completions()).complete(words, defineProgram(act), host)));

  return program;
}

function repeatable<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

function repeatableChoice(option: Option, choices: readonly string[]): Option {
  const check = option.choices(choices).parseArg;
  return option.argParser(repeatable((text) => check?.(text, undefined)));
}

function withScope(command: Command): Command {
  return command
    .option("--target <url>", "the API under test; its origin is recorded")
    .option(
      "--scope-host <host>",
      "record this host too, on any port unless one is given; repeatable",
      repeatable(String),
    )
    .option("--scope-url-prefix <url>", "record the URLs under this one too; repeatable", repeatable(String))
    .option("--session <name>", "the new session's name (default: the time)");
}

function withFilters(command: Command, usualSessions: string): Command {
  command.option("--session <name>", `the recorded session (default: ${usualSessions})`);
  for (
    const [what, value] of [["host", "this host"], ["method", "this method"], ["path", "this path prefix or glob"]]
  ) {
    command.option(`--include-${what} <${what}>`, `only requests with ${value}; repeatable`, repeatable(String));
    command.option(`--exclude-${what} <${what}>`, `no request with ${value}; repeatable`, repeatable(String));
  }
  return command;
}

function reportOption(): Option {
  return repeatableChoice(new Option("--report <format>", "write a report to reports/; repeatable"), REPORT_FORMATS);
}

function parseShard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text.replaceAll(" ", ""))?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MOST_SHARDS) return { index, count };
  throw new InvalidArgumentError(`Write it as I/N, such as 2/4, with I from 1 to N and N at most ${MOST_SHARDS}.`);
}

function parseVariable(text: string): [string, string] {
  const equals = text.indexOf("=");
  if (equals > 0) return [text.slice(0, equals), text.slice(equals + 1)];
  throw new InvalidArgumentError("Write it as NAME=VALUE.");
}

function parseTag(text: string): string {
  if (/^[A-Za-z0-9][\w.:/-]*$/.test(text)) return text;
  throw new InvalidArgumentError("A tag holds letters, digits and _ . : / -.");
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError("Give a number from 0 to 65535.");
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
