import { countLines } from "./scanner.ts";
import { eachStatement, type HurlFile, type Statement } from "./syntax.ts";

/** The file as text: for a parsed file, exactly its source. `onStatement` learns where each statement lands. */
export function printHurl(file: HurlFile, onStatement?: (statement: Statement, line: number) => void): string {
  let output = "";
  let line = 1;
  let lineIsOpen = false;
  const print = (statement: Statement) => {
    // Only a source's last line can lack its break, and only an added statement can follow it.
    const leading = lineIsOpen ? `\n${statement.leading}` : statement.leading;
    line += countLines(leading);
    onStatement?.(statement, line);
    line += countLines(statement.text);
    output += leading + statement.text;
    lineIsOpen = !statement.text.endsWith("\n");
  };
  for (const { request, response } of file.entries) {
    eachStatement(request, print);
    eachStatement(response, print);
  }
  return output + file.trailing;
}
