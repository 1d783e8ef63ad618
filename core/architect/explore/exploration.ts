// What an exploration learned, as its JSON and its events carry it: plain data, already redacted.
import * as z from "zod/mini";
import type { Problem } from "../../problems/problem.ts";
import { number as count, text } from "../../reports/schemas/fields.ts";

const problem = z.object({ message: text, file: z.optional(text), hint: z.optional(text) });

const discoverySchema = z.object({
  source: z.enum(["policy", "api", "spec-text", "none"]),
  /** The spec's file, or its path on the target. */
  place: z.optional(text),
  /** `probe` is for the routes of `--spec-text`. A `refuted` one is not explored. */
  operations: z.array(z.object({ route: text, probe: z.optional(z.enum(["confirmed", "unconfirmed", "refuted"])) })),
});

const ideaSchema = z.object({ id: text, route: z.optional(text), text, score: count, reasons: z.array(text) });

const trialSchema = z.object({
  id: text,
  idea: text,
  /** The requests with what was predicted of them. */
  hurl: text,
  outcome: z.enum(["as_predicted", "surprising", "unanswered", "no_result"]),
  exchanges: z.array(z.object({ request: text, status: z.nullable(count), response: text })),
  /** The predictions and gates that failed, or why there was no answer. */
  failures: z.array(z.object({ check: text, actual: text })),
  /** Equal for two trials that broke the same checks, on the same operations, with the same statuses. */
  signature: z.optional(text),
});

const hypothesisSchema = z.object({ claim: text, rival: text, evidence: z.array(text), anomaly: z.nullable(text) });
const reviewSchema = z.object({ critique: text, verdict: z.enum(["weak", "strong_enough"]) });

const checkpointSchema = z.object({
  number: count,
  ideas: z.array(text),
  trials: z.array(trialSchema),
  hypothesis: z.optional(hypothesisSchema),
  review: z.optional(reviewSchema),
});

const bugSchema = z.object({
  id: text,
  status: z.enum(["corroborated", "inconclusive"]),
  /** Why it has that status. */
  reason: text,
  checkpoint: count,
  hypothesis: hypothesisSchema,
  review: z.optional(reviewSchema),
  trial: trialSchema,
  rerun: z.optional(trialSchema),
  report: text,
  reproducer: text,
  command: text,
});

export const explorationSchema = z.object({
  schema_version: z.literal("entroping.exploration.v1"),
  started_at: text,
  target: text,
  environment: text,
  allow_writes: z.boolean(),
  models: z.optional(z.object({ explorer: text, skeptic: text })),
  budget: z.object({ checkpoints: count, requests: count }),
  /** A request that may have gone out counts as sent. */
  requests_sent: count,
  ending: z.enum(["discovered", "checkpoints", "requests", "ideas", "cancelled", "stopped"]),
  /** Present when the exploration says nothing about the API. */
  useless: z.optional(problem),
  discovery: discoverySchema,
  /** The best ones, as they ranked at the start. */
  ideas: z.array(ideaSchema),
  checkpoints: z.array(checkpointSchema),
  bugs: z.array(bugSchema),
  notices: z.array(problem),
});

export type Exploration = z.output<typeof explorationSchema>;
export type Discovery = Exploration["discovery"];
export type Idea = z.output<typeof ideaSchema>;
export type Trial = z.output<typeof trialSchema>;
export type Hypothesis = z.output<typeof hypothesisSchema>;
export type Review = z.output<typeof reviewSchema>;
export type Checkpoint = z.output<typeof checkpointSchema>;
export type Bug = z.output<typeof bugSchema>;

/** An exploration that was not refused at the start ends in exactly one `finished`. */
export type ExploreEvent =
  | { event: "notice"; problem: Problem }
  | { event: "discovered"; discovery: Discovery }
  | { event: "checkpoint_started"; number: number; of: number; ideas: Idea[] }
  | { event: "tested"; trials: Trial[] }
  | { event: "hypothesized"; hypothesis: Hypothesis }
  | { event: "reviewed"; review: Review }
  | { event: "bug"; bug: Bug }
  | { event: "finished"; exploration: Exploration; page: string };

export interface ExploreRequest {
  target: string;
  env?: string;
  variables?: [name: string, value: string][];
  specText?: string;
  /** A project path. */
  context?: string;
  discoverOnly?: boolean;
  checkpoints: number;
  requests: number;
  allowWrites?: boolean;
  /** Live responses may go to a model beyond this machine. */
  sendTraffic?: boolean;
}

export function hasFailed({ useless, ending, bugs }: Exploration): boolean {
  return Boolean(useless) || ending === "stopped" || bugs.some(({ status }) => status === "corroborated");
}
