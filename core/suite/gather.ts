// From a selection to the test cases of a run.
import type { ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { didYouMean } from "../problems/suggest.ts";
import { TESTS_FOLDER } from "../project/layout.ts";
import { affectsTest } from "./changes.ts";
import type { DataRow } from "./data_rows.ts";
import { inputsOf, rowsOf } from "./inputs.ts";
import { describeSelection, metadataFilter, type Selection } from "./selection.ts";
import { loadTest, TEST_SIZE_LIMIT, type TestFile } from "./test_file.ts";

/** One run of a file: the whole of it, or for one of its data rows. */
export type TestCase = TestFile & { row?: DataRow };

/** `expected` says that this is no fault: nothing has changed, or other shards have it all. */
export interface NoMatch {
  message: string;
  expected: boolean;
}

const MOST_PROBLEMS_PER_FILE = 10;
/** These spare most files a parse that could find nothing. */
const MAY_HAVE_PHASE = /entroping\b(?:.*\bphase\b|[ \t]*:[ \t]*(?:setup|teardown)\b)/i;
export const MAY_HAVE_INPUTS = /entroping[ \t]*:[ \t]*data\b|file,/i;

export class Gathering {
  readonly setup: TestCase[];
  readonly teardown: TestCase[];
  /** A setup or teardown file was asked for by its path, or has changed, so it is worth a run of its own. */
  readonly wantsPhases: boolean;
  /** What must be mended before anything is sent. Whole once `tests` has been read to its end. */
  readonly problems: Problem[] = [];
  readonly #sources = new Map<string, string | undefined>();
  readonly #phased = new Set<string>();
  readonly #labels = new Set<string>();

  /** With `changed`, only the tests that those paths affect. */
  constructor(
    private files: ProjectFiles,
    private selection: Selection,
    private changed: Set<string> | undefined,
    private policy: Policy,
  ) {
    const { candidates, others, paths, rerunFailures } = selection;
    for (const path of [...candidates, ...others]) this.#sources.set(path, this.#read(path));
    const phased = [...this.#sources].filter(([, source]) => source && MAY_HAVE_PHASE.test(source))
      .map(([path, source]) => loadTest(files, path, source))
      .filter(({ metadata: { values, problems } }) =>
        values.has("phase") || problems.some(({ excerpt = "" }) => MAY_HAVE_PHASE.test(excerpt))
      )
      .sort((a, b) => a.path < b.path ? -1 : 1);
    for (const { path, problem } of phased) {
      this.#phased.add(path);
      if (problem) this.problems.push({ ...problem, file: path });
    }
    const { setup = [], teardown = [] } = Object.groupBy(phased, ({ metadata }) => metadata.phase ?? "setup");
    this.setup = setup.flatMap((test) => this.#casesOf(test));
    this.teardown = teardown.flatMap((test) => this.#casesOf(test));
    const isNamed = (test: TestFile) =>
      (rerunFailures || paths?.length) && candidates.includes(test.path) && metadataFilter(selection)(test);
    this.wantsPhases = phased.some((test) => changed ? this.#isAffected(test) : isNamed(test));
    if (setup.some((test) => this.#isAffected(test))) this.changed = undefined;
  }

  /** In path order. Each file is parsed only when its turn comes. */
  *tests(): Generator<TestCase> {
    const isWanted = metadataFilter(this.selection);
    for (const path of this.selection.candidates) {
      const source = this.#sources.get(path);
      if (this.#phased.has(path)) continue;
      if (this.changed && !MAY_HAVE_INPUTS.test(source ?? "") && !affectsTest(this.changed, this.files, path, [])) {
        continue;
      }
      const test = loadTest(this.files, path, source);
      const { tags, values } = test.metadata;
      if (!isWanted(test)) { for (const label of [...tags, values.get("operation_id") ?? ""]) this.#labels.add(label); }
      else if (this.#isAffected(test)) yield* this.#casesOf(test);
    }
  }

  /** Why `tests` yielded none. */
  explainNone(): NoMatch {
    const { selection, files, changed } = this;
    if (changed && !new Gathering(files, selection, undefined, this.policy).tests().next().done) {
      const since = selection.changedFrom === undefined ? "" : ` since ${selection.changedFrom}`;
      return { message: `No test is affected by the changes${since}.`, expected: true };
    }
    if (selection.candidates.every((path) => this.#phased.has(path))) {
      const where = selection.paths?.length ? selection.paths.join(", ") : `${TESTS_FOLDER}/`;
      const what = selection.candidates.length > 0 ? "test besides the setup and teardown" : ".hurl file";
      return { message: `There is no ${what} in ${where}. Add one, then run again.`, expected: false };
    }
    const [typed] = [...selection.tags ?? [], ...selection.operationIds ?? []];
    const hint = (typed && didYouMean(typed, this.#labels)) ?? "Tests are labelled by # entroping: comments.";
    return { message: `No test matches ${describeSelection(selection)}. ${hint}`, expected: false };
  }

  /** A file that cannot be read fails later, if it is selected. */
  #read(path: string): string | undefined {
    try {
      return this.selection.drafts?.get(path) ?? this.files.read(path, TEST_SIZE_LIMIT);
    } catch {
      return undefined;
    }
  }

  #isAffected(test: TestFile): boolean {
    return !this.changed || affectsTest(this.changed, this.files, test.path, inputsOf(test));
  }

  #casesOf(test: TestFile): TestCase[] {
    try {
      return rowsOf(this.files, test, this.policy)?.map((row) => ({ ...test, row })) ?? [test];
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      this.problems.push(...error.problems.slice(0, MOST_PROBLEMS_PER_FILE));
      return [];
    }
  }
}
