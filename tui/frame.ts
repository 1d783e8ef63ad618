import type { Inline } from "../core/document/blocks.ts";
import { pageBindings } from "./bindings.ts";
import { statusLines } from "./components/status.ts";
import type { Size } from "./components/panel.tsx";
import { type Binding, resolveKeys } from "./keymap.ts";
import { type Layout, layOut } from "./layout.ts";
import { type Dialog, dialogFor, perform } from "./overlays.ts";
import type { Page, Pane } from "./page.ts";
import { welcomePage } from "./screens/overview/welcome.ts";
import { PANES } from "./screens/panes.ts";
import type { Session } from "./session.ts";
import { memoized } from "./state/memo.ts";
import { trailOf, type View } from "./state/navigation.ts";
import type { Studio } from "./state/studio.ts";

/** What the state comes to at one size: what is drawn, and what each key does. */
export interface Frame {
  page: Page;
  view: View;
  body: Size;
  layout: Layout;
  status: Inline[];
  dialog?: Dialog;
  bindings: Binding[];
}

/** The header and the footer. */
const FIXED_ROWS = 2;

export const frameOf = memoized((session: Session, state: Studio, columns: number, rows: number): Frame => {
  const [{ route = (PANES.find(({ name }) => name === state.navigation.pane) as Pane).route, view }] = trailOf(
    state.navigation,
  );
  const page = (state.project.isProject === false ? welcomePage : route)(state, view, session);
  const status = statusLines(state, { columns: columns - 2, rows });
  const body = { columns, rows: rows - FIXED_ROWS - status.length };
  const layout = layOut(page, view, body);
  const own = pageBindings(session, page, layout);
  const dialog = state.overlay && dialogFor(state.overlay, session, own, body);
  return { page, view, body, layout, status, dialog, bindings: dialog ? resolveKeys(dialog.bindings) : own };
});

export function press(session: Session, key: string, { columns, rows }: Size): void {
  if (key === "Ctrl-C") return void session.quit();
  const { bindings, dialog } = frameOf(session, session.state, columns, rows);
  const binding = bindings.find(({ keys }) => keys.includes(key));
  if (session.state.message) session.set({ message: undefined });
  if (binding) perform(session, binding);
  else dialog?.type?.(key);
}
