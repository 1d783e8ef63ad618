import type { Block } from "../../core/document/blocks.ts";
import type { Review } from "../../core/live/architect.ts";
import type { Outcome } from "../lookups.ts";

export type Decision = "accepted" | "rejected";

export interface Architect {
  /** Present while it is at work. */
  activity?: string;
  /** A prompt that led to no proposal, to be offered again. */
  unanswered?: string;
  proposal?: Outcome<Review>;
  exploration?: { stages: { title: string; blocks: Block[] }[]; refusal?: Outcome<void> };
  /** By the path of a proposed change. */
  decisions: ReadonlyMap<string, Decision>;
}

export const IDLE_ARCHITECT: Architect = { decisions: new Map() };
