import { type Command, Option } from "commander";
import { FIXTURES_FOLDER, PACKS_FOLDER, ROLES } from "../../core/project/layout.ts";
import { type Act, outputOption, variableOption, withFilters } from "./options.ts";

export function definePolicy(program: Command, act: Act): void {
  const policy = program.command("policy").description("test the policy itself, offline");
  const policyCommands = () => import("../commands/policy.ts");
  const candidate = () => new Option("--policy <file>", "judge by this file's gates instead of the project's");
  policy.command("test")
    .description("replay fixtures against the policy, and show each verdict that moved")
    .argument("[path]", `a fixture, or a folder of them (default: ${FIXTURES_FOLDER}/)`)
    .addOption(candidate())
    .action((path: string | undefined, options) =>
      act(async (host) => (await policyCommands()).test({ ...options, path }, host))
    );
  withFilters(policy.command("record"), "the latest")
    .description("write redacted fixtures from a recorded session: one for each route, status and outcome")
    .option("--output <dir>", `where to write them (default: ${FIXTURES_FOLDER}/)`)
    .option("--force", "replace the fixtures that have the same names")
    .action((options) => act(async (host) => (await policyCommands()).record(options, host)));
  withFilters(policy.command("check-traffic"), "the latest")
    .description("judge a recorded session, to see what a gate would break before it is turned on")
    .addOption(candidate())
    .addOption(new Option("--gate <assert>", "judge by this one block gate instead").conflicts("policy"))
    .option("--condition <condition>", "the requests that --gate applies to (default: true)")
    .addOption(variableOption("set a variable that a gate uses; repeatable"))
    .action((options, command: Command) => {
      if (options.condition !== undefined && options.gate === undefined) {
        command.error("error: --condition needs --gate");
      }
      return act(async (host) => (await policyCommands()).checkTraffic(options, host));
    });

  const config = program.command("config").description("inspect and maintain the policy");
  const configCommands = () => import("../commands/config.ts");
  config.command("list")
    .description("show the effective policy, and where each gate comes from")
    .action(() => act(async (host) => (await configCommands()).list(host)));
  config.command("set")
    .description("choose an agent's model, and write its persona if it has none")
    .addOption(new Option("--agent <role>", "the agent").choices(ROLES).makeOptionMandatory())
    .requiredOption("--model <model>", "PROVIDER/MODEL, with ollama, openai, anthropic, gemini or deepseek")
    .option("--api-base <url>", "the address of another server")
    .option("--api-key-env <name>", "the environment variable that holds that server's key")
    .action((options) => act(async (host) => (await import("../commands/config_set.ts")).set(options, host)));
  config.command("update-imports")
    .description("fetch remote imports again and pin what they now hold")
    .action(() => act(async (host) => (await configCommands()).updateImports(host)));
  config.command("schema")
    .description("print the JSON Schema of qanstitution.yaml")
    .action(() => act(async (host) => (await configCommands()).schema(host)));

  const packCommands = () => import("../commands/config_packs.ts");
  const pack = ["--pack <path>", "the pack's folder, or the name of a built-in pack: api-security"] as const;
  config.command("vendor-policy-pack")
    .description(`check a policy pack, copy it to ${PACKS_FOLDER}/ and import it`)
    .requiredOption(...pack)
    .option("--name <dir>", "the copy's name (default: that of the pack's folder)")
    .action((options) => act(async (host) => (await packCommands()).vendor(options, host)));
  config.command("test-policy-pack")
    .description("check a policy pack and run its fixtures; changes nothing")
    .requiredOption(...pack)
    .addOption(outputOption("text", "json"))
    .action((options) => act(async (host) => (await packCommands()).test(options, host)));
}
