import { type Block, paragraph, section, type Span, toned } from "../../../core/document/blocks.ts";
import { counted, elapsed, grouped } from "../../../core/document/wording.ts";
import type { ListedTest } from "../../../core/live/updates.ts";
import { problemBlock } from "../../../core/reports/problem_document.ts";
import { resultLine, STATUS_MARKS, warningsIn } from "../../../core/reports/run_summary.ts";
import type { TestSelected } from "../../../core/run/events.ts";
import { inRunOrder, isFailing, rowName, testKey, testName } from "../../../core/run/result.ts";
import { editBinding, openBinding, rerunBinding } from "../../actions.ts";
import type { Binding } from "../../keymap.ts";
import { advice, type Detail, filterFor, listPage, type Route, type Row } from "../../page.ts";
import type { Session } from "../../session.ts";
import { memoized } from "../../state/memo.ts";
import type { View } from "../../state/navigation.ts";
import { isRunning, type KnownResult, type Project } from "../../state/project.ts";
import { refactorBinding } from "../architect/review.ts";
import { runAdvice } from "../empty.ts";
import { dataBindings, failureBindings, testBlocks, testPage } from "../failures/test.ts";
import { type TreeRow, treeRows } from "./tree.ts";

const MOST_LISTED = 30;
const REMARK_WIDTH = 7;

const keysOf = memoized((selected: TestSelected[]) => new Set(selected.map(testKey)));

/** A run may name tests outside the tests folder. */
const withOutsiders = memoized((tests: ListedTest[] | undefined = [], selected: TestSelected[]) => {
  const outsiders = selected.filter(({ path }) => !path.startsWith("tests/"));
  return outsiders.length === 0
    ? tests
    : [...tests, ...outsiders].sort((a, b) => inRunOrder({ ...a, phase: undefined }, { ...b, phase: undefined }));
});

const narrowed = memoized(
  (tests: ListedTest[], filter: string, failuresOnly: boolean, results?: Project["results"]) => {
    if (!filter && !failuresOnly) return tests;
    const matches = filterFor(filter);
    return tests.filter((test) => {
      const result = results?.get(testKey(test))?.result;
      const isShown = !failuresOnly || test.problem || isFailing(result?.status ?? "passed");
      return isShown && matches(`${testName(result ?? test)} ${test.phase ?? ""} #${test.tags.join(" #")}`);
    });
  },
);

/** A marked file or folder may have been renamed since. */
const stillMarked = memoized((tests: ListedTest[], marked: View["marked"]) =>
  [...marked].filter((it) => tests.some(({ path }) => `${path}/`.startsWith(`${it}/`)))
);

const rowsOf = memoized(treeRows);

export const runsPage: Route = ({ project }, view, session) => {
  const all = withOutsiders(project.tests, project.run.selected);
  const tests = narrowed(
    all,
    view.filter,
    view.failuresOnly,
    view.filter || view.failuresOnly ? project.results : undefined,
  );
  const count = tests === all ? grouped(all.length) : `${grouped(tests.length)} of ${grouped(all.length)}`;
  const marks = stillMarked(all, view.marked).length;
  const marked = marks > 0 ? ` · ${grouped(marks)} marked` : "";
  return listPage(view, {
    title: [{ text: "Tests", strong: true }, toned("muted", project.tests ? ` ${count}${marked}` : "")],
    items: rowsOf(tests, view.folded),
    keyOf: ({ path }) => path,
    rowOf: (row) => rowOf(row, project, view),
    detailOf: (row) => row.isFolder ? folderDetail(row, session) : testDetail(row, session),
    bindingsOf: (row) => bindingsOf(row, all, view, session),
    narrows: { failures: true },
    empty: project.tests
      ? [advice("There is no .hurl file in tests/. One appears here once saved;", "?", "lists the keys")]
      : [],
  });
};

/** The test's result, unless the run that is going on is about to replace it. */
function currentResult(key: string, project: Project): KnownResult | undefined {
  const known = project.results.get(key);
  const isAwaited = isRunning(project) && known?.runId !== project.run.started?.run_id &&
    keysOf(project.run.selected).has(key);
  return isAwaited ? undefined : known;
}

function tally(tests: ListedTest[], project: Project): { passed: number; failed: KnownResult[] } {
  const tally = { passed: 0, failed: [] as KnownResult[] };
  for (const test of tests) {
    const known = currentResult(testKey(test), project);
    if (known?.result.status === "passed") tally.passed++;
    else if (known && isFailing(known.result.status)) tally.failed.push(known);
  }
  return tally;
}

function rowOf({ path, name, depth, tests, isFolder }: TreeRow, project: Project, { folded, marked }: View): Row {
  const indent = "  ".repeat(depth);
  const [test = { path, tags: [] }] = tests;
  const { result, isOutdated } = currentResult(path, project) ?? {};
  const row = !isFolder && (result?.row ?? test.row);
  const text = row ? rowName(row) : name;
  const label: Span = marked.has(path) ? { text: `${text} *`, tone: "accent", strong: true } : text;
  const isFile = test.path === path;
  const labels = isFile
    ? [toned("accent", test.phase ? ` ${test.phase}` : ""), toned("muted", test.tags.map((tag) => ` #${tag}`).join(""))]
    : [];
  if (isFolder) {
    const { passed, failed } = tally(tests, project);
    return {
      left: [
        indent,
        toned("muted", folded.has(path) ? "▸ " : "▾ "),
        typeof label === "string" && !isFile ? { text: `${name}/`, strong: true } : label,
        ...labels,
      ],
      right: [
        toned("bad", failed.length > 0 ? `${grouped(failed.length)} ✗  ` : ""),
        toned(
          passed === tests.length ? "good" : "muted",
          `${grouped(passed)}/${grouped(tests.length)}`.padStart(REMARK_WIDTH),
        ),
      ],
    };
  }
  const { lanes, selected } = project.run;
  const isInFlight = !result && lanes.some((index) => testKey(selected[index ?? -1] ?? { path: "" }) === path);
  const idle = test.problem ? toned("bad", "!") : toned("muted", "·");
  const mark = isInFlight ? toned("accent", "●") : !result ? idle : STATUS_MARKS[result.status];
  const warnings = result ? warningsIn(result) : 0;
  const remark = !result
    ? ""
    : isOutdated
    ? "changed"
    : result.requests.length > 0
    ? elapsed(result.duration_ms)
    : result.status;
  return {
    left: [indent, mark, " ", label, ...labels],
    right: [
      toned("warn", warnings > 0 ? `${warnings} !  ` : ""),
      toned("muted", remark && remark.padStart(REMARK_WIDTH)),
    ],
  };
}

function folderDetail({ path, tests }: TreeRow, session: Session): Detail {
  const { passed, failed } = tally(tests, session.state.project);
  const rest = tests.length - passed - failed.length;
  const figures = [
    { value: grouped(failed.length), label: "failed", tone: "bad" as const },
    { value: grouped(passed), label: "passed", tone: "good" as const },
    { value: grouped(rest), label: "without a result", tone: "muted" as const },
  ].filter(({ value }) => value !== "0");
  const failures = failed.slice(0, MOST_LISTED).map(({ result }) => paragraph(...resultLine(result)));
  const blocks: Block[] = rest === tests.length
    ? [runAdvice(session, `${counted(rest, "test")}, with no result yet.`, "r", "runs them")]
    : [{ kind: "figures", figures }, ...section("Failing", failures)];
  return { title: tests[0]?.path === path ? path : `${path}/`, blocks };
}

function testDetail({ path, tests: [test = { path, tags: [] }] }: TreeRow, session: Session): Detail {
  const known = currentResult(path, session.state.project);
  const title = testName(known?.result ?? test);
  if (test.problem) return { title, blocks: [problemBlock("error", test.problem)] };
  if (known) return { title, blocks: testBlocks(known) };
  const requests = section("Requests", test.requests?.map((line) => paragraph(line)) ?? []);
  return { title, blocks: [runAdvice(session, "No result yet.", "r", "runs this file"), ...requests] };
}

function bindingsOf(row: TreeRow, all: ListedTest[], view: View, session: Session): Binding[] {
  const { path, tests, isFolder } = row;
  const toggle = (set: "folded" | "marked") => () => session.dispatch({ kind: "toggle", set, key: path });
  const [test = { path, tags: [] }] = tests;
  const isWhole = isFolder && !view.filter && !view.failuresOnly;
  const marked = stillMarked(all, view.marked);
  const chosen = () => marked.length > 0 ? marked : isWhole ? [path] : [...new Set(tests.map(({ path }) => path))];
  const what = marked.length > 0 ? "what is marked" : `this ${isFolder && test.path !== path ? "folder" : "file"}`;
  const run = rerunBinding(session, `Run ${what}`, chosen);
  const mark: Binding = {
    keys: ["Space"],
    label: "Mark or unmark, to run several",
    group: "action",
    disabled: !isFolder && test.row && "A file runs with all its rows. Mark the file.",
    act: toggle("marked"),
  };
  if (isFolder) {
    const isFolded = view.folded.has(path);
    const keys = ["Enter", ...(isFolded ? ["→", "l"] : ["←", "h"])];
    const word = isFolded ? "unfold" : "fold";
    const fold: Binding = {
      keys,
      label: isFolded ? "Unfold" : "Fold",
      hint: word,
      group: "move",
      act: toggle("folded"),
    };
    return [
      run,
      refactorBinding(session, chosen),
      fold,
      ...(test.path === path ? [editBinding(session, path), ...dataBindings(session, test)] : []),
      mark,
    ];
  }
  const known = session.state.project.results.get(path);
  if (!known || test.problem) {
    const edit = editBinding(session, test.problem?.file ?? test.path, test.problem?.line);
    return [run, edit, ...dataBindings(session, test), mark];
  }
  return [
    openBinding(session, "Open its requests", testPage(test)),
    run,
    refactorBinding(session, chosen),
    ...failureBindings(session, known.result, known.result.failures[0]),
    mark,
  ];
}
