import { type Block, paragraph, section, toned } from "../../../core/document/blocks.ts";
import { counted, someOf } from "../../../core/document/wording.ts";
import type { FreezePreview } from "../../../core/live/traffic.ts";
import { diffLines } from "../../../core/openapi/build_document.ts";
import { problemBlock } from "../../../core/reports/problem_document.ts";
import type { Binding } from "../../keymap.ts";
import { advice, type Route } from "../../page.ts";
import type { Session } from "../../session.ts";
import { memoized } from "../../state/memo.ts";

/** Without `ids`, the whole session. */
export function freezeBinding(session: Session, sessionName: string, ids: number[]): Binding {
  const what = ids.length > 0 ? counted(ids.length, "marked exchange") : "this session";
  const submit = (name: string) => {
    session.capture.preview({ name, session: sessionName, ids: ids.length > 0 ? ids : undefined, golden: true });
    session.dispatch({ kind: "open", route: previewPage });
  };
  const question = {
    title: `Freeze ${what}`,
    blocks: [paragraph("Name the test. You will see it before it is written.")],
  };
  return {
    keys: ["F"],
    label: `Freeze ${what} into a test`,
    hint: "freeze",
    group: "action",
    act: () => session.set({ overlay: { kind: "input", question, text: "", submit } }),
  };
}

const previewPage: Route = ({ capture: { freezing } }, _, session) => {
  const { request, preview, problems } = freezing ?? {};
  const title = [{ text: `Freeze ${request?.name}`, strong: true }];
  if (!request || !preview) {
    return {
      title,
      side: problems?.map((it) => problemBlock("error", it)) ?? [paragraph(toned("muted", "Writing the test…"))],
      bindings: [],
    };
  }
  const { paths: [path = ""], changes, warnings, variables } = preview;
  const edited = changes.filter(({ kind }) => kind === "edited").map(({ path }) => path);
  const side = [
    advice(
      changes.length > 0 ? "Nothing is written yet." : "The test is as it would be written.",
      "y",
      `writes ${path}`,
    ),
    ...edited.length > 0
      ? [paragraph(), paragraph(toned("warn", `That replaces what someone has written in ${someOf(edited, 2)}.`))]
      : [],
    ...variables.length > 0 ? [paragraph(), paragraph(`To run, it needs ${someOf(variables, 8)}.`)] : [],
    ...warnings.map((message) => problemBlock("warning", { message })),
  ];
  return {
    title,
    side,
    detail: { title: path, blocks: diffBlocks(preview) },
    bindings: [
      {
        keys: ["y"],
        label: `Write ${path}`,
        hint: "write",
        group: "action",
        act: () => void session.capture.write(path),
      },
      {
        keys: ["o"],
        label: request.golden ? "Assert only the statuses" : "Assert the stable values too",
        hint: request.golden ? "statuses only" : "golden",
        group: "action",
        act: () => void session.capture.preview({ ...request, golden: !request.golden }),
      },
    ],
  };
};

const diffBlocks = memoized(({ changes }: FreezePreview): Block[] =>
  changes.flatMap((change, at) => {
    const lines = diffLines(change).map((spans) => paragraph(...spans));
    return at === 0 && change.path.endsWith(".hurl") ? lines : section(change.path, lines);
  })
);
