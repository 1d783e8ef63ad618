import { paragraph, toned } from "../../../core/document/blocks.ts";
import { POLICY_FILE } from "../../../core/project/layout.ts";
import { advice, type Route } from "../../page.ts";

/** What every pane shows outside a project. */
export const welcomePage: Route = (_studio, _view, session) => ({
  title: [{ text: "Welcome", strong: true }],
  side: [
    paragraph("Entroping enforces one policy on every request of every Hurl test."),
    paragraph(),
    paragraph(toned("muted", `There is no ${POLICY_FILE} in ${session.ports.root} or a folder above it.`)),
    paragraph(),
    ...(session.ports.readOnly ? [] : [
      advice("", "i", "starts a project in this folder"),
      advice("", "d", "opens the demo: a small shop, its tests and its policy"),
    ]),
    advice("", "q", "quits"),
  ],
  bindings: [
    {
      keys: ["i"],
      label: "Start a project here",
      hint: "init",
      group: "action",
      act: () => session.quit([["init"], ["studio"]]),
    },
    {
      keys: ["d"],
      label: "Open the demo",
      hint: "demo",
      group: "action",
      act: () => session.quit([["demo", "--studio"]]),
    },
  ],
});
