// Chooses the sources of findings, so that what is stale or missing is never taken for a clean result.
import { type DriftReport, parseDriftReport } from "../../drift/formats.ts";
import { policyOf } from "../../policy/load.ts";
import { ProblemError } from "../../problems/problem.ts";
import { DRIFT_REPORT, REPORT_FILES } from "../../project/layout.ts";
import { traceStories } from "../../stories/trace.ts";
import { describeRun, latestRun, namedRun, NO_RUN_YET, stateOf, unreportedRun } from "../latest_run.ts";
import { readSource, type ReportPorts } from "../report.ts";
import { REPORT_SIZE_LIMIT, type StoredRun } from "../stored_run.ts";
import { type Finding, projectFile, SEVERITIES } from "./finding.ts";
import { readJunit } from "./from_junit.ts";
import { runFinding, runFindings } from "./from_run.ts";

export interface FindingSources {
  runJson?: string;
  junit?: string;
  drift?: string;
  traceability?: boolean;
}

export interface Review {
  /** The worst first. */
  findings: Finding[];
  /** Absent when there are no results. */
  counts?: { passed: number; failed: number };
  /** What each kind of finding was taken from, or why it was not. */
  sources: [kind: string, origin: string][];
}

type Results = Pick<Review, "findings" | "counts"> & { origin: string; runId?: string; run?: StoredRun };

export async function gatherFindings(ports: ReportPorts, named: FindingSources): Promise<Review> {
  const results = testResults(ports, named);
  const drift = driftFindings(ports, named.drift, results);
  const stories = named.traceability ? traceStories(ports.files, await policyOf(ports)).findings : [];
  const findings = [
    ...results.findings,
    ...drift.findings,
    ...stories.map(({ kind, message, test_path, story_path, line }): Finding => {
      const place = { file: test_path ?? story_path ?? undefined, line };
      return {
        rule: `entroping.traceability.${kind}`,
        severity: "warning",
        title: titleOf("Stories", kind),
        message,
        ...place,
      };
    }),
  ];
  const places = new Map(
    [...new Set(findings.map(({ file }) => file))].map((file) => [file, projectFile(ports.files, file)]),
  );
  const placed = findings.map((finding): Finding => {
    const { file, title } = finding;
    if (places.get(file) || file === undefined || file === "*") return { ...finding, file: places.get(file) };
    return { ...finding, title: `${title}: ${file}`, file: undefined, line: undefined, column: undefined };
  });
  return {
    findings: SEVERITIES.flatMap((worst) => placed.filter(({ severity }) => severity === worst)),
    counts: results.counts,
    sources: [["tests", results.origin], ["drift", drift.origin], [
      "stories",
      named.traceability ? "checked" : "not checked",
    ]],
  };
}

function testResults(ports: ReportPorts, named: FindingSources): Results {
  const { files } = ports;
  const junit = named.junit === undefined
    ? undefined
    : { ...readJunit(files, readSource(ports, named.junit), named.junit), origin: named.junit };
  if (junit && named.runJson === undefined) return junit;
  const stored = named.runJson === undefined ? latestRun(files) : namedRun(ports, named.runJson);
  const later = named.runJson === undefined && unreportedRun(files, stored?.run.generated_at);
  if (later) {
    const [severity, title] = later.isHarmless
      ? ["note", "No test ran"] as const
      : ["error", "The run left no results"] as const;
    return {
      origin: "the latest run left no results",
      findings: later.problems.map((it) => runFinding("unfinished", severity, title, it)),
    };
  }
  if (stored) {
    const { file, run } = stored;
    const state = stateOf(run);
    return {
      origin: `${file} · ${describeRun(run)}`,
      run,
      runId: run.run_id,
      counts: state.counts,
      findings: runFindings(files, state),
    };
  }
  const origin = REPORT_FILES.junit;
  const source = files.readIfPresent(origin, REPORT_SIZE_LIMIT);
  if (source !== undefined) return { ...readJunit(files, source, origin), origin };
  if (named.drift === undefined && !named.traceability) throw new ProblemError(NO_RUN_YET);
  return { origin: "missing", findings: [runFinding("missing", "warning", "No test results", NO_RUN_YET)] };
}

function driftFindings(
  ports: ReportPorts,
  named: string | undefined,
  results: Results,
): Pick<Results, "origin" | "findings"> {
  const file = named ?? DRIFT_REPORT;
  const source = named === undefined ? ports.files.readIfPresent(file, REPORT_SIZE_LIMIT) : readSource(ports, named);
  if (source === undefined) return { origin: "not checked", findings: [] };
  const report = parseDriftReport(source, file);
  const findings = report.findings.map(({ kind, severity, path, line, message }): Finding => ({
    rule: `entroping.drift.${kind}`,
    severity: severity === "info" ? "note" : severity,
    title: titleOf("Drift", kind),
    message,
    file: path,
    line,
  }));
  const isCurrent = isSameRun(report, results);
  if (isCurrent || (named !== undefined && isCurrent === undefined)) return { origin: file, findings };
  const origin = `${file} ${isCurrent === false ? "is of another run" : "may be of another run"}`;
  const note = (title: string, hint?: string) =>
    runFinding("other_drift", "note", title, { message: `${origin}, made at ${report.generated_at}.`, hint });
  return named === undefined
    ? {
      origin: `not checked: ${origin}`,
      findings: [note("Drift was left out", "Run with --report drift, or name the file with --drift.")],
    }
    : { origin, findings: [...findings, note("Drift is of another run")] };
}

/** Nothing when it cannot be told. The Python Entroping's runs have no id; it wrote the drift report last. */
function isSameRun(drift: DriftReport, { runId, run }: Results): boolean | undefined {
  if (runId || (drift.run_id && run)) return drift.run_id === runId;
  if (!run) return undefined;
  const lag = Date.parse(drift.generated_at) - Date.parse(run.generated_at);
  return lag >= 0 && lag < 60_000;
}

function titleOf(subject: string, kind: string): string {
  return `${subject}, ${kind.replaceAll("_", " ")}`;
}
