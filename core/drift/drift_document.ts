import { type Block, paragraph, toned } from "../document/blocks.ts";
import { counted } from "../document/wording.ts";
import { placeOf } from "../problems/problem.ts";
import type { DriftFinding, DriftReport } from "./formats.ts";

export const DRIFT_MARKS = { error: toned("bad", "✗"), warning: toned("warn", "!"), info: toned("muted", "·") };

/** The gravest findings first, and at most `most`. */
export function driftDocument({ summary, findings }: DriftReport, most = Infinity): Block[] {
  const sorted = Object.keys(DRIFT_MARKS).flatMap((severity) => findings.filter((it) => it.severity === severity));
  const lines = sorted.slice(0, most).map(findingLine);
  if (sorted.length > most) {
    lines.push(paragraph(toned("muted", `… and ${counted(sorted.length - most, "more finding")}.`)));
  }
  const compared = summary.current_tests - findings.filter(({ kind }) => kind === "new_current_test").length;
  const verdict = summary.missing_baseline || compared + summary.drifted === 0
    ? toned("warn", "Nothing was compared.")
    : summary.drifted > 0
    ? toned("bad", `${counted(summary.drifted, "difference")} from the baseline.`)
    : toned("good", `No drift from the baseline, in ${counted(compared, "test")}.`);
  return [...lines, paragraph(verdict)];
}

/** Nothing for a finding about the whole run or a dependency. */
export function testOf({ path }: DriftFinding): string | undefined {
  return path === "*" || path.startsWith("dependency:") ? undefined : path;
}

function findingLine(finding: DriftFinding): Block {
  const place = placeOf({ file: testOf(finding), line: finding.line });
  return paragraph(DRIFT_MARKS[finding.severity], " ", toned("accent", place && `${place}  `), finding.message);
}
