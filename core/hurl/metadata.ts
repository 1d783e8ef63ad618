import type { Problem } from "../problems/problem.ts";
import { suggestAmong } from "../problems/suggest.ts";
import type { HurlFile } from "./syntax.ts";

export const PHASES = ["setup", "teardown"] as const;
export type Phase = typeof PHASES[number];

/** What a file's `# entroping: key=value` comments say about it. */
export interface Metadata {
  tags: string[];
  /** In lower case. */
  locks: string[];
  phase?: Phase;
  values: Map<string, string>;
  /** The line of each key's comment. */
  lines: Map<string, number>;
  problems: Problem[];
}

const COMMENT = /^[ \t\uFEFF]*#[ \t]*entroping[ \t]*:(.*)/i;
const PAIR = /^([A-Za-z_]\w*)[ \t]*=(.*)$/;
/** However it is punctuated, this is no prose: passing over it would run a teardown among the tests. */
const MEANT_AS_PHASE = /^[ \t\uFEFF]*#[ \t]*entroping\W+phase\W+(?:set|tear)/i;
const MOST_NAMES = 1000;
const MANAGED_MARKER = /^managed-(?:begin|end)\b/;
/** Frozen traffic states these once per request; the first stands for the file. */
const REPEATABLE = new Set(["role", "captured_at"]);

/** Text inside a body is not a comment. Without `parsed` that cannot be told, and every line counts. */
export function readMetadata(source: string, parsed?: HurlFile): Metadata {
  const metadata: Metadata = { tags: [], locks: [], values: new Map(), lines: new Map(), problems: [] };
  for (const { text, line } of parsed?.comments ?? source.split("\n").map((text, at) => ({ text, line: at + 1 }))) {
    const comment = COMMENT.exec(text)?.[1]?.trim();
    const isProse = comment === undefined || (!text.includes("entroping") && !PAIR.test(comment));
    const complaint = isProse && !MEANT_AS_PHASE.test(text) ? undefined : record(metadata, comment ?? "", line);
    if (complaint) metadata.problems.push({ ...complaint, line, excerpt: text.trim() });
  }
  return metadata;
}

function record(metadata: Metadata, comment: string, line: number): Problem | undefined {
  if (MANAGED_MARKER.test(comment)) return;
  const [, writtenKey, writtenValue] = PAIR.exec(comment) ?? [];
  const key = writtenKey?.toLowerCase();
  const value = writtenValue && bare(writtenValue.replace(/\s#.*/, ""));
  if (!key || !value) {
    return { message: "a metadata comment needs a key and a value", hint: "Write it as # entroping: key=value." };
  }
  if (/[\s,;](?:tags|safety|phase|data|lock|operation_id)\s*=/i.test(value)) {
    return { message: "this comment sets more than one key", hint: "Give each a # entroping: line of its own." };
  }
  const earlier = metadata.values.get(key);
  if (key === "tags" || key === "lock") {
    const items = (key === "lock" ? value.toLowerCase() : value).replace(/^\[(.*)\]$/, "$1").split(/[,;]/).map(bare);
    const spaced = items.find((item) => /\s/.test(item));
    if (spaced) {
      return { message: `"${spaced}" may be one name or several`, hint: "Put commas between names, and - in one." };
    }
    const list = key === "tags" ? metadata.tags : metadata.locks;
    for (const item of items) {
      if (!item || list.includes(item)) continue;
      if (list.length === MOST_NAMES) {
        return { message: "a file may have 1,000 tags and 1,000 locks", hint: "Drop some." };
      }
      list.push(item);
    }
  } else if (earlier === undefined) {
    metadata.values.set(key, value);
    metadata.lines.set(key, line);
    if (key === "cleanup" && value.toLowerCase() !== "always") {
      return { message: `there is no clean-up "${value}"`, hint: "Write it as # entroping: cleanup=always." };
    }
    if (key !== "phase") return;
    metadata.phase = PHASES.find((phase) => phase === value.toLowerCase().replace(/[-_ ]/g, ""));
    if (!metadata.phase) return { message: `there is no phase "${value}"`, hint: suggestAmong(value, PHASES) };
  } else if (earlier !== value && !REPEATABLE.has(key)) {
    return {
      message: `metadata "${key}" is already set on line ${metadata.lines.get(key)}`,
      hint: "Keep one of them.",
    };
  }
}

function bare(text: string): string {
  return text.trim().replace(/^(["'])([^"']*)\1$/, "$2");
}
