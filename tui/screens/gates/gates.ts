import { type Block, code, fields, type Inline, paragraph, section, toned } from "../../../core/document/blocks.ts";
import { grouped } from "../../../core/document/wording.ts";
import type { GateInfo } from "../../../core/policy/gate.ts";
import type { Waiver } from "../../../core/policy/schema.ts";
import { POLICY_FILE } from "../../../core/project/layout.ts";
import { originOf, waiverBlock } from "../../../core/reports/policy_document.ts";
import { problemBlock } from "../../../core/reports/problem_document.ts";
import { outcomeMark, outcomeSpan } from "../../../core/reports/run_summary.ts";
import { OUTCOMES } from "../../../core/run/result.ts";
import { countOutcomes, type OutcomeCounts } from "../../../core/run/state.ts";
import { editBinding, openBinding } from "../../actions.ts";
import { widthOf } from "../../components/text.ts";
import { advice, filterFor, listPage, type Route } from "../../page.ts";
import type { Session } from "../../session.ts";
import { memoized } from "../../state/memo.ts";
import type { Project } from "../../state/project.ts";
import { runAdvice } from "../empty.ts";
import { occurrencesPage } from "../failures/occurrences.ts";

/** Over each test's latest result. */
const countsIn = memoized((results: Project["results"]) => {
  const counts = new Map<string, OutcomeCounts>();
  for (const { result } of results.values()) countOutcomes(counts, result);
  return counts;
});

export const gatesPage: Route = ({ project: { policy, policyCheck, results } }, view, session) => {
  const title: Inline = [{ text: "Gates", strong: true }];
  const [problem] = policyCheck?.problems ?? [];
  if (problem) {
    const side = [problemBlock("error", problem), paragraph(), paragraph("Saving a valid policy clears this.")];
    return { title, side, bindings: [editBinding(session, problem.file ?? POLICY_FILE, problem.line)] };
  }
  const counts = countsIn(results);
  const matches = filterFor(view.filter);
  const failuresOf = ({ id }: GateInfo) => (counts.get(id)?.failed ?? 0) + (counts.get(id)?.waived ?? 0);
  const items = (policy?.gates ?? []).filter((gate) =>
    (!view.failuresOnly || failuresOf(gate) > 0) &&
    matches(`${gate.id} ${gate.enforcement} ${gate.gate} ${gate.source_path}`)
  );
  const idWidth = items.reduce((most, { id }) => Math.max(most, Math.min(30, widthOf(id))), 0);
  const none = "The policy has no gate.";
  return listPage(view, {
    title: [...title, toned("muted", items.length > 0 ? ` ${grouped(items.length)}` : "")],
    items,
    keyOf: ({ id }) => id,
    rowOf: (gate) => {
      const own = counts.get(gate.id);
      const worst = (["failed", "waived", "passed", "not_exercised"] as const).find((outcome) => own?.[outcome]);
      const level = toned("muted", `  ${gate.enforcement}${gate.final ? ", final" : ""}`);
      return {
        left: [
          worst ? outcomeMark(worst, gate) : toned("muted", "·"),
          ` ${gate.id}${" ".repeat(Math.max(0, idWidth - widthOf(gate.id)))}`,
          level,
        ],
        right: [worst ? outcomeSpan(worst, gate, own?.[worst]) : toned("muted", results.size > 0 ? "no request" : "")],
      };
    },
    detailOf: (gate) => ({
      title: gate.id,
      blocks: gateBlocks(gate, counts.get(gate.id), policy?.waivers ?? [], session),
    }),
    bindingsOf: (gate) => [
      ...(failuresOf(gate) > 0
        ? [
          openBinding(
            session,
            "List the requests it failed",
            occurrencesPage(gate.id, ({ rule_id }) => rule_id === gate.id),
          ),
        ]
        : []),
      editBinding(session, gate.source_path, gate.line),
    ],
    narrows: { failures: true },
    empty: !policy ? [] : [session.ports.readOnly ? paragraph(none) : advice(none, "E", "opens it")],
  });
};

function gateBlocks(gate: GateInfo, counts: OutcomeCounts | undefined, waivers: Waiver[], session: Session): Block[] {
  const outcomes = OUTCOMES.flatMap((outcome) => counts?.[outcome] ? outcomeSpan(outcome, gate, counts[outcome]) : []);
  const unmatched = session.state.project.results.size > 0
    ? paragraph(toned("warn", "It matched no request in the results so far."))
    : runAdvice(session, "No results yet.");
  return [
    fields([
      ["about", gate.description ?? undefined],
      ["assert", code(gate.gate)],
      ["when", code(gate.condition)],
      ["level", `${gate.enforcement}, ${gate.final ? "final: no importing policy may replace it" : "not final"}`],
      ["from", originOf(gate)],
    ]),
    ...section("Requests", [
      counts ? paragraph(...outcomes.flatMap((span, at) => [at > 0 ? " · " : "", span])) : unmatched,
    ]),
    ...section(
      "Waivers",
      waivers.filter(({ rule_id }) => rule_id === gate.id).map((it) => waiverBlock(it, new Date())),
    ),
  ];
}
