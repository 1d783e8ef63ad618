import { someOf } from "../document/wording.ts";
import { evaluate } from "../policy/expression.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import { ProblemError } from "../problems/problem.ts";
import { didYouMean } from "../problems/suggest.ts";
import { type ReportFormat, TESTS_FOLDER } from "../project/layout.ts";
import { discoverTests, isHurlPath } from "./discover.ts";
import { loadSuite } from "./manifest.ts";
import { latestFailures } from "./rerun.ts";
import type { ShardRequest } from "./shard.ts";
import { parseTagExpression } from "./tag_expression.ts";
import type { TestFile } from "./test_file.ts";

/** What the user asked to run. Paths are project paths. */
export interface RunRequest {
  paths?: string[];
  env?: string;
  suite?: string;
  tags?: string[];
  tagExpression?: string;
  operationIds?: string[];
  changedFrom?: string;
  /** Only the tests that a change to these paths affects. */
  saved?: string[];
  rerunFailures?: boolean;
  shard?: ShardRequest;
  variables?: [name: string, value: string][];
  parallel?: boolean;
  failFast?: boolean;
  /** Drift fails the run. */
  driftCheck?: boolean;
  reports?: ReportFormat[];
}

/** A request with its suite or earlier run filled in, and the files to choose from. */
export interface Selection extends RunRequest {
  candidates: string[];
  /** The project's other files, among which there may be a setup or teardown. */
  others: string[];
  /** The text of candidates that are not on disk, or that are to run as other text, by path. */
  drafts?: Map<string, string>;
  suiteFile?: string;
  protected?: boolean;
  safety?: string;
}

export function resolveSelection(files: ProjectFiles, request: RunRequest): Selection {
  const among = (candidates: string[]) => {
    const chosen = new Set(candidates.map((path) => files.realPathOrSame(path)));
    const others = discoverTests(files, [TESTS_FOLDER]).filter((path) => !chosen.has(files.realPathOrSame(path)));
    return { candidates, others };
  };
  if (request.suite !== undefined) {
    const { tests, file, tags, parallel, fail_fast, safety, ...suite } = loadSuite(files, request.suite);
    const env = request.env ?? suite.env;
    const reports = [...suite.reports, ...request.reports ?? []];
    const settings = { env, tags, reports, parallel, failFast: fail_fast, protected: suite.protected, safety };
    const driftCheck = request.driftCheck || suite.drift_check;
    return { ...request, ...settings, driftCheck, suiteFile: file, ...among(tests) };
  }
  if (request.rerunFailures) {
    const { environment, tests } = latestFailures(files);
    return { ...request, env: request.env ?? environment, ...among(tests) };
  }
  if (!request.paths?.length) return { ...request, candidates: discoverTests(files, [TESTS_FOLDER]), others: [] };
  for (const path of request.paths) {
    const kind = files.kindOf(path);
    if (kind === "folder" || (kind && isHurlPath(path))) continue;
    const hint = didYouMean(path, discoverTests(files, [TESTS_FOLDER])) ?? "Name a .hurl file or a folder of them.";
    throw new ProblemError({ message: `${path} ${kind ? "is not a Hurl file" : "does not exist"}`, hint });
  }
  return { ...request, ...among(discoverTests(files, request.paths)) };
}

/** A file whose metadata cannot be read is always selected: it might have been meant, so it must be seen to fail. */
export function metadataFilter({ tags, tagExpression, operationIds }: RunRequest): (test: TestFile) => boolean {
  const expression = tagExpression === undefined ? undefined : parseTagExpression(tagExpression);
  return ({ metadata, metadataIsWhole }) => {
    if (!metadataIsWhole) return true;
    if (tags?.length && !tags.some((tag) => metadata.tags.includes(tag))) return false;
    if (expression && !evaluate(expression, (tag) => metadata.tags.includes(tag))) return false;
    return !operationIds?.length || operationIds.includes(metadata.values.get("operation_id") ?? "");
  };
}

export function formatsOf({ reports = [], driftCheck }: RunRequest): ReportFormat[] {
  return [...new Set([...reports, ...driftCheck ? ["drift" as const] : []])];
}

/** The selectors in words, such as "tag smoke or fast". */
export function describeSelection(request: RunRequest): string {
  return [
    request.suite !== undefined && `suite ${request.suite}`,
    request.rerunFailures && "the latest failures",
    someOf(request.paths?.map((path) => path || ".") ?? [], 3),
    request.suite === undefined && request.tags?.length && `tag ${request.tags.join(" or ")}`,
    request.tagExpression && `tags ${request.tagExpression}`,
    request.operationIds?.length && `operation ${request.operationIds.join(" or ")}`,
    request.changedFrom && `changed from ${request.changedFrom}`,
    request.saved && `saved ${someOf([...new Set(request.saved)], 3)}`,
  ].filter(Boolean).join(", ") || "all tests";
}
