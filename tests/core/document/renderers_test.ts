import assert from "node:assert/strict";
import { renderTerminal } from "../../../core/document/terminal.ts";

Deno.test("the caret stays under its character in a very long line", () => {
  const [line, caret] = renderTerminal([{
    kind: "excerpt",
    line: 7,
    column: 5001,
    text: `${"a".repeat(5000)}X${"a".repeat(5000)}`,
  }], false).split("\n");
  assert.deepEqual([line.length < 200, line.indexOf("X")], [true, caret.indexOf("^")]);
});
