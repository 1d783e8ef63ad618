import { paragraph, toned } from "../../core/document/blocks.ts";
import { elapsed } from "../../core/document/wording.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";
import { LiveArea } from "./live_area.ts";

const CLOCK_MS = 1000;

/**
 * Shows on stderr what long work is doing: one line with a clock, or in a log a line when more than a count changes.
 * Work that prints calls `clear` first.
 */
export async function withProgress<T>(
  { shell }: Host,
  work: (tell: (activity: string) => void, clear: () => void) => Promise<T>,
): Promise<T> {
  const output = new Output(Deno.stderr, shell);
  const area = new LiveArea(output);
  const startedAt = performance.now();
  let latest = "";
  const draw = () => area.update([], [[latest, toned("muted", ` · ${elapsed(performance.now() - startedAt)}`)]]);
  const clock = setInterval(draw, CLOCK_MS);
  const kindOf = (activity: string) => activity.replace(/[\d,]+(?= (?:of|token))/g, "");
  try {
    return await work((activity) => {
      if (!output.live && kindOf(activity) !== kindOf(latest)) output.print(paragraph(toned("muted", activity)));
      latest = activity;
      draw();
    }, () => area.update([], []));
  } finally {
    clearInterval(clock);
    area.update([], []);
  }
}
