import { type Block, fields, type Inline, paragraph, section, toned } from "../core/document/blocks.ts";
import { movement } from "./bindings.ts";
import { lastScroll } from "./components/detail_panel.tsx";
import { inside, type Size } from "./components/panel.tsx";
import { spread, wrapped } from "./components/text.ts";
import { type Binding, typed } from "./keymap.ts";
import { filterFor, type List } from "./page.ts";
import type { Session } from "./session.ts";
import { trailOf } from "./state/navigation.ts";
import type { Overlay } from "./state/studio.ts";

/** An overlay as it is drawn, and the keys that it takes from the page. */
export interface Dialog {
  box?: { title: Inline; size: Size } & ({ lines: Inline[]; scroll: number } | { list: Omit<List, "keyAt"> });
  /** A line that is being typed. */
  prompt?: Inline;
  bindings: Binding[];
  /** Takes the keys that no binding has. */
  type?(key: string): void;
  paste?(text: string): void;
}

const DIALOG_COLUMNS = 80;
const HELP_COLUMN = 38;

export function dialogFor(overlay: Overlay, session: Session, pageBindings: Binding[], room: Size): Dialog {
  const show = (overlay?: Overlay) => session.set({ overlay });
  const closing = (keys: string[], hint: string, then?: () => void): Binding => {
    return { keys, label: hint, hint, group: "view", act: () => (show(), then?.()) };
  };
  const fitted = (columns: number, lines: number): Size => ({ columns, rows: Math.min(room.rows, lines + 2) });
  const columns = Math.min(room.columns, DIALOG_COLUMNS);
  const reading = (
    title: string,
    lines: Inline[],
    size: Size,
    reader: Extract<Overlay, { scroll: number }>,
    own: Binding[],
  ) => ({
    box: { title: [title], size, lines, scroll: reader.scroll },
    bindings: [
      ...own,
      ...movement(
        reader.scroll,
        lastScroll(lines, size) + 1,
        inside(size).rows,
        (scroll) => show({ ...reader, scroll }),
      ),
    ],
  });

  switch (overlay.kind) {
    case "filter": {
      const [{ view: { filter } }] = trailOf(session.state.navigation);
      const narrow = (filter: string) =>
        session.dispatch({ kind: "view", change: { filter, focus: "list", scroll: 0 } });
      const arrows = pageBindings.filter(({ keys }) => /^(?:[↑↓]|Pg..)$/.test(keys[0] ?? ""));
      return {
        prompt: [toned("accent", "/"), filter],
        bindings: [
          closing(["Enter"], "keep"),
          closing(["Esc"], "clear", () => narrow("")),
          ...arrows.map((it) => ({ ...it, keys: it.keys.slice(0, 1) })),
        ],
        type: (key) => narrow(typed(filter, key) ?? filter),
        paste: (pasted) => narrow(filter + pasted),
      };
    }
    case "help": {
      const width = Math.min(room.columns, 3 * HELP_COLUMN + 10);
      const lines = helpLines(pageBindings, inside({ ...room, columns: width }).columns);
      return reading("Keys", lines, fitted(width, lines.length), overlay, [closing(["Esc", "?", "q"], "close")]);
    }
    case "confirm": {
      const { question, yes } = overlay;
      const lines = wrapped(question.blocks, inside({ ...room, columns }).columns);
      const answers = [closing(["y"], yes.label, yes.act), closing(["n", "Esc"], "no")];
      return reading(question.title, lines, fitted(columns, lines.length), overlay, answers);
    }
    case "input": {
      const { question, text, submit } = overlay;
      // The footer has room only for the end of a long text.
      const tail = [...text].slice(-Math.floor(room.columns / 2)).join("");
      const whole = tail === text ? [] : [paragraph(), paragraph(toned("accent", text))];
      const lines = wrapped([...question.blocks, ...whole], inside({ ...room, columns }).columns);
      const size = fitted(columns, lines.length);
      return {
        box: { title: [question.title], size, lines, scroll: lastScroll(lines, size) },
        prompt: [toned("accent", tail === text ? "› " : "› …"), tail],
        bindings: [closing(["Enter"], "go on", () => submit(text.trim())), closing(["Esc"], "cancel")],
        type: (key) => show({ ...overlay, text: typed(text, key) ?? text }),
        paste: (pasted) => show({ ...overlay, text: text + pasted }),
      };
    }
    case "palette": {
      const { title, query } = overlay;
      const matches = filterFor(query);
      const offered = overlay.choices ?? pageBindings.filter(({ group }) => group !== "move");
      const items = offered.filter(({ label }) => matches(label)).sort((a, b) =>
        Number(!!a.disabled) - Number(!!b.disabled)
      );
      const cursor = Math.max(0, Math.min(overlay.cursor, items.length - 1));
      const chosen = items[cursor];
      const size = fitted(columns, Math.max(1, items.length));
      const rowAt = (index: number) => {
        const { label = "", keys = [], disabled } = items[index] ?? {};
        return { left: [disabled ? toned("muted", label) : label], right: [toned("muted", keys[0] ?? "")] };
      };
      const content = chosen
        ? { list: { length: items.length, cursor, rowAt } }
        : { lines: [["Nothing matches. ", toned("accent", "Esc"), " closes this."]], scroll: 0 };
      const moves = movement(cursor, items.length, inside(size).rows, (cursor) => show({ ...overlay, cursor }));
      return {
        box: { title: [title], size, ...content },
        prompt: [toned("accent", ":"), query],
        bindings: [
          closing(["Enter"], "choose", () => chosen && perform(session, chosen)),
          closing(["Esc"], "close"),
          ...moves.map((it) => ({ ...it, keys: it.keys.slice(0, 1) })),
        ],
        type: (key) => show({ ...overlay, query: typed(query, key) ?? query, cursor: 0 }),
        paste: (pasted) => show({ ...overlay, query: query + pasted, cursor: 0 }),
      };
    }
  }
}

export function perform(session: Session, { disabled, act }: Binding): void {
  if (disabled) session.say("warn", disabled);
  else act();
}

/** The groups flow down as many columns as fit. */
function helpLines(bindings: Binding[], columns: number): Inline[] {
  const group = (title: string, name: Binding["group"]): Block[] => {
    const rows = bindings.filter(({ group, keys }) => group === name && keys.length > 0)
      .map((
        { keys, label, disabled },
      ): [string, Inline[0]] => [keys.join(" "), disabled ? toned("muted", label) : label]);
    return section(title, rows.length > 0 ? [fields(rows)] : []);
  };
  const count = Math.max(1, Math.floor(columns / HELP_COLUMN));
  const width = Math.floor(columns / count);
  const groups = [group("Act", "action"), group("View", "view"), group("Move", "move")];
  const stacks = count >= 3
    ? groups
    : count === 2
    ? [groups.slice(0, 2).flat(), groups.slice(2).flat()]
    : [groups.flat()];
  const texts = stacks.filter((blocks) => blocks.length > 0).map((blocks) => wrapped(blocks, width - 1));
  return Array.from(
    { length: Math.max(...texts.map(({ length }) => length)) },
    (_, at) => texts.flatMap((lines) => spread(lines[at] ?? [], [], width)),
  );
}
