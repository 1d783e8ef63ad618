import { paragraph, section, toned } from "../../../core/document/blocks.ts";
import { grouped } from "../../../core/document/wording.ts";
import {
  causeOf,
  extentOf,
  type FailureGroup,
  failureTitle,
  groupFailures,
  placeOfOccurrence,
} from "../../../core/reports/failure_document.ts";
import { inRunOrder, testKey, testName } from "../../../core/run/result.ts";
import { openBinding, rerunBinding } from "../../actions.ts";
import { advice, filterFor, listPage, type Route } from "../../page.ts";
import { memoized } from "../../state/memo.ts";
import type { Project } from "../../state/project.ts";
import { runAdvice } from "../empty.ts";
import { occurrencesPage, textOfOccurrence } from "./occurrences.ts";
import { explained, failureBindings, testPage } from "./test.ts";

const causesIn = memoized((results: Project["results"], filter: string, failuresOnly: boolean) => {
  const matches = filterFor(filter);
  const failed = results.values().map(({ result }) => result).filter(({ failures }) => failures.length > 0).toArray();
  return groupFailures(failed.sort(inRunOrder))
    .filter(([{ failure: { level } }]) => level === "block" || (level === "warn" && !failuresOnly))
    .filter((group) => !filter || group.some((occurrence) => matches(textOfOccurrence(occurrence))))
    .map((group) => ({ group, key: causeOf(group[0].failure), extent: extentIn(group) }));
});

function extentIn(group: FailureGroup): string {
  return group.length > 1
    ? extentOf(group)
    : testName({ ...group[0].test, path: group[0].test.path.replace(/.*\//, "") });
}

/** Each cause once, however many tests it fails. */
export const causesPage: Route = ({ project: { results } }, view, session) => {
  const items = causesIn(results, view.filter, view.failuresOnly);
  return listPage(view, {
    title: [{ text: "Causes", strong: true }, toned("muted", items.length > 0 ? ` ${grouped(items.length)}` : "")],
    items,
    keyOf: ({ key }) => key,
    rowOf: ({ group: [{ failure }], extent }) => ({
      left: [
        ...failureTitle(failure),
        toned("muted", failure.kind === "assert" ? ` ${failure.source?.trim() ?? ""}` : ""),
      ],
      right: [toned("muted", extent)],
    }),
    detailOf: ({ group }) => {
      const [{ test, failure }] = group;
      const others = group.slice(1, 6).map(placeOfOccurrence);
      const more = group.length > 6 ? [`and ${grouped(group.length - 6)} more`] : [];
      const elsewhere = section("Also in", [...others, ...more].map((place) => paragraph(place)));
      return {
        title: testName(test),
        blocks: [...explained(test, failure, results.get(testKey(test))?.gates ?? []), ...elsewhere],
      };
    },
    bindingsOf: ({ group, key }) => {
      const [{ test, failure }] = group;
      return [
        group.length > 1
          ? openBinding(session, "List where it occurs", occurrencesPage(failure.title, (it) => causeOf(it) === key))
          : openBinding(session, "Open the test's requests", testPage(test, failure.request)),
        rerunBinding(session, "Run the tests with this cause", () => group.map(({ test }) => test.path)),
        ...failureBindings(session, test, failure),
      ];
    },
    narrows: { failures: true },
    empty: [
      results.size > 0
        ? advice("No test has a failure or a warning.", "2", "shows the results")
        : runAdvice(session, "No results yet."),
    ],
  });
};
