import { type Block, fields, paragraph, type Span, toned } from "../../../core/document/blocks.ts";
import { grouped, moment } from "../../../core/document/wording.ts";
import { problemBlock } from "../../../core/reports/problem_document.ts";
import { mapDocument } from "../../../core/traffic/map.ts";
import { openBinding } from "../../actions.ts";
import { advice, filterFor, listPage, type Route } from "../../page.ts";
import { freezeBinding } from "./freezing.ts";
import { recordBindings, trafficPage } from "./traffic.ts";

const TITLE: Span = { text: "Sessions", strong: true };

export const sessionsPage: Route = ({ capture: { view: traffic, problems, recording } }, view, session) => {
  session.capture.need({ session: view.cursor && Number(view.cursor.key) });
  if (problems) return { title: [TITLE], side: problems.map((it) => problemBlock("error", it)), bindings: [] };
  const matches = filterFor(view.filter);
  const none = "No traffic has been recorded.";
  const empty: Block[] = !traffic
    ? []
    : recording
    ? [paragraph("Waiting for the first request…")]
    : [session.ports.readOnly ? paragraph(none) : advice(none, "s", "starts recording")];
  const page = listPage(view, {
    title: [TITLE],
    items: traffic?.sessions.filter(({ name, target }) => matches(`${name} ${target}`)) ?? [],
    keyOf: ({ id }) => String(id),
    rowOf: ({ id, name, record_count }) => ({
      left: [id === recording?.start?.sessionId ? toned("bad", "● ") : "  ", name],
      right: [toned("muted", grouped(record_count))],
    }),
    detailOf: ({ id, name, target, started_at }) => ({
      title: name,
      blocks: [
        fields([["target", target ?? undefined], ["started", moment(started_at)]]),
        ...traffic?.session === id ? mapDocument(traffic.hosts ?? []) : [],
      ],
    }),
    bindingsOf: (
      { id, name },
    ) => [openBinding(session, "Show its traffic", trafficPage(id)), freezeBinding(session, name, [])],
    narrows: { failures: false },
    empty,
  });
  return { ...page, bindings: [...recordBindings(session), ...page.bindings] };
};
