import { locate, ProblemError } from "../problems/problem.ts";
import type { Comment, Placeholder, Statement, Template } from "./syntax.ts";

const LINE_END = /[ \t]*(?:#[^\n]*)?(?:\r?\n|$)/y;
const SPACES = /[ \t]*/y;

/** A cursor over Hurl source. Every pattern given to it must be sticky. */
export class Scanner {
  offset = 0;
  /** The value readers add to these: the placeholders of the statement being read, and the files of the entry. */
  placeholders: Placeholder[] = [];
  readonly files: Template[] = [];
  readonly comments: Comment[] = [];
  /** Set by a reader that accepts what it has not fully checked. */
  doubtful = false;
  #statementEnd = 0;
  #textStart = 0;
  #line = 1;
  #countedTo = 0;

  constructor(readonly source: string) {
    if (source.startsWith("\uFEFF")) this.offset = 1;
    this.#skipToStatement();
  }

  get atEnd(): boolean {
    return this.offset >= this.source.length;
  }

  /** What follows the last statement. */
  get rest(): string {
    return this.source.slice(this.#statementEnd);
  }

  sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.offset;
    try {
      return pattern.test(this.source);
    } catch {
      // The pattern has run out of stack, which takes millions of words or escapes.
      return this.fail("this value is too long to read", this.offset, "Send it from a file: file,NAME;");
    }
  }

  skip(pattern: RegExp): boolean {
    if (!this.sees(pattern)) return false;
    this.offset = pattern.lastIndex;
    return true;
  }

  take(pattern: RegExp): string | undefined {
    const start = this.offset;
    return this.skip(pattern) ? this.source.slice(start, this.offset) : undefined;
  }

  expect(pattern: RegExp, what: string): string {
    return this.take(pattern) ?? this.fail(`expected ${what}`);
  }

  skipSpaces(): void {
    this.skip(SPACES);
  }

  atLineEnd(): boolean {
    return this.sees(LINE_END);
  }

  fail(message: string, offset = this.offset, hint?: string): never {
    throw new ProblemError({ message, hint, ...locate(this.source, offset) });
  }

  /** Ends the statement being read, and moves to the first character of the next. */
  endStatement(): Statement {
    if (!this.skip(LINE_END)) {
      this.skipSpaces();
      this.fail("expected the end of the line");
    }
    const statement = {
      leading: this.source.slice(this.#statementEnd, this.#textStart),
      text: this.source.slice(this.#textStart, this.offset),
      line: this.#lineAt(this.#textStart),
      placeholders: this.placeholders,
    };
    this.placeholders = [];
    this.#statementEnd = this.offset;
    this.#skipToStatement();
    return statement;
  }

  /** Offsets must be asked in rising order. */
  #lineAt(offset: number): number {
    this.#line += countLines(this.source, this.#countedTo, offset);
    this.#countedTo = offset;
    return this.#line;
  }

  #skipToStatement(): void {
    for (let text; (text = this.take(LINE_END));) {
      if (text.includes("#")) this.comments.push({ text, line: this.#lineAt(this.offset - text.length) });
    }
    this.#textStart = this.offset;
    this.skipSpaces();
  }
}

/** The line breaks in `text` from `start` up to `end`. */
export function countLines(text: string, start = 0, end = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n", start); at !== -1 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
