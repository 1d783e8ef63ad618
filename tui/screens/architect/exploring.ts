import { paragraph, toned } from "../../../core/document/blocks.ts";
import type { Binding } from "../../keymap.ts";
import { listPage, type Route } from "../../page.ts";
import type { Session } from "../../session.ts";
import { awaited } from "../empty.ts";
import { architectBinding, cancelBindings, openInArchitect } from "./work.ts";

export function exploreBindings(session: Session): Binding[] {
  const { architect: { exploration }, options: { env, variables, sendTraffic } } = session.state;
  const question = {
    title: "Explore which API?",
    blocks: [paragraph("Give its URL. A model looks for bugs in it, and sends only requests that read.")],
  };
  const submit = (target: string) => {
    session.architect.explore({ target, env, variables, sendTraffic });
    openInArchitect(session, explorationPage);
  };
  const ask = () => void session.askForTarget(question, submit);
  const back: Binding = {
    keys: ["o"],
    label: "Return to the exploration",
    group: "view",
    act: () => openInArchitect(session, explorationPage),
  };
  return [
    architectBinding(session, { keys: ["X"], label: "Explore a live API with a model", hint: "explore" }, ask),
    ...exploration ? [back] : [],
  ];
}

/** The cursor follows the latest stage until the user moves it. */
const explorationPage: Route = (
  { architect: { activity, exploration: { stages = [], refusal } = {} } },
  view,
  session,
) => {
  const doing = activity ? [paragraph(), paragraph(toned("muted", `${activity}…`))] : [];
  const page = listPage(view, {
    title: [{ text: "Exploration", strong: true }],
    items: stages,
    isFirst: (stage) => stage === stages.at(-1),
    keyOf: ({ title }) => title,
    rowOf: (stage) => ({ left: [activity && stage === stages.at(-1) ? toned("accent", "● ") : "  ", stage.title] }),
    detailOf: (stage) => ({ title: stage.title, blocks: [...stage.blocks, ...stage === stages.at(-1) ? doing : []] }),
    bindingsOf: () => [],
    empty: refusal ? awaited(refusal) : doing,
  });
  return { ...page, bindings: [...cancelBindings(session), ...exploreBindings(session)] };
};
