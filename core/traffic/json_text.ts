// JSON is read in place, so that numbers keep their digits, and the rest of the text its bytes.
import { ANY_MASK } from "../secrets/value_set.ts";

export interface Leaf {
  path: (string | number)[];
  /** A masked number is a number. `empty` is `[]` or `{}`. */
  kind: "string" | "number" | "boolean" | "null" | "empty";
  /** Of a string, decoded. */
  text: string;
  start: number;
  end: number;
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?$)|\[REDACTED(?:-\d+)?\]|[{}[\],]|-?\d[\d.eE+-]*|true|false|null/gs;
const MOST_DEPTH = 500;

export function looksLikeJson(text: string): boolean {
  return /^\s*(?:\{\s*["}]|\[)/.test(text);
}

export function isJsonText(text: string): boolean {
  try {
    return Boolean(JSON.parse(text.replace(ANY_MASK, "0")) ?? true);
  } catch {
    return false;
  }
}

export function isJsonCollection(text: string): boolean {
  return /^\s*[[{]/.test(text) && isJsonText(text);
}

/** Copes with a text that is cut short. The leaf's `path` is good only during the visit. */
function eachLeaf(text: string, visit: (leaf: Leaf) => void): void {
  const path: Leaf["path"] = [];
  const tokens = new RegExp(TOKEN);
  let wantsKey = false;
  let openedAt = -1;
  for (let found; (found = tokens.exec(text));) {
    const { 0: token, index: start } = found;
    const end = start + token.length;
    const [last, justOpened] = [path.length - 1, openedAt];
    openedAt = -1;
    if (token === "{" || token === "[") {
      if (path.push(token === "[" ? 0 : "") > MOST_DEPTH) throw new RangeError("the JSON is nested too deeply");
      [wantsKey, openedAt] = [token === "{", start];
    } else if (token === "}" || token === "]") {
      path.pop();
      wantsKey = false;
      if (justOpened !== -1) visit({ path, kind: "empty", text: token === "}" ? "{}" : "[]", start: justOpened, end });
    } else if (token === ",") {
      if (typeof path[last] === "number") path[last]++;
      else wantsKey = last >= 0;
    } else if (token[0] !== '"') {
      visit({
        path,
        kind: token === "null" ? "null" : /^[tf]/.test(token) ? "boolean" : "number",
        text: token,
        start,
        end,
      });
    } else if (wantsKey) [path[last], wantsKey] = [stringIn(token), false];
    else visit({ path, kind: "string", text: stringIn(token), start, end });
  }
}

export function leavesOf(text: string): Leaf[] {
  const leaves: Leaf[] = [];
  eachLeaf(text, (leaf) => leaves.push({ ...leaf, path: [...leaf.path] }));
  return leaves;
}

/** `replace` gives a leaf's new source text, or nothing to keep it. */
export function replaceLeaves(text: string, replace: (leaf: Leaf) => string | undefined): string {
  let output = "";
  let copiedTo = 0;
  eachLeaf(text, (leaf) => {
    const replacement = replace(leaf);
    if (replacement === undefined) return;
    output += text.slice(copiedTo, leaf.start) + replacement;
    copiedTo = leaf.end;
  });
  return output + text.slice(copiedTo);
}

/** The field that holds the leaf, or the list that it is in. */
export function nameOf({ path }: Pick<Leaf, "path">): string {
  return path.findLast((step) => typeof step === "string") ?? "";
}

function stringIn(token: string): string {
  const inner = token.slice(1, token.length > 1 && token.endsWith('"') ? -1 : undefined);
  return inner.includes("\\")
    ? inner.replace(/(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+/g, (escapes) => JSON.parse(`"${escapes}"`))
    : inner;
}

export function isLoneNumber({ kind, path }: Leaf): boolean {
  return kind === "number" && typeof path.at(-1) === "string";
}
