// What every report is, and the one way to render and write it.
import type { Block } from "../document/blocks.ts";
import { renderHtml } from "../document/html.ts";
import { renderMarkdown } from "../document/markdown.ts";
import { readNamed } from "../platform/named_files.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import type { Download } from "../policy/remote_imports.ts";
import { ProblemError } from "../problems/problem.ts";
import { REPORTS_FOLDER } from "../project/layout.ts";
import { renderJson } from "./json.ts";
import { REPORT_SIZE_LIMIT } from "./stored_run.ts";

/** `sarif` is JSON under another ending; `folder` is the report's `parts`. */
export type Format = "md" | "json" | "html" | "sarif" | "folder";

export interface ReportPorts {
  files: ProjectFiles;
  download: Download;
  shell: Record<string, string>;
  /** Where the paths in a report's options were typed. */
  cwd: string;
}

export interface Report {
  /** The outcome in one line. */
  result: string;
  blocks(): Block[];
  model?: object;
  /** By name within the folder. One without content is deleted, if an earlier report left it there. */
  parts?: [name: string, content?: string | Uint8Array][];
  /** The command should exit 1. */
  fails?: boolean;
}

export interface ReportKind<Options = object> {
  title: string;
  /** Its name in the reports folder, without an ending. */
  file: string;
  /** The first is the default. */
  formats: [Format, ...Format[]];
  /** For a report that can be sent to any path: text that its file, or its first part, always holds. */
  mark?: string;
  make(ports: ReportPorts, options: Options): Report | Promise<Report>;
}

/** A report that the user named, which may lie outside the project. */
export function readSource({ cwd }: ReportPorts, path: string): string {
  return readNamed(path, cwd, REPORT_SIZE_LIMIT);
}

export function renderReport({ title }: Pick<ReportKind, "title">, report: Report, format: Format): string {
  if (format === "md") return renderMarkdown(title, report.blocks());
  if (format === "html") return renderHtml(title, report.blocks());
  // JSON lets these stand unescaped, but a terminal or a CI runner would act on them.
  return renderJson(report.model ?? {}).replace(
    /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]|#(?=#(?:vso)?\[)/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Writes all of the report or none of it, and gives its project path. */
export function writeReport(
  files: ProjectFiles,
  kind: Omit<ReportKind, "make">,
  report: Report,
  { format = kind.formats[0], path }: { format?: Format; path?: string } = {},
): string {
  const usual = `${REPORTS_FOLDER}/${kind.file}${format === "folder" ? "" : `.${format}`}`;
  const place = path ?? usual;
  const outputs: NonNullable<Report["parts"]> = format === "folder"
    ? report.parts?.map(([name, content]) => [`${place}/${name}`, content]) ?? []
    : [[place, renderReport(kind, report, format)]];
  if (place !== usual) refuseToReplace(files, place, outputs.map(([path]) => path), kind.mark);
  files.write(outputs.flatMap(([path, content]) => content === undefined ? [] : [[path, content]]));
  for (const [path, content] of outputs) if (content === undefined && files.kindOf(path)) files.remove(path);
  return format === "folder" ? `${place}/` : place;
}

/** A path that the user chose may hold an earlier report of the same kind, and nothing else. */
function refuseToReplace(files: ProjectFiles, place: string, paths: string[], mark?: string): void {
  const hint = "Give --output another path.";
  if (place === "") throw new ProblemError({ message: "a report cannot go to the project's own folder", hint });
  const held = (path = "") => files.kindOf(path) === "file" ? files.bytesIfPresent(path, REPORT_SIZE_LIMIT) : undefined;
  if (mark && new TextDecoder().decode(held(paths[0])).includes(mark)) return;
  const file = paths.find((path) => held(path)?.length);
  if (file) throw new ProblemError({ file, message: "this file would be lost: it is not such a report", hint });
}
