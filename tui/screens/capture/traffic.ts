import { type Block, code, fields, paragraph, section, toned } from "../../../core/document/blocks.ts";
import { counted, grouped, moment } from "../../../core/document/wording.ts";
import { WINDOW_ROWS } from "../../../core/live/traffic.ts";
import { captureSteps, rowLine, statusSpan, USUAL_PROXY_PORT } from "../../../core/traffic/capture_document.ts";
import type { Exchange, Message } from "../../../core/traffic/exchange.ts";
import type { Binding } from "../../keymap.ts";
import { listPage, type Route } from "../../page.ts";
import type { Session } from "../../session.ts";
import { memoized } from "../../state/memo.ts";
import { freezeBinding } from "./freezing.ts";

const BODY_SHOWN = 8000;

export function recordBindings(session: Session): Binding[] {
  const { recording, view } = session.state.capture;
  if (recording) {
    return [{
      keys: ["s", "S"],
      label: "Stop recording",
      hint: "stop",
      group: "action",
      act: () => void session.capture.stop(),
    }];
  }
  const open = (id: number) => {
    session.dispatch({ kind: "pane", pane: "Capture", key: String(id) });
    session.dispatch({ kind: "open", route: trafficPage(id) });
  };
  const asking = (reverse: boolean) => () => {
    const how = reverse
      ? "Your client then calls a local port in its place."
      : "Your client then uses a local port as its proxy.";
    const question = { title: "Record which API?", blocks: [paragraph(`Give its URL. ${how}`)] };
    const submit = (target: string) =>
      session.capture.start({ target, reverse, port: USUAL_PROXY_PORT, takesAnyPort: true }, open);
    session.askForTarget(question, submit, view?.sessions[0]?.target);
  };
  return [
    { keys: ["s"], label: "Start recording, in the API's place", hint: "record", group: "action", act: asking(true) },
    { keys: ["S"], label: "Start recording, as a proxy", group: "action", act: asking(false) },
  ];
}

/** The latest exchanges come first. Older ones are on further pages. */
export function trafficPage(sessionId: number, beforeId = Number.MAX_SAFE_INTEGER): Route {
  return ({ capture: { view: traffic, recording } }, view, session) => {
    session.capture.need({
      session: sessionId,
      window: { filter: view.filter, beforeId, chosenId: view.cursor && Number(view.cursor.key) },
    });
    const live = recording?.start?.sessionId === sessionId ? recording.start : undefined;
    const { name = live?.session ?? "", target, record_count = 0 } =
      traffic?.sessions.find(({ id }) => id === sessionId) ?? {};
    const rows = traffic?.session === sessionId && traffic.rows || [];
    const last = rows.at(WINDOW_ROWS - 1);
    const older: Binding[] = !last ? [] : [{
      keys: ["]"],
      label: "Older exchanges",
      hint: "older",
      group: "view",
      act: () => session.dispatch({ kind: "open", route: trafficPage(sessionId, last.id) }),
    }];
    const page = listPage(view, {
      title: [
        live ? toned("bad", "● ") : "",
        { text: live?.url.replace("http://", "") ?? name, strong: true },
        toned(
          "muted",
          ` ${grouped(record_count)}${view.marked.size > 0 ? ` · ${grouped(view.marked.size)} marked` : ""}`,
        ),
      ],
      items: rows,
      keyOf: ({ id }) => String(id),
      rowOf(row) {
        const line = rowLine(row, target);
        return {
          left: [toned("accent", view.marked.has(String(row.id)) ? "●" : " "), ...line.slice(0, -1)],
          right: line.slice(-1),
        };
      },
      detailOf: ({ id, method, path }) => ({
        title: `${method} ${path}`,
        blocks: traffic?.chosen?.id === id ? exchangeBlocks(traffic.chosen.exchange) : [],
      }),
      bindingsOf: ({ id }) => [
        freezeBinding(session, name, [...view.marked].map(Number)),
        {
          keys: ["Space"],
          label: "Mark this exchange for freezing",
          hint: "mark",
          group: "view",
          act() {
            const index = Math.min(rows.findIndex((row) => row.id === id) + 1, rows.length - 1);
            session.dispatch({ kind: "toggle", set: "marked", key: String(id) });
            session.dispatch({ kind: "view", change: { cursor: { key: String(rows[index]?.id), index }, scroll: 0 } });
          },
        },
        {
          keys: ["t"],
          label: "Save this exchange as a fixture for policy test",
          hint: "fixture",
          group: "action",
          act: () =>
            session.perform(async (engine) => {
              const { fixtures } = await engine.saveFixtures({ session: name, ids: [id] });
              return fixtures.map(({ path, verdict }) => `Saved ${path}, which expects ${verdict}.`).join(" ");
            }),
        },
        ...older,
      ],
      narrows: { failures: false },
      empty: live
        ? [...captureSteps(live), paragraph(), paragraph(toned("muted", "Requests appear here as they come."))]
        : [paragraph("This session holds nothing.")],
    });
    return { ...page, bindings: [...recordBindings(session), ...page.bindings] };
  };
}

const exchangeBlocks = memoized(({ request, response, captured_at, stream, error }: Exchange): Block[] => [
  fields([
    ["url", code(request.url)],
    ["status", response ? statusSpan(response.status_code) : undefined],
    ["at", moment(captured_at)],
    ["note", error ?? (stream ? "A stream: only its start is recorded." : undefined)],
  ]),
  ...section("Request", messageBlocks(request)),
  ...section("Response", response ? messageBlocks(response) : []),
]);

function messageBlocks({ headers, body }: Message): Block[] {
  const shown = body?.text?.slice(0, BODY_SHOWN).toWellFormed();
  const isWhole = body?.text === shown && !body?.truncated;
  return [
    ...headers.map(([name, value]) => paragraph(toned("muted", `${name}: `), value)),
    ...body ? [paragraph(), ...shown?.split(/\r?\n/).map((text) => paragraph(text)) ?? []] : [],
    ...body && !isWhole ? [paragraph(toned("muted", `${counted(body.size_bytes, "byte")} in all`))] : [],
  ];
}
