import { type Command, InvalidArgumentError, Option } from "commander";
import { EXPLORATION_BUDGET } from "../../core/project/layout.ts";
import { type Act, sendTrafficOption, variableOption } from "./options.ts";

export function defineExplore(architect: Command, act: Act): void {
  architect.command("explore")
    .description("have a model hunt for bugs in a live API; exits 1 on a corroborated bug, or if it learned nothing")
    .requiredOption("--target <url>", "the API; no request goes anywhere else")
    .option("--env <name>", "load variables from envs/NAME.env")
    .addOption(variableOption())
    .option("--spec-text <text>", 'routes such as "GET /products/{id}", for an API without a spec')
    .option("--context <file>", "a text file in the project with background on the API")
    .addOption(
      new Option("--discover-only", "find the spec and stop; needs no model")
        .conflicts(["checkpoints", "sendTraffic"]),
    )
    .option(
      "--checkpoints <count>",
      "the most rounds of tests, hypothesis and review",
      countUpTo(100),
      EXPLORATION_BUDGET.checkpoints,
    )
    .option(
      "--requests <count>",
      "the most requests, with discovery, setup and reruns",
      countUpTo(10_000),
      EXPLORATION_BUDGET.requests,
    )
    .option("--allow-writes", "also send POST, PUT, PATCH and DELETE")
    .addOption(sendTrafficOption())
    .action((options) => act(async (host) => (await import("../commands/architect_explore.ts")).run(options, host)));
}

function countUpTo(most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a number from 1 to ${most}.`);
  };
}
