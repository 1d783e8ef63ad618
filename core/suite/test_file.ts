import { type Metadata, readMetadata } from "../hurl/metadata.ts";
import { parseHurl } from "../hurl/parse.ts";
import type { HurlFile } from "../hurl/syntax.ts";
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";

export const TEST_SIZE_LIMIT = 16 * MEGABYTE;

/** A test as read from disk: `parsed` when it can run, else the `problem` that stops it. */
export type TestFile =
  & { path: string; source: string; metadata: Metadata; metadataIsWhole: boolean }
  & ({ parsed: HurlFile; problem?: undefined } | { parsed?: undefined; problem: Problem });

/** Never throws a problem: one bad file must fail alone. `source` is the file's text, if it has been read already. */
export function loadTest(files: ProjectFiles, path: string, source?: string): TestFile {
  try {
    source ??= files.read(path, TEST_SIZE_LIMIT);
    if (source.includes("\r") && !source.includes("\n")) {
      throw new ProblemError({
        message: "its lines end in CR alone, which Hurl cannot read",
        hint: "Save it with LF or CRLF.",
      });
    }
    const parsed = parseHurl(source);
    const metadata = readMetadata(source, parsed);
    if (metadata.problems.length > 0) throw new ProblemError(metadata.problems);
    if (parsed.entries.length > 0) return { path, source, metadata, metadataIsWhole: true, parsed };
    throw new ProblemError({ message: "the file holds no request", hint: "Add a request, or delete the file." });
  } catch (error) {
    const problem = error instanceof ProblemError && error.problems[0];
    if (!problem) throw error;
    const metadata = readMetadata(source ?? "");
    const metadataIsWhole = source !== undefined && metadata.problems.length === 0;
    return { path, source: source ?? "", metadata, metadataIsWhole, problem };
  }
}
