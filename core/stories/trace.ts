// Joins the tests' `story_id` comments with the story files.
import { someOf } from "../document/wording.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import { STORIES_FOLDER, TESTS_FOLDER } from "../project/layout.ts";
import { redactorOf } from "../reports/policy_document.ts";
import type { Traceability } from "../reports/schemas/review.ts";
import { discoverTests } from "../suite/discover.ts";
import { loadTest } from "../suite/test_file.ts";
import { readStories } from "./stories.ts";

type Finding = Traceability["findings"][number];

export function traceStories(files: ProjectFiles, policy: Policy): Traceability {
  const redactor = redactorOf(policy);
  const findings: Finding[] = [];
  const find = (kind: Finding["kind"], message: string, more: Partial<Finding>) =>
    findings.push({ kind, message, test_path: null, story_path: null, doc_url: null, story_ids: [], ...more });

  const links = discoverTests(files, [TESTS_FOLDER]).flatMap((test_path) => {
    const { values, lines, tags, phase } = loadTest(files, test_path).metadata;
    const ids = values.get("story_id")?.split(",").map((id) => id.trim()).filter(Boolean) ?? [];
    if (ids.length === 0 && !phase) {
      find("missing_story_id", `${test_path} has no "# entroping: story_id=ID" comment`, { test_path });
    }
    const written = values.get("doc_url");
    const url = written && redactor.redact(written);
    return ids.map((id) => ({ id, test_path, lines, tags, url, owner: values.get("owner") }));
  });
  for (const [doc_url, users] of Map.groupBy(links, ({ url }) => url)) {
    const [first] = users;
    // One test may well cite one page for all its stories.
    const other = users.find(({ id, test_path }) => id !== first?.id && test_path !== first?.test_path);
    if (!doc_url || !other) continue;
    const story_ids = distinct(users.map(({ id }) => id));
    const place = { test_path: other.test_path, line: other.lines.get("doc_url") };
    find("duplicate_doc_url", `${doc_url} is the doc_url of ${someOf(story_ids, 5)}`, { ...place, doc_url, story_ids });
  }

  const folder = storiesFolder(files, policy);
  const documents = readStories(files, folder).flatMap((story) => {
    if (!story.fault) return story;
    find(story.fault, story.message, { story_path: story.path });
    return [];
  });
  const [testsOf, documentsOf] = [Map.groupBy(links, ({ id }) => id), Map.groupBy(documents, ({ id }) => id)];
  const expectsDocuments = folder !== STORIES_FOLDER || files.kindOf(folder) === "folder";
  const stories = distinct([...testsOf.keys(), ...documentsOf.keys()]).map((id) => {
    const [tests, pages] = [testsOf.get(id) ?? [], documentsOf.get(id) ?? []];
    const [page, ...twins] = pages;
    const story_ids = [id];
    for (const { test_path, lines } of expectsDocuments && !page ? tests : []) {
      find("missing_story", `no file in ${folder}/ has the story_id ${id}`, {
        test_path,
        line: lines.get("story_id"),
        story_ids,
      });
    }
    if (page && tests.length === 0) {
      find("story_without_tests", `no test has the story_id ${id}`, {
        story_path: page.path,
        line: page.line,
        story_ids,
      });
    }
    for (const { path, line } of twins) {
      find("duplicate_story_id", `${id} is also the story_id of ${page?.path}`, { story_path: path, line, story_ids });
    }
    return {
      story_id: id,
      test_paths: distinct(tests.map(({ test_path }) => test_path)),
      story_paths: pages.map(({ path }) => path),
      titles: distinct(pages.map(({ title }) => title)),
      owners: distinct(tests.map(({ owner }) => owner)),
      doc_urls: distinct(tests.map(({ url }) => url)),
      tags: distinct(tests.flatMap(({ tags }) => tags)),
    };
  });
  const summary = { stories: stories.length, findings: findings.length, passed: findings.length === 0 };
  return { schema_version: "entroping.traceability-report.v1", summary, stories, findings };
}

/** `sources.stories` may also name a tracker or a file, which cannot be read as stories. */
export function storiesFolder(files: ProjectFiles, { document }: Policy): string {
  const written = document.sources?.stories?.replaceAll("\\", "/");
  const path = written && !/^(?:\.\.|\/)|:/.test(written) && files.relativize(written);
  if (!path) return STORIES_FOLDER;
  const kind = files.kindOf(path);
  // A mistyped folder must show as missing stories, and not pass for a project that keeps none.
  const isMistyped = !kind && path.includes("/") && !files.kindOf(STORIES_FOLDER);
  return kind === "folder" || isMistyped ? path : STORIES_FOLDER;
}

function distinct(items: (string | undefined)[]): string[] {
  return [...new Set(items.filter((item) => item !== undefined))].sort();
}
