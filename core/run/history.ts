import * as z from "zod/mini";
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { HISTORY } from "../project/layout.ts";
import type { RunState } from "./state.ts";

const MOST_REMEMBERED = 100;

const pastRun = z.object({
  started_at: z.iso.datetime(),
  environment: z.string(),
  selection: z.string(),
  passed: z.int().check(z.gte(0)),
  failed: z.int().check(z.gte(0)),
  duration_ms: z.number(),
});

export type PastRun = z.output<typeof pastRun>;

/** The runs that reached their end, oldest first. Only the trend depends on it, so a damaged file counts as empty. */
export function readHistory(files: ProjectFiles): PastRun[] {
  try {
    return z.array(pastRun).parse(JSON.parse(files.read(HISTORY, MEGABYTE)));
  } catch {
    return [];
  }
}

export function renderHistory(earlier: PastRun[], { started, counts }: RunState, duration_ms: number): string {
  const { started_at = "", environment = "", selection = "" } = started ?? {};
  const run: PastRun = {
    started_at,
    environment,
    selection,
    passed: counts.passed,
    failed: counts.failed,
    duration_ms,
  };
  return JSON.stringify([...earlier, run].slice(-MOST_REMEMBERED));
}
