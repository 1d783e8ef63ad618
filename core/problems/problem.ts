/** Something the user can fix. A plain record, so it survives a worker boundary and a JSON file. */
export interface Problem {
  message: string;
  file?: string;
  line?: number;
  column?: number;
  /** The text of `line`, shown above a caret. */
  excerpt?: string;
  /** The next step. */
  hint?: string;
}

/** An expected failure: printed as its problems, never as a stack trace. */
export class ProblemError extends Error {
  readonly problems: Problem[];

  constructor(problems: Problem | Problem[]) {
    const all = [problems].flat();
    super(all.map((problem) => [placeOf(problem), problem.message].filter(Boolean).join(": ")).join("\n"));
    this.problems = all;
  }
}

/** `file:line:column`, as far as it is known. */
export function placeOf({ file, line, column }: Pick<Problem, "file" | "line" | "column">): string {
  return file === undefined ? "" : [file, line, line && column].filter(Boolean).join(":");
}

export function problemsOf(error: unknown): Problem[] {
  if (error instanceof ProblemError) return error.problems;
  return [{
    message: `unexpected failure: ${error instanceof Error ? error.message : error}`,
    hint: "This is a fault in Entroping. Run again with --debug for a stack trace to report.",
  }];
}

/** The line, column and line text at a character offset. */
export function locate(source: string, offset: number): { line: number; column: number; excerpt: string } {
  const before = source.slice(0, offset).split("\n");
  const head = before.at(-1) ?? "";
  const tail = /^[^\r\n]*/.exec(source.slice(offset))?.[0] ?? "";
  return { line: before.length, column: head.length + 1, excerpt: head + tail };
}
