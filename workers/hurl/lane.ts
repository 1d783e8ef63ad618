import { HURL_EXIT } from "../../core/hurl/output.ts";
import type { FileEnd } from "../../core/hurl/runner.ts";
import { ProblemError } from "../../core/problems/problem.ts";
import { Diagnostics } from "./diagnostics.ts";
import { kill, type Processes } from "./processes.ts";

/** Results that arrive within this time share one read and one message. */
const GATHER_MS = 8;
const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"];

export interface Lane {
  processes: Processes;
  program: string;
  /** Holds the files, as `POSITION.hurl`. */
  folder: string;
  cwd?: string;
  isShielded?: boolean;
  env: Record<string, string>;
  /** The options of the process whose first file has this position. */
  args(first: number): string[];
  /** How long a file may be in flight before its process is killed, given how many that process has finished. */
  backstopMs(finished: number): number;
  onEnds(ends: FileEnd[]): void;
}

/** One process of a lane: the files that it ran to their end, and whether it then exited by itself. */
export interface Leg {
  first: number;
  ran: number[];
  isWhole: boolean;
  stderr: string;
}

export function copyPath(folder: string, position: number): string {
  return `${folder}/${position}.hurl`;
}

/** Runs the files in order. When one takes its process down, a new process gets the files that had not begun. */
export async function runLane(lane: Lane, positions: number[]): Promise<{ legs: Leg[]; interrupted: boolean }> {
  const { epoch } = lane.processes;
  const legs: Leg[] = [];
  for (let pending = positions; pending[0] !== undefined;) {
    const first = pending[0];
    const paths = pending.map((position) => copyPath(lane.folder, position));
    const args = ["--json", "--no-color", "--error-format", "long", ...lane.args(first), ...paths];
    const child = lane.processes.start(lane.program, args, lane.env, lane.cwd, lane.isShielded);
    const diagnostics = new Diagnostics(child.stderr, lane.folder);
    const { finished, killed } = await readResults(lane, child, diagnostics, pending);
    const { code, signal } = await child.status;
    await diagnostics.done;
    if (lane.processes.epoch !== epoch) break;
    if (INTERRUPTS.includes(signal ?? "")) return { legs, interrupted: true };

    const position = pending[finished];
    const stderr = diagnostics.rest;
    legs.push({ first, ran: pending.slice(0, finished), isWhole: position === undefined && !signal, stderr });
    if (position === undefined) break;
    if (code === HURL_EXIT.usage && finished === 0) {
      throw new ProblemError({ message: `Hurl refused to start: ${stderr.trim()}`, hint: "Run: entroping doctor" });
    }
    const syntaxError = code === HURL_EXIT.syntax && await diagnostics.take(copyPath(lane.folder, position));
    if (syntaxError) lane.onEnds([{ position, kind: "syntax", stderr: syntaxError }]);
    else if (killed?.finished === finished) lane.onEnds([{ position, kind: "killed", elapsedMs: killed.afterMs }]);
    else {
      const reason = killed ? "it was stopped just as the file before this one ran out of time" : stderr.slice(-2000);
      lane.onEnds([{ position, kind: "crashed", exitCode: code || 1, stderr: reason }]);
    }
    pending = pending.slice(finished + 1);
  }
  return { legs, interrupted: false };
}

async function readResults(
  lane: Lane,
  child: Deno.ChildProcess,
  diagnostics: Diagnostics,
  pending: number[],
): Promise<{ finished: number; killed?: { finished: number; afterMs: number } }> {
  let finished = 0;
  let killed;
  let backstop: ReturnType<typeof setTimeout> | undefined;
  const arm = () => {
    clearTimeout(backstop);
    const afterMs = lane.backstopMs(finished);
    if (finished === pending.length) return;
    backstop = setTimeout(() => {
      killed ??= { finished, afterMs };
      kill(child);
    }, afterMs);
  };
  arm();

  const decoder = new TextDecoder();
  let partial = "";
  for await (const bytes of child.stdout) {
    const lines = decoder.decode(bytes, { stream: true }).split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    const ends: FileEnd[] = [];
    for (const line of lines) {
      const position = pending[finished];
      const path = copyPath(lane.folder, position ?? -1);
      // A test whose `output` is a captured "-" writes its response into this stream.
      if (position === undefined || !line.includes(`"filename":${JSON.stringify(path)}`)) continue;
      const json = line.slice(Math.max(0, line.indexOf('{"cookies":[')));
      finished++;
      const hasFailed = line.includes('"success":false', line.lastIndexOf('"filename":'));
      if (hasFailed) arm();
      ends.push({ position, kind: "ran", json, stderr: hasFailed ? await diagnostics.take(path) : "" });
    }
    if (ends.length === 0) continue;
    arm();
    lane.onEnds(ends);
    const pipeIsRoomy = bytes.length < 32_000;
    if (finished < pending.length && pipeIsRoomy) await new Promise((resume) => setTimeout(resume, GATHER_MS));
  }
  clearTimeout(backstop);
  return { finished, killed };
}
