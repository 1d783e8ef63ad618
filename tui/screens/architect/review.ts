import { type Block, paragraph, type Span, toned } from "../../../core/document/blocks.ts";
import { counted, grouped } from "../../../core/document/wording.ts";
import type { Change } from "../../../core/project/generated.ts";
import type { BuildPlan } from "../../../core/openapi/build.ts";
import { diffLines, planFigures, planRemarks } from "../../../core/openapi/build_document.ts";
import { GENERATED_FOLDER } from "../../../core/project/layout.ts";
import { problemBlock } from "../../../core/reports/problem_document.ts";
import type { Binding } from "../../keymap.ts";
import { advice, filterFor, listPage, type Route } from "../../page.ts";
import type { Session } from "../../session.ts";
import type { Decision } from "../../state/architect.ts";
import { memoized } from "../../state/memo.ts";
import { trailOf } from "../../state/navigation.ts";

const TITLE: Span = { text: "Review", strong: true };
const KINDS: Record<Change["kind"], Span> = {
  new: toned("good", "new"),
  updated: toned("accent", "updated"),
  edited: toned("warn", "edited by hand"),
  obsolete: toned("bad", "to delete"),
};
const WARNINGS: Partial<Record<Change["kind"], string>> = {
  edited: "Someone has edited this file. Accepting replaces their edits.",
  obsolete: "The spec no longer gives this test. Accepting deletes it.",
};
const MARKS: Record<Decision, Span> = { accepted: toned("good", "✓"), rejected: toned("bad", "✗") };

/** The plan as a whole comes first, as a row of its own. */
const itemsOf = memoized(({ changes }: BuildPlan, filter: string): (Change | null)[] => {
  const matches = filterFor(filter);
  return filter ? changes.filter(({ path, kind }) => matches(`${path} ${kind}`)) : [null, ...changes];
});

export function reviewBindings(session: Session): Binding[] {
  const { architect: { progress, proposal }, navigation } = session.state;
  const open = () =>
    trailOf(navigation)[0].route !== reviewPage && session.dispatch({ kind: "open", route: reviewPage });
  const generate: Binding = {
    keys: ["b"],
    label: "Generate tests from the spec, and review them",
    hint: "generate",
    group: "action",
    disabled: progress && "Tests are being generated.",
    act() {
      session.architect.generate();
      open();
    },
  };
  const isAway = (progress ?? proposal) && trailOf(navigation)[0].route !== reviewPage;
  return isAway
    ? [generate, { keys: ["d"], label: "Return to the review", hint: "review", group: "view", act: open }]
    : [generate];
}

const reviewPage: Route = ({ architect: { progress, proposal, decisions } }, view, session) => {
  if (!proposal?.plan) {
    const counts = progress?.total ? ` ${grouped(progress.done)} of ${counted(progress.total, "operation")}` : "";
    const side = proposal?.problems.map((it) => problemBlock("error", it)) ??
      [paragraph(`${progress?.stage ?? "Stopped"}…`, toned("muted", counts))];
    return { title: [TITLE], side, bindings: reviewBindings(session) };
  }
  const { plan } = proposal;
  const items = itemsOf(plan, view.filter);
  const routine = items.flatMap((it) => it && !WARNINGS[it.kind] && !decisions.has(it.path) ? it.path : []);
  const decide = (change: Change, decision: Decision) => () => {
    const index = Math.min(items.indexOf(change) + 1, items.length - 1);
    session.architect.decide([change.path], decision);
    session.dispatch({ kind: "view", change: { cursor: { key: items[index]?.path ?? "", index }, scroll: 0 } });
  };
  const question = {
    title: `Write ${counted(routine.length, "file")}?`,
    blocks: [
      paragraph(
        "These are the new and updated files in the list that you have not rejected. Files that were edited by hand, and deletions, are accepted one at a time.",
      ),
    ],
  };
  const acceptAll: Binding = {
    keys: ["A"],
    label: "Accept every new and updated file in the list",
    hint: "accept all",
    group: "action",
    disabled: routine.length === 0 && "No new or updated file is waiting.",
    act: () =>
      session.set({
        overlay: {
          kind: "confirm",
          question,
          yes: { label: "write", act: () => void session.architect.decide(routine, "accepted") },
          scroll: 0,
        },
      }),
  };
  const page = listPage(view, {
    title: [TITLE, toned("muted", ` ${grouped(decisions.size)} of ${grouped(plan.changes.length)} decided`)],
    items,
    keyOf: (change) => change?.path ?? "",
    rowOf(change) {
      if (!change) return { left: [{ text: plan.spec, strong: true }] };
      const decision = decisions.get(change.path);
      return {
        left: [decision ? MARKS[decision] : toned("muted", "·"), ` ${change.path.replace(`${GENERATED_FOLDER}/`, "")}`],
        right: [KINDS[change.kind]],
      };
    },
    detailOf: (change) =>
      change
        ? { title: change.path, blocks: changeBlocks(change, decisions.get(change.path)) }
        : { title: plan.spec, blocks: planBlocks(plan) },
    bindingsOf(change) {
      if (!change) return [];
      const disabled = decisions.get(change.path) === "accepted" && "This change has been made.";
      return [
        {
          keys: ["y"],
          label: "Accept this change",
          hint: "accept",
          group: "action",
          disabled,
          act: decide(change, "accepted"),
        },
        {
          keys: ["n"],
          label: "Reject this change",
          hint: "reject",
          group: "action",
          disabled,
          act: decide(change, "rejected"),
        },
      ];
    },
    narrows: { failures: false },
    empty: [],
  });
  return { ...page, bindings: [...page.bindings, acceptAll, ...reviewBindings(session)] };
};

const planBlocks = memoized((plan: BuildPlan): Block[] => [
  planFigures(plan),
  paragraph(),
  plan.changes.length > 0
    ? advice(
      `${counted(plan.changes.length, "change")} to review. Only what you accept is written.`,
      "↓",
      "shows the first",
    )
    : paragraph("The generated tests are up to date."),
  ...planRemarks(plan, true),
]);

const changeBlocks = memoized((change: Change, decision: Decision | undefined): Block[] => {
  const remark = decision ? `You ${decision} this.` : WARNINGS[change.kind];
  const fixtures = change.fixtures.map(([path]) => paragraph(toned("muted", `With ${path}, unless that is there.`)));
  return [
    ...remark ? [paragraph(toned(decision ? "muted" : "warn", remark)), paragraph()] : [],
    ...fixtures,
    ...diffLines(change).map((spans) => paragraph(...spans)),
  ];
});
