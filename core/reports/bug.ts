import { type Block, code, fields, paragraph, section, textOf, toned } from "../document/blocks.ts";
import { commandLine, counted, someOf } from "../document/wording.ts";
import { ProblemError } from "../problems/problem.ts";
import { DEFAULT_ENVIRONMENT } from "../project/layout.ts";
import { isFailing, testKey, testName, type TestResult } from "../run/result.ts";
import { failureFacts, type FailureGroup, groupFailures, placeOfOccurrence } from "./failure_document.ts";
import { describeRun, requireRun, type RunFile } from "./latest_run.ts";
import type { Report, ReportKind } from "./report.ts";
import { resultOf, type StoredRun } from "./stored_run.ts";

/** Issue trackers refuse a text past some 60,000 characters. */
const MOST_CAUSES = 10;

/** `test` is a `testKey`, or the path of a file with all its rows. */
export const bug: ReportKind<{ test?: string }> = {
  title: "Bug report",
  file: "bug",
  formats: ["md"],
  make({ files }, { test }) {
    const latest = requireRun(files);
    return bugReport(latest, failedTests(latest, test));
  },
};

/** Never empty. */
export function failedTests({ file, run, outdated }: RunFile, chosen?: string): TestResult[] {
  const failed = run.tests.filter(({ status }) => isFailing(status));
  const wanted = failed.filter((test) => chosen === undefined || [test.path, testKey(test)].includes(chosen));
  if (wanted.length > 0) return wanted.map(resultOf);
  throw new ProblemError(
    failed.length === 0
      ? {
        file,
        message: outdated ?? "the latest run has no failure to report",
        hint: "Run the test that fails, then ask again.",
      }
      : { message: `${chosen} did not fail in the latest run`, hint: `These did: ${someOf(failed.map(testName), 3)}` },
  );
}

export function bugReport({ run, outdated }: RunFile, failed: TestResult[]): Report {
  const groups = groupFailures(failed).filter(([{ failure }]) => failure.level === "block");
  const subject = failed.length === 1 ? someOf(failed.map(testName), 1) : counted(failed.length, "test");
  const reasons = groups.length > 1 ? `, for ${counted(groups.length, "reason")}` : "";
  const result = `${subject} failed${reasons}${outdated ? `; ${outdated}` : ""}`;
  const others = groups.slice(MOST_CAUSES).map(([first]) => placeOfOccurrence(first));
  return {
    result,
    blocks: () => [
      paragraph({ text: `${result}.`, strong: true }),
      paragraph(
        toned(
          "muted",
          [run.project, describeRun(run), run.hurl_version && `Hurl ${run.hurl_version}`].filter(Boolean).join(" · "),
        ),
      ),
      ...groups.slice(0, MOST_CAUSES).flatMap((group) => causeBlocks(group, run)),
      ...section("Other failures", others.length > 0 ? [paragraph(someOf(others, 50))] : []),
    ],
  };
}

function causeBlocks([first, ...others]: FailureGroup, { gates, environment }: StoredRun): Block[] {
  const { test, failure } = first;
  const request = test.requests[failure.request ?? -1];
  const facts = failureFacts(first, gates);
  const isLong = (text = "") => text.includes("\n");
  const listing = (label: string, text: string | undefined, language: "sh" | "http" | "text"): Block[] =>
    text ? [paragraph({ text: label, strong: true }), { kind: "listing", text, language }] : [];
  const rerun = ["run", test.path, ...environment === DEFAULT_ENVIRONMENT ? [] : ["--env", environment]];
  return section(`${failure.title} in ${testName(test)}`, [
    fields([
      ["at", code(placeOfOccurrence(first))],
      ["line", failure.source?.trim() && code(failure.source.trim())],
      ...facts.filter(([, value]) => !isLong(value && textOf(value))),
      ["attempts", test.retry && `${test.retry.attempts.map(({ status }) => status).join(", ")}`],
      ["also in", someOf(others.map(placeOfOccurrence), 10)],
      ["next", failure.hint],
    ]),
    ...facts.flatMap(([label, value = ""]) => isLong(textOf(value)) ? listing(label, textOf(value), "text") : []),
    ...listing("Send the request", request?.curl, "sh"),
    ...listing("Response", request?.response, "http"),
    ...listing("Run the test again", commandLine(rerun), "sh"),
  ]);
}
