import type { Key } from "ink";

/** One command. It drives its keys, the footer, the help and the palette. */
export interface Binding {
  /** Characters, or the names that `keysIn` gives. A command without keys is only in the palette. */
  keys: string[];
  label: string;
  act(): void;
  /** Its word in the footer, if it belongs there. */
  hint?: string;
  /** Why it cannot be used now. */
  disabled?: string | false;
  /** An action does something outside Studio, so `--read-only` removes it. Moves stay out of the palette. */
  group: "action" | "view" | "move";
}

const NAMED_KEYS: [keyof Key, string][] = [
  ["upArrow", "↑"],
  ["downArrow", "↓"],
  ["leftArrow", "←"],
  ["rightArrow", "→"],
  ["pageUp", "PgUp"],
  ["pageDown", "PgDn"],
  ["home", "Home"],
  ["end", "End"],
  ["return", "Enter"],
  ["escape", "Esc"],
  ["backspace", "Backspace"],
  ["delete", "Backspace"],
];
const NAMED_CHARACTERS: Record<string, string> = {
  " ": "Space",
  "\r": "Enter",
  "\n": "Enter",
  "\t": "Tab",
  "\x7f": "Backspace",
  "\x03": "Ctrl-C",
};

/** Quick typing, or a slow connection, brings several characters as one input. */
export function keysIn(input: string, key: Key): string[] {
  if (key.tab) return [key.shift ? "Shift-Tab" : "Tab"];
  const named = NAMED_KEYS.find(([flag]) => key[flag]);
  if (named) return [named[1]];
  if (key.ctrl) return [`Ctrl-${input.toUpperCase()}`];
  // Esc with another key close behind arrives as Alt and that key.
  return [...(key.meta ? ["Esc"] : []), ...[...input].map((character) => NAMED_CHARACTERS[character] ?? character)];
}

/** The text after this key, if it is one that edits text. */
export function typed(text: string, key: string): string | undefined {
  if (key === "Backspace") return [...text].slice(0, -1).join("");
  if (key === "Ctrl-U") return "";
  if (key === "Space") return `${text} `;
  return /^[^\p{C}↑↓←→]$/u.test(key) ? text + key : undefined;
}

/** Where two bindings share a key, the earlier one has it. */
export function resolveKeys(bindings: Binding[]): Binding[] {
  const taken = new Set<string>();
  return bindings.flatMap((binding) => {
    const keys = binding.keys.filter((key) => !taken.has(key));
    for (const key of keys) taken.add(key);
    return keys.length > 0 || binding.keys.length === 0 ? { ...binding, keys } : [];
  });
}
