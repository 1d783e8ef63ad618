import { paragraph, toned } from "../../core/document/blocks.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { capture, type CaptureRequest, type CaptureStart } from "../../core/traffic/capture.ts";
import {
  captureFigures,
  captureSteps,
  DROPPING,
  rowLine,
  USUAL_PROXY_PORT,
  whyNothing,
} from "../../core/traffic/capture_document.ts";
import type { Desktop } from "../../workers/desktop.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";

/** With a command, everything that is printed goes to stderr, and the exit code is the command's. */
export async function watch(command: string[], options: Partial<CaptureRequest>, host: Host): Promise<number> {
  const hasCommand = command.length > 0;
  const output = new Output(hasCommand ? Deno.stderr : Deno.stdout, host.shell);
  const ended = new AbortController();
  let start: CaptureStart | undefined;
  let running: Promise<number> | undefined;
  let hasDropped = false;
  // Searching a long session for secrets that were recognised late takes a while, and must not be cut short.
  host.lingerWhen(() => true);
  const request = { ...options, port: options.port ?? (hasCommand && !options.reverse ? 0 : USUAL_PROXY_PORT) };
  const counts = await capture(request, { ...host, files: new ProjectFiles(host.root) }, (event) => {
    if (event.kind === "started") {
      start = event.start;
      const scope = [...start.scope.hosts, ...start.scope.prefixes].join(", ");
      output.print(
        paragraph({ text: `Recording ${scope}`, strong: true }, toned("muted", ` · session ${start.session}`)),
      );
      if (!hasCommand) {
        return output.print(...captureSteps(start), paragraph(toned("muted", "Ctrl-C stops.")), paragraph());
      }
      running = host.open<Desktop>({ worker: "desktop" }).api.runCommand(start.environment).finally(() =>
        ended.abort()
      );
      return void running.catch(() => {});
    }
    const dropping = event.counts.dropped > 0 && !hasDropped ? [DROPPING] : [];
    hasDropped = event.counts.dropped > 0;
    output.print(
      ...event.rows.map((row) => paragraph(...rowLine(row, start?.scope.target))),
      ...[...event.incidents, ...dropping].map((incident) => paragraph(toned("warn", incident))),
    );
  }, AbortSignal.any([host.signal, ended.signal]));
  const exitCode = host.signal.aborted ? 0 : await running ?? 0;
  const next = counts.recorded > 0 || !start
    ? toned("muted", "Next: entroping freeze --name NAME")
    : whyNothing(start, counts);
  output.print(paragraph(), captureFigures(counts), paragraph(next));
  return exitCode;
}
