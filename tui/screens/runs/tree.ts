import type { ListedTest } from "../../../core/live/updates.ts";
import { TESTS_FOLDER } from "../../../core/project/layout.ts";
import { testKey } from "../../../core/run/result.ts";

/** A test, or a folder with the tests below it. A file with data rows is their folder, and `path` is a row's key. */
export interface TreeRow {
  path: string;
  name: string;
  depth: number;
  tests: ListedTest[];
  isFolder: boolean;
}

/** The rows that are in view when the `folded` folders are closed. The tests folder itself has none. */
export function treeRows(tests: ListedTest[], folded: ReadonlySet<string>): TreeRow[] {
  const rows: TreeRow[] = [];
  const open: TreeRow[] = [];
  const base = tests.every(({ path }) => path.startsWith(`${TESTS_FOLDER}/`)) ? TESTS_FOLDER.length + 1 : 0;
  for (const test of tests) {
    const path = testKey(test);
    while (open.length > 0 && !path.startsWith(`${open.at(-1)?.path}/`)) open.pop();
    const add = (start: number, end?: number): TreeRow => {
      const isFolder = end !== undefined;
      const row = { path: path.slice(0, end), name: path.slice(start, end), depth: open.length, tests: [], isFolder };
      if (!open.some((folder) => folded.has(folder.path))) rows.push(row);
      return row;
    };
    let start = (open.at(-1)?.path.length ?? base - 1) + 1;
    for (let slash; (slash = path.indexOf("/", start)) !== -1; start = slash + 1) open.push(add(start, slash));
    for (const row of [...open, add(start)]) row.tests.push(test);
  }
  return rows;
}
