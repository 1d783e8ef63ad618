import { repositoryPrefix } from "../../platform/git.ts";
import type { ProjectFiles } from "../../platform/project_files.ts";
import type { Failure } from "../../run/result.ts";
import { loadTest } from "../../suite/test_file.ts";
import type { ReportPorts } from "../report.ts";

/** The worst first. */
export const SEVERITIES = ["error", "warning", "note"] as const;

/** One thing for a reviewer to look at. SARIF, annotations and the review summary all show these. */
export interface Finding {
  /** Stable, such as `entroping.hurl.failure`. */
  rule: string;
  severity: typeof SEVERITIES[number];
  title: string;
  message: string;
  /** A file of the project. */
  file?: string;
  line?: number;
  column?: number;
}

/** `isError` says that the test could not run, rather than that it failed. */
export function classify(
  level: Failure["level"],
  isError: boolean,
  gateId = "unknown",
): Pick<Finding, "rule" | "severity"> {
  if (level === "block") {
    return { rule: isError ? "entroping.junit.error" : "entroping.hurl.failure", severity: "error" };
  }
  return { rule: `entroping.gate.${gateId}`, severity: level === "warn" ? "warning" : "note" };
}

/** The project path of a file that a report names; nothing if the project has no such file. */
export function projectFile(files: ProjectFiles, written: string | undefined): string | undefined {
  try {
    const path = written && files.relativize(written.replaceAll("\\", "/"));
    return path && files.kindOf(path) === "file" ? files.realPath(path) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * From Hurl's own output, which is all that the Python Entroping keeps. Its place is in a copy of the test, so the
 * line that it quotes is sought in the real file.
 */
export function readHurlError(
  files: ProjectFiles,
  path: string,
  output = "",
): Pick<Finding, "line" | "message"> | undefined {
  const quoted = /^ *\d+ \| (.+)/m.exec(output)?.[1]?.trim();
  if (!quoted) return undefined;
  const file = projectFile(files, path);
  const lines = file ? loadTest(files, file).source.split("\n").map((line) => line.trim()) : [];
  const at = lines.indexOf(quoted);
  const said = output.split("\n").map((line) => line.replace(/^(?:error:| *-->.*| *\d* \|(?: \.\.\.$)?)/, "").trim());
  return {
    line: at >= 0 && at === lines.lastIndexOf(quoted) ? at + 1 : undefined,
    message: said.filter(Boolean).join("\n"),
  };
}

/** What goes before a project path to make it one of the repository, as GitHub wants them. */
export function pathPrefix({ files: { root }, shell }: ReportPorts): string {
  const workspace = `${shell.GITHUB_WORKSPACE?.replace(/\/+$/, "")}/`;
  return repositoryPrefix(root, shell) ?? (root.startsWith(workspace) ? `${root.slice(workspace.length)}/` : "");
}
