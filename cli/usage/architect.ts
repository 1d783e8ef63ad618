import { type Command, InvalidArgumentError, Option } from "commander";
import { type Act, outputOption, repeatable } from "./options.ts";

export function defineArchitect(program: Command, act: Act): void {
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
    .action((options) => act(async (host) => (await import("../commands/architect_build.ts")).build(options, host)));
  architect.command("audit")
    .description("show which operations the tests cover; exits 1 if one is uncovered or a reference is stale")
    .addOption(new Option("--focus <focus>", "what to audit").choices(["logic"]).default("logic"))
    .option("--changed-from <ref>", "also compare the spec with a git ref; then only a breaking change exits 1")
    .addOption(outputOption("text", "md", "json"))
    .action((options) =>
      act(async (host) => (await import("../commands/report_making.ts")).print("audit", options, host))
    );
}

function parseTag(text: string): string {
  if (/^[A-Za-z0-9][\w.:/-]*$/.test(text)) return text;
  throw new InvalidArgumentError("A tag holds letters, digits and _ . : / -.");
}
