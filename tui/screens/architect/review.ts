import { type Block, paragraph, type Span, toned } from "../../../core/document/blocks.ts";
import { counted, grouped, someOf } from "../../../core/document/wording.ts";
import type { Change } from "../../../core/project/generated.ts";
import type { ProposalRequest, Review } from "../../../core/live/architect.ts";
import { diffLines } from "../../../core/openapi/build_document.ts";
import { GENERATED_FOLDER } from "../../../core/project/layout.ts";
import type { Binding } from "../../keymap.ts";
import { advice, filterFor, listPage, type Route } from "../../page.ts";
import type { Session } from "../../session.ts";
import type { Decision } from "../../state/architect.ts";
import { memoized } from "../../state/memo.ts";
import { trailOf } from "../../state/navigation.ts";
import { awaited } from "../empty.ts";
import { architectBinding, cancelBindings, openInArchitect } from "./work.ts";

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

/** The proposal as a whole comes first, as a row of its own. */
const itemsOf = memoized(({ changes }: Review, filter: string): (Change | null)[] => {
  const matches = filterFor(filter);
  return filter ? changes.filter(({ path, kind }) => matches(`${path} ${kind}`)) : [null, ...changes];
});

function propose(session: Session, request: ProposalRequest): void {
  session.architect.propose(request);
  openInArchitect(session, reviewPage);
}

function askForPrompt(session: Session, title: string, request: Partial<ProposalRequest & { from: "prompt" }>): void {
  const question = { title, blocks: [paragraph("A model answers. You see each change before it is written.")] };
  const { options: { sendTraffic }, architect: { unanswered = "" } } = session.state;
  const submit = (prompt: string) => propose(session, { ...request, from: "prompt", prompt, sendTraffic });
  session.set({ overlay: { kind: "input", question, text: unanswered, submit } });
}

export function refactorBinding(session: Session, targets: () => string[]): Binding {
  const act = () => askForPrompt(session, `Change ${someOf(targets(), 1)} how?`, { targets: targets() });
  return architectBinding(session, { keys: ["m"], label: "Have a model change this" }, act);
}

export function proposalBindings(session: Session): Binding[] {
  const { architect: { activity, proposal }, navigation } = session.state;
  const isAway = (activity ?? proposal) && trailOf(navigation)[0].route !== reviewPage;
  return [
    ...cancelBindings(session),
    architectBinding(
      session,
      { keys: ["b"], label: "Generate tests from the spec, and review them", hint: "generate" },
      () => propose(session, { from: "spec" }),
    ),
    architectBinding(
      session,
      { keys: ["i"], label: "Ask the builder for a test", hint: "prompt" },
      () => askForPrompt(session, "What should work?", {}),
    ),
    architectBinding(
      session,
      { keys: ["I"], label: "Ask the breaker for a test" },
      () => askForPrompt(session, "What should be refused?", { agent: "breaker" }),
    ),
    ...isAway
      ? [
        {
          keys: ["d"],
          label: "Return to the review",
          hint: "review",
          group: "view",
          act: () => openInArchitect(session, reviewPage),
        } satisfies Binding,
      ]
      : [],
  ];
}

export const reviewPage: Route = ({ architect: { activity, proposal, decisions } }, view, session) => {
  if (!proposal?.value) {
    return {
      title: [TITLE],
      side: proposal
        ? awaited(proposal, proposal.problems[0]?.message === "cancelled" ? "note" : "error")
        : [paragraph(`${activity}…`)],
      bindings: proposalBindings(session),
    };
  }
  const { value: plan } = proposal;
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
    act: () => session.confirm(question, "write", () => void session.architect.decide(routine, "accepted")),
  };
  const page = listPage(view, {
    title: [TITLE, toned("muted", ` ${grouped(decisions.size)} of ${grouped(plan.changes.length)} decided`)],
    items,
    keyOf: (change) => change?.path ?? "",
    rowOf(change) {
      if (!change) return { left: [{ text: plan.title, strong: true }] };
      const decision = decisions.get(change.path);
      return {
        left: [decision ? MARKS[decision] : toned("muted", "·"), ` ${change.path.replace(`${GENERATED_FOLDER}/`, "")}`],
        right: [KINDS[change.kind]],
      };
    },
    detailOf: (change) =>
      change
        ? { title: change.path, blocks: changeBlocks(change, decisions.get(change.path)) }
        : { title: plan.title, blocks: planBlocks(plan) },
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
  return { ...page, bindings: [...page.bindings, acceptAll, ...proposalBindings(session)] };
};

const planBlocks = memoized((plan: Review): Block[] => [
  plan.changes.length > 0
    ? advice(
      `${counted(plan.changes.length, "change")} to review. Only what you accept is written.`,
      "↓",
      "shows the first",
    )
    : paragraph("There is nothing to change."),
  paragraph(),
  ...plan.remarks,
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
