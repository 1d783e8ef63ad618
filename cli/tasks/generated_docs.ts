import type { Command } from "commander";
import * as z from "zod/mini";
import { policyJsonSchema } from "../../core/policy/json_schema.ts";
import { renderJson } from "../../core/reports/json.ts";
import { defineProgram } from "../program.ts";
import { PUBLISHED_SCHEMAS } from "./published_schemas.ts";

const INTRODUCTION = `# Commands

Generated from the command definitions by \`./dev docs\`.

Every command but \`init\` and \`demo\` acts on the nearest folder, from the current one upwards, that holds a
\`qanstitution.yaml\`. \`--debug\` adds a stack trace to an error. \`NO_COLOR\` turns colour off and \`FORCE_COLOR\` on.

| Exit code | Meaning |
| --- | --- |
| 0 | Passed |
| 1 | Failed, could not run, or selected no test (unless \`--changed-from\` or a shard left none) |
| 2 | Wrong usage |
| 129, 130, 143 | Ended by SIGHUP, Ctrl-C or SIGTERM |
`;

export function generatedDocs(): [path: string, text: string][] {
  const program = defineProgram(() => Promise.resolve());
  return [
    ["docs/cli.md", [INTRODUCTION, ...sectionsOf(program)].join("\n")],
    ["docs/qanstitution.schema.json", policyJsonSchema()],
    ...Object.entries(PUBLISHED_SCHEMAS).map(([name, schema]): [string, string] => [
      `docs/schemas/${name}.schema.json`,
      renderJson({
        title: name,
        ...z.toJSONSchema(schema, { target: "draft-7", io: name.startsWith("policy-fixture") ? "input" : "output" }),
      }),
    ]),
  ];
}

function sectionsOf(parent: Command): string[] {
  const help = parent.createHelp();
  return help.visibleCommands(parent).filter((command) => command.name() !== "help").flatMap((command) => {
    if (command.commands.length > 0) return sectionsOf(command);
    const rows = [
      ...help.visibleArguments(command).map((it) => [it.name(), help.argumentDescription(it)]),
      ...command.options.map((it) => [it.flags, help.optionDescription(it)]),
    ].map(([term, meaning]) => `| \`${term}\` | ${meaning} |\n`);
    const table = rows.length > 0 ? `\n| Argument | Meaning |\n| --- | --- |\n${rows.join("")}` : "";
    const description = command.description().replace(/^./, (first) => first.toUpperCase());
    return `## \`${help.commandUsage(command)}\`\n\n${description}.\n${table}`;
  });
}
