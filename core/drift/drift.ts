import type { ProjectFiles } from "../platform/project_files.ts";
import {
  DEPENDENCY_CANDIDATE,
  DRIFT_BASELINE,
  DRIFT_CANDIDATE,
  DRIFT_REPORT,
  TRAFFIC_STORE,
} from "../project/layout.ts";
import { renderJson } from "../reports/json.ts";
import type { Artifact } from "../reports/run_reports.ts";
import { finishedResults, hasPassed, type RunState } from "../run/state.ts";
import { readBaseline, readDependencyBaseline } from "./baselines.ts";
import { baselineTestOf, compareTests, isFingerprinted, testsLeftOut } from "./compare.ts";
import { fingerprinter } from "./fingerprint.ts";
import type { Baseline, DependencyBaseline, DriftFinding, DriftReport } from "./formats.ts";

/** Reads the baselines now, so that a damaged one stops a run before its first request. */
export async function startDrift(files: ProjectFiles) {
  const baseline = readBaseline(files);
  const listed = readDependencyBaseline(files)?.routes;
  const dependencies = listed || files.kindOf(TRAFFIC_STORE) ? await import("./dependencies.ts") : undefined;
  return {
    witness: fingerprinter,
    /** The report, and the files to write. Only tests that pass make a candidate. */
    conclude(state: RunState): { report: DriftReport; artifacts: Artifact[] } {
      const recorded = dependencies?.recordedRoutes(files, listed ?? []);
      const { findings, candidate } = compareRun(files, baseline, state);
      if (listed) findings.push(...dependencies?.compareRoutes(listed, recorded) ?? []);
      const report: DriftReport = {
        schema_version: "entroping.drift-report.v1",
        project: candidate.project,
        environment: candidate.environment,
        run_id: state.started?.run_id,
        generated_at: new Date().toISOString(),
        baseline_path: DRIFT_BASELINE,
        summary: {
          baseline_tests: baseline?.tests.length ?? 0,
          current_tests: state.counts.finished,
          findings: findings.length,
          drifted: findings.filter(({ severity }) => severity !== "info").length,
          missing_baseline: !baseline,
        },
        findings,
      };
      const routes: DependencyBaseline | undefined = recorded && (listed || recorded.length > 0)
        ? { schema_version: "entroping.dependency-baseline.v1", source_label: "client", routes: recorded }
        : undefined;
      const isFit = hasPassed(state) && !state.planned?.shard && finishedResults(state).every(isFingerprinted);
      return {
        report,
        artifacts: [
          { path: DRIFT_REPORT, type: "drift-report", text: renderJson(report) },
          { path: DRIFT_CANDIDATE, type: "drift-baseline-candidate", text: isFit ? renderJson(candidate) : undefined },
          {
            path: DEPENDENCY_CANDIDATE,
            type: "drift-baseline-candidate",
            text: routes && isFit ? renderJson(routes) : undefined,
          },
        ],
      };
    },
  };
}

function compareRun(files: ProjectFiles, baseline: Baseline | undefined, state: RunState) {
  const results = finishedResults(state);
  const environment = state.started?.environment ?? "";
  const ran = new Set(results.map(({ path }) => path));
  // A test that was not selected is not missing. A row is, if its file ran whole.
  const ranWhole = (path: string) => ran.has(path) && !state.planned?.shard && results.length === state.selected.length;
  const { gone = [], kept = [] } = Object.groupBy(
    testsLeftOut(baseline?.tests ?? [], results),
    ({ path }) => ranWhole(path) || !files.kindOf(path) ? "gone" : "kept",
  );
  const finding = (kind: string, severity: DriftFinding["severity"], path: string, message: string): DriftFinding => {
    return { kind, severity, path, message, baseline: {}, current: {} };
  };
  const findings = !baseline ? [finding("missing_baseline", "warning", "*", `there is no ${DRIFT_BASELINE} yet`)] : [
    ...compareTests(baseline.tests, results, baseline.environment === environment),
    ...gone.map(({ path, row }) =>
      finding(
        "missing_current_test",
        "error",
        path,
        `${row ? `row ${row}` : "this test"} is in the baseline, but is gone`,
      )
    ),
  ];
  const candidate: Baseline = {
    schema_version: "entroping.drift-baseline.v1",
    project: state.planned?.project ?? "",
    environment,
    tests: [...kept, ...results.map(baselineTestOf)].sort((a, b) => a.path < b.path ? -1 : Number(a.path > b.path)),
  };
  return { findings, candidate };
}
