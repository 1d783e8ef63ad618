// Which tests a model is to change.
import type { ProjectFiles } from "../platform/project_files.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { TESTS_FOLDER } from "../project/layout.ts";
import { globMatcher } from "../suite/glob.ts";
import { TEST_SIZE_LIMIT, type TestFile } from "../suite/test_file.ts";
import { type Region, regionsOf } from "./editable.ts";
import { ranked } from "./grounding/relevance.ts";

const MOST_MERGED = 5;
const OPT_IN = 'Put "# entroping: managed-begin ID" and "# entroping: managed-end ID" around what a model may rewrite.';

export interface Target {
  path: string;
  /** Exactly as it is saved. */
  text: string;
  regions: Region[];
}

/** `patterns` are project paths, folders or globs. Adds a notice for each test that they match and that is the user's. */
export function namedTargets(files: ProjectFiles, tests: TestFile[], patterns: string[], notices: Problem[]): Target[] {
  const named = new Set(patterns.flatMap((pattern) => {
    const isMatch = globMatcher(pattern || "**");
    const found = tests.filter(({ path }) => `${path}/`.startsWith(`${pattern}/`) || isMatch(path));
    if (found.length > 0) return found;
    throw new ProblemError({
      message: `${pattern} matches no Hurl file under ${TESTS_FOLDER}/`,
      hint: "Put a glob in quotes.",
    });
  }));
  const targets = [...named].flatMap((test) => {
    const { path: file, problem } = test;
    if (problem) throw new ProblemError({ ...problem, file });
    if (files.realPath(file) !== file) {
      throw new ProblemError({ message: `${file} is a link`, hint: "Name the real file." });
    }
    const target = targetOf(files, test);
    if (!target) notices.push({ file, message: "this test is yours, so it was left alone", hint: OPT_IN });
    return target ?? [];
  });
  if (targets.length > 0) return targets;
  throw new ProblemError({ message: "none of these tests is the Architect's or has a managed block", hint: OPT_IN });
}

/** The editable tests that best match the prompt: the best one, and those after it that fit in `room` characters. */
export function likelyTargets(files: ProjectFiles, tests: TestFile[], prompt: string, room: number): Target[] {
  const editable = tests.filter(({ path, parsed }) => parsed && files.realPath(path) === path).flatMap((test) =>
    targetOf(files, test) ?? []
  );
  if (editable.length === 0) {
    throw new ProblemError({ message: "no test is the Architect's or has a managed block", hint: OPT_IN });
  }
  const best = ranked(editable, ({ path, text }) => ({ name: path, about: text }), prompt).slice(0, MOST_MERGED);
  return best.map(({ item }) => item).filter(({ text }, at) => (room -= 2 * text.length) >= 0 || at === 0);
}

function targetOf(files: ProjectFiles, { path, source, metadata }: TestFile): Target | undefined {
  const isArchitects = metadata.values.get("source") === "architect";
  if (!isArchitects && !/managed-/i.test(source)) return undefined;
  const text = files.readExactly(path, TEST_SIZE_LIMIT);
  const regions = regionsOf(path, text, isArchitects);
  return regions.length > 0 ? { path, text, regions } : undefined;
}
