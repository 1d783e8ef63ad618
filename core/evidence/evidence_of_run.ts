// What a finished run adds to the evidence.
import { type Block, paragraph, toned } from "../document/blocks.ts";
import { commandLine } from "../document/wording.ts";
import { loadSpec } from "../openapi/project_spec.ts";
import { ProjectFiles } from "../platform/project_files.ts";
import { ProblemError, problemsOf } from "../problems/problem.ts";
import type { RunPlan } from "../run/plan.ts";
import { finishedResults, type RunState } from "../run/state.ts";
import { redactorFor } from "../run/test_secrets.ts";
import { countLine, countsBlock, gridBlocks, nextBlocks } from "./document.ts";
import { mapOf } from "./map.ts";
import { sightingOf } from "./sightings.ts";
import { Survey } from "./survey.ts";

export interface RunEvidence {
  line: Block[];
  /** For the HTML report. */
  page(): Block[];
}

/** Never throws: the run's verdict does not depend on it. */
export function keepEvidence(root: string, plan: RunPlan, state: RunState): RunEvidence {
  try {
    const { policy, selection, variables, tests, contract } = plan;
    const files = new ProjectFiles(root);
    const spec = contract?.spec ?? loadSpec(files, policy);
    const survey = new Survey(files, policy, selection, variables, spec, tests.map(({ path }) => path));
    const startedAt = state.started?.started_at ?? "";
    const [start, now] = [new Date(startedAt), new Date()];
    // What was saved during the run may not be what ran.
    const edited = new Set(
      tests.filter(({ path, source }) => survey.sources.get(path) !== source).map(({ path }) => path),
    );
    const isEdited = (path: string) =>
      edited.has(path) ||
      (!survey.sources.has(path) && files.wasSavedSince(path, start) && !files.wasSavedSince(path, now));
    const results = finishedResults(state).filter(({ path }) =>
      ![path, ...survey.stamps.inputsOf(path)].some(isEdited)
    );
    survey.keep(results.map((result) => sightingOf(survey, result, startedAt)));
    const map = mapOf(survey, { cwd: root, changed: new Set() });
    return {
      line: [
        paragraph(
          toned("muted", `Evidence: ${countLine(map)}. See: ${commandLine(survey.call("report", "evidence"))}`),
        ),
      ],
      page: () => [countsBlock(map), ...gridBlocks(map), ...nextBlocks(map)],
    };
  } catch (error) {
    const cause = new ProblemError(problemsOf(error).slice(0, 1)).message;
    const line = [paragraph(toned("warn", `No evidence map: ${redactorFor(plan).redact(cause)}`))];
    return { line, page: () => line };
  }
}
