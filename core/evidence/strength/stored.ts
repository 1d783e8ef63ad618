// What the audits have found so far: for each test, its latest one.
import * as z from "zod/mini";
import { checksumOf } from "../../platform/checksum.ts";
import { MEGABYTE, type ProjectFiles } from "../../platform/project_files.ts";
import { ProblemError } from "../../problems/problem.ts";
import { parseJsonFile } from "../../project/json_file.ts";
import { STRENGTH_STORE } from "../../project/layout.ts";

const STORE_VERSION = "entroping.strength-store.v1";
const STORE_SIZE_LIMIT = 256 * MEGABYTE;

export const OPERATORS = ["status", "drop", "type", "value", "null", "empty"] as const;

const survivorSchema = z.object({
  /** `status`, or the field's JSONPath. */
  target: z.string(),
  /** The mutations of it that no check caught. */
  operators: z.array(z.enum(OPERATORS)),
  /** Hurl has confirmed that it holds on the real response and fails on each of these. Absent if none was found. */
  assert: z.optional(z.string()),
});

const requestSchema = z.object({
  line: z.int(),
  method: z.string(),
  /** The path of the URL that was sent, redacted. */
  path: z.string(),
  /** The real response's. */
  status: z.int(),
  /** The spec's id for it, else its method and route. */
  operation: z.string(),
  mutants: z.int(),
  caught: z.int(),
  survivors: z.array(survivorSchema),
  /** What was not mutated, or whose value was not. None of it is in `mutants`. */
  excluded: z.array(z.object({ reason: z.string(), targets: z.array(z.string()) })),
});

export const auditedTestSchema = z.object({
  path: z.string(),
  /** The line of its data row. */
  row: z.optional(z.int()),
  /** See `sourceHashOf`. */
  source_hash: z.string(),
  environment: z.string(),
  audited_at: z.string(),
  /** Why it has no score, and so no requests. */
  unscored: z.optional(z.string()),
  requests: z.array(requestSchema),
});

const storeSchema = z.object({ schema_version: z.literal(STORE_VERSION), tests: z.array(auditedTestSchema) });

export type Operator = typeof OPERATORS[number];
export type Survivor = z.infer<typeof survivorSchema>;
export type AuditedRequest = z.infer<typeof requestSchema>;
export type AuditedTest = z.infer<typeof auditedTestSchema>;

/** Of the text as `ProjectFiles.read` gives it. An audit is stale once this differs. Line endings are no change. */
export function sourceHashOf(source: string): string {
  return checksumOf(source.replaceAll("\r\n", "\n"));
}

/** Empty before the first audit. A test may have been changed or deleted since its own. */
export function readAudits(files: ProjectFiles): AuditedTest[] {
  const source = files.readIfPresent(STRENGTH_STORE, STORE_SIZE_LIMIT);
  if (source === undefined) return [];
  const hint = "Make it again with: entroping architect audit --focus strength";
  return parseJsonFile(source, STRENGTH_STORE, storeSchema, "a record of assertion strength", hint).tests;
}

/** Replaces the earlier audits of these files, and forgets those of files that are gone. */
export function storeAudits(files: ProjectFiles, audited: AuditedTest[]): void {
  const paths = new Set(audited.map(({ path }) => path));
  let kept: AuditedTest[] = [];
  try {
    kept = readAudits(files).filter(({ path }) => !paths.has(path) && files.kindOf(path));
  } catch (error) {
    // A record that cannot be read is made again.
    if (!(error instanceof ProblemError)) throw error;
  }
  files.write([[STRENGTH_STORE, JSON.stringify({ schema_version: STORE_VERSION, tests: [...kept, ...audited] })]]);
}
