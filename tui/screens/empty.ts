import { type Block, paragraph } from "../../core/document/blocks.ts";
import { advice } from "../page.ts";
import type { Session } from "../session.ts";

/** Says why there is nothing to see, and how to get results where that is allowed. */
export function runAdvice({ ports, state }: Session, why: string, key = "a", does = "runs all tests"): Block {
  if (state.ownRun) return paragraph(`${why} Results appear as they come.`);
  return ports.readOnly ? paragraph(`${why} A run in another terminal shows up here.`) : advice(why, key, does);
}
