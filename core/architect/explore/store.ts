// Each exploration has a folder of its own, so that none replaces another's bugs or passes them off as current.
import { renderHtml } from "../../document/html.ts";
import { renderMarkdown } from "../../document/markdown.ts";
import type { ProjectFiles } from "../../platform/project_files.ts";
import { type Problem, ProblemError } from "../../problems/problem.ts";
import { parseJsonFile } from "../../project/json_file.ts";
import { REPORTS_FOLDER } from "../../project/layout.ts";
import { renderJson } from "../../reports/json.ts";
import { REPORT_SIZE_LIMIT } from "../../reports/stored_run.ts";
import { type Exploration, explorationSchema } from "./exploration.ts";
import { bugBlocks, pageBlocks } from "./exploration_document.ts";

const MOST_REMEMBERED = 20;
const JSON_FILE = "exploration.json";

type Identity = Pick<Exploration, "target" | "started_at">;

function targetFolder(target: string): string {
  return `${REPORTS_FOLDER}/exploration/${target.replace(/^\w+:\/\//, "").replace(/[^\w.]+/g, "-").slice(0, 100)}`;
}

export function folderOf({ target, started_at }: Identity): string {
  return `${targetFolder(target)}/${started_at.replace(/[-:.]/g, "")}`;
}

/** The latest explorations of the target that tested something, oldest first. */
export function earlierExplorations(
  files: ProjectFiles,
  target: string,
  notify: (problem: Problem) => void,
): Exploration[] {
  const folder = targetFolder(target);
  const names = files.list(folder).map(({ name }) => name).filter((name) => /^\d{8}T\d{9}Z$/.test(name));
  return names.reverse().values().flatMap((name) => {
    const path = `${folder}/${name}/${JSON_FILE}`;
    try {
      const source = files.readIfPresent(path, REPORT_SIZE_LIMIT);
      const hint = "It is left out of the ranking. Delete its folder.";
      return source === undefined ? [] : [parseJsonFile(source, path, explorationSchema, "an exploration", hint)];
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      error.problems.forEach(notify);
      return [];
    }
  }).filter((it) => it.target === target && !it.useless && it.checkpoints.length > 0).take(MOST_REMEMBERED)
    .toArray().reverse();
}

/** Writes all of it or none, and gives the path of its page. */
export function storeExploration(files: ProjectFiles, exploration: Exploration): string {
  const folder = folderOf(exploration);
  const page = `${folder}/exploration.html`;
  files.write([
    [`${folder}/${JSON_FILE}`, renderJson(exploration)],
    [page, renderHtml(`Exploration of ${exploration.target}`, pageBlocks(exploration))],
    ...exploration.bugs.flatMap((bug): [string, string][] => [
      [bug.report, renderMarkdown(`${bug.id}: ${bug.status}`, bugBlocks(bug, exploration))],
      [bug.reproducer, bug.trial.hurl],
    ]),
  ]);
  return page;
}
