import { type Block, fields, paragraph, section, toned } from "../../core/document/blocks.ts";
import { counted, grouped, someOf } from "../../core/document/wording.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { ProblemError } from "../../core/problems/problem.ts";
import { problemBlock } from "../../core/reports/problem_document.ts";
import { rowLine } from "../../core/traffic/capture_document.ts";
import { type FreezePlan, type FreezeRequest, planFreeze, writeFreeze } from "../../core/traffic/freeze/freeze.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";
import { firstRunStep } from "../reporters/first_run.ts";

const MOST_LISTED = 30;

export async function freeze(
  options: FreezeRequest & { force?: boolean; dryRun?: boolean },
  host: Host,
): Promise<number> {
  const files = new ProjectFiles(host.root);
  const plan = await planFreeze(options, { ...host, files });
  if (host.signal.aborted) return 1;
  const edited = plan.changes.filter(({ kind }) => kind === "edited");
  if (edited.length > 0 && !options.force && !options.dryRun) {
    const message = `${someOf(edited.map(({ path }) => path), 3)} is not as freeze wrote it, so nothing was written`;
    throw new ProblemError({ message, hint: "Choose another --name, or replace it with --force." });
  }
  if (!options.dryRun) writeFreeze(files, plan);
  const { session, rows, paths, warnings, variables, loosened } = plan;
  const hidden = warnings.length - MOST_LISTED;
  new Output(Deno.stdout, host.shell).print(
    paragraph({ text: `Session ${session}`, strong: true }, toned("muted", ` · ${counted(rows.length, "exchange")}`)),
    ...options.dryRun ? preview(plan, Boolean(options.golden)) : [],
    ...[...warnings.slice(0, MOST_LISTED), ...hidden > 0 ? [`and ${grouped(hidden)} more`] : []].map((message) =>
      problemBlock("warning", { message })
    ),
    paragraph(),
    ...loosened
      ? [
        paragraph(
          toned("good", "The replay passed."),
          loosened.length > 0
            ? ` Only the type is now asserted of: ${someOf(loosened.map((it) => it.slice(10, -1)), 8)}`
            : "",
        ),
      ]
      : [],
    paragraph(`${options.dryRun ? "Would write" : "Wrote"} ${someOf(paths, 2)}, and ${plan.approval[0]}`),
    ...options.dryRun || options.mock ? [] : [firstRunStep(paths.slice(0, 1), variables, paths[1])],
  );
  return 0;
}

/** It shows no query, header or body. */
function preview({ rows, redactions }: FreezePlan, golden: boolean): Block[] {
  const more = rows.length > MOST_LISTED
    ? [paragraph(toned("muted", `… and ${grouped(rows.length - MOST_LISTED)} more`))]
    : [];
  return [
    ...section("Exchanges", [...rows.slice(0, MOST_LISTED).map((row) => paragraph(...rowLine(row))), ...more]),
    paragraph(),
    fields([["golden", golden ? "yes" : "no"], [
      "redacted",
      redactions.map(({ label, count }) => `${label}: ${grouped(count)}`).join("\n") || "nothing",
    ]]),
  ];
}
