import type { ProjectFiles } from "../platform/project_files.ts";
import type { Problem } from "../problems/problem.ts";
import { didYouMean } from "../problems/suggest.ts";
import { POLICY_FILE } from "../project/layout.ts";
import type { Policy } from "./load.ts";
import type { Waiver } from "./schema.ts";

export function waiverNotice(waiver: Waiver, says: string, hint?: string): Problem {
  const message = `waiver ${waiver.issue_id} (${waiver.rule_id} in ${waiver.test}) ${says}`;
  return { file: POLICY_FILE, line: waiver.line, message, hint };
}

/** A waiver is valid through its last day, local time. */
export function hasExpired({ expires }: Waiver, now: Date): boolean {
  return new Date(`${expires}T23:59:59.999`) < now;
}

/** Sorts out the waivers that apply today, by test path. */
export function reviewWaivers(
  policy: Policy,
  files: ProjectFiles,
  now: Date,
): { active: Map<string, Waiver[]>; notices: Problem[] } {
  const gateIds = policy.gates.map(({ info }) => info.id);
  const notices: Problem[] = [];
  const active = policy.waivers.filter((waiver) => {
    if (hasExpired(waiver, now)) {
      notices.push(waiverNotice(waiver, `expired on ${waiver.expires} and no longer applies`, "Remove or renew it."));
    } else if (!gateIds.includes(waiver.rule_id)) {
      notices.push(waiverNotice(waiver, "names no gate", didYouMean(waiver.rule_id, gateIds) ?? "Remove it."));
    } else if (!exists(files, waiver.test)) {
      notices.push(waiverNotice(waiver, "names no test", "Give the test's path from the project root."));
    } else return true;
  });
  return { active: Map.groupBy(active, ({ test }) => test), notices };
}

function exists(files: ProjectFiles, path: string): boolean {
  try {
    return files.kindOf(path) === "file";
  } catch {
    return false;
  }
}
