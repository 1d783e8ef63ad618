import { Box, useApp, useInput, usePaste, useStdin, useWindowSize } from "ink";
import { useSyncExternalStore } from "react";
import { type Inline, toned } from "../core/document/blocks.ts";
import { footer, header } from "./components/bars.ts";
import { DetailPanel } from "./components/detail_panel.tsx";
import { Line } from "./components/line.tsx";
import { ListPanel } from "./components/list_panel.tsx";
import { cut } from "./components/text.ts";
import { type Frame, frameOf, press } from "./frame.ts";
import { keysIn } from "./keymap.ts";
import type { Dialog } from "./overlays.ts";
import { isList } from "./page.ts";
import type { Session } from "./session.ts";

const SMALLEST = { columns: 40, rows: 12 };
const LONGEST_PASTE = 4000;

export function App({ session }: { session: Session }) {
  const state = useSyncExternalStore(session.subscribe, () => session.state);
  const window = useWindowSize();
  const size = { columns: Math.max(window.columns, SMALLEST.columns), rows: Math.max(window.rows, SMALLEST.rows) };
  const frame = frameOf(session, state, size.columns, size.rows);
  const { suspendTerminal } = useApp();
  const { stdin } = useStdin();
  session.suspend = (use) =>
    suspendTerminal(async () => {
      // Ink stops listening but goes on reading, which would take keys from the other program. Pausing must wait
      // until Ink has left the loop that brought this key, since that starts the reading again.
      await new Promise((resume) => setTimeout(resume));
      stdin.pause();
      await use();
    }).finally(() => stdin.resume());
  useInput((input, key) => keysIn(input, key).forEach((name) => press(session, name, size)));
  // Pasted text must never be taken for commands.
  usePaste((text) =>
    frameOf(session, session.state, size.columns, size.rows).dialog?.paste?.(
      text.replace(/[\s\p{C}]+/gu, " ").slice(0, LONGEST_PASTE),
    )
  );

  if (window.columns < size.columns || window.rows < size.rows) {
    return <Line spans={cut([`Studio needs ${SMALLEST.columns}×${SMALLEST.rows}. q quits.`], window.columns)} />;
  }
  const bar = (spans: Inline, key?: number) => <Line key={key} spans={[" ", ...spans]} />;
  return (
    <Box flexDirection="column" width={size.columns} height={size.rows}>
      {bar(header(state, session.ports.readOnly, size.columns - 2))}
      <Box height={frame.body.rows} flexDirection={frame.layout.isStacked ? "column" : "row"}>
        <Panels {...frame} />
        {frame.dialog?.box && (
          <Box
            position="absolute"
            width="100%"
            justifyContent="center"
            marginTop={Math.min(Math.floor(size.rows / 10), frame.body.rows - frame.dialog.box.size.rows)}
          >
            <DialogBox {...frame.dialog.box} />
          </Box>
        )}
      </Box>
      {frame.status.map(bar)}
      {bar(footer(frame.bindings, frame.dialog, size.columns - 2))}
    </Box>
  );
}

function Panels({ page, view, layout, dialog }: Frame) {
  const narrowing = [view.failuresOnly && "failures only", view.filter && `/${view.filter}`].filter(Boolean);
  const title = [...page.title, ...narrowing.map((text) => toned("warn", ` · ${text}`))];
  const sideHasFocus = !page.detail || (isList(page.side) && view.focus === "list");
  const side = layout.side && { title, size: layout.side, hasFocus: sideHasFocus && !dialog?.box };
  return (
    <>
      {side && (isList(page.side)
        ? <ListPanel {...side} list={page.side} />
        : <DetailPanel {...side} lines={layout.sideLines} />)}
      {layout.detail && (
        <DetailPanel
          title={[{ text: page.detail?.title ?? "", strong: true }]}
          size={layout.detail}
          hasFocus={!sideHasFocus && !dialog?.box}
          lines={layout.detailLines}
          scroll={view.scroll}
        />
      )}
    </>
  );
}

function DialogBox(box: NonNullable<Dialog["box"]>) {
  return "list" in box ? <ListPanel {...box} hasFocus /> : <DetailPanel {...box} hasFocus />;
}
