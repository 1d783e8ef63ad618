import { paragraph, toned } from "../../core/document/blocks.ts";
import { counted } from "../../core/document/wording.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { fixtureResultsDocument } from "../../core/policy/fixtures/test_document.ts";
import { supportedHurl } from "../../core/policy/offline/open_judge.ts";
import { testPack } from "../../core/policy/packs/self_test.ts";
import { vendorPack } from "../../core/policy/packs/vendor.ts";
import { ENFORCEMENTS } from "../../core/policy/schema.ts";
import { POLICY_FILE } from "../../core/project/layout.ts";
import { renderJson } from "../../core/reports/json.ts";
import { HEALTH_MARKS, problemBlock } from "../../core/reports/problem_document.ts";
import { BUILT_IN_PACKS } from "../../fixtures/packs/files.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";
import { printProblems } from "../print_error.ts";

export async function vendor(options: { pack: string; name?: string }, host: Host): Promise<number> {
  const { folder, imported, changed, gates, overriding } = await vendorPack(
    { ...options, cwd: host.cwd, builtIn: BUILT_IN_PACKS },
    { ...host, files: new ProjectFiles(host.root) },
  );
  const levels = ENFORCEMENTS.flatMap((level) => {
    const { length } = gates.filter(({ enforcement }) => enforcement === level);
    return length > 0 ? `${length} ${level}` : [];
  });
  new Output(Deno.stdout, host.shell).print(
    paragraph(
      changed ? `Vendored ${folder}, and ${POLICY_FILE} imports ${imported}.` : `${folder} is vendored already.`,
    ),
    paragraph(`It brings ${counted(gates.length, "gate")}${levels.length > 0 ? `: ${levels.join(", ")}` : ""}.`),
    ...overriding.map(({ id, source_path: file, line }) =>
      problemBlock("note", { file, line, message: `your own gate "${id}" replaces the pack's` })
    ),
    paragraph(toned("muted", `Read ${folder}/README.md, then: entroping run`)),
  );
  return 0;
}

export async function test({ pack, output: format }: { pack: string; output: string }, host: Host): Promise<number> {
  const hurl = await supportedHurl(host.hurl());
  const { report, problems, fixtures, sound } = await testPack({ pack, cwd: host.cwd, builtIn: BUILT_IN_PACKS }, hurl);
  const output = new Output(Deno.stdout, host.shell);
  if (format === "json") output.write(renderJson(report));
  else {
    const rows = report.checks.map(({ id, status, message }) => ({
      cells: status === "pass"
        ? [HEALTH_MARKS.ok, id, message]
        : [HEALTH_MARKS.error, id, message.startsWith("not checked") ? message : "see below"],
    }));
    const details = fixtures && fixtures.mismatches.length + fixtures.neverFailed.length + fixtures.notExercised.length;
    output.print({ kind: "table", columns: ["", "", ""], rows }, ...details ? fixtureResultsDocument(fixtures) : []);
    printProblems(fixtures?.mismatches.length ? problems.slice(0, -1) : problems, host.shell);
    if (sound) output.print(paragraph(toned("muted", `Next: entroping config vendor-policy-pack --pack ${pack}`)));
  }
  return sound ? 0 : 1;
}
