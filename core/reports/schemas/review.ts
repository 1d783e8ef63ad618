// What is handed to a reviewer: deltas, bundles, manifests, story links and badges.
import * as z from "zod/mini";
import { counts, flag, number, rows, text, textOrNull, texts, version } from "./fields.ts";

const run = { project: text, environment: text, generated_at: text };
const side = z.object({ ...run, total: number });
/** `name` is the path, and for a data row its number and name. */
const test = { path: text, name: text };
/** A side that did not run the test is null. */
const changes = rows({
  ...test,
  base_status: textOrNull,
  current_status: textOrNull,
  base_exit_code: z.nullable(number),
  current_exit_code: z.nullable(number),
  base_rule_ids: texts,
  current_rule_ids: texts,
});

export const deltaSchema = z.object({
  schema_version: version("run-delta-report.v1"),
  status: z.enum(["pass", "fail"]),
  base: side,
  current: side,
  summary: z.record(text, number),
  added_failures: changes,
  changed_failures: changes,
  resolved_failures: changes,
  unchanged_failures: changes,
  /** Tests that the current run lacks or skipped. A failure among them is not resolved. */
  missing_tests: changes,
  latency_deltas: rows({ ...test, ...counts("base_duration_ms", "current_duration_ms", "delta_ms") }),
  /** Gates, of any level, that began or ceased to fail. */
  policy_gate_deltas: rows({ ...test, added_rule_ids: texts, resolved_rule_ids: texts }),
});

const artifact = z.object({ kind: text, path: text, schema_version: textOrNull, size_bytes: number, sha256: text });

export const artifactManifestSchema = z.object({
  schema_version: version("report-artifact-manifest.v1"),
  summary: z.object(counts("total_expected", "total_present", "total_missing")),
  artifacts: z.array(artifact),
  missing_artifacts: rows({ kind: text, path: text }),
});

export const failureBundleSchema = z.object({
  schema_version: version("failure-bundle.v1"),
  ...run,
  summary: z.object(counts("total", "passed", "failed", "exit_code")),
  failed_tests: rows({
    ...test,
    status: text,
    rule_ids: texts,
    tags: texts,
    metadata: z.record(text, text),
    exchanges: rows({ method: text, path: text }),
  }),
  artifacts: z.array(z.extend(artifact, { source_path: textOrNull })),
});

export const traceabilitySchema = z.object({
  schema_version: version("traceability-report.v1"),
  summary: z.object({ stories: number, findings: number, passed: flag }),
  stories: rows({
    story_id: text,
    test_paths: texts,
    story_paths: texts,
    titles: texts,
    owners: texts,
    doc_urls: texts,
    tags: texts,
  }),
  findings: rows({
    kind: z.enum([
      "missing_story_id",
      "duplicate_doc_url",
      "missing_story",
      "story_without_tests",
      "duplicate_story_id",
      "malformed_story_metadata",
      "unsafe_story_path",
    ]),
    message: text,
    test_path: textOrNull,
    story_path: textOrNull,
    /** In the test if there is one, else in the story. */
    line: z.optional(number),
    doc_url: textOrNull,
    story_ids: texts,
  }),
});

export const badgeSchema = z.object({ schemaVersion: z.literal(1), label: text, message: text, color: text });

export type Delta = z.output<typeof deltaSchema>;
export type Artifact = z.output<typeof artifact>;
export type ArtifactManifest = z.output<typeof artifactManifestSchema>;
export type FailureBundle = z.output<typeof failureBundleSchema>;
export type Traceability = z.output<typeof traceabilitySchema>;
export type Badge = z.output<typeof badgeSchema>;
