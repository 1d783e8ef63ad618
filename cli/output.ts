import type { Block } from "../core/document/blocks.ts";
import { renderTerminal } from "../core/document/terminal.ts";

type Stream = Pick<typeof Deno.stdout, "writeSync" | "isTerminal">;

const encoder = new TextEncoder();

/** A standard stream, and what it can show. */
export class Output {
  /** Some output has been lost, so the command must not pass. */
  static isDiskFull = false;
  readonly colour: boolean;
  /** Whether lines may be redrawn. */
  readonly live: boolean;

  constructor(private stream: Stream, shell: Record<string, string>, plain = false) {
    const isScreen = stream.isTerminal() && shell.TERM !== "dumb" && !plain;
    const isForced = Boolean(shell.FORCE_COLOR) && shell.FORCE_COLOR !== "0";
    this.colour = !shell.NO_COLOR && (isScreen || isForced);
    this.live = isScreen && !shell.CI;
  }

  write(text: string): void {
    const bytes = encoder.encode(text);
    for (let done = 0; done < bytes.length;) {
      try {
        done += this.stream.writeSync(bytes.subarray(done));
      } catch (error) {
        if (error instanceof Deno.errors.WouldBlock) continue;
        // After `| head` nobody is reading any more, and nothing is lost. Either way the work should end in order.
        if (/^(?:ENOSPC|EDQUOT|EFBIG)$/.test(Object(error).code)) Output.isDiskFull = true;
        return;
      }
    }
  }

  print(...blocks: Block[]): void {
    this.write(renderTerminal(blocks, this.colour));
  }
}
