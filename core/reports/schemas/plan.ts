import * as z from "zod/mini";
import { counts, flag, number, rows, someText, text, textOrNull, texts, version } from "./fields.ts";
import { runSchemas } from "./run.ts";

const { testId, shard } = runSchemas();

export const planSchema = z.object({
  schema_version: version("run-plan.v1"),
  status: z.enum(["ready", "blocked", "no_match"]),
  message: text,
  project: text,
  environment: text,
  filters: z.object({
    tag_filters: texts,
    tag_expression: textOrNull,
    operation_ids: texts,
    changed_from: textOrNull,
    selection_label: text,
  }),
  reports: z.object({ requested_formats: texts, would_write: texts }),
  execution: z.object({
    parallel: flag,
    fail_fast: flag,
    drift_check: flag,
    ...counts("worker_count", "timeout_ms", "retry"),
    shard: z.optional(shard),
    ready: z.optional(z.object({ url: text, timeout_ms: number })),
  }),
  selection: z.object(counts("discovered_count", "selected_count", "skipped_count")),
  gates: z.object({ effective_rule_ids: texts, injected_rule_ids: texts, injected_count: number }),
  variables: z.object({ provided_count: number, missing: rows({ name: text, paths: texts }) }),
  tests: rows({
    ...testId.shape,
    locks: texts,
    needs_setup: texts,
    tags: texts,
    operation_id: textOrNull,
    injected_rule_ids: texts,
    missing_variables: texts,
    blocked_reason: someText,
  }),
});

export type PlanReport = z.output<typeof planSchema>;
