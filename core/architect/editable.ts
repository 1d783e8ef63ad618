// The parts of a test that a model may rewrite: all of a file that is the Architect's, or else its managed blocks.
import { parseHurl } from "../hurl/parse.ts";
import { ProblemError } from "../problems/problem.ts";

const MARKER = /^[ \t\uFEFF]*#[ \t]*entroping[ \t]*:[ \t]*managed-(begin|end)\b(.*)/i;
const HEAD = /^[ \t\uFEFF]*#[ \t]*entroping[ \t]*:/i;

/** Counted from 0; `end` is the first line after it. */
export interface Region {
  /** A managed block's id; empty for a whole file, below its metadata. */
  block: string;
  start: number;
  end: number;
}

export function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/);
}

export function regionsOf(file: string, text: string, isArchitects: boolean): Region[] {
  const regions: Region[] = [];
  let open: Region | undefined;
  const refuse = (line: number, message: string) =>
    new ProblemError({ file, line, message, hint: "Pair each managed-begin ID with a managed-end ID, and nest none." });
  for (const { text: comment, line } of parseHurl(text.replace(/^\uFEFF/, "")).comments) {
    const [, edge, written = ""] = MARKER.exec(comment) ?? [];
    const block = written.trim();
    if (!edge) continue;
    if (!/^[\w.:-]+$/.test(block)) throw refuse(line, "a managed block needs an id of letters, digits and _ . : -");
    if (edge.toLowerCase() === "end") {
      if (open?.block !== block) throw refuse(line, `the block ${block} ends here, but is not open`);
      regions.push({ ...open, end: line - 1 });
      open = undefined;
    } else if (open) throw refuse(line, `the block ${block} begins inside ${open.block}`);
    else if (regions.some((it) => it.block === block)) throw refuse(line, `there is a block ${block} already`);
    else open = { block, start: line, end: line };
  }
  if (open) throw refuse(open.start, `the block ${open.block} never ends`);
  if (regions.length > 0 || !isArchitects) return regions;
  const lines = linesOf(text);
  return [{ block: "", start: lines.findIndex((line) => !HEAD.test(line)), end: lines.length }];
}

/** The text with the new content of its regions, in its own line endings. Every other byte stays. */
export function withRegions(
  text: string,
  regions: Region[],
  contentOf: (region: Region) => string | undefined,
): string {
  const lines = linesOf(text);
  const lineBreak = /\r?\n/.exec(text)?.[0] ?? "\n";
  for (const region of regions.toReversed()) {
    const [{ start, end }, content] = [region, contentOf(region)];
    if (content === undefined) continue;
    // A model tends to repeat the markers and the metadata, which are not its to write.
    const own = content.split(/\r?\n/).filter((line) =>
      !HEAD.test(line) || lines.slice(start, end).some((it) => it.trim() === line.trim())
    );
    const padding = /^(?:[ \t]*\r?\n)*/.exec(lines.slice(start, end).join(""))?.[0] ?? "";
    lines.splice(start, end - start, padding + own.join(lineBreak).trim() + lineBreak);
  }
  return lines.join("");
}
