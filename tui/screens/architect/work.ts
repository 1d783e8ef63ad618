// The Architect does one thing at a time.
import type { Binding } from "../../keymap.ts";
import type { Route } from "../../page.ts";
import type { Session } from "../../session.ts";

export function architectBinding(
  session: Session,
  binding: Pick<Binding, "keys" | "label" | "hint">,
  act: () => void,
): Binding {
  return {
    ...binding,
    group: "action",
    disabled: session.state.architect.activity && "The Architect is at work.",
    act,
  };
}

export function cancelBindings(session: Session): Binding[] {
  if (!session.state.architect.activity) return [];
  return [{
    keys: ["x"],
    label: "Cancel the Architect's work",
    hint: "cancel",
    group: "action",
    act: () => void session.architect.stop(),
  }];
}

/** Afresh, above the pane's first page. */
export function openInArchitect(session: Session, route: Route): void {
  session.dispatch({ kind: "pane", pane: "Architect", key: "" });
  session.dispatch({ kind: "open", route });
}
