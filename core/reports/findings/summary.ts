import { type Block, code, fields, leftOut, paragraph, section, table, toned } from "../../document/blocks.ts";
import { clipped, counted, grouped } from "../../document/wording.ts";
import { placeOf } from "../../problems/problem.ts";
import type { Report, ReportKind } from "../report.ts";
import { SEVERITIES } from "./finding.ts";
import { type FindingSources, gatherFindings, type Review } from "./gather.ts";

/** With these, the summary stays within what a pull request's comment may hold. */
const MOST_ROWS = 30;
const MESSAGE_LENGTH = 300;
const HEADINGS = { error: "Errors", warning: "Warnings", note: "Notes" };

export const reviewSummary: ReportKind<FindingSources> = {
  title: "Review summary",
  file: "review-summary",
  formats: ["md"],
  make: async (ports, sources) => summaryOf(await gatherFindings(ports, sources)),
};

export function summaryOf({ findings, counts, sources }: Review): Report {
  const groups = SEVERITIES.map((worst) => [worst, findings.filter(({ severity }) => severity === worst)] as const);
  const tally = groups.flatMap(([severity, { length }]) => length > 0 ? counted(length, severity) : []);
  const tests = counts ? `${grouped(counts.failed)} failed, ${grouped(counts.passed)} passed` : "No test results";
  const result = `${tests} · ${tally.join(", ") || "no finding"}`;
  const blocks = (): Block[] => [
    paragraph({ text: result, strong: true }),
    fields(sources),
    ...groups.flatMap(([severity, some]) =>
      section(HEADINGS[severity], [
        ...table(
          ["where", "what", "detail"],
          some.slice(0, MOST_ROWS).map(({ file, line, title, message }) => [
            code(placeOf({ file, line })),
            title,
            toned("muted", clipped(message.replace(/\s*\n\s*/g, " · "), MESSAGE_LENGTH)),
          ]),
        ),
        ...leftOut(some.length - MOST_ROWS, "the SARIF report"),
      ])
    ),
  ];
  return { result, blocks };
}
