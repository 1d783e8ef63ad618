import { parseMessage } from "../../hurl/output.ts";
import type { HurlRunner } from "../../hurl/runner.ts";
import { ProblemError } from "../../problems/problem.ts";

/** hurlfmt takes a hundred times a text's size in memory. */
const SLICE_LENGTH = 512 * 1024;

/** Has hurlfmt read a test's entries. Of those that differ only in their numbers, one stands for all. */
export async function demandValid(entries: string[], hurl: Pick<HurlRunner, "validate">): Promise<void> {
  const shapes = new Set<string>();
  const slices = [""];
  for (const entry of entries) {
    if (shapes.size === shapes.add(entry.replace(/[1-9]\d*/g, "1")).size) continue;
    const last = slices.pop() ?? "";
    slices.push(...last.length < SLICE_LENGTH ? [last + entry] : [last, entry]);
  }
  for (const slice of slices) {
    const rejection = await hurl.validate(slice);
    if (!rejection) continue;
    const { title, detail = title, line } = parseMessage(rejection);
    const at = slice.split("\n", line).findLast((it) => /^[A-Z]+ \{\{base_url/.test(it));
    throw new ProblemError({
      message: `hurlfmt rejects ${at}, so nothing was written: ${detail}`,
      hint: "This is a fault in Entroping. Leave that request out with --exclude-path.",
    });
  }
}
