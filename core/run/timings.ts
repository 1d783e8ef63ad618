import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { TIMINGS } from "../project/layout.ts";
import { type TestId, testKey, type TestResult } from "./result.ts";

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

/** Durations by test key. A test that could not reach its server says nothing about how long it takes. */
export function timingsOf(results: (TestId & Pick<TestResult, "status" | "duration_ms">)[]): Map<string, number> {
  const timed = results.filter(({ status }) => status !== "error" && status !== "blocked");
  return new Map(timed.map((result) => [testKey(result), result.duration_ms]));
}

export function renderTimings(earlier: Map<string, number>, results: TestResult[]): string {
  const latest = timingsOf(results);
  return JSON.stringify([...[...earlier].filter(([key]) => !latest.has(key)), ...latest].slice(-MAX_REMEMBERED));
}
