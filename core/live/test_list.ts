import type { ProjectFiles } from "../platform/project_files.ts";
import { isTouched } from "../platform/watcher.ts";
import { TESTS_FOLDER } from "../project/layout.ts";
import { redactProblem } from "../secrets/problems.ts";
import { Redactor } from "../secrets/redactor.ts";
import { discoverTests } from "../suite/discover.ts";
import { loadTest } from "../suite/test_file.ts";
import type { ListedTest } from "./updates.ts";

const MOST_REQUESTS = 20;
const LONGEST_REQUEST = 2000;

/** The project's tests. Finding them is quick and reading them is not, so they are read a slice at a time. */
export class TestList {
  #tests = new Map<string, ListedTest>();
  #unread: string[] = [];

  get all(): ListedTest[] {
    return [...this.#tests.values()];
  }

  get isRead(): boolean {
    return this.#unread.length === 0;
  }

  /** Returns the tests that are new or among the changed paths. */
  discover(files: ProjectFiles, changed: Set<string>): string[] {
    const known = this.#tests;
    const paths = discoverTests(files, [TESTS_FOLDER]);
    const touched = paths.filter((path) => !known.has(path) || isTouched(changed, path));
    this.#tests = new Map(paths.map((path) => [path, known.get(path) ?? { path, tags: [] }]));
    this.#unread = [...new Set([...this.#unread, ...touched])].filter((path) => this.#tests.has(path));
    return touched;
  }

  read(files: ProjectFiles, count: number): void {
    const redactor = new Redactor();
    for (const path of this.#unread.splice(-count)) {
      const { metadata: { tags }, parsed, problem } = loadTest(files, path);
      const requests = parsed?.entries.slice(0, MOST_REQUESTS)
        .map(({ request }) => redactor.redact(request.start.text.trim().slice(0, LONGEST_REQUEST)));
      this.#tests.set(path, {
        path,
        tags,
        requests,
        problem: problem && redactProblem(redactor, { ...problem, file: path }),
      });
    }
  }
}
