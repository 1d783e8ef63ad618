import type { Review } from "../../core/live/architect.ts";
import type { Outcome } from "../lookups.ts";

export type Decision = "accepted" | "rejected";

export interface Architect {
  /** Present while changes are being worked out. */
  activity?: string;
  proposal?: Outcome<Review>;
  /** By the path of a proposed change. */
  decisions: ReadonlyMap<string, Decision>;
}

export const IDLE_ARCHITECT: Architect = { decisions: new Map() };
