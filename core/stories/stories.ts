import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { ProblemError } from "../problems/problem.ts";

/** A Markdown file that describes a story: its `id`, or the `fault` that keeps it from counting. */
export type StoryFile =
  & { path: string }
  & (
    | { id: string; line: number; title?: string; fault?: undefined }
    | { fault: "malformed_story_metadata" | "unsafe_story_path"; message: string }
  );

const ID = /^[ \t]*story_id[ \t]*:(.*)/im;
const TITLE = /^[ \t]*title[ \t]*:(.*)/im;
const HEADING = /^# (.*)/m;

/** In path order. A link to a folder is not followed. */
export function readStories(files: ProjectFiles, folder: string): StoryFile[] {
  return files.list(folder).flatMap(({ name, isDirectory }) => {
    const path = `${folder}/${name}`;
    if (name.startsWith(".")) return [];
    return isDirectory ? readStories(files, path) : /\.md$/i.test(name) ? readStory(files, path) : [];
  });
}

function readStory(files: ProjectFiles, path: string): StoryFile {
  let fault: StoryFile["fault"] = "unsafe_story_path";
  try {
    files.realPath(path);
    fault = "malformed_story_metadata";
    const source = files.read(path, MEGABYTE).replace(/\r\n?/g, "\n");
    const found = ID.exec(source);
    const id = bare(found?.[1]?.replace(/\s#.*/, ""));
    if (!found || !id) return { path, fault, message: `${path} has no "story_id: ID" line` };
    const title = bare(TITLE.exec(source)?.[1]) ?? bare(HEADING.exec(source)?.[1]);
    return { path, id, title, line: source.slice(0, found.index).split("\n").length };
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    return { path, fault, message: error.message };
  }
}

function bare(text = ""): string | undefined {
  return text.trim().replace(/^(["'])(.*)\1$/, "$2") || undefined;
}
