import * as z from "zod/mini";
import { counts, flag, number, rows, text, textOrNull, texts, version } from "./fields.ts";
import { runSchemas } from "./run.ts";

const { gate, knownFailure } = runSchemas();
const origin = { project: text, config_path: text };
const side = z.object({ ...origin, path: text });
const test = { path: text, tags: texts, operation_id: textOrNull };
/** `certain` is false where the match depends on a value that only a run knows. */
const exchanges = rows({ method: text, path: text, line: number, certain: flag });

export const effectivePolicySchema = z.object({
  schema_version: version("effective-policy-report.v1"),
  ...origin,
  imports: texts,
  gates: z.array(gate),
  /** The Python Entroping does not list them. */
  waivers: z.optional(z.array(knownFailure)),
});

export const policyDiffSchema = z.object({
  schema_version: version("effective-policy-diff.v1"),
  status: z.enum(["changed", "unchanged"]),
  base: side,
  current: side,
  summary: z.record(text, number),
  added_imports: rows({ path: text }),
  removed_imports: rows({ path: text }),
  added_gates: z.array(gate),
  removed_gates: z.array(gate),
  changed_gates: rows({ id: text, changed_fields: texts, base: gate, current: gate }),
  added_waivers: z.array(knownFailure),
  removed_waivers: z.array(knownFailure),
});

export const gateCoverageSchema = z.object({
  schema_version: version("gate-coverage-report.v1"),
  ...origin,
  summary: z.object(counts("total_gates", "matched_gates", "unmatched_gates", "total_tests", "total_test_matches")),
  gates: rows({ ...gate.shape, matched: flag, tests: rows({ ...test, exchanges }) }),
  unreadable_tests: rows({ path: text, message: text }),
});

export const gateInjectionSchema = z.object({
  schema_version: version("gate-injection-report.v1"),
  ...origin,
  summary: z.object(counts("total_targets", "total_would_inject", "total_known_failures")),
  targets: rows({
    ...test,
    gates: rows({
      ...gate.shape,
      status: z.enum(["would_inject", "known_failure"]),
      issue_id: textOrNull,
      expires: textOrNull,
      reason: textOrNull,
      exchanges,
    }),
  }),
});

export type EffectivePolicy = z.output<typeof effectivePolicySchema>;
export type PolicyDiff = z.output<typeof policyDiffSchema>;
export type GateCoverage = z.output<typeof gateCoverageSchema>;
export type GateInjection = z.output<typeof gateInjectionSchema>;
export type MatchedRequest = z.output<typeof exchanges>[number];
