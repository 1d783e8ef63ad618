// A JSON body is changed in place, so that a mutant differs from the real response in one thing, to the byte.

export type Step = string | number;

export interface JsonNode {
  kind: "object" | "list" | "string" | "number" | "boolean" | "null";
  /** Where its key starts, if it has one. */
  from: number;
  start: number;
  end: number;
  children: Map<Step, JsonNode>;
}

export interface JsonBody {
  text: string;
  root: JsonNode;
}

/** Without a replacement, the field is dropped. */
export interface Edit {
  node: JsonNode;
  replacement?: string;
}

/** Hurl reads no deeper. */
export const MOST_DEPTH = 127;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[\w.+-]+/g;
const KINDS: Record<string, JsonNode["kind"]> = {
  "{": "object",
  "[": "list",
  '"': "string",
  t: "boolean",
  f: "boolean",
  n: "null",
};
const CHILDLESS: JsonNode["children"] = new Map();

/** Nothing if the text is not JSON, or is nested too deeply. */
export function readJson(text: string): JsonBody | undefined {
  const tokens = text.matchAll(TOKEN);
  const next = () => tokens.next().value as RegExpExecArray;
  const read = ({ 0: token, index: start }: RegExpExecArray, from: number, depth: number): JsonNode => {
    const kind = KINDS[token.charAt(0)] ?? "number";
    if (kind !== "object" && kind !== "list") {
      return { kind, from, start, end: start + token.length, children: CHILDLESS };
    }
    if (depth === MOST_DEPTH) throw new RangeError();
    const children: JsonNode["children"] = new Map();
    let first = next();
    for (; first[0] !== "}" && first[0] !== "]"; first = next()) {
      if (kind === "list") children.set(children.size, read(first, first.index, depth + 1));
      else children.set(JSON.parse(first[0]), read(next(), first.index, depth + 1));
    }
    return { kind, from, start, end: first.index + 1, children };
  };
  try {
    JSON.parse(text);
    return { text, root: read(next(), 0, 0) };
  } catch {
    return undefined;
  }
}

/**
 * The body after the edit, less all that lies beside `path`. A query of that path finds the same in it, and so asks a
 * short question that many responses share.
 */
export function textAlong({ text, root }: JsonBody, path: Step[], edit?: Edit): string {
  const along = (node: JsonNode, depth: number): string => {
    const step = path[depth];
    const child = step === undefined || node === edit?.node ? undefined : node.children.get(step);
    if (!child) return depth === 0 ? edited(text, 0, text.length, edit) : edited(text, node.start, node.end, edit);
    if (typeof step === "number") return `[${"0,".repeat(step)}${along(child, depth + 1)}]`;
    const isDropped = child === edit?.node && edit.replacement === undefined;
    return isDropped ? "{}" : `{${JSON.stringify(step)}:${along(child, depth + 1)}}`;
  };
  return along(root, 0);
}

function edited(text: string, start: number, end: number, edit?: Edit): string {
  if (!edit || edit.node.start < start || edit.node.end > end) return text.slice(start, end);
  const { node, replacement } = edit;
  const after = text.slice(node.end, end);
  if (replacement !== undefined) return text.slice(start, node.start) + replacement + after;
  const before = text.slice(start, node.from);
  return /^\s*,/.test(after) ? before + after.replace(/^\s*,\s*/, "") : before.trimEnd().replace(/,$/, "") + after;
}
