import { textOf } from "../../document/blocks.ts";
import { counted } from "../../document/wording.ts";
import type { ProjectFiles } from "../../platform/project_files.ts";
import type { GateInfo } from "../../policy/gate.ts";
import type { Problem } from "../../problems/problem.ts";
import { rowName, type TestResult } from "../../run/result.ts";
import { finishedResults, hasPassed, type RunState } from "../../run/state.ts";
import { failureFacts, LEVELS } from "../failure_document.ts";
import { classify, type Finding, readHurlError } from "./finding.ts";

export function runFindings(files: ProjectFiles, state: RunState): Finding[] {
  const { counts, selected, notices, planned } = state;
  const findings = finishedResults(state).flatMap((test) => testFindings(files, test, planned?.gates ?? []));
  if (counts.failed === 0 && !hasPassed(state)) {
    findings.push(runFinding("skipped", "error", "Nothing was proved", { message: "Every request was skipped." }));
  }
  if (counts.finished < selected.length) {
    const message = `${counted(selected.length - counts.finished, "test")} did not run, after the first failure.`;
    findings.push(runFinding("stopped", "note", "The run stopped early", { message }));
  }
  return [...findings, ...notices.map((notice) => runFinding("notice", "note", "Note", notice))];
}

/** About the run as a whole. */
export function runFinding(kind: string, severity: Finding["severity"], title: string, problem: Problem): Finding {
  const { message, hint, file, line, column } = problem;
  return {
    rule: `entroping.run.${kind}`,
    severity,
    title,
    message: hint ? `${message}\n${hint}` : message,
    file,
    line,
    column,
  };
}

function testFindings(files: ProjectFiles, test: TestResult, gates: GateInfo[]): Finding[] {
  const { path: file, status, retry, row } = test;
  const findings = test.failures.map((failure): Finding => {
    const { level, kind, title, source, hint, detail, rule_id } = failure;
    const facts = failureFacts({ test, failure }, gates).flatMap(([label, value]) =>
      value ? `${label}: ${textOf(value)}` : []
    );
    return {
      ...classify(level, status === "error", rule_id),
      title: [title, LEVELS[level].label && `(${LEVELS[level].label})`, row && `[${rowName(row)}]`].filter(Boolean)
        .join(" "),
      message: [kind !== "gate" && source?.trim(), ...facts, hint].filter(Boolean).join("\n"),
      file,
      line: failure.line,
      column: failure.column,
      ...failure.line === undefined && readHurlError(files, file, detail),
    };
  });
  if (!retry?.retry_count) return findings;
  return [...findings, retryFinding(file, retry.unstable, retry.attempts.map(({ status }) => status))];
}

export function retryFinding(file: string, isUnstable: boolean, attempts: string[]): Finding {
  return {
    rule: "entroping.hurl.retry",
    severity: isUnstable ? "warning" : "note",
    title: isUnstable ? "Unstable test" : "Retried, with the same result",
    message: `attempts: ${attempts.join(", ")}`,
    file,
  };
}
