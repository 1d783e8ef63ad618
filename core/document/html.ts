import { escape } from "html-escaper";
import type { Block, Inline, Span } from "./blocks.ts";
import script from "./page.js" with { type: "text" };
import style from "./page.css" with { type: "text" };
import { visible } from "./visible.ts";

/** One self-contained page, which loads nothing. */
export function renderHtml(title: string, blocks: Block[]): string {
  const nonce = crypto.randomUUID();
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
<title>${safe(title)}</title>
<style nonce="${nonce}">${style}</style>
</head>
<body>
<main>
<h1>${safe(title)}</h1>
${blocks.map((block) => blockHtml(block, 2)).join("\n")}
</main>
<script nonce="${nonce}" type="module">${script}</script>
</body>
</html>
`;
}

function safe(text: string): string {
  return escape(visible(text));
}

function spanHtml(span: Span): string {
  if (typeof span === "string") return safe(span);
  const tag = span.code ? "code" : span.strong ? "strong" : "span";
  return `<${tag}${span.tone ? ` class="${span.tone}"` : ""}>${safe(span.text)}</${tag}>`;
}

function inlineHtml(spans: Inline): string {
  return spans.map(spanHtml).join("");
}

function facetAttribute(facet: string | undefined): string {
  return facet === undefined ? "" : ` data-facet="${safe(facet)}"`;
}

function blockHtml(block: Block, depth: number): string {
  switch (block.kind) {
    case "text":
      return `<p>${inlineHtml(block.spans)}</p>`;
    case "fields":
      return `<dl>${
        block.rows.map(([label, value]) => `<dt>${safe(label)}</dt><dd>${spanHtml(value)}</dd>`).join("")
      }</dl>`;
    case "excerpt": {
      const { text, line, column } = block;
      const marked = column === undefined
        ? safe(text)
        : `${safe(text.slice(0, column - 1))}<mark>${safe(text[column - 1] ?? " ")}</mark>${safe(text.slice(column))}`;
      return `<pre><span class="muted">${line}  </span>${marked}</pre>`;
    }
    case "listing":
      return `<pre>${safe(block.text)}</pre>`;
    case "figures": {
      const items = block.figures.map(({ value, label, tone }) =>
        `<li>${spanHtml({ text: value, tone })}${safe(label)}</li>`
      );
      return `<ul class="figures">${items.join("")}</ul>`;
    }
    case "table": {
      const head = block.columns.map((column) => `<th>${safe(column)}</th>`).join("");
      const rows = block.rows.map(({ cells, facet }) =>
        `<tr${facetAttribute(facet)}>${cells.map((cell) => `<td>${spanHtml(cell)}</td>`).join("")}</tr>`
      );
      return `<div class="table${block.isHeatMap ? " heat" : ""}"><table><thead><tr>${head}</tr></thead><tbody>${
        rows.join("\n")
      }</tbody></table></div>`;
    }
    case "section": {
      const body = block.blocks.map((inner) => blockHtml(inner, depth + 1)).join("\n");
      const title = inlineHtml(block.title);
      return block.folded === undefined
        ? `<section${facetAttribute(block.facet)}><h${depth}>${title}</h${depth}>${body}</section>`
        : `<details${facetAttribute(block.facet)}${
          block.folded ? "" : " open"
        }><summary>${title}</summary>${body}</details>`;
    }
    case "filter": {
      const button = (facet: string) =>
        `<button value="${safe(facet)}" aria-pressed="${!facet}">${safe(facet || "all")}</button>`;
      const label = safe(block.placeholder);
      return `<search><input type="search" placeholder="${label}" aria-label="${label}">` +
        `${["", ...block.facets].map(button).join("")}<output></output></search>`;
    }
  }
}
