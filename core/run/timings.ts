import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { TIMINGS } from "../project/layout.ts";
import type { TestResult } from "./result.ts";

const MAX_REMEMBERED = 100_000;

/** How long each test last took. Only scheduling depends on it, so a damaged file counts as an empty one. */
export function readTimings(files: ProjectFiles): Map<string, number> {
  try {
    const pairs: [string, number][] = JSON.parse(files.read(TIMINGS, 64 * MEGABYTE));
    return new Map(pairs.filter(([, ms]) => Number.isFinite(ms) && ms >= 0));
  } catch {
    return new Map();
  }
}

export function renderTimings(earlier: Map<string, number>, results: TestResult[]): string {
  const timings = new Map(earlier);
  for (const { path, duration_ms, status } of results) {
    // A test that could not reach its server says nothing about how long it takes.
    if (status === "error" || status === "blocked") continue;
    timings.delete(path);
    timings.set(path, duration_ms);
  }
  return JSON.stringify([...timings].slice(-MAX_REMEMBERED));
}
