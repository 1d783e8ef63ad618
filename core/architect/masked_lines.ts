import { ProblemError } from "../problems/problem.ts";
import type { Redactor } from "../secrets/redactor.ts";

/** Shows a model a file's lines with their secrets masked, and puts those lines back as they were. */
export class MaskedLines {
  readonly #originals = new Map<string, string>();

  constructor(private redactor: Redactor) {}

  show(lines: string[]): string {
    return lines.map((saved) => {
      const line = saved.trimEnd();
      const masked = this.redactor.redact(line);
      if (masked === line) return line;
      // Two lines may differ only in their secrets.
      const numbered = masked.replace("[REDACTED", `[REDACTED-${this.#originals.size + 1}`);
      this.#originals.set(numbered.trim(), line);
      return numbered;
    }).join("\n");
  }

  restore(text: string): string {
    return text.split(/\r?\n/).map((line) => {
      const original = this.#originals.get(line.trim());
      if (original !== undefined || !line.includes("[REDACTED")) return original ?? line;
      throw new ProblemError({
        message: `a line with [REDACTED] was changed: ${line.trim()}`,
        hint: "Copy it exactly, or use a {{variable}}.",
      });
    }).join("\n");
  }
}
