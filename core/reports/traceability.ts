import { code, paragraph, section, table, toned } from "../document/blocks.ts";
import { counted, grouped, someOf } from "../document/wording.ts";
import { policyOf } from "../policy/load.ts";
import { placeOf } from "../problems/problem.ts";
import { traceStories } from "../stories/trace.ts";
import type { ReportKind } from "./report.ts";
import type { Traceability } from "./schemas/review.ts";

export const traceability: ReportKind = {
  title: "Traceability",
  file: "traceability",
  formats: ["md", "json"],
  async make(ports) {
    const model = traceStories(ports.files, await policyOf(ports));
    const { stories, findings } = model;
    const result = `${grouped(linkedStories(model))} of ${grouped(stories.length)} ${
      stories.length === 1 ? "story" : "stories"
    } linked, ${counted(findings.length, "finding")}`;
    const blocks = () => [
      paragraph({ text: result, strong: true }),
      ...section(
        "Stories",
        table(
          ["story", "title", "owners", "tests"],
          stories.map(({ story_id, titles, owners, test_paths }) => [
            toned("accent", story_id),
            titles.join(", "),
            owners.join(", "),
            someOf(test_paths, 3) || toned("warn", "none"),
          ]),
        ),
      ),
      ...section(
        "Findings",
        table(
          ["where", "what"],
          findings.map((
            { test_path, story_path, line, message },
          ) => [code(placeOf({ file: test_path ?? story_path ?? "", line })), message]),
        ),
      ),
    ];
    return { model, result, blocks };
  },
};

/** Those with a test, and with a story file where the project keeps any. */
export function linkedStories({ stories, findings }: Traceability): number {
  const unwritten = new Set(findings.flatMap(({ kind, story_ids }) => kind === "missing_story" ? story_ids : []));
  return stories.filter(({ story_id, test_paths }) => test_paths.length > 0 && !unwritten.has(story_id)).length;
}
