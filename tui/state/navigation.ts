import type { Route } from "../page.ts";

/** What the user has done to one page. */
export interface View {
  /** The chosen row's key, and where it was, for when it has gone. Absent until the user moves. */
  cursor?: { key: string; index: number };
  /** The first line of the detail that is shown. */
  scroll: number;
  focus: "list" | "detail";
  filter: string;
  failuresOnly: boolean;
  folded: ReadonlySet<string>;
  marked: ReadonlySet<string>;
}

/** A page that was opened from another. A pane's first page has no route here: it is the pane's own. */
export interface Visit {
  route?: Route;
  view: View;
}

/** Each pane remembers the pages that were opened in it, the current one first. */
export interface Navigation {
  pane: string;
  trails: Record<string, Trail>;
}

type Trail = [Visit, ...Visit[]];

export type NavigationAction =
  /** With `key`, the pane's first page opens at that row. */
  | { kind: "pane"; pane: string; key?: string }
  | { kind: "open"; route: Route }
  | { kind: "back" }
  | { kind: "view"; change: Partial<View> }
  | { kind: "toggle"; set: "folded" | "marked"; key: string };

const FRESH: View = { scroll: 0, focus: "list", filter: "", failuresOnly: false, folded: new Set(), marked: new Set() };

export const START: Navigation = { pane: "Overview", trails: {} };

export function trailOf({ pane, trails }: Navigation): Trail {
  return trails[pane] ?? [{ view: FRESH }];
}

export function navigate(navigation: Navigation, action: NavigationAction): Navigation {
  const [visit, ...earlier] = trailOf(navigation);
  const { view } = visit;
  const { pane, trails } = navigation;
  const withTrail = (...trail: Trail) => ({ pane, trails: { ...trails, [pane]: trail } });
  const withView = (change: Partial<View>) => withTrail({ ...visit, view: { ...view, ...change } }, ...earlier);
  switch (action.kind) {
    case "pane": {
      if (action.key === undefined) return { pane: action.pane, trails };
      const opened: Trail = [{ view: { ...FRESH, cursor: { key: action.key, index: 0 } } }];
      return { pane: action.pane, trails: { ...trails, [action.pane]: opened } };
    }
    case "open":
      return withTrail({ route: action.route, view: FRESH }, visit, ...earlier);
    case "back":
      if (view.focus === "detail") return withView({ focus: "list" });
      if (view.filter) return withView({ filter: "" });
      if (view.marked.size > 0) return withView({ marked: FRESH.marked });
      if (view.failuresOnly) return withView({ failuresOnly: false });
      return earlier[0] ? withTrail(earlier[0], ...earlier.slice(1)) : navigation;
    case "view":
      return withView(action.change);
    case "toggle":
      return withView({ [action.set]: view[action.set].symmetricDifference(new Set([action.key])) });
  }
}

export function canGoBack(navigation: Navigation): boolean {
  return navigate(navigation, { kind: "back" }) !== navigation;
}
