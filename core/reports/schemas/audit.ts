import * as z from "zod/mini";
import { counts, number, rows, someText, text, textOrNull, texts, version } from "./fields.ts";

const status = z.enum(["pass", "fail"]);
const finding = {
  code: text,
  severity: z.enum(["error", "warning", "info"]),
  operation_id: textOrNull,
  method: textOrNull,
  path: textOrNull,
  message: text,
};
const route = { method: text, path_template: text };
const calledRoute = { ...route, ...counts("call_count", "failure_count") };
const knownRoutes = rows({ ...calledRoute, operation_ids: texts });

const trafficAudit = z.object({
  schema_version: version("traffic-openapi-audit.v1"),
  status,
  /** The length of each list. */
  summary: z.record(text, number),
  documented_routes: knownRoutes,
  ambiguous_routes: knownRoutes,
  undocumented_routes: rows(calledRoute),
  spec_only_routes: rows({ ...route, operation_id: text }),
});

const breakingDiff = z.object({
  schema_version: version("openapi-breaking-diff.v1"),
  status,
  base_ref: text,
  summary: z.object(
    counts("added", "modified", "renamed", "removed", "unchanged", "breaking_findings", "warnings", "informational"),
  ),
  findings: rows({
    ...finding,
    base_operation_id: textOrNull,
    base_method: textOrNull,
    base_path: textOrNull,
    evidence: texts,
    test_paths: texts,
  }),
});

export const auditSchema = z.object({
  schema_version: version("openapi-audit.v1"),
  status,
  spec: text,
  summary: z.object(
    counts("total_operations", "covered_operations", "missing_operations", "ambiguous_operations", "stale_references"),
  ),
  operation_matrix: rows({
    operation_id: text,
    method: text,
    path: text,
    summary: someText,
    /** `ambiguous` is covered by several files. */
    status: z.enum(["covered", "ambiguous", "uncovered"]),
    tests: texts,
    /** Files that call it only to be refused, which cover nothing. */
    negative_tests: texts,
    documented_statuses: texts,
    /** Those that a test's `HTTP` line expects. */
    expected_statuses: z.array(number),
  }),
  findings: rows(finding),
  stale_references: rows({ operation_id: text, test_path: text, hint: someText }),
  traffic_routes: z.optional(trafficAudit),
  openapi_diff: z.optional(breakingDiff),
});
