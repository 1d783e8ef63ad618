import { structuredPatch } from "diff";
import { type Block, type Inline, paragraph, section, toned } from "../document/blocks.ts";
import { counted, grouped, someOf } from "../document/wording.ts";
import { problemBlock } from "../reports/problem_document.ts";
import { Redactor } from "../secrets/redactor.ts";
import type { Change } from "../project/generated.ts";
import type { BuildPlan } from "./build.ts";
import type { Gap } from "./generate/suite.ts";

const MOST_GAPS = 12;

/** The change as a unified diff, a line at a time. */
export function diffLines({ before = "", after = "" }: Pick<Change, "before" | "after">): Inline[] {
  const plain = (text: string) => text.replace(/^\uFEFF|\r(?=\n)/g, "");
  const { hunks } = structuredPatch("", "", plain(before), plain(after), "", "", { context: 3 });
  return hunks.flatMap(({ oldStart, newStart, lines }) => [
    ...before && after ? [[toned("accent", `@@ -${oldStart} +${newStart} @@`)]] : [],
    ...lines.map((line) => [line[0] === " " ? line : toned(line[0] === "+" ? "good" : "bad", line)]),
  ]);
}

/** What someone has added to a file may be a secret. Both sides are masked alike, so that they still compare. */
export function redactedChange(change: Change, known?: Redactor): Change {
  const { kind, before, after } = change;
  if (kind !== "edited" && kind !== "obsolete" && !known) return change;
  const redactor = known ?? new Redactor();
  return { ...change, before: before && redactor.redact(before), after: after && redactor.redact(after) };
}

function unlockHint(unlock: string): string {
  return `openapi.values.${unlock}: "{{${unlock.replace(/[^\w-]/g, "_")}}}"`;
}

/** The operations without a test, and the warnings. Unless `complete`, only the commonest reasons. */
export function planRemarks({ gaps, warnings, owned }: BuildPlan, complete: boolean): Block[] {
  const { unsupported = [], unreachable = [] } = Object.groupBy(gaps, ({ cause }) => cause);
  const groups = [...Map.groupBy(unreachable, ({ reason, unlock }) => `${reason} ${unlock}`).values()].sort((a, b) =>
    b.length - a.length
  );
  const shown = complete ? groups : groups.slice(0, MOST_GAPS);
  const blocks = shown.flatMap((group) => {
    const { reason, unlock } = group[0] as Gap;
    return [
      paragraph(
        reason.replace(/^./, (first) => first.toUpperCase()),
        toned("muted", unlock ? ` · set ${unlockHint(unlock)}` : ""),
      ),
      paragraph(toned("accent", `  ${someOf(group.map(({ operationId }) => operationId), complete ? Infinity : 3)}`)),
    ];
  });
  if (shown.length < groups.length) {
    blocks.push(
      paragraph(toned("muted", `… and ${counted(groups.length - shown.length, "other reason")}; --verbose shows all.`)),
    );
  }
  const named = unsupported.map(({ operationId, route, reason, unlock }) => ({
    message: `${operationId} (${route}) has no test: ${reason}`,
    hint: unlock && `Give a value under openapi.values.${unlock} in the policy.`,
  }));
  return [
    ...section(`Not exercised: ${counted(unreachable.length, "operation")}`, blocks),
    ...[...named, ...warnings].map((warning) => problemBlock("warning", warning)),
    ...owned.length > 0
      ? [
        paragraph(
          toned("muted", `Yours, having no checksum line, so left alone: ${someOf(owned, complete ? Infinity : 3)}`),
        ),
      ]
      : [],
  ];
}

export function planFigures({ operations, gaps, tests }: BuildPlan): Block {
  const skipped = gaps.filter(({ cause }) => cause === "skipped").length;
  const figures = [
    {
      value: grouped(operations - gaps.length),
      label: `of ${counted(operations, "operation")} exercised`,
      tone: "good" as const,
    },
    ...skipped > 0 ? [{ value: grouped(skipped), label: "skipped", tone: "muted" as const }] : [],
    { value: grouped(tests), label: tests === 1 ? "test" : "tests" },
  ];
  return { kind: "figures", figures };
}
