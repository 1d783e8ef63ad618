import type { Block, Inline } from "../../core/document/blocks.ts";
import { renderInline, renderTerminal } from "../../core/document/terminal.ts";
import type { Output } from "../output.ts";

const [WRAP_OFF, WRAP_ON] = ["\x1b[?7l", "\x1b[?7h"];

/** Lines redrawn in place under what has been printed. Where the output cannot redraw, they are never shown. */
export class LiveArea {
  #height = 0;

  constructor(private output: Output) {}

  /** Prints `blocks` for good, and puts `lines` below them. */
  update(blocks: Block[], lines: Inline[]): void {
    const { colour, live } = this.output;
    const shown = live ? lines.slice(0, Math.max(1, Deno.consoleSize().rows - 2)) : [];
    const erase = this.#height > 0 ? `\r\x1b[${this.#height}A\x1b[J` : "";
    const footer = shown.map((line) => `${renderInline(line, colour)}\n`).join("");
    this.#height = shown.length;
    // With wrapping off, each line takes one row whatever its width.
    this.output.write(erase + renderTerminal(blocks, colour) + (footer && WRAP_OFF + footer + WRAP_ON));
  }
}
