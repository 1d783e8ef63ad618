import { type Block, type Inline, type Span, textOf } from "./blocks.ts";
import { visible } from "./visible.ts";

export function renderMarkdown(title: string, blocks: Block[]): string {
  return `${
    [`# ${escaped(title)}`, ...blocks.flatMap((block) => paragraphsOf(block, 2))].filter(Boolean).join("\n\n")
  }\n`;
}

function escaped(text: string): string {
  // The joiner after an @ keeps a pull request's comment from notifying anybody.
  return visible(text).replace(
    /[\\`*[\]<>|~&$#!]|(?<!\w)_|_(?!\w)|(?:[-+=]|:(?=:))(?<=^\s*.)|[.)](?<=^\s*\d+.)/g,
    "\\$&",
  ).replaceAll(
    "@",
    "@\u2060",
  ).replaceAll("\n", "<br>");
}

function spanText(span: Span): string {
  const text = textOf(span);
  if (typeof span === "string" || !text.trim()) return escaped(text);
  if (span.code && !/[`|\\\n]|##/.test(text)) return `\`${visible(text)}\``;
  return span.strong ? `**${escaped(text.trim())}**` : escaped(text);
}

function inline(spans: Inline): string {
  return spans.map(spanText).join("").trim();
}

function paragraphsOf(block: Block, depth: number): string[] {
  switch (block.kind) {
    case "text":
      return [inline(block.spans)];
    case "fields":
      return [block.rows.map(([label, value]) => `- ${escaped(label.trim())}: ${spanText(value)}`).join("\n")];
    case "excerpt":
      return [`${block.line}: ${spanText({ text: block.text, code: true })}`];
    case "listing": {
      const longest = (block.text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
      const fence = "`".repeat(longest + 1);
      return [`${fence}${block.language}\n${visible(block.text).trimEnd()}\n${fence}`];
    }
    case "figures":
      return [
        block.figures.map(({ value, label }) => `${spanText({ text: value, strong: true })} ${escaped(label)}`).join(
          " · ",
        ),
      ];
    case "table": {
      const rows = [
        block.columns.map(escaped),
        block.columns.map(() => "---"),
        ...block.rows.map(({ cells }) => cells.map(spanText)),
      ];
      return [rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n")];
    }
    case "section":
      return [
        `${"#".repeat(depth)} ${escaped(block.title.map(textOf).join(""))}`,
        ...block.blocks.flatMap((inner) => paragraphsOf(inner, depth + 1)),
      ];
    case "filter":
      return [];
  }
}
