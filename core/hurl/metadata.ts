import type { Problem } from "../problems/problem.ts";
import type { HurlFile } from "./syntax.ts";

/** What a file's `# entroping: key=value` comments say about it. */
export interface Metadata {
  tags: string[];
  values: Map<string, string>;
  /** The line of each key's comment. */
  lines: Map<string, number>;
  problems: Problem[];
}

const COMMENT = /^[ \t\uFEFF]*#[ \t]*entroping[ \t]*:(.*)/i;
const PAIR = /^([A-Za-z_]\w*)[ \t]*=(.*)$/;
const MANAGED_MARKER = /^managed-(?:begin|end)\b/;
/** Frozen traffic states these once per request; the first stands for the file. */
const REPEATABLE = new Set(["role", "captured_at"]);

/** Text inside a body is not a comment. Without `parsed` that cannot be told, and every line counts. */
export function readMetadata(source: string, parsed?: HurlFile): Metadata {
  const metadata: Metadata = { tags: [], values: new Map(), lines: new Map(), problems: [] };
  for (const { text, line } of parsed?.comments ?? source.split("\n").map((text, at) => ({ text, line: at + 1 }))) {
    const comment = COMMENT.exec(text)?.[1]?.trim();
    const isProse = comment === undefined || (!text.includes("entroping") && !PAIR.test(comment));
    const complaint = isProse ? undefined : record(metadata, comment, line);
    if (complaint) metadata.problems.push({ ...complaint, line, excerpt: text.trim() });
  }
  return metadata;
}

function record(metadata: Metadata, comment: string, line: number): Problem | undefined {
  if (MANAGED_MARKER.test(comment)) return;
  const [, writtenKey, writtenValue] = PAIR.exec(comment) ?? [];
  const key = writtenKey?.toLowerCase();
  const value = writtenValue?.trim();
  if (!key || !value) {
    return { message: "a metadata comment needs a key and a value", hint: "Write it as # entroping: key=value." };
  }
  const earlier = metadata.values.get(key);
  if (key === "tags") {
    metadata.tags = [...new Set([...metadata.tags, ...value.split(",").map((tag) => tag.trim()).filter(Boolean)])];
  } else if (earlier === undefined) {
    metadata.values.set(key, value);
    metadata.lines.set(key, line);
  } else if (earlier !== value && !REPEATABLE.has(key)) {
    return {
      message: `metadata "${key}" is already set on line ${metadata.lines.get(key)}`,
      hint: "Keep one of them.",
    };
  }
}
