import { type Block, paragraph, toned } from "../../core/document/blocks.ts";
import { problemBlock } from "../../core/reports/problem_document.ts";
import type { Outcome } from "../lookups.ts";
import { advice } from "../page.ts";
import type { Session } from "../session.ts";

/** Says why there is nothing to see, and how to get results where that is allowed. */
export function runAdvice({ ports, state }: Session, why: string, key = "a", does = "runs all tests"): Block {
  if (state.ownRun) return paragraph(`${why} Results appear as they come.`);
  return ports.readOnly ? paragraph(`${why} A run in another terminal shows up here.`) : advice(why, key, does);
}

/** Stands in for what has not come yet, or could not be made. */
export function awaited(outcome: Outcome<unknown> | undefined, label: "error" | "note" = "error"): Block[] {
  return outcome?.problems?.map((it) => problemBlock(label, it)) ?? [paragraph(toned("muted", "Reading the project…"))];
}
