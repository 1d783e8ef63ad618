import { type Block, type Inline, paragraph, type Span, table, toned } from "../../../core/document/blocks.ts";
import {
  cellBlocks,
  countsBlock,
  gridKey,
  headsOf,
  labelOf,
  LOOKS,
  nextBlocks,
} from "../../../core/evidence/document.ts";
import type { Cell, EvidenceMap, OperationEvidence } from "../../../core/evidence/schema.ts";
import { routeOf } from "../../../core/openapi/spec.ts";
import { problemBlock } from "../../../core/reports/problem_document.ts";
import { editBinding, openBinding, rerunBinding, sendingBinding } from "../../actions.ts";
import type { Binding } from "../../keymap.ts";
import { filterFor, listPage, type Route } from "../../page.ts";
import type { Session } from "../../session.ts";
import { memoized } from "../../state/memo.ts";
import { reviewPage } from "../architect/review.ts";
import { architectBinding } from "../architect/work.ts";
import { awaited } from "../empty.ts";

const TITLE: Span = { text: "Evidence", strong: true };

export function lookUpEvidence(session: Session) {
  const { env, variables } = session.state.options;
  return session.lookups.get(`evidence ${env}`, (engine) => engine.evidence({ env, variables }));
}

const markOf = (cell?: Cell): Span => cell ? toned(LOOKS[cell.status].tone, LOOKS[cell.status].mark) : " ";

/** The whole map comes first, as a row of its own that heads the columns. */
const rowsOf = memoized(
  ({ operations }: EvidenceMap, filter: string, gapsOnly: boolean): (OperationEvidence | null)[] => {
    const matches = filterFor(filter);
    const isOpen = ({ cells }: OperationEvidence) =>
      cells.some(({ status }) => status === "fail" || status === "not_exercised");
    return [null, ...operations.filter((it) => (!gapsOnly || isOpen(it)) && matches(`${routeOf(it)} ${it.id}`))];
  },
);

export const evidencePage: Route = (_, view, session) => {
  const found = lookUpEvidence(session);
  if (!found?.value) return { title: [TITLE], side: awaited(found), bindings: [] };
  const { value: map } = found;
  const marks = (operation: OperationEvidence): Inline =>
    map.properties.flatMap(({ id }) => [" ", markOf(operation.cells.find(({ property }) => property === id))]);
  return listPage(view, {
    title: [TITLE, toned("muted", ` ${map.environment}`)],
    items: rowsOf(map, view.filter, view.failuresOnly),
    keyOf: (operation) => operation ? routeOf(operation) : "",
    rowOf: (operation) =>
      operation ? { left: [`${operation.method.padEnd(6)} ${operation.path}`], right: marks(operation) } : {
        left: [{ text: "All operations", strong: true }],
        right: [toned("muted", initialsOf(map).map((it) => ` ${it}`).join(""))],
      },
    detailOf: (operation) =>
      operation
        ? {
          title: routeOf(operation),
          blocks: table(
            ["", "", ""],
            operation.cells.map((
              cell,
            ) => [markOf(cell), labelOf(map, cell.property), toned("muted", cell.reason ?? "")]),
          ),
        }
        : { title: "All operations", blocks: summaryBlocks(map) },
    bindingsOf: (operation) => [
      ...operation ? [openBinding(session, "Open its cells", cellsPage(routeOf(operation)))] : [],
      ...mapBindings(session, map, operation?.id),
    ],
    narrows: { failures: true },
    empty: [],
  });
};

/** One character for each column. */
function initialsOf(map: EvidenceMap): string[] {
  return headsOf(map).map((head) =>
    /^G\d/.test(head) ? head.slice(-1) : head === "asserts" ? "S" : head.charAt(0).toUpperCase()
  );
}

function summaryBlocks(map: EvidenceMap): Block[] {
  const columns = initialsOf(map).map((initial, at) => [toned("accent", initial), map.properties[at]?.label ?? ""]);
  return [
    countsBlock(map),
    ...nextBlocks(map),
    paragraph(),
    gridKey(),
    ...table(["", ""], columns),
    ...map.notes.map((note) => problemBlock("note", note)),
  ];
}

function mapBindings(session: Session, { next }: EvidenceMap, operation?: string): Binding[] {
  const { env, variables, parallel } = session.state.options;
  const review = (isFresh: boolean) => () => {
    session.architect.propose({ from: "survivors", operation, isFresh, run: { env, variables, parallel } });
    session.dispatch({ kind: "open", route: reviewPage });
  };
  const auditing = architectBinding(
    session,
    { keys: ["S"], label: "Run all tests, and audit their assertion strength", hint: "audit asserts" },
    review(true),
  );
  return [
    architectBinding(
      session,
      { keys: ["s"], label: "Review asserts for the surviving mutants", hint: "survivors" },
      review(false),
    ),
    sendingBinding(session, auditing),
    {
      keys: ["y"],
      label: "Copy the next command",
      hint: "copy next",
      group: "action",
      disabled: !next && "No command would close a gap.",
      act: () => session.copy("the next command", next?.command ?? ""),
    },
  ];
}

function cellsPage(route: string): Route {
  return (_, view, session) => {
    const map = lookUpEvidence(session)?.value;
    const operation = map?.operations.find((it) => routeOf(it) === route);
    const title = [toned("muted", "Evidence › "), { text: route, strong: true }];
    if (!map || !operation) {
      return { title, side: [paragraph("This operation is no longer in the map.")], bindings: [] };
    }
    return listPage(view, {
      title,
      items: operation.cells,
      isFirst: ({ status }) => status === "fail",
      keyOf: ({ property }) => property,
      rowOf: (cell) => ({
        left: [markOf(cell), ` ${labelOf(map, cell.property)}`],
        right: [toned("muted", LOOKS[cell.status].word)],
      }),
      detailOf: (cell) => ({ title: labelOf(map, cell.property), blocks: cellBlocks(map, operation, cell) }),
      bindingsOf({ proofs }) {
        const { test, line } = proofs.find(({ test }) => test) ?? {};
        const paths = () => proofs.flatMap(({ test }) => test ?? []);
        return [
          ...test
            ? [editBinding(session, test, line), rerunBinding(session, "Run the tests that show this", paths)]
            : [],
          ...mapBindings(session, map, operation.id),
        ];
      },
      empty: [paragraph("No property applies to it.")],
    });
  };
}
