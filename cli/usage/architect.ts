import { type Command, InvalidArgumentError, Option } from "commander";
import { type Act, outputOption, repeatable } from "./options.ts";

const FOCUS_OPTIONS = { logic: ["changedFrom"], auditor: ["prompt", "sendTraffic"] };

export function defineArchitect(program: Command, act: Act): void {
  const architect = program.command("architect").description(
    "write and audit tests, from the OpenAPI spec or with a model",
  );
  const prompted = () => import("../commands/architect_prompt.ts");
  architect.command("build")
    .description("generate tests from sources.spec, keeping files that were edited by hand; or from a prompt")
    .option("--new", "generate from the spec; this is the default")
    .option("--changed-from <ref>", "only the files that the spec's changes since a git ref affect")
    .option("--tag <tag>", "add this tag to every generated test; repeatable", repeatable(parseTag))
    .addOption(new Option("--check", "write nothing, and exit 1 if a file is stale").conflicts(["force", "prune"]))
    .option("--force", "replace files that were edited by hand too")
    .option("--prune", "delete unedited files that the spec no longer gives")
    .option("--verbose", "list every file, and every operation without a test")
    .addOption(
      new Option("--prompt <text>", "have a model write tests for this instead")
        .conflicts(["changedFrom", "check", "force", "prune"]),
    )
    .addOption(
      new Option("--agent <role>", "who answers the prompt (default: builder)").choices(["builder", "breaker"]),
    )
    .addOption(
      new Option("--strategy <strategy>", "merge: edit the tests that the prompt is about, and add no file")
        .choices(["merge"]).conflicts("tag"),
    )
    .addOption(previewOption())
    .addOption(sendTrafficOption())
    .action((options, command: Command) => {
      if (options.prompt !== undefined) return act(async (host) => (await prompted()).build(options, host));
      refuseOptions(command, ["agent", "strategy", "preview", "sendTraffic"], "--prompt");
      return act(async (host) => (await import("../commands/architect_build.ts")).build(options, host));
    });
  architect.command("refactor")
    .description("have a model change the Architect's own tests, and the managed blocks of yours")
    .requiredOption("--target <glob>", "a test, a folder or a glob; repeatable", repeatable(String))
    .requiredOption("--prompt <text>", "the change to make")
    .addOption(previewOption())
    .addOption(sendTrafficOption())
    .action((options) => act(async (host) => (await prompted()).refactor(options, host)));
  architect.command("audit")
    .description("show what the tests lack; exits 1 on an uncovered operation, a stale reference or an error finding")
    .addOption(
      new Option("--focus <focus>", "logic: which operations are covered; auditor: a model's review")
        .choices(["logic", "auditor"]).default("logic"),
    )
    .option("--changed-from <ref>", "logic: also compare the spec with a git ref; then only a breaking change exits 1")
    .option("--prompt <text>", "auditor: what to look for")
    .addOption(sendTrafficOption())
    .addOption(outputOption("text", "md", "json"))
    .action((options, command: Command) => {
      for (const [focus, names] of Object.entries(FOCUS_OPTIONS)) {
        if (focus !== options.focus) refuseOptions(command, names, `--focus ${focus}`);
      }
      if (options.focus === "auditor") return act(async (host) => (await prompted()).audit(options, host));
      return act(async (host) => (await import("../commands/report_making.ts")).print("audit", options, host));
    });
}

function previewOption(): Option {
  return new Option("--preview", "show what the model would change, and write no test");
}

export function sendTrafficOption(): Option {
  return new Option("--send-traffic", "let redacted traffic go to a model that is not on this machine");
}

/** An option that would do nothing is a mistake. */
function refuseOptions(command: Command, names: string[], needed: string): void {
  const given = command.options.find((it) =>
    names.includes(it.attributeName()) && command.getOptionValueSource(it.attributeName()) === "cli"
  );
  if (given) command.error(`error: '${given.long}' needs '${needed}'`);
}

function parseTag(text: string): string {
  if (/^[A-Za-z0-9][\w.:/-]*$/.test(text)) return text;
  throw new InvalidArgumentError("A tag holds letters, digits and _ . : / -.");
}
