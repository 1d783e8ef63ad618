import { type Command, InvalidArgumentError, Option } from "commander";
import { defineExplore } from "./explore.ts";
import { type Act, outputOption, refuseOptions, repeatable, sendTrafficOption, variableOption } from "./options.ts";

const FOCUS_OPTIONS = {
  logic: ["changedFrom"],
  auditor: ["prompt", "sendTraffic"],
  strength: ["env", "variables", "tag", "operationId", "parallel", "minScore"],
};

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
    .argument("[paths...]", "strength: test files or folders (default: tests)")
    .addOption(
      new Option(
        "--focus <focus>",
        "logic: which operations are covered; strength: which broken responses the tests catch; auditor: a model's review",
      )
        .choices(["logic", "strength", "auditor"]).default("logic"),
    )
    .option("--changed-from <ref>", "logic: also compare the spec with a git ref; then only a breaking change exits 1")
    .option("--env <name>", "strength: load variables from envs/NAME.env")
    .addOption(variableOption("strength: set a variable; repeatable"))
    .option("--tag <tag>", "strength: only tests with this tag; repeat for any of several", repeatable(String))
    .addOption(
      new Option("--operation-id <id>", "strength: only tests of this operation; repeatable")
        .argParser(repeatable(String)).conflicts("tag"),
    )
    .option("--parallel", "strength: run settings.parallel_workers files at once")
    .option("--min-score <percent>", "strength: exit 1 below this score, or if a test has none", parsePercent)
    .option("--prompt <text>", "auditor: what to look for")
    .addOption(sendTrafficOption())
    .addOption(outputOption("text", "md", "json"))
    .action((paths: string[], options, command: Command) => {
      for (const [focus, names] of Object.entries(FOCUS_OPTIONS)) {
        if (focus !== options.focus) refuseOptions(command, names, `--focus ${focus}`);
      }
      if (options.focus === "strength") {
        return act(async (host) => (await import("../commands/architect_strength.ts")).audit(paths, options, host));
      }
      if (paths.length > 0) command.error("error: paths need '--focus strength'");
      if (options.focus === "auditor") return act(async (host) => (await prompted()).audit(options, host));
      return act(async (host) => (await import("../commands/report_making.ts")).print("audit", options, host));
    });
  defineExplore(architect, act);
}

function previewOption(): Option {
  return new Option("--preview", "show what the model would change, and write no test");
}

/** An option that would do nothing is a mistake. */
function parsePercent(text: string): number {
  const percent = Number(/^\s*(\d+(?:\.\d+)?)\s*%?\s*$/.exec(text)?.[1]);
  // 0.8 is more likely meant as 80 than as a minimum that anything meets.
  if (percent === 0 || (percent >= 1 && percent <= 100)) return percent;
  throw new InvalidArgumentError("Give a percentage from 1 to 100, such as 80.");
}

function parseTag(text: string): string {
  if (/^[A-Za-z0-9][\w.:/-]*$/.test(text)) return text;
  throw new InvalidArgumentError("A tag holds letters, digits and _ . : / -.");
}
