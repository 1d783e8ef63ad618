import * as z from "zod/mini";
import { type AuditedRequest, type AuditedTest, auditedTestSchema } from "./stored.ts";

/** `score` is the percentage caught, rounded down to a tenth; null without a mutant. */
const tallySchema = z.object({ mutants: z.int(), caught: z.int(), score: z.nullable(z.number()) });

export const strengthReportSchema = z.object({
  schema_version: z.literal("entroping.assertion-strength.v1"),
  status: z.enum(["passed", "failed"]),
  min_score: z.nullable(z.number()),
  summary: z.extend(tallySchema, { scored_tests: z.int(), unscored_tests: z.int(), excluded: z.int() }),
  /** The weakest first. */
  operations: z.array(z.extend(tallySchema, { operation: z.string() })),
  tests: z.array(z.extend(auditedTestSchema, tallySchema.shape)),
});

export type Tally = z.infer<typeof tallySchema>;
export type StrengthReport = z.infer<typeof strengthReportSchema>;

export function tallyOf(requests: AuditedRequest[]): Tally {
  const mutants = requests.reduce((sum, it) => sum + it.mutants, 0);
  const caught = requests.reduce((sum, it) => sum + it.caught, 0);
  return { mutants, caught, score: mutants > 0 ? Math.floor(caught * 1000 / mutants) / 10 : null };
}

export function weakestFirst(a: Tally, b: Tally): number {
  return (a.score ?? 0) - (b.score ?? 0) || b.mutants - a.mutants;
}

/** A weak test that broke would raise the score by dropping out, so a minimum is met only when every test has one. */
export function strengthReport(tests: AuditedTest[], minScore?: number): StrengthReport {
  const requests = tests.flatMap(({ requests }) => requests);
  const total = tallyOf(requests);
  const unscored = tests.filter((test) => test.unscored).length;
  const isEnough = minScore === undefined || (unscored === 0 && total.caught * 100 / total.mutants >= minScore);
  const excluded = requests.flatMap((it) => it.excluded).reduce((sum, { targets }) => sum + targets.length, 0);
  return {
    schema_version: "entroping.assertion-strength.v1",
    status: total.mutants > 0 && isEnough ? "passed" : "failed",
    min_score: minScore ?? null,
    summary: { ...total, scored_tests: tests.length - unscored, unscored_tests: unscored, excluded },
    operations: [...Map.groupBy(requests, ({ operation }) => operation)]
      .map(([operation, calls]) => ({ operation, ...tallyOf(calls) })).sort(weakestFirst),
    tests: tests.map(({ requests, ...test }) => ({ ...test, ...tallyOf(requests), requests })),
  };
}
