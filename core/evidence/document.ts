// The map as blocks: whole, or in the parts that a pane shows.
import {
  type Block,
  code,
  fields,
  leftOut,
  paragraph,
  section,
  type Span,
  table,
  type Tone,
  toned,
} from "../document/blocks.ts";
import { counted, elapsed, grouped, moment, someOf } from "../document/wording.ts";
import { routeOf } from "../openapi/spec.ts";
import { problemBlock } from "../reports/problem_document.ts";
import { type Cell, type EvidenceMap, type OperationEvidence, type Proof, type Status, STATUSES } from "./schema.ts";

const MOST_LISTED = 20;
const REST = "--output json";

export const LOOKS: Record<Status, { word: string; mark: string; tone: Tone }> = {
  pass: { word: "PASS", mark: "✓", tone: "good" },
  fail: { word: "FAIL", mark: "✗", tone: "bad" },
  not_exercised: { word: "NOT EXERCISED", mark: "○", tone: "warn" },
  blocked: { word: "blocked", mark: "■", tone: "muted" },
};

const HEADS: Record<string, string> = {
  happy_path: "happy",
  contract: "contract",
  auth: "auth",
  bad_input: "input",
  strength: "asserts",
};

export function evidenceDocument(map: EvidenceMap): Block[] {
  const facts = [`environment ${map.environment}`, map.spec, map.base_ref && `changes since ${map.base_ref} first`];
  return [
    paragraph({ text: map.project, strong: true }, toned("muted", ` · ${facts.filter(Boolean).join(" · ")}`)),
    paragraph(),
    ...gridBlocks(map),
    ...section("Failing", failures(map)),
    ...section("Not exercised", gaps(map, "not_exercised")),
    ...section("Blocked", gaps(map, "blocked")),
    ...changes(map),
    ...map.notes.map((note) => problemBlock("note", note)),
    paragraph(),
    ...deepening(map),
    countsBlock(map),
    ...nextBlocks(map),
  ];
}

export function countLine({ summary }: EvidenceMap): string {
  const counts = STATUSES.map((status) => `${grouped(summary[status])} ${LOOKS[status].word}`);
  return [counted(summary.operations, "operation"), ...counts].join(" · ");
}

export function countsBlock({ summary }: EvidenceMap): Block {
  const figures = STATUSES.map((status) => {
    const { word, tone } = LOOKS[status];
    return { value: grouped(summary[status]), label: word, tone: summary[status] > 0 ? tone : "muted" };
  });
  const label = summary.operations === 1 ? "operation" : "operations";
  return { kind: "figures", figures: [{ value: grouped(summary.operations), label }, ...figures] };
}

/** Gates go by number, to keep the columns narrow. */
export function headsOf({ properties }: EvidenceMap): string[] {
  let gates = 0;
  return properties.map(({ id }) => id.startsWith("gate:") ? `G${++gates}` : HEADS[id] ?? id.replace(/^\w+:/, ""));
}

export function gridKey(): Block {
  const looks = STATUSES.map((status) => LOOKS[status]);
  const key = looks.flatMap(({ tone, mark, word }) => [toned(tone, mark), toned("muted", ` ${word}  `)]);
  return paragraph(...key, toned("muted", "empty: does not apply"));
}

/** The heat map and its key. */
export function gridBlocks(map: EvidenceMap): Block[] {
  const { properties, operations } = map;
  if (operations.length === 0) return [];
  const gates = properties.filter(({ id }) => id.startsWith("gate:"));
  const rows = operations.map((operation) => {
    const marks = properties.map(({ id }): Span => {
      const status = operation.cells.find(({ property }) => property === id)?.status;
      return status ? toned(LOOKS[status].tone, LOOKS[status].mark) : "";
    });
    const remark = operation.changed ? " (changed)" : operation.origin === "spec" ? "" : ` (${operation.origin})`;
    return { cells: [routeOf(operation) + remark, ...marks] };
  });
  return [
    { kind: "table", columns: ["Operation", ...headsOf(map)], rows, isHeatMap: true },
    paragraph(),
    gridKey(),
    ...gates.length > 0
      ? [paragraph(toned("muted", gates.map(({ label }, at) => `G${at + 1} ${label}`).join(" · ")))]
      : [],
  ];
}

/** One cell, with the tests and lines that showed it. */
export function cellBlocks(map: EvidenceMap, operation: OperationEvidence, cell: Cell): Block[] {
  const { status, property, reason, remedy, proofs, proof_count } = cell;
  const lines = proofs.flatMap((proof) => {
    const look = proof.stale || proof.result === "unjudged" ? undefined : LOOKS[proof.result];
    const said = proof.stale ? `out of date: ${proof.stale}` : proof.detail;
    const mark = look ? toned(look.tone, look.mark) : toned("muted", "–");
    return [paragraph(mark, ` ${placeOf(proof)}  `, toned("muted", moment(proof.at))), fields([["", said]])];
  });
  return [
    paragraph(statusSpan(status), " ", { text: routeOf(operation), strong: true }, ` · ${labelOf(map, property)}`),
    fields([["why", status === "fail" ? undefined : reason], ["next", remedy]]),
    ...lines,
    ...proof_count > proofs.length
      ? [paragraph(toned("muted", `… and ${counted(proof_count - proofs.length, "more request")}.`))]
      : [],
  ];
}

export function nextBlocks({ next, summary: { operations, fail, not_exercised, blocked } }: EvidenceMap): Block[] {
  if (next) return [paragraph(toned("muted", next.reason)), paragraph("Next: ", code(next.command))];
  if (operations === 0) return [paragraph("No operation is known. Add a test, or name a spec in the policy.")];
  if (not_exercised > 0) return [paragraph("No command would close a gap. Each says what it needs.")];
  if (blocked > 0 && fail > 0) return [paragraph("Mend what fails. The gaps that are left are blocked.")];
  if (blocked > 0) return [paragraph("Only blocked cells remain. Each says what would unblock it.")];
  return [paragraph(fail > 0 ? "No gap is left. Mend what fails." : toned("good", "No gap is left."))];
}

export function labelOf({ properties }: EvidenceMap, property: string): string {
  return properties.find(({ id }) => id === property)?.label ?? property;
}

function statusSpan(status: Status): Span {
  return toned(LOOKS[status].tone, LOOKS[status].word);
}

function placeOf({ test, line, row }: Proof): string {
  return test === undefined
    ? "a request without credentials"
    : `${test}${line ? `:${line}` : ""}${row ? ` [row ${row}]` : ""}`;
}

function cellsWith({ operations }: EvidenceMap, status: Status) {
  return operations.flatMap((operation) =>
    operation.cells.filter((it) => it.status === status).map((cell) => ({ operation, cell }))
  );
}

function failures(map: EvidenceMap): Block[] {
  const all = cellsWith(map, "fail");
  const blocks = all.slice(0, MOST_LISTED).flatMap((
    { operation, cell: { property, proofs: [proof], reason, remedy } },
  ) => [
    paragraph(
      toned("bad", `${routeOf(operation)} · ${labelOf(map, property)}`),
      toned("muted", ` · ${proof && placeOf(proof)}`),
    ),
    paragraph(`  ${reason}`),
    paragraph(toned("muted", `  Once it is mended: ${remedy}`)),
  ]);
  return [...blocks, ...leftOut(all.length - MOST_LISTED, REST)];
}

/** Each reason once. A command that would close a gap is left to the next step. */
function gaps(map: EvidenceMap, status: Status): Block[] {
  const groups = [...Map.groupBy(cellsWith(map, status), ({ cell }) => cell.reason)].sort(([, a], [, b]) =>
    b.length - a.length
  );
  const blocks = groups.slice(0, MOST_LISTED).flatMap(([reason, all]) => {
    const routes = [...new Set(all.map(({ operation }) => routeOf(operation)))];
    const labels = [...new Set(all.map(({ cell }) => labelOf(map, cell.property)))];
    const remedy = all[0]?.cell.remedy ?? "";
    return [
      paragraph(`${counted(all.length, "cell")}: ${reason}`),
      paragraph(toned("muted", `  ${someOf(labels, 3)} · ${someOf(routes, 3)}`)),
      ...remedy.startsWith("entroping ") ? [] : [paragraph(toned("accent", `  ${remedy}`))],
    ];
  });
  return [...blocks, ...leftOut(groups.length - MOST_LISTED, REST)];
}

function changes(map: EvidenceMap): Block[] {
  if (!map.changes) return [];
  const { since, cells } = map.changes;
  const kindOf = ({ before, after }: typeof cells[number]) => !before ? "new" : !after ? "removed" : "changed";
  const counts = ["new", "removed", "changed"].map((kind) =>
    `${grouped(cells.filter((it) => kindOf(it) === kind).length)} ${kind}`
  );
  const worstFirst = cells.toSorted((a, b) =>
    Number(b.after === "fail") - Number(a.after === "fail") || Number(b.before === "pass") - Number(a.before === "pass")
  );
  const rows = worstFirst.slice(0, MOST_LISTED).map(({ operation, property, before, after }) => [
    operation,
    labelOf(map, property),
    before ? statusSpan(before) : "new",
    after ? statusSpan(after) : "removed",
  ]);
  return section(`Since the map saved on ${moment(since)}`, [
    paragraph(counts.join(" · ")),
    ...table(["Operation", "Property", "Was", "Is"], rows),
    ...leftOut(cells.length - MOST_LISTED, REST),
  ]);
}

function deepening({ deepening }: EvidenceMap): Block[] {
  if (!deepening) return [];
  const { experiment, outcome, closed, duration_ms } = deepening;
  if (outcome === "nothing_to_run") {
    const said = experiment
      ? `Nothing was sent: no cell suits the ${experiment} experiment.`
      : "Nothing was sent: no read-only experiment would close a gap. --experiment repeats one.";
    return [paragraph(toned("warn", said))];
  }
  const ending = outcome === "finished" ? `took ${elapsed(duration_ms)}` : "was ended at its time limit";
  return [paragraph(`The ${experiment} experiment ${ending}, and closed ${counted(closed, "gap")}.`)];
}
