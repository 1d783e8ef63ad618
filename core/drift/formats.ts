// The files that drift reads and writes. What the Python Entroping's lack is optional.
import * as z from "zod/mini";
import { parseJsonFile } from "../project/json_file.ts";
import { text } from "../reports/schemas/fields.ts";
import { fingerprintSchema } from "../reports/schemas/run.ts";

const requestFingerprint = fingerprintSchema();
const fingerprint = z.omit(requestFingerprint, { request: true });

export const baselineSchema = z.object({
  schema_version: z.optional(z.literal("entroping.drift-baseline.v1")),
  project: text,
  environment: text,
  tests: z.array(z.object({
    path: text,
    /** A data row's name, or else its line. */
    row: z.optional(text),
    status: text,
    exit_code: z.number(),
    duration_ms: z.optional(z.number()),
    rule_ids: z.array(text),
    /** Only the Python Entroping writes this, for a file's last response. */
    response: z.optional(z.nullable(fingerprint)),
    requests: z.optional(z.array(requestFingerprint)),
  })),
});

export const dependencyBaselineSchema = z.object({
  schema_version: z.optional(z.literal("entroping.dependency-baseline.v1")),
  source_label: z.optional(text),
  routes: z.array(z.object({ destination_host: text, method: text, path_template: text })),
});

export const driftReportSchema = z.object({
  schema_version: z.optional(z.literal("entroping.drift-report.v1")),
  project: text,
  environment: text,
  run_id: z.optional(text),
  generated_at: text,
  baseline_path: text,
  summary: z.object({
    baseline_tests: z.number(),
    current_tests: z.number(),
    findings: z.number(),
    /** The findings that are more than information. */
    drifted: z.number(),
    missing_baseline: z.boolean(),
  }),
  findings: z.array(z.object({
    kind: text,
    severity: z.enum(["error", "warning", "info"]),
    /** A test; `*` for the whole run; or `dependency:HOST METHOD TEMPLATE`. */
    path: text,
    line: z.optional(z.number()),
    message: text,
    baseline: z.record(text, z.unknown()),
    current: z.record(text, z.unknown()),
  })),
});

export type Fingerprint = z.output<typeof fingerprint>;
export type Baseline = z.output<typeof baselineSchema>;
export type DependencyBaseline = z.output<typeof dependencyBaselineSchema>;
export type DriftReport = z.output<typeof driftReportSchema>;
export type DriftFinding = DriftReport["findings"][number];

export function parseDriftReport(source: string, file: string): DriftReport {
  return parseJsonFile(
    source,
    file,
    driftReportSchema,
    "a drift report",
    "Make one with: entroping run --report drift",
  );
}
