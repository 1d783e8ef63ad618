import { toned } from "../../../core/document/blocks.ts";
import { grouped } from "../../../core/document/wording.ts";
import {
  describeRequest,
  failureMark,
  type Occurrence,
  placeOfOccurrence,
} from "../../../core/reports/failure_document.ts";
import { type Failure, inRunOrder, testKey, testName } from "../../../core/run/result.ts";
import { openBinding, rerunBinding } from "../../actions.ts";
import { advice, filterFor, listPage, type Route } from "../../page.ts";
import { memoized } from "../../state/memo.ts";
import type { Project } from "../../state/project.ts";
import { explained, failureBindings, testPage } from "./test.ts";

export function textOfOccurrence({ test, failure }: Occurrence): string {
  const request = test.requests[failure.request ?? -1];
  return `${testName(test)} ${failure.title} ${request ? describeRequest(request) : ""}`;
}

/** Every place where a chosen kind of failure occurs. */
export function occurrencesPage(title: string, isWanted: (failure: Failure) => boolean): Route {
  const occurrencesIn = memoized((results: Project["results"], filter: string) => {
    const matches = filterFor(filter);
    return [...results.values()]
      .flatMap(({ result: test }) => test.failures.filter(isWanted).map((failure) => ({ test, failure })))
      .filter((occurrence) => !filter || matches(textOfOccurrence(occurrence)))
      .sort((a, b) => inRunOrder(a.test, b.test));
  });
  return ({ project: { results } }, view, session) => {
    const items = occurrencesIn(results, view.filter);
    return listPage(view, {
      title: [{ text: title, strong: true }, toned("muted", ` ${grouped(items.length)}`)],
      items,
      keyOf: (occurrence) => `${placeOfOccurrence(occurrence)} ${occurrence.failure.request}`,
      rowOf: (occurrence) => {
        const { method = "", status = "" } = occurrence.test.requests[occurrence.failure.request ?? -1] ?? {};
        return {
          left: [failureMark(occurrence.failure), ` ${placeOfOccurrence(occurrence)}`],
          right: [toned("muted", `${method} ${status}`)],
        };
      },
      detailOf: ({ test, failure }) => ({
        title: testName(test),
        blocks: explained(test, failure, results.get(testKey(test))?.gates ?? []),
      }),
      bindingsOf: ({ test, failure }) => [
        openBinding(session, "Open the test's requests", testPage(test, failure.request)),
        rerunBinding(session, "Run this test", () => [test.path]),
        ...failureBindings(session, test, failure),
      ],
      narrows: { failures: false },
      empty: [advice("This no longer fails anywhere.", "Esc", "goes back")],
    });
  };
}
