// The asserts that would catch the surviving mutants, as changes to the tests.
import { type Block, code, paragraph, section, table, toned } from "../../document/blocks.ts";
import { counted } from "../../document/wording.ts";
import type { ProjectFiles } from "../../platform/project_files.ts";
import { ProblemError } from "../../problems/problem.ts";
import type { Change } from "../../project/generated.ts";
import { problemBlock } from "../../reports/problem_document.ts";
import { readAudits } from "./stored.ts";
import { changeForSuggestions } from "./suggestion.ts";

const MOST_LISTED = 200;

/** From the stored audits: for one operation, by its id, or for all. */
export function remediesFor(files: ProjectFiles, operation?: string): { changes: Change[]; remarks: Block[] } {
  const changes: Change[] = [];
  const remarks: Block[] = [];
  for (const [path, [first, ...otherRows]] of Map.groupBy(readAudits(files), ({ path }) => path)) {
    const isInEveryRow = (line: number, assert: string) =>
      otherRows.every(({ requests }) =>
        requests.some((it) => it.line === line && it.survivors.some((it) => it.assert === assert))
      );
    const survivors = first?.requests.filter((it) =>
      it.operation === (operation ?? it.operation)
    ).flatMap(({ line, survivors }) =>
      survivors.flatMap(({ assert, ...rest }) => assert && isInEveryRow(line, assert) ? { ...rest, line, assert } : [])
    ) ?? [];
    if (!first || survivors.length === 0) {
      continue;
    }
    try {
      changes.push(changeForSuggestions(files, first, survivors));
      const rows = survivors.map((
        { line, target, operators },
      ) => [toned("muted", `line ${line}`), code(target), operators.join(", ")]);
      remarks.push(...section(path, table(["", "", ""], rows)));
    } catch (error) {
      if (!(error instanceof ProblemError)) {
        throw error;
      }
      remarks.push(...error.problems.map((problem) =>
        problemBlock("note", problem)
      ));
    }
  }
  const lead = changes.length > 0
    ? `What ${counted(changes.length, "test")} would not notice:`
    : "No audit has a surviving mutant with an assert to add.";
  return { changes, remarks: [paragraph(lead), ...remarks.slice(0, MOST_LISTED)] };
}
