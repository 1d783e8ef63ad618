// One test's result: its requests, and for each what went wrong.
import { type Block, code, fields, paragraph, section, type Span, toned } from "../../../core/document/blocks.ts";
import { elapsed, moment } from "../../../core/document/wording.ts";
import type { GateInfo } from "../../../core/policy/gate.ts";
import { describeRequest, failureBlocks, failureTitle } from "../../../core/reports/failure_document.ts";
import { outcomeSpan, STATUS_MARKS } from "../../../core/reports/run_summary.ts";
import {
  type Failure,
  isFailing,
  type RequestResult,
  type TestId,
  testKey,
  testName,
  type TestResult,
} from "../../../core/run/result.ts";
import { editBinding, rerunBinding } from "../../actions.ts";
import { differenceBlocks } from "../../components/diff.ts";
import type { Binding } from "../../keymap.ts";
import { filterFor, listPage, type Route } from "../../page.ts";
import type { Session } from "../../session.ts";
import type { KnownResult } from "../../state/project.ts";
import { runAdvice } from "../empty.ts";

/** A preview stops here; the test's own page lists every request. */
const MOST_PREVIEWED = 20;

/** A request with its failures, or the failures that belong to the file as a whole. */
interface Step {
  key: string;
  request?: RequestResult;
  failures: Failure[];
}

function stepsOf({ requests, failures }: TestResult): Step[] {
  const byRequest = Map.groupBy(failures, ({ request }) => request);
  const general = byRequest.get(undefined);
  const steps = requests.map((request, at) => ({ key: String(at), request, failures: byRequest.get(at) ?? [] }));
  return general ? [{ key: "file", failures: general }, ...steps] : steps;
}

function markOf({ request, failures }: Step): Span {
  if (failures.some(({ level }) => level === "block")) return STATUS_MARKS.failed;
  if (failures.some(({ level }) => level === "warn")) return toned("warn", "!");
  return request?.status === undefined ? STATUS_MARKS.skipped : STATUS_MARKS.passed;
}

function answerOf({ status, duration_ms = 0 }: RequestResult): [status: Span, time: Span] {
  return status === undefined ? [toned("muted", "–"), ""] : [String(status), toned("muted", elapsed(duration_ms))];
}

/** The origin is the same for most requests, and is in the detail. */
function shortRequest({ method, url }: RequestResult): string {
  return `${method} ${url.replace(/^https?:\/\/[^/]+(?=\/)/, "")}`;
}

export function explained(test: TestResult, failure: Failure, gates: GateInfo[], withResponse = true): Block[] {
  const difference = differenceBlocks(failure.expected ?? "", failure.actual ?? "");
  return [{
    kind: "section",
    title: failureTitle(failure),
    blocks: [...failureBlocks({ test, failure }, gates, withResponse), ...difference],
  }];
}

export function testBlocks({ result, gates, startedAt, isOutdated }: KnownResult): Block[] {
  const rows = stepsOf(result).slice(0, MOST_PREVIEWED).flatMap((step) =>
    step.request ? { cells: [markOf(step), ...answerOf(step.request), shortRequest(step.request)] } : []
  );
  const attempts = result.retry?.attempts.map(({ status }) => status).join(", ");
  return [
    ...(isOutdated ? [paragraph(toned("warn", "Files have changed since this result."))] : []),
    { kind: "table", columns: ["", "", "", ""], rows },
    ...result.failures.slice(0, MOST_PREVIEWED).flatMap((failure, at) => explained(result, failure, gates, at === 0)),
    paragraph(),
    fields([["status", result.status], ["attempts", attempts], ["run at", moment(startedAt)]]),
  ];
}

/** With `requestAt`, the page opens at that request; otherwise at the first failure. */
export function testPage(test: TestId, requestAt?: number): Route {
  return ({ project }, view, session) => {
    const known = project.results.get(testKey(test));
    const title = [{ text: testName(known?.result ?? test), strong: true }];
    if (!known) {
      return { title, side: [runAdvice(session, "This test has no result now.", "Esc", "goes back")], bindings: [] };
    }
    const { result } = known;
    const matches = filterFor(view.filter);
    const [worst] = result.failures;
    return listPage(view, {
      title: [STATUS_MARKS[result.status], " ", ...title],
      items: stepsOf(result).filter(({ request, failures }) =>
        (!view.failuresOnly || failures.length > 0) && matches(request ? describeRequest(request) : "")
      ),
      isFirst: ({ key }) => key === String(requestAt ?? worst?.request),
      keyOf: ({ key }) => key,
      rowOf: (step) => {
        if (!step.request) return { left: [markOf(step), ` ${step.failures[0]?.title}`] };
        const [status, time] = answerOf(step.request);
        return { left: [markOf(step), " ", status, ` ${shortRequest(step.request)}`], right: [time] };
      },
      detailOf: (step) => ({
        title: step.request ? `Request at line ${step.request.line}` : "The file",
        blocks: stepBlocks(step, known),
      }),
      bindingsOf: ({ request, failures: [failure] }) => [
        rerunBinding(session, "Run this test", () => [test.path]),
        ...failureBindings(session, result, failure, request?.line),
      ],
      narrows: { failures: true },
      empty: [runAdvice(session, "The report lists no request for this test.", "a", "runs all tests")],
    });
  };
}

function stepBlocks({ request, failures }: Step, { result, gates }: KnownResult): Block[] {
  const rows = request?.gates.flatMap(({ rule_id, outcome, reason = "" }) => {
    const gate = gates.find(({ id }) => id === rule_id);
    return gate ? { cells: [outcomeSpan(outcome, gate), rule_id, toned("muted", reason)] } : [];
  }) ?? [];
  return [
    ...(failures.length === 0 && request ? [paragraph(code(describeRequest(request)))] : []),
    ...failures.flatMap((failure) => explained(result, failure, gates, false)),
    ...section("Response", request?.response?.split(/\r?\n/).map((line) => paragraph(line)) ?? []),
    ...section("Gates", rows.length > 0 ? [{ kind: "table", columns: ["", "", ""], rows }] : []),
  ];
}

/** What can be done about a failure, or about a line that has none. */
export function failureBindings(session: Session, test: TestResult, failure?: Failure, line?: number): Binding[] {
  const curl = test.requests[failure?.request ?? -1]?.curl;
  const ruleId = test.failures.find(({ rule_id, request }) => rule_id && request === failure?.request)?.rule_id;
  return [
    editBinding(session, test.path, failure?.line ?? line),
    ...dataBindings(session, test),
    {
      keys: ["y"],
      label: "Copy the curl command",
      hint: "copy curl",
      group: "action",
      disabled: !curl && "Only a request that failed keeps its curl command.",
      act: () => session.copy("the curl command", curl ?? ""),
    },
    {
      keys: ["B"],
      label: "Write a bug report of this test",
      hint: "bug report",
      group: "action",
      disabled: !isFailing(test.status) && "This test has not failed.",
      act: () => session.perform(async (engine) => `Wrote ${await engine.saveReport("bug", { test: testKey(test) })}.`),
    },
    {
      keys: ["o"],
      label: "Open the gate that failed",
      hint: "gate",
      group: "view",
      disabled: !ruleId && "No gate failed here.",
      act: () => session.dispatch({ kind: "pane", pane: "Gates", key: failure?.rule_id ?? ruleId }),
    },
  ];
}

export function dataBindings(session: Session, { row }: TestId): Binding[] {
  return row ? [{ ...editBinding(session, row.file, row.line), keys: ["d"], hint: "edit data" }] : [];
}
