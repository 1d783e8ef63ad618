import * as z from "zod/mini";
import { counts, number, rows, text, texts, version } from "./fields.ts";

const tally = rows({ label: text, count: number });
const tallies = {
  methods: tally,
  hosts: tally,
  dependency_targets: tally,
  status_families: tally,
  redaction_categories: tally,
};
const records = counts("total_records", "redacted_records", "unredacted_records");
const categories = rows({ category: text, count: number });

export const captureSummarySchema = z.object({
  schema_version: version("capture-summary.v1"),
  summary: z.object({ ...records, total_sessions: number }),
  ...tallies,
  sessions: rows({
    id: text,
    name: text,
    started_at: text,
    ended_at: text,
    record_count: number,
    primary_host: text,
    ...tallies,
  }),
});

export const approvalSchema = z.object({
  schema_version: version("traffic-artifact-approval.v1"),
  workflow: z.enum(["freeze-hurl", "freeze-wiremock", "dependency-map"]),
  source: z.object({ session_name: text, session_id: text, record_count: number, record_fingerprints: texts }),
  redaction: z.object({
    ...records,
    ...counts("low_confidence_records", "request_count", "response_count"),
    header_categories: categories,
    query_categories: categories,
    body_categories: categories,
    body_summary_categories: categories,
  }),
  artifacts: rows({
    kind: z.enum(["hurl", "wiremock", "dependency_map"]),
    path: text,
    size_bytes: number,
    sha256: text,
  }),
});

export type CaptureSummary = z.output<typeof captureSummarySchema>;
export type ApprovalManifest = z.output<typeof approvalSchema>;
