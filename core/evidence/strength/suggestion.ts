import { withAsserts } from "../../hurl/edit.ts";
import { parseHurl } from "../../hurl/parse.ts";
import { printHurl } from "../../hurl/print.ts";
import type { ProjectFiles } from "../../platform/project_files.ts";
import { ProblemError } from "../../problems/problem.ts";
import type { Change } from "../../project/generated.ts";
import { TEST_SIZE_LIMIT } from "../../suite/test_file.ts";
import { assertOf } from "./checks.ts";
import { type AuditedTest, sourceHashOf } from "./stored.ts";

/** A survivor's assert, and the line of its request. */
export interface Suggestion {
  line: number;
  assert: string;
}

/** The test with the asserts added and every other byte kept, for `applyChanges`. Refuses one that has changed. */
export function changeForSuggestions(
  files: ProjectFiles,
  { path, source_hash }: Pick<AuditedTest, "path" | "source_hash">,
  suggestions: Suggestion[],
): Change {
  const before = files.readIfPresent(path, TEST_SIZE_LIMIT);
  if (before === undefined || sourceHashOf(before) !== source_hash) {
    const hint = `Audit it again: entroping architect audit --focus strength ${path}`;
    throw new ProblemError({ file: path, message: "the test has changed since its audit", hint });
  }
  const parsed = parseHurl(before);
  const byLine = Map.groupBy(suggestions, ({ line }) => line);
  const entries = parsed.entries.map((entry) => {
    const asserts = new Set(byLine.get(entry.request.start.line)?.map(({ assert }) => assert));
    return withAsserts(entry, [...asserts].map(assertOf));
  });
  const text = printHurl({ ...parsed, entries });
  const mark = files.readExactly(path, TEST_SIZE_LIMIT).startsWith("\ufeff") ? "\ufeff" : "";
  const usesCrlf = before.includes("\r\n") && !/(?<!\r)\n/.test(before);
  const after = mark + (usesCrlf ? text.replace(/(?<!\r)\n/g, "\r\n") : text);
  return { path, kind: "updated", before, after, isStale: false, fixtures: [] };
}
