import assert from "node:assert/strict";
import { renderHtml } from "../../../core/document/html.ts";
import { renderTerminal } from "../../../core/document/terminal.ts";

const HOSTILE = '</script><img src="x">\x1b[2J\0\r\u202e\n::error::boo';

const everyBlock = (text) => [{
  kind: "section",
  title: [text],
  folded: true,
  facet: text,
  blocks: [
    { kind: "text", spans: [{ text, tone: "bad" }] },
    { kind: "fields", rows: [["label", text]] },
    { kind: "excerpt", line: 1, column: 3, text },
    { kind: "figures", figures: [{ value: text, label: text }] },
    { kind: "table", columns: [text], rows: [{ cells: [text], facet: text }] },
    { kind: "filter", placeholder: text, facets: [text] },
  ],
}];

Deno.test("text stays text on a terminal, and never starts a line of its own", () => {
  const output = renderTerminal(everyBlock(HOSTILE), false);
  assert.doesNotMatch(output, /[^\P{Cc}\n]|\u202e|^\s*::/mu);
  assert(output.includes(String.raw`\u{1b}[2J\u{0}`));
});

Deno.test("text stays text in a page", () => {
  const tags = (text) => renderHtml(text, everyBlock(text)).replace(/[0-9a-f-]{36}/g, "").match(/<\/?\w+/g);
  assert.deepEqual(tags(HOSTILE), tags("plain"));
  assert.doesNotMatch(renderHtml(HOSTILE, everyBlock(HOSTILE)), /src="x"|[^\P{Cc}\n]/u);
});

Deno.test("the caret stays under its character in a very long line", () => {
  const [line, caret] = renderTerminal([{
    kind: "excerpt",
    line: 7,
    column: 5001,
    text: `${"a".repeat(5000)}X${"a".repeat(5000)}`,
  }], false).split("\n");
  assert.deepEqual([line.length < 200, line.indexOf("X")], [true, caret.indexOf("^")]);
});
