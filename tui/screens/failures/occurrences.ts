import { toned } from "../../../core/document/blocks.ts";
import { grouped } from "../../../core/document/wording.ts";
import { placeOf } from "../../../core/problems/problem.ts";
import { describeRequest, failureMark, type Occurrence } from "../../../core/reports/failure_document.ts";
import type { Failure } from "../../../core/run/result.ts";
import { openBinding, rerunBinding } from "../../actions.ts";
import { advice, filterFor, listPage, type Route } from "../../page.ts";
import { memoized } from "../../state/memo.ts";
import type { Project } from "../../state/project.ts";
import { explained, failureBindings, testPage } from "./test.ts";

export function textOfOccurrence({ test, failure }: Occurrence): string {
  const request = test.requests[failure.request ?? -1];
  return `${test.path} ${failure.title} ${request ? describeRequest(request) : ""}`;
}

/** Every place where a chosen kind of failure occurs. */
export function occurrencesPage(title: string, isWanted: (failure: Failure) => boolean): Route {
  const occurrencesIn = memoized((results: Project["results"], filter: string) => {
    const matches = filterFor(filter);
    return [...results.values()]
      .flatMap(({ result: test }) => test.failures.filter(isWanted).map((failure) => ({ test, failure })))
      .filter((occurrence) => !filter || matches(textOfOccurrence(occurrence)))
      .sort((a, b) => a.test.path < b.test.path ? -1 : Number(a.test.path > b.test.path));
  });
  return ({ project: { results } }, view, session) => {
    const items = occurrencesIn(results, view.filter);
    const place = ({ test, failure }: Occurrence) => placeOf({ file: test.path, line: failure.line });
    return listPage(view, {
      title: [{ text: title, strong: true }, toned("muted", ` ${grouped(items.length)}`)],
      items,
      keyOf: (occurrence) => `${place(occurrence)} ${occurrence.failure.request}`,
      rowOf: (occurrence) => {
        const { method = "", status = "" } = occurrence.test.requests[occurrence.failure.request ?? -1] ?? {};
        return {
          left: [failureMark(occurrence.failure), ` ${place(occurrence)}`],
          right: [toned("muted", `${method} ${status}`)],
        };
      },
      detailOf: ({ test, failure }) => ({
        title: test.path,
        blocks: explained(test, failure, results.get(test.path)?.gates ?? []),
      }),
      bindingsOf: ({ test, failure }) => [
        openBinding(session, "Open the test's requests", testPage(test.path, failure.request)),
        rerunBinding(session, "Run this test", () => [test.path]),
        ...failureBindings(session, test, failure),
      ],
      narrows: { failures: false },
      empty: [advice("This no longer fails anywhere.", "Esc", "goes back")],
    });
  };
}
