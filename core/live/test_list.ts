import type { ProjectFiles } from "../platform/project_files.ts";
import { TESTS_FOLDER } from "../project/layout.ts";
import { redactProblem } from "../secrets/problems.ts";
import { Redactor } from "../secrets/redactor.ts";
import { affectsTest } from "../suite/changes.ts";
import { discoverTests } from "../suite/discover.ts";
import { examineTest, type FileUse, inputsOf } from "../suite/inputs.ts";
import type { ListedTest } from "./updates.ts";

const MOST_REQUESTS = 20;
const LONGEST_REQUEST = 2000;

/** The project's tests. Finding them is quick and reading them is not, so they are read a slice at a time. */
export class TestList {
  /** By path: the file, or each of its data rows. */
  #files = new Map<string, { tests: ListedTest[]; inputs: FileUse[] }>();
  #unread: string[] = [];

  get all(): ListedTest[] {
    return [...this.#files.values()].flatMap(({ tests }) => tests);
  }

  get isRead(): boolean {
    return this.#unread.length === 0;
  }

  /** Each test file, and each of their inputs that lies in the project. */
  get paths(): string[] {
    const paths = [...this.#files].flatMap(([path, { inputs }]) => [path, ...inputs.map(({ path }) => path)]);
    return [...new Set(paths)].filter((path) => !/^(?:\.\.)?\//.test(path));
  }

  get setups(): string[] {
    return [...this.#files].flatMap(([path, { tests }]) => tests[0]?.phase === "setup" ? path : []);
  }

  /** Returns the files that are new, or that the changed paths affect. */
  discover(files: ProjectFiles, changed: Set<string>): string[] {
    const known = this.#files;
    const paths = discoverTests(files, [TESTS_FOLDER]);
    const touched = paths.filter((path) => {
      const inputs = known.get(path)?.inputs;
      return !inputs || affectsTest(changed, files, path, inputs);
    });
    this.#files = new Map(paths.map((path) => [path, known.get(path) ?? { tests: [{ path, tags: [] }], inputs: [] }]));
    this.#unread = [...new Set([...this.#unread, ...touched])].filter((path) => this.#files.has(path));
    return touched;
  }

  read(files: ProjectFiles, count: number): void {
    const redactor = new Redactor();
    for (const path of this.#unread.splice(-count)) {
      const { test, rows, problem } = examineTest(files, path);
      const { tags, phase } = test.metadata;
      // The query is left out, since the names that the policy calls secret are not known here.
      const requests = test.parsed?.entries.slice(0, MOST_REQUESTS)
        .map(({ request }) =>
          redactor.redact(request.start.text.trim().slice(0, LONGEST_REQUEST).replace(/\?.*/, "?…"))
        );
      const listed = { path, phase, tags, requests, problem: problem && redactProblem(redactor, problem) };
      const tests = rows?.map(({ file, line }) => ({ ...listed, row: { file, line } })) ?? [listed];
      this.#files.set(path, { tests, inputs: inputsOf(test) });
    }
  }
}
