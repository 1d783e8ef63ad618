import type { ProjectFiles } from "../platform/project_files.ts";
import { ProblemError } from "../problems/problem.ts";

const TOOL_FOLDERS = new Set(["node_modules", "venv", "__pycache__"]);

export function isHurlPath(path: string): boolean {
  return /\.hurl$/i.test(path);
}

/**
 * The Hurl files at or under `roots`, sorted by path, each real file once.
 * A link that cannot be followed inside the project is listed too, so that it fails instead of vanishing.
 */
export function discoverTests(files: ProjectFiles, roots: string[]): string[] {
  const found: string[] = [];
  const seen = new Set<string>();
  const links: string[] = [];
  const visit = (path: string, isFolder: boolean) => {
    const real = files.realPath(path);
    if (seen.has(real)) return;
    seen.add(real);
    if (!isFolder) return void found.push(path);
    for (const { name, isDirectory, isSymlink } of files.list(path)) {
      if (name.startsWith(".") || TOOL_FOLDERS.has(name)) continue;
      const child = path ? `${path}/${name}` : name;
      if (isSymlink) links.push(child);
      else if (isDirectory || isHurlPath(name)) visit(child, isDirectory);
    }
  };
  for (const root of roots) {
    const kind = files.kindOf(root);
    if (kind) visit(root, kind === "folder");
  }
  // Links come last so that a file goes by its own name when it has one here.
  for (const link of links) {
    try {
      const isFolder = files.kindOf(link) === "folder";
      if (isFolder || isHurlPath(link)) visit(link, isFolder);
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      if (isHurlPath(link) || !/\.\w+$/.test(link)) found.push(link);
    }
  }
  return found.sort();
}
