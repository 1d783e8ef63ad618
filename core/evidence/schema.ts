// The evidence map, as plain data and as JSON.
import * as z from "zod/mini";
import { EXPERIMENTS } from "../project/layout.ts";
import { counts, flag, number, rows, someText, text, texts, version } from "../reports/schemas/fields.ts";

export const STATUSES = ["pass", "fail", "not_exercised", "blocked"] as const;
export const SOURCES = ["run", ...EXPERIMENTS, "strength"] as const;

const status = z.enum(STATUSES);

/** What one request showed of one property. */
const proof = z.object({
  result: z.enum(["pass", "fail", "unjudged"]),
  source: z.enum(SOURCES),
  at: text,
  /** Absent for a request that an experiment made up. */
  test: someText,
  line: z.optional(number),
  /** The line of the test's data row. */
  row: z.optional(number),
  detail: someText,
  /** What has changed since. Such a proof counts for nothing. */
  stale: someText,
});

const cell = z.object({
  property: text,
  status,
  /** Why it fails, or is not exercised, or is blocked. */
  reason: someText,
  /** What would exercise or unblock it. */
  remedy: someText,
  /** The first few: current before stale, and failures before passes. */
  proofs: z.array(proof),
  proof_count: number,
});

const operation = z.object({
  id: text,
  method: text,
  path: text,
  /** Where it is known from. */
  origin: z.enum(["spec", "tests", "traffic"]),
  /** Since the base ref. */
  changed: flag,
  /** Only for the properties that apply to it. */
  cells: z.array(cell),
});

const next = z.object({
  /** For a POSIX shell, in the folder where the map was asked for. */
  command: text,
  /** The same as the arguments of each call of entroping. */
  calls: z.array(texts),
  reason: text,
  /** How many cells it is expected to close, at least. */
  gaps: number,
  read_only: flag,
});

export const evidenceSchema = z.object({
  schema_version: version("evidence-map.v1"),
  project: text,
  environment: text,
  generated_at: text,
  spec: someText,
  base_ref: someText,
  summary: z.object(counts("operations", ...STATUSES, "stale")),
  properties: rows({ id: text, label: text }),
  operations: z.array(operation),
  notes: rows({ message: text, file: someText, line: z.optional(number), hint: someText }),
  /** Absent when no command would close a gap. */
  next: z.optional(next),
  /** Against the map that was saved last. A new cell has no `before`, and a removed one no `after`. */
  changes: z.optional(z.object({
    since: text,
    cells: rows({ operation: text, property: text, before: z.optional(status), after: z.optional(status) }),
  })),
  deepening: z.optional(z.object({
    experiment: z.optional(z.enum(EXPERIMENTS)),
    outcome: z.enum(["finished", "timed_out", "nothing_to_run"]),
    ...counts("closed", "duration_ms"),
  })),
});

export type EvidenceMap = z.output<typeof evidenceSchema>;
export type OperationEvidence = z.output<typeof operation>;
export type Cell = z.output<typeof cell>;
export type Proof = z.output<typeof proof>;
export type NextStep = z.output<typeof next>;
export type Status = Cell["status"];
