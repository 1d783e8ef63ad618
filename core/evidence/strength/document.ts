import { type Block, code, leftOut, paragraph, section, type Span, table, toned } from "../../document/blocks.ts";
import { counted, grouped, someOf } from "../../document/wording.ts";
import type { Report } from "../../reports/report.ts";
import { type StrengthReport, type Tally, weakestFirst } from "./report.ts";
import type { AuditedRequest, AuditedTest, Operator } from "./stored.ts";

/** How many of each are shown. */
const LIMITS = { text: { rows: 10, requests: 5, asserts: 8 }, md: { rows: 200, requests: 50, asserts: 30 } };
const REST = "--output json";
const MISSED: Record<Operator, string> = {
  status: "another status",
  drop: "dropped",
  type: "another type",
  value: "another value",
  null: "null",
  empty: "emptied",
};

export function strengthDocument(model: StrengthReport, form: keyof typeof LIMITS = "text"): Report {
  const { summary, tests, operations } = model;
  const limits = LIMITS[form];
  const result = resultOf(model);
  const limited = (columns: string[], rows: Span[][]) => [
    ...table(columns, rows.slice(0, limits.rows)),
    ...leftOut(rows.length - limits.rows, REST),
  ];
  const blocks = () => {
    const scored = tests.filter((test) => !test.unscored).sort(weakestFirst);
    const unscored = tests.filter((test) => test.unscored);
    const missing = tests.flatMap((test) => test.requests.map((request) => ({ test, request })))
      .filter(({ request }) => request.survivors.length > 0).sort((a, b) => missedIn(b.request) - missedIn(a.request));
    const first = missing.find(({ request }) => request.survivors.some(({ assert }) => assert));
    const next = unscored[0]
      ? ["Next: see why a test has no score, with ", code(`entroping run ${unscored[0].path}`)]
      : first && [`Next: add the asserts to ${first.test.path}:${first.request.line}, then audit it again.`];
    return [
      ...section("Tests", limited(["Score", "Caught", "Test"], scored.map((it) => [...cellsOf(it), nameOf(it)]))),
      ...section(
        "Operations",
        limited(["Score", "Caught", "Operation"], operations.map((it) => [...cellsOf(it), it.operation])),
      ),
      ...section("Survivors, and the asserts that catch them", [
        ...missing.slice(0, limits.requests).flatMap(({ test, request }) => survivorsIn(test, request, limits.asserts)),
        ...leftOut(missing.length - limits.requests, REST),
      ]),
      ...section("Not counted", table(["Places", "Reason", "Such as"], exclusionsIn(tests))),
      ...section("Not scored", limited(["Test", "Reason"], unscored.map((it) => [nameOf(it), it.unscored ?? ""]))),
      paragraph(),
      paragraph(toned(model.status === "failed" ? "bad" : summary.caught < summary.mutants ? "warn" : "good", result)),
      ...next ? [paragraph(...next)] : [],
    ];
  };
  return { result, blocks, model, fails: model.status === "failed" };
}

function resultOf({ summary, min_score, status }: StrengthReport): string {
  const { score, caught, mutants, scored_tests, unscored_tests } = summary;
  if (score === null) return "No test could be scored.";
  const lack = unscored_tests > 0 ? ` ${counted(unscored_tests, "test")} could not be scored.` : "";
  const verdict = status === "passed" ? "is met" : score < Number(min_score) ? "is not met" : "needs every test scored";
  return `Assertion strength ${score}%: ${counted(scored_tests, "test")} caught ${grouped(caught)} of ` +
    `${counted(mutants, "mutant")}.${lack}${min_score === null ? "" : ` The minimum of ${min_score}% ${verdict}.`}`;
}

function nameOf({ path, row }: AuditedTest, line?: number): string {
  return `${path}${line ? `:${line}` : ""}${row ? ` [row ${row}]` : ""}`;
}

function cellsOf({ score, caught, mutants }: Tally): Span[] {
  return [`${Math.floor(score ?? 0)}%`, `${grouped(caught)} of ${grouped(mutants)}`];
}

function missedIn({ mutants, caught }: AuditedRequest): number {
  return mutants - caught;
}

/** The asserts are ready to paste, each with what it catches as its comment. */
function survivorsIn(test: AuditedTest, request: AuditedRequest, most: number): Block[] {
  const lines = [...Map.groupBy(request.survivors, ({ assert }) => assert)].map(([assert, survivors]) => {
    const missed = survivors.map(({ target, operators }) =>
      `${survivors.length > 1 || !assert ? `${target}: ` : ""}${operators.map((it) => MISSED[it]).join(", ")}`
    ).join("; ");
    return assert ? `${assert}  # ${missed}` : `# No one assert holds for every row and run: ${missed}`;
  });
  return [
    paragraph(nameOf(test, request.line), toned("muted", `  ${request.method} ${request.path}`)),
    { kind: "listing", language: "text", text: lines.slice(0, most).join("\n") },
    ...leftOut(lines.length - most, REST),
  ];
}

function exclusionsIn(tests: AuditedTest[]): Span[][] {
  const all = tests.flatMap(({ requests }) => requests.flatMap(({ excluded }) => excluded));
  return [...Map.groupBy(all, ({ reason }) => reason)].map(([reason, alike]) => {
    const targets = alike.flatMap(({ targets }) => targets);
    return [grouped(targets.length), reason, someOf([...new Set(targets)], 2)];
  });
}
