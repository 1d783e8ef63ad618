import { parseMessage } from "./output.ts";
import type { HurlRunner } from "./runner.ts";
import { countLines } from "./scanner.ts";

/** hurlfmt takes a hundred times a text's size in memory. */
const SLICE_LENGTH = 512 * 1024;
const SLICES_AT_ONCE = 2;

interface Slice {
  text: string;
  members: number[];
}

interface Rejection {
  /** The index of the text, and the line of it that is at fault. */
  at: number;
  source: string;
  detail: string;
}

/** Has hurlfmt read the texts. Of those that differ only in their numbers, one stands for all. */
export async function firstRejected(hurl: HurlRunner, texts: string[]): Promise<Rejection | undefined> {
  const shapes = new Set<string>();
  const slices: Slice[] = [];
  for (const [at, text] of texts.entries()) {
    if (shapes.size === shapes.add(text.replace(/[1-9]\d*/g, "1")).size) continue;
    const last = slices.at(-1);
    if (!last || last.text.length >= SLICE_LENGTH) slices.push({ text, members: [at] });
    else {
      last.text += text;
      last.members.push(at);
    }
  }
  const rejectionOf = async ({ text, members }: Slice) => {
    const display = await hurl.validate(text);
    if (!display) return undefined;
    const { title, detail = title, line } = parseMessage(display);
    let next = 1;
    const at = members.find((at) => (next += countLines(texts[at] ?? "")) > line) ?? members.at(-1) ?? 0;
    return { at, source: text.split("\n")[line - 1]?.trim() ?? "", detail };
  };
  while (slices.length > 0) {
    const rejection = (await Promise.all(slices.splice(0, SLICES_AT_ONCE).map(rejectionOf))).find(Boolean);
    if (rejection) return rejection;
  }
}
