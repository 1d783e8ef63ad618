import { type Command, Option } from "commander";
import { type Act, parsePort, refuseOptions, repeatable, variableOption, withFilters } from "./options.ts";

export function defineTraffic(program: Command, act: Act): void {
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
        return (await import("../commands/watch.ts")).watch(words, options, host);
      })
    );

  withScope(program.command("import").description("bring in traffic from elsewhere").command("har"))
    .description("record a browser's HAR file as a session, redacted")
    .argument("<file>", "the HAR file")
    .action((file: string, options) =>
      act(async (host) => (await import("../commands/import.ts")).har(file, options, host))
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
    .addOption(variableOption("for --verify: set a variable; repeatable"))
    .option("--force", "replace a file that was edited by hand")
    .option("--dry-run", "show what would be written, and write nothing")
    .action((options, command: Command) => {
      if (!options.verify) refuseOptions(command, ["allowWrites", "env", "variables"], "--verify");
      return act(async (host) => (await import("../commands/freeze.ts")).freeze(options, host));
    });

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
    .action((options) => act(async (host) => (await import("../commands/map.ts")).map(options, host)));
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
