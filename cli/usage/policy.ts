import type { Command } from "commander";
import type { Act } from "./options.ts";

export function definePolicy(program: Command, act: Act): void {
  const config = program.command("config").description("inspect and maintain the policy");
  const configCommands = () => import("../commands/config.ts");
  config.command("list")
    .description("show the effective policy, and where each gate comes from")
    .action(() => act(async (host) => (await configCommands()).list(host)));
  config.command("update-imports")
    .description("fetch remote imports again and pin what they now hold")
    .action(() => act(async (host) => (await configCommands()).updateImports(host)));
  config.command("schema")
    .description("print the JSON Schema of qanstitution.yaml")
    .action(() => act(async (host) => (await configCommands()).schema(host)));
}
