import { paragraph } from "../core/document/blocks.ts";
import { projectBindings } from "./actions.ts";
import { lastScroll } from "./components/detail_panel.tsx";
import { inside } from "./components/panel.tsx";
import { type Binding, resolveKeys } from "./keymap.ts";
import type { Layout } from "./layout.ts";
import { isList, type Page } from "./page.ts";
import { PANES } from "./screens/panes.ts";
import type { Session } from "./session.ts";
import { canGoBack, trailOf, type View } from "./state/navigation.ts";

/** Every command of the page as it is now: its own first, then those that work everywhere. */
export function pageBindings(session: Session, page: Page, layout: Layout): Binding[] {
  const { ports, state: { project } } = session;
  const all = [
    ...page.bindings,
    ...(project.isProject ? projectBindings(session) : []),
    ...ports.extraBindings?.(session) ?? [],
    ...viewBindings(session, page),
    ...studioBindings(session),
    ...moveBindings(session, page, layout),
  ];
  return resolveKeys(all.filter(({ group }) => group !== "action" || !ports.readOnly));
}

/** The keys that move through `count` places, `pageSize` of which are in view. */
export function movement(at: number, count: number, pageSize: number, moveTo: (place: number) => void): Binding[] {
  const moves: [keys: string[], label: string, to: number][] = [
    [["↓", "j"], "Down", at + 1],
    [["↑", "k"], "Up", at - 1],
    [["PgDn", "Ctrl-D"], "A page down", at + pageSize],
    [["PgUp", "Ctrl-U"], "A page up", at - pageSize],
    [["Home", "g"], "To the top", 0],
    [["End", "G"], "To the end", count],
  ];
  return moves.map(([keys, label, to]) => {
    return { keys, label, group: "move", act: () => moveTo(Math.max(0, Math.min(count - 1, to))) };
  });
}

function moveBindings(session: Session, { side }: Page, layout: Layout): Binding[] {
  const [{ view }] = trailOf(session.state.navigation);
  const change = (change: Partial<View>) => session.dispatch({ kind: "view", change });
  if (!layout.detail) return [];
  const last = lastScroll(layout.detailLines, layout.detail);
  const { rows } = inside(layout.detail);
  const scrolling = movement(Math.min(view.scroll, last), last + 1, rows, (scroll) => change({ scroll }));
  if (!isList(side) || !layout.side || view.focus === "detail") return scrolling;
  const choose = (index: number) => change({ cursor: { key: side.keyAt(index), index }, scroll: 0 });
  return [
    ...movement(side.cursor, side.length, inside(layout.side).rows, choose),
    ...scrolling.slice(0, 2).map((it, at) => ({ ...it, keys: [at ? "K" : "J"], label: `${it.label} in the detail` })),
    {
      keys: ["Enter", "→", "l"],
      label: "Go into the detail",
      hint: last > 0 ? "read on" : undefined,
      group: "move",
      act: () => change({ focus: "detail" }),
    },
  ];
}

function viewBindings(session: Session, { narrows }: Page): Binding[] {
  const { navigation } = session.state;
  const [{ view: { failuresOnly } }] = trailOf(navigation);
  const back: Binding = {
    keys: ["Esc", "←", "h"],
    label: "Back",
    hint: canGoBack(navigation) ? "back" : undefined,
    group: "move",
    act: () => session.dispatch({ kind: "back" }),
  };
  const filter: Binding = {
    keys: ["/"],
    label: "Filter the list",
    hint: "filter",
    group: "view",
    act: () => session.set({ overlay: { kind: "filter" } }),
  };
  const failures: Binding = {
    keys: ["f"],
    label: failuresOnly ? "Show everything" : "Show failures only",
    hint: failuresOnly ? "show all" : "failures",
    group: "view",
    act: () => session.dispatch({ kind: "view", change: { failuresOnly: !failuresOnly, focus: "list" } }),
  };
  return [back, ...(narrows ? [filter] : []), ...(narrows?.failures ? [failures] : [])];
}

function studioBindings(session: Session): Binding[] {
  const { navigation, ownRun } = session.state;
  const pane = PANES.findIndex(({ name }) => name === navigation.pane);
  const goTo = (at: number) => () => session.dispatch({ kind: "pane", pane: PANES.at(at % PANES.length)?.name ?? "" });
  const question = { title: "Quit?", blocks: [paragraph("A run is going on. Quitting cancels it.")] };
  const quit = () => void session.quit();
  return [
    ...PANES.map(({ name }, at): Binding => ({
      keys: [`${at + 1}`],
      label: `Go to ${name}`,
      group: "view",
      act: goTo(at),
    })),
    { keys: ["Tab"], label: "Next pane", group: "move", act: goTo(pane + 1) },
    { keys: ["Shift-Tab"], label: "Previous pane", group: "move", act: goTo(pane - 1) },
    {
      keys: ["Ctrl-R"],
      label: "Read the project again",
      group: "view",
      disabled: ownRun
        ? "A run is going on."
        : session.state.architect.activity
        ? "The Architect is at work."
        : session.state.capture.recording && "Traffic is being recorded.",
      act: () => session.reload(),
    },
    {
      keys: [":"],
      label: "Command palette",
      hint: "commands",
      group: "move",
      act: () => session.set({ overlay: { kind: "palette", title: "Commands", query: "", cursor: 0 } }),
    },
    {
      keys: ["?"],
      label: "Help",
      hint: "help",
      group: "view",
      act: () => session.set({ overlay: { kind: "help", scroll: 0 } }),
    },
    {
      keys: ["q"],
      label: "Quit",
      group: "view",
      act: ownRun ? () => session.confirm(question, "quit", quit) : quit,
    },
  ];
}
