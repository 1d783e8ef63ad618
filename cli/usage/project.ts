import { type Command, Option } from "commander";
import { FAULT_NAMES } from "../../fixtures/shop/faults.ts";
import { type Act, outputOption, parsePort, repeatableChoice } from "./options.ts";

export function defineProject(program: Command, act: Act): void {
  program.command("init")
    .description("start a project in this folder; never overwrites")
    .option("--minimal", "leave out the sample test, environment example and .gitignore, and ask nothing")
    .option("--github-actions", "add a GitHub Actions workflow")
    .action((options) => act(async (host) => (await import("../commands/init.ts")).init(options, host)));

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
    .action((options) => act(async (host) => (await import("../commands/demo.ts")).demo(options, host)));

  program.command("doctor")
    .description("check the tools, the policy and the tests")
    .option("--ci", "also check that a CI run has what it needs")
    .addOption(outputOption("text", "json"))
    .addOption(new Option("--permissions", "print what each command may read, write, reach and run").conflicts("ci"))
    .action((options) => act(async (host) => (await import("../commands/doctor.ts")).doctor(options, host)));
}
