import { Command, CommanderError } from "commander";
import { visible } from "../core/document/visible.ts";
import manifest from "../deno.json" with { type: "json" };
import type { Host } from "../workers/host.ts";
import { Output } from "./output.ts";
import { defineArchitect } from "./usage/architect.ts";
import type { Act } from "./usage/options.ts";
import { definePolicy } from "./usage/policy.ts";
import { defineProject } from "./usage/project.ts";
import { defineReport } from "./usage/report.ts";
import { defineRun } from "./usage/run.ts";
import { defineTraffic } from "./usage/traffic.ts";

const USAGE_EXIT_CODE = 2;

export async function runProgram(host: Host): Promise<number> {
  let exitCode = 0;
  const stderr = new Output(Deno.stderr, host.shell);
  const program = defineProgram(async (perform) => void (exitCode = await perform(host)), stderr);
  try {
    await program.parseAsync(host.args.length > 0 ? host.args : ["--help"], { from: "user" });
    if (!Output.isDiskFull) return exitCode;
    stderr.write("error: cannot write the output: the disk is full\n");
    return exitCode || 1;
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

  for (const define of [defineRun, defineArchitect, defineTraffic, defineReport, definePolicy, defineProject]) {
    define(program, act);
  }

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
