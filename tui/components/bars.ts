// The header and the footer.
import { type Inline, toned } from "../../core/document/blocks.ts";
import { printable } from "../../core/document/lines.ts";
import { DEFAULT_ENVIRONMENT } from "../../core/project/layout.ts";
import type { Binding } from "../keymap.ts";
import type { Dialog } from "../overlays.ts";
import { PANES } from "../screens/panes.ts";
import { isInProtected, type Studio } from "../state/studio.ts";
import { inlineWidth, spread } from "./text.ts";

const PINNED = ["Esc", ":", "?"];

export function header(studio: Studio, readOnly: boolean, columns: number): Inline {
  const { navigation, project, options: { env = DEFAULT_ENVIRONMENT, parallel, watch } } = studio;
  if (project.isProject === false) return [{ text: "Entroping", strong: true }];
  const tabsWith = (letters: number) =>
    PANES.flatMap(({ name }, at) => [
      at === 0 ? "" : letters === Infinity ? "  " : " ",
      name === navigation.pane
        ? { text: `[${at + 1} ${name}]`, tone: "accent" as const, strong: true }
        : toned("muted", `${at + 1} ${name.slice(0, letters)}`.trim()),
    ]);
  const isGuarded = isInProtected(studio);
  const modes = [
    isGuarded ? toned("warn", `env ${env}, protected`) : toned("muted", `env ${env}`),
    toned("muted", readOnly ? " · read-only" : parallel ? " · parallel" : ""),
    toned("bad", studio.capture.recording ? " · recording" : ""),
    toned("accent", watch && !isGuarded ? " · watching" : ""),
  ].map(printable);
  const tabs = [Infinity, 4].map(tabsWith).find((tabs) => inlineWidth([...tabs, ...modes]) < columns) ?? tabsWith(0);
  const name = printable({ text: `${project.policy?.project ?? ""}  `, strong: true });
  const hasRoom = inlineWidth([...tabs, name, ...modes]) < columns;
  return spread(tabs, hasRoom ? [name, ...modes] : modes, columns);
}

/** As many usable keys as fit, and always the way back and the way to the rest. */
export function footer(bindings: Binding[], dialog: Dialog | undefined, columns: number): Inline {
  const hints = bindings.flatMap(({ keys: [key], hint, disabled }) => key && hint && !disabled ? { key, hint } : []);
  const shown = (some: typeof hints): Inline =>
    some.flatMap(({ key, hint }, at) => [toned("accent", at > 0 ? `  ${key}` : key), toned("muted", ` ${hint}`)]);
  if (dialog?.prompt) return spread([...dialog.prompt.map(printable), toned("accent", "▏")], shown(hints), columns);
  const { left = [], right = [] } = Object.groupBy(
    hints,
    ({ key }) => !dialog && PINNED.includes(key) ? "right" : "left",
  );
  while (left.length > 0 && inlineWidth(shown([...left, ...right])) > columns) left.pop();
  return spread(shown(left), shown(right), columns);
}
