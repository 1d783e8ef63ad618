import { type Block, paragraph, section, toned } from "../../core/document/blocks.ts";
import { counted } from "../../core/document/wording.ts";
import { type BuildPlan, planBuild } from "../../core/openapi/build.ts";
import { applyChanges, type Change } from "../../core/project/generated.ts";
import { diffLines, planFigures, planRemarks, redactedChange } from "../../core/openapi/build_document.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { ENV_EXAMPLE, GENERATED_FOLDER } from "../../core/project/layout.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";
import { firstRunStep } from "../reporters/first_run.ts";

interface BuildOptions {
  changedFrom?: string;
  tag?: string[];
  check?: boolean;
  force?: boolean;
  prune?: boolean;
  verbose?: boolean;
}

const MOST_LISTED = 20;

export async function build(options: BuildOptions, host: Host): Promise<number> {
  const files = new ProjectFiles(host.root);
  const output = new Output(Deno.stdout, host.shell);
  const plan = await planBuild({ ...options, tags: options.tag }, { ...host, files });
  if (host.signal.aborted) return 1;
  if (options.check) return check(plan, output, options);
  const isDue = ({ kind, isStale }: Change) =>
    kind === "edited" ? options.force : kind !== "obsolete" || (options.prune && isStale);
  const [due, kept] = [plan.changes.filter(isDue), plan.changes.filter((change) => !isDue(change))];
  applyChanges(files, due);

  const diffs = kept.filter(({ kind }) => kind === "edited").flatMap((change) =>
    section(
      `Kept ${change.path}, which was edited by hand. --force would change it so:`,
      diffLines(redactedChange(change)).map((spans) => paragraph(...spans)),
    )
  );
  const obsolete = kept.filter(({ kind }) => kind === "obsolete").map(({ path, isStale }) =>
    paragraph(path, toned("muted", isStale ? "" : "  edited by hand"))
  );
  const deleted = new Set(due.filter(({ kind }) => kind === "obsolete").map(({ path }) => path));
  const listed = due.filter(({ path }) => options.verbose || deleted.has(path));
  const warnings = plan.warnings.filter(({ file = "" }) => !deleted.has(file));
  const counts = [...Map.groupBy(due.filter(({ path }) => path !== ENV_EXAMPLE), outcomeOf)].map(([outcome, all]) =>
    `${counted(all.length, "file")} ${outcome}`
  );
  output.print(
    paragraph({ text: plan.spec, strong: true }, toned("muted", ` → ${GENERATED_FOLDER}/`)),
    ...listed.map((change) => paragraph(toned("muted", `  ${outcomeOf(change)}  `), change.path)),
    ...planRemarks({ ...plan, warnings }, Boolean(options.verbose)),
    ...diffs,
    ...section("The spec no longer gives these; --prune deletes those that were not edited", obsolete),
    paragraph(),
    planFigures(plan),
    paragraph(counts.length > 0 ? `${counts.join(", ")}.` : "No file needed writing."),
    ...nextStep(plan),
  );
  return 0;
}

function outcomeOf({ kind }: Change): string {
  return { new: "created", updated: "updated", edited: "replaced", obsolete: "deleted" }[kind];
}

function nextStep({ variables, changes }: BuildPlan): Block[] {
  if (!changes.some(({ kind }) => kind === "new")) return [];
  return [firstRunStep(["--tag", "generated"], variables, ENV_EXAMPLE)];
}

function check({ changes }: BuildPlan, output: Output, { verbose, tag = [] }: BuildOptions): number {
  const stale = changes.filter(({ isStale }) => isStale);
  const states = {
    new: "missing",
    updated: "out of date",
    edited: "edited, and the spec has changed since",
    obsolete: "no longer in the spec",
  };
  const rows = stale.slice(0, verbose ? Infinity : MOST_LISTED).map(({ path, kind }) => ({
    cells: [path, toned("muted", states[kind])],
  }));
  const verdict = stale.length === 0
    ? toned("good", "The generated tests are up to date.")
    : toned("bad", `Stale: ${counted(stale.length, "file")}. Run: entroping architect build --new${asOptions(tag)}`);
  output.print({ kind: "table", columns: ["", ""], rows }, paragraph(verdict), ...tagHint(stale));
  return stale.length === 0 ? 0 : 1;
}

/** A tag that every file would lose most likely came from --tag. */
function tagHint(stale: Change[]): Block[] {
  const tagsIn = (text = "") => new Set(/^# entroping: tags=(.*)/m.exec(text)?.[1]?.split(","));
  const [first, ...others] = stale.filter(({ kind, path }) => kind === "updated" && path !== ENV_EXAMPLE)
    .map(({ before, after }) => tagsIn(before).difference(tagsIn(after)));
  const lost = [...first ?? []].filter((tag) => others.every((tags) => tags.has(tag)));
  if (lost.length === 0) return [];
  return [
    paragraph(
      toned(
        "warn",
        `If they were built with${asOptions(lost)}, repeat that in every build and --check, or the tag is removed.`,
      ),
    ),
  ];
}

function asOptions(tags: string[]): string {
  return tags.map((tag) => ` --tag ${tag}`).join("");
}
