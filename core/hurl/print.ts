import { countLines } from "./scanner.ts";
import { type HurlFile, messagesOf, type Statement, statementsOf } from "./syntax.ts";

/** The file as text: for a parsed file, exactly its source. `onStatement` learns where each statement lands. */
export function printHurl(file: HurlFile, onStatement?: (statement: Statement, line: number) => void): string {
  let output = "";
  let line = 1;
  let lineIsOpen = false;
  for (const message of messagesOf(file)) {
    for (const statement of statementsOf(message)) {
      // Only a source's last line can lack its break, and only an added statement can follow it.
      const leading = lineIsOpen ? `\n${statement.leading}` : statement.leading;
      line += countLines(leading);
      onStatement?.(statement, line);
      line += countLines(statement.text);
      output += leading + statement.text;
      lineIsOpen = !statement.text.endsWith("\n");
    }
  }
  return output + file.trailing;
}
