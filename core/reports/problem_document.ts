import { type Block, paragraph, type Span, toned } from "../document/blocks.ts";
import { placeOf, type Problem } from "../problems/problem.ts";

export const HEALTH_MARKS = { ok: toned("good", "✓"), warn: toned("warn", "!"), error: toned("bad", "✗") };

export function problemBlock(label: "error" | "warning" | "note", problem: Problem): Block {
  const { message, line, column, excerpt, hint } = problem;
  const place = placeOf(problem);
  const title: Span[] = [{ text: `${label}: `, tone: label === "error" ? "bad" : "warn", strong: true }, message];
  const blocks: Block[] = [];
  if (place) blocks.push(paragraph(toned("muted", "at "), toned("accent", place)));
  if (line !== undefined && excerpt) blocks.push({ kind: "excerpt", line, column, text: excerpt });
  if (hint) blocks.push(paragraph(hint));
  return { kind: "section", title, blocks };
}
