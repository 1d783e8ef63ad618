import type { Check } from "../../../core/doctor/check.ts";
import { type Block, paragraph, section, type Span, toned } from "../../../core/document/blocks.ts";
import { counted, grouped, moment } from "../../../core/document/wording.ts";
import { countsBlock, nextBlocks } from "../../../core/evidence/document.ts";
import type { ListedTest } from "../../../core/live/updates.ts";
import type { Problem } from "../../../core/problems/problem.ts";
import { HEALTH_MARKS, problemBlock } from "../../../core/reports/problem_document.ts";
import { gateTable } from "../../../core/reports/run_summary.ts";
import { environmentPath } from "../../../core/suite/environment.ts";
import { editBinding, failingPaths } from "../../actions.ts";
import { ending } from "../../components/status.ts";
import { advice, type Route } from "../../page.ts";
import type { Session } from "../../session.ts";
import { memoized } from "../../state/memo.ts";
import { isRunning, type Project } from "../../state/project.ts";
import type { Studio } from "../../state/studio.ts";
import { runAdvice } from "../empty.ts";
import { lookUpEvidence } from "../evidence/evidence.ts";
import { historyTable, trendBlocks } from "./trend.ts";

const MOST_PROBLEMS = 10;

const unrunnable = memoized((tests: ListedTest[] | undefined) => tests?.flatMap(({ problem }) => problem ?? []) ?? []);

export const overviewPage: Route = (studio, _view, session) => {
  const { project } = studio;
  const { run, history = [], policy } = project;
  const problems = problemsIn(project);
  const mendable = problems.find(({ file }) => file && !file.startsWith("."));
  const notices = run.notices.length > 0 ? run.notices : policy?.notices ?? [];
  const gates = run.planned?.gates ?? [];
  const lastRun = run.completed && run.counts.finished > 0
    ? [
      paragraph(...ending(run)),
      paragraph(
        toned(
          "muted",
          `${moment(run.started?.started_at ?? "")} · ${run.started?.environment} · ${run.started?.selection}`,
        ),
      ),
    ]
    : [];
  const evidence = policy?.hasSpec && project.tests && !isRunning(project) ? lookUpEvidence(session)?.value : undefined;
  const blocks = [
    ...problems.slice(0, MOST_PROBLEMS).map((problem) => problemBlock("error", problem)),
    ...section("Last run", lastRun),
    ...section("Evidence", evidence ? [countsBlock(evidence), ...nextBlocks(evidence)] : []),
    ...section("Trend", trendBlocks(history)),
    ...section("Gates, by request", gates.length > 0 && run.counts.finished > 0 ? [gateTable(run, gates)] : []),
    ...notices.slice(0, MOST_PROBLEMS).map((notice) => problemBlock("note", notice)),
    ...section("Recent runs", history.length > 1 ? [historyTable(history)] : []),
  ];
  return {
    title: [{ text: "Project", strong: true }],
    side: [health(studio), paragraph(), nextStep(session, problems, mendable)],
    detail: {
      title: problems.length > 0 ? counted(problems.length, "problem") : "Runs",
      blocks: blocks.length > 0
        ? blocks
        : [paragraph(toned("muted", "The last run, and the trend, will appear here."))],
    },
    bindings: mendable?.file ? [editBinding(session, mendable.file, mendable.line)] : [],
  };
};

/** A run that stopped for a reason which is shown anyway does not repeat it. */
function problemsIn({ outage = [], hurl, policyCheck, unreadable = [], run, tests }: Project): Problem[] {
  const all = [outage, hurl?.problems ?? [], policyCheck?.problems ?? [], unreadable, run.problems, unrunnable(tests)];
  return [...new Map(all.flat().map((problem) => [`${problem.file} ${problem.message}`, problem])).values()];
}

function health({ project, options: { env } }: Studio): Block {
  const { hurl, policyCheck, tests, environments } = project;
  const row = (name: string, status: Check["status"] | undefined, text: string): Span[] => {
    return [status ? HEALTH_MARKS[status] : " ", name, status ? text : toned("muted", "…")];
  };
  const checked = (name: string, check: Check | undefined, otherwise: string) =>
    row(name, check && (check.status === "ok" ? "ok" : "error"), check?.status === "ok" ? check.message : otherwise);
  const broken = unrunnable(tests).length;
  const hasFile = env === undefined || environments?.includes(env);
  const rows = [
    checked("policy", policyCheck, "invalid"),
    checked("hurl", hurl, "cannot be used"),
    row(
      "tests",
      tests && (broken > 0 || tests.length === 0 ? "warn" : "ok"),
      counted(tests?.length ?? 0, "test") + (broken > 0 ? `, ${grouped(broken)} cannot run` : ""),
    ),
    row(
      "env",
      environments && (hasFile ? "ok" : "error"),
      env === undefined ? "the policy's defaults" : environmentPath(env) + (hasFile ? "" : " does not exist"),
    ),
  ];
  return { kind: "table", columns: ["", "", ""], rows: rows.map((cells) => ({ cells })) };
}

function nextStep(session: Session, [problem]: Problem[], mendable: Problem | undefined): Block {
  const { project } = session.state;
  const { tests, results, outage, hurl } = project;
  const failing = failingPaths(results).length;
  if (outage) return advice("A worker has stopped.", "Ctrl-R", "reads the project again");
  if (hurl?.problems.length) return advice("Install Hurl, then", "Ctrl-R", "looks for it again");
  if (!tests) return paragraph();
  if (isRunning(project)) return advice("A run is going on.", "2", "shows each result as it comes");
  if (mendable && mendable === problem) {
    const sentence = `${mendable.file} needs mending.`;
    return session.ports.readOnly ? paragraph(sentence) : advice(sentence, "e", "opens it at the line");
  }
  if (tests.length === 0) return advice("Save a .hurl file under tests/, and", "2", "will show it");
  if (failing > 0) return advice(`${counted(failing, "test")} failing.`, "3", "shows why");
  if (results.size === 0) return runAdvice(session, "No results yet.");
  if (results.values().some(({ isOutdated }) => isOutdated)) {
    return runAdvice(session, "Files have changed since the run.");
  }
  if (results.size < tests.length) {
    return runAdvice(session, `${counted(tests.length - results.size, "test")} not run yet.`);
  }
  if (project.policy?.hasSpec) return advice("Nothing is failing.", "8", "shows what has not been proved");
  return advice("Nothing is failing.", "4", "shows what each gate has checked");
}
