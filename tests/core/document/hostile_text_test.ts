import assert from "node:assert/strict";
import { unescape } from "html-escaper";
import { renderHtml } from "../../../core/document/html.ts";
import { renderMarkdown } from "../../../core/document/markdown.ts";
import { renderTerminal } from "../../../core/document/terminal.ts";
import { visible } from "../../../core/document/visible.ts";
import { workflowCommand } from "../../../core/reports/findings/annotations.ts";
import { renderJunit } from "../../../core/reports/junit.ts";
import { stateOf } from "../../../core/reports/latest_run.ts";
import { renderReport } from "../../../core/reports/report.ts";
import { runReport } from "../../../core/reports/run_report.ts";
import { parseRunReport } from "../../../core/reports/stored_run.ts";
import { project, pythonHas } from "../../support/project.ts";
import { casesInJunit, htmlOfMarkdown, made, sarifErrors } from "../../support/reports.ts";

const hasJunitparser = pythonHas("junitparser");

const HOSTILE = [
  '</script><img src="x">',
  "]]><!-- &amp; &#0;",
  "a | b \\| c",
  "::error::boo",
  "a\n::error::boo\r\n  ::add-mask::x",
  "a ##[error]boo ##vso[task.complete]",
  "%0A,line=9::",
  "\x1b[2J\x1b]0;title\x07\x9b31m",
  "a\0b\rc\u202e\ufffe\ud800",
  "```\n# title\n````\n~~~",
  "`a` **b** _c_ ~~d~~ [e](f) ![g](h)",
  "- item",
  " 1. item",
  "> quote",
  "---",
];
const ACTS = /[^\P{Cc}\n]|[\u202e\ufffe]|\p{Cs}/u;
const CI_COMMAND = /^\s*::|##(?:vso)?\[/m;

const everyBlock = (text) => [{
  kind: "section",
  title: [text],
  folded: true,
  facet: text,
  blocks: [
    { kind: "text", spans: [text] },
    { kind: "text", spans: [{ text, strong: true }] },
    { kind: "fields", rows: [["label", text], ["code", { text, code: true }]] },
    { kind: "excerpt", line: 1, column: 1, text },
    { kind: "listing", language: "text", text },
    { kind: "figures", figures: [{ value: text, label: text }] },
    { kind: "table", columns: [text, "b"], rows: [{ cells: [text, { text, code: true }], facet: text }] },
    { kind: "filter", placeholder: text, facets: [text] },
  ],
}];

function runWith(text) {
  const failures = [{ kind: "assert", level: "block", title: text, line: 1, source: text, actual: text }];
  const tests = [{ path: `tests/${text}.hurl`, status: "failed", operation_id: text, failures }];
  return JSON.stringify({ project: text, environment: text, tests });
}

const tagsIn = (html) => html.match(/<\/?\w+/g);

const RENDERERS = {
  terminal(text) {
    const output = renderTerminal(everyBlock(text), false);
    assert.doesNotMatch(output, CI_COMMAND);
    assert(output.includes(visible(text).trim().slice(-2)));
    return output;
  },
  HTML(text) {
    const [page, plain] = [text, "plain"].map((it) => renderHtml(it, everyBlock(it)));
    assert.deepEqual(tagsIn(page), tagsIn(plain));
    assert.doesNotMatch(page, /src="x"/);
    assert(unescape(page).includes(visible(text)));
    return page;
  },
  Markdown(text) {
    const [markdown, plain] = [text, "plain"].map((it) => renderMarkdown(it, everyBlock(it)));
    const shown = (source) => htmlOfMarkdown(source).replaceAll("<br>", "\n").replace(/<\/?code[^>]*>/g, "");
    assert.deepEqual(tagsIn(shown(markdown)), tagsIn(shown(plain)));
    const count = (source, what) => unescape(shown(source)).split(what).length;
    assert.equal(count(markdown, visible(text).trim()), count(plain, "plain"), markdown);
    assert.doesNotMatch(markdown.replace(/^(`{3,})text\n[^]*\n\1$/m, ""), CI_COMMAND);
    return markdown;
  },
  JSON(text) {
    const json = renderReport({}, { model: { text } }, "json");
    assert.equal(JSON.parse(json).text, text);
    assert.doesNotMatch(json, CI_COMMAND);
    return json.replace("\ufffe", "");
  },
  async JUnit(text) {
    const xml = renderJunit(runReport(stateOf(parseRunReport(runWith(text), "run.json")), new Date(), 1));
    if (!hasJunitparser) return xml;
    const [{ results: [[kind, said]] }, ...others] = await casesInJunit(xml);
    assert.deepEqual([kind, others], ["Failure", []]);
    assert(said.includes(visible(text).trim().slice(-2)));
    return xml;
  },
  "workflow commands"(text) {
    const command = workflowCommand({ severity: "note", title: text, message: text, file: text, line: 2 }, "");
    const [, ...parts] = /^::notice file=([^,:]*),line=2,title=([^,:]*)::(.*)\n$/.exec(command);
    assert.deepEqual(parts.map(decodeURIComponent), Array(3).fill(visible(text)));
    return command;
  },
  async SARIF(text) {
    using app = project({ "run.json": runWith(text) });
    const { json } = await made(app, "sarif", { runJson: "run.json" });
    assert.deepEqual(sarifErrors(json), []);
    assert.notDeepEqual(sarifErrors({ ...json, runs: [{}] }), []);
    const [{ message }] = json.runs[0].results;
    assert(message.text.replaceAll("\u2060", "").includes(visible(text)));
    assert.doesNotMatch(message.text, /\]\(/);
    return message.text;
  },
};

for (const [name, render] of Object.entries(RENDERERS)) {
  Deno.test(`hostile text stays text in ${name}`, async () => {
    for (const output of await Promise.all(HOSTILE.map(render))) assert.doesNotMatch(output, ACTS);
  });
}
