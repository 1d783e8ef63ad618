// The files that a test reads besides itself.
import { posix } from "node:path";
import { optionOf, type Template } from "../hurl/syntax.ts";
import { renderKnown } from "../hurl/template.ts";
import { needsOf } from "../hurl/variables.ts";
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { didYouMean } from "../problems/suggest.ts";
import { sentAsSecrets } from "../secrets/sent_variables.ts";
import { type DataRow, parseRows } from "./data_rows.ts";
import { loadTest, type TestFile } from "./test_file.ts";

const DATA_SIZE_LIMIT = 16 * MEGABYTE;
/** A placeholder, even in a skipped request, or a `variable` query. */
const VARIABLE_USE = /(?<=\{\{[ \t]{0,9}|\bvariable[ \t]{1,9}")[^\s{}"]+/g;

/** A file that a test names; when its name depends on a variable, only how its path begins. */
export interface FileUse {
  path: string;
  complete: boolean;
}

export function fileUse(testPath: string, name: Template, valueOf: (name: string) => string | undefined): FileUse {
  const { text, complete } = renderKnown(name, valueOf);
  return { path: posix.isAbsolute(text) ? text : posix.join(posix.dirname(testPath), text), complete };
}

function dataPathOf({ path, metadata }: TestFile): string | undefined {
  const written = metadata.values.get("data")?.replaceAll("\\", "/");
  return written && fileUse(path, [written], String).path;
}

/** Its data and body files. What it writes itself is no input, even if it reads that back. */
export function inputsOf(test: TestFile): FileUse[] {
  const entries = test.parsed?.entries.filter(({ files }) => files.length > 0) ?? [];
  const use = (name: Template) => fileUse(test.path, name, () => undefined);
  const written = entries.flatMap((entry) => optionOf(entry, "output") ?? []).map(({ value }) => use(value).path);
  const bodies = entries.flatMap(({ files }) => files.map(use)).filter(({ path }) => !written.includes(path));
  const data = dataPathOf(test);
  return data ? [{ path: data, complete: true }, ...bodies] : bodies;
}

/** Nothing for a test without a data file, or one that cannot run. Only `policy` tells which columns are used, or secret. */
export function rowsOf(files: ProjectFiles, test: TestFile, policy?: Policy): DataRow[] | undefined {
  const file = dataPathOf(test);
  if (!file || !test.parsed) return undefined;
  const refusal = (message: string, hint: string) => {
    const line = test.metadata.lines.get("data") ?? 1;
    const excerpt = test.source.split("\n", line).at(-1)?.trimEnd();
    return new ProblemError({ file: test.path, line, excerpt, message, hint });
  };
  let source;
  try {
    source = files.read(file, DATA_SIZE_LIMIT);
  } catch (error) {
    const [cause] = error instanceof ProblemError ? error.problems : [];
    if (!cause) throw error;
    if (cause.file) throw new ProblemError({ ...cause, hint: 'Save it as "CSV UTF-8".' });
    const beside = files.list(posix.dirname(test.path)).map(({ name }) => name);
    const hint = didYouMean(test.metadata.values.get("data") ?? "", beside) ?? "Give its path from the test's folder.";
    throw refusal(cause.message, hint);
  }

  const inGates = policy?.gates.flatMap(({ assert }) => assert?.placeholders ?? []) ?? [];
  const wanted = [...needsOf(test.parsed).union(new Set(inGates.map(({ name }) => name)))];
  const rows = parseRows(source, file, wanted);
  if (!policy) return rows;

  const columns = [...rows[0]?.variables.keys() ?? []];
  const used = new Set([...wanted, ...test.source.match(VARIABLE_USE) ?? []]);
  if (!columns.some((name) => used.has(name))) {
    // The columns are not listed: in a file without a header, they are values.
    const hint = columns.map((name) => didYouMean(name, used)).find(Boolean) ?? "Name a column after a {{variable}}.";
    throw refusal(`this test uses no column of ${file}, so every row would send the same requests`, hint);
  }
  const secrets = sentAsSecrets(test.parsed, columns, policy.document.redaction.names);
  for (const { variables } of rows) {
    for (const name of secrets) Object.assign(variables.get(name) ?? {}, { secret: true });
  }
  return rows;
}

/** The test with its rows, or the first reason why it cannot run. */
export function examineTest(
  files: ProjectFiles,
  path: string,
): { test: TestFile; rows?: DataRow[]; problem?: Problem } {
  const test = loadTest(files, path);
  try {
    return { test, rows: rowsOf(files, test), problem: test.problem && { ...test.problem, file: path } };
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    return { test, problem: error.problems[0] };
  }
}
