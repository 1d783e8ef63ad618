import type { Problem } from "../problems/problem.ts";
import { countLines } from "./scanner.ts";
import { type HurlFile, messagesOf, statementsOf } from "./syntax.ts";

/** What a file's `# entroping: key=value` comments say about it. */
export interface Metadata {
  tags: string[];
  values: Map<string, string>;
  /** The line of each key's comment. */
  lines: Map<string, number>;
  problems: Problem[];
}

const COMMENT = /^[ \t\uFEFF]*#[ \t]*entroping[ \t]*:(.*)$/gim;
const PAIR = /^([A-Za-z_]\w*)[ \t]*=(.*)$/;
const MANAGED_MARKER = /^managed-(?:begin|end)\b/;
/** Frozen traffic states these once per request; the first stands for the file. */
const REPEATABLE = new Set(["role", "captured_at"]);

/** Text inside a body is not a comment. Without `parsed` that cannot be told, and every line counts. */
export function readMetadata(source: string, parsed?: HurlFile): Metadata {
  const metadata: Metadata = { tags: [], values: new Map(), lines: new Map(), problems: [] };
  const scan = (text: string, endLine: number) => {
    let line = endLine - countLines(text);
    let countedTo = 0;
    for (const match of text.matchAll(COMMENT)) {
      line += countLines(text, countedTo, match.index);
      countedTo = match.index;
      const comment = match[1]?.trim() ?? "";
      const isProse = !match[0].includes("entroping") && !PAIR.test(comment);
      const complaint = isProse ? undefined : record(metadata, comment, line);
      if (complaint) metadata.problems.push({ ...complaint, line, excerpt: match[0].trim() });
    }
  };
  for (const message of parsed ? messagesOf(parsed) : []) {
    for (const { leading, line } of statementsOf(message)) if (leading.includes("#")) scan(leading, line);
  }
  const tail = parsed?.trailing ?? source;
  if (tail.includes("#")) scan(tail, countLines(source) + 1);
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
