import * as z from "zod/mini";
import { counted } from "../document/wording.ts";
import { parseHurl } from "../hurl/parse.ts";
import { assertsOf } from "../hurl/syntax.ts";
import { redactedChange } from "../openapi/build_document.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import type { Change } from "../project/generated.ts";
import { hurlProgramOf } from "../run/connection.ts";
import type { AgentPorts } from "./agent.ts";
import { linesOf, type Region, regionsOf, withRegions } from "./editable.ts";
import type { Sources } from "./grounding/sources.ts";
import { checkModelHurl } from "./guard.ts";
import { withManifest } from "./manifest.ts";
import { MaskedLines } from "./masked_lines.ts";
import { consult, type PromptRequest, type Proposal } from "./proposal.ts";
import { listUpTo, textUpTo } from "./scenario.ts";
import { learnFromTest } from "./secrets.ts";
import { likelyTargets, namedTargets, type Target } from "./targets.ts";
import { requireValid } from "./write_scenario.ts";

const RULES = `You edit tests written in Hurl. An entry is a request line, headers, a JSON body, "HTTP STATUS", then
[Captures] and [Asserts]:
GET {{base_url}}/notes/1
HTTP 200
[Asserts]
jsonpath "$.title" == "Hello"
header "Content-Type" contains "json"

Answer with "edits", and a "summary" of one sentence. An edit names one of the parts that you are shown, and its
"content" is that part's whole new text. Keep the comments and all that you were not asked to change. Copy each line
that holds [REDACTED] exactly. Start every URL with {{base_url}}.`;
const FENCED = /^\s*```(?:hurl|http)?[ \t]*\r?\n([^]*)\n```\s*$/;
/** Such as "# ... the rest as before". */
const ELISION =
  /^[ \t]*#(?:[ \t([]*(?:\.{3}|…).*|.*\b(?:rest|remaining|other|existing)\b.*\b(?:unchanged|same)\b.*)/gim;

/** Without `targets` this is a merge: the prompt chooses among the editable tests. */
export async function proposeEdits(
  request: PromptRequest & { targets?: string[] },
  ports: AgentPorts,
): Promise<Proposal> {
  const { files } = ports;
  const { sources, agent, notices, prompt, grounded } = await consult(request, ports);
  const { redactor, tests } = sources;
  const hurl = ports.hurl(hurlProgramOf(files, sources.policy));
  const targets = request.targets
    ? namedTargets(files, tests, request.targets, notices)
    : likelyTargets(files, tests, prompt, agent.roomFor(taskFor([])) / 2);
  const paths = new Set(targets.map(({ path }) => path));
  for (const test of tests) if (paths.has(test.path)) learnFromTest(redactor, test);
  const masked = new MaskedLines(redactor);
  const parts = targets.map((target) => listingOf(target, masked)).join("");
  const task = taskFor(targets.flatMap(({ path, regions }) => regions.map((region) => partName(path, region))));

  const work = () =>
    agent.ask({
      ...task,
      question: grounded(`${parts}## Make this change\n${prompt}`, agent.roomFor(task), `${prompt} ${parts}`),
      async accept({ edits, summary }) {
        const contents = contentsOf(edits, masked);
        const edited = targets.flatMap((target) => edit(target, contents, sources, prompt) ?? []);
        const changes = edited.map(({ change }) => change);
        for (const { after = "" } of changes) await requireValid(hurl, after);
        const shown = changes.map((change) => redactedChange(change, redactor));
        return {
          summary: redactor.redact(summary),
          changes,
          shown,
          notices: [...notices, ...changes.flatMap(lossesIn)],
          needs: [...new Set(edited.flatMap(({ needs }) => needs))],
        };
      },
    });
  const [command, mode] = request.targets
    ? ["architect refactor", "refactor"] as const
    : ["architect build", "merge"] as const;
  const purpose = { command, mode, tags: [], intent: prompt };
  return await withManifest(files, agent, purpose, work, ({ changes }) => changes.map(({ path }) => path));
}

function taskFor(parts: string[]) {
  const edit = z.strictObject({ part: z.enum(parts), content: z.string() });
  return { rules: RULES, schema: z.strictObject({ edits: listUpTo(parts.length, edit), summary: textUpTo(300) }) };
}

function partName(path: string, { block }: Region): string {
  return block ? `${path}#${block}` : path;
}

function listingOf({ path, text, regions }: Target, masked: MaskedLines): string {
  const lines = linesOf(text);
  const context = regions[0]?.block ? `## The file ${path}, to read only\n${masked.show(lines)}\n\n` : "";
  return context +
    regions.map((it) => `## The part ${partName(path, it)}\n${masked.show(lines.slice(it.start, it.end))}\n\n`).join(
      "",
    );
}

function contentsOf(edits: { part: string; content: string }[], masked: MaskedLines): Map<string, string> {
  const contents = new Map<string, string>();
  for (const { part, content } of edits) {
    const text = masked.restore(content.replace(FENCED, "$1"));
    const fault = !text.trim() ? "is empty" : (contents.get(part) ?? text) !== text && "has two edits";
    if (fault) throw new ProblemError({ message: `${part} ${fault}`, hint: "Give a changed part's whole text, once." });
    contents.set(part, text);
  }
  return contents;
}

/** In a long diff it is easy to miss that a test has become weaker. */
function lossesIn({ path: file, before = "", after = "" }: Change): Problem[] {
  const [was, now] = [parseHurl(before).entries, parseHurl(after.replace(/^\uFEFF/, "")).entries];
  const losses = Object.entries({
    request: was.length - now.length,
    assert: was.flatMap(assertsOf).length - now.flatMap(assertsOf).length,
  }).flatMap(([noun, count]) => count > 0 ? counted(count, noun) : []);
  return losses.length > 0 ? [{ file, message: `the edit drops ${losses.join(" and ")}` }] : [];
}

/** Nothing when the contents leave the file as it is. */
function edit({ path, text, regions }: Target, contents: Map<string, string>, sources: Sources, prompt: string) {
  const after = withRegions(text, regions, (region) => contents.get(partName(path, region)));
  if (after === text) return undefined;
  const [before = "", now = ""] = [text, after].map((it) => it.replace(/^\uFEFF/, ""));
  try {
    const elision = now.match(ELISION)?.find((line) => !before.includes(line));
    if (elision) throw new ProblemError({ message: `"${elision.trim()}" leaves text out`, hint: "Write it all." });
    const needs = checkModelHurl(now, sources, prompt, before);
    if (regionsOf(path, now, true).map(({ block }) => block).join() !== regions.map(({ block }) => block).join()) {
      throw new ProblemError({ message: "the edit swallows the end of a managed block" });
    }
    return { needs, change: { path, kind: "updated", before, after, isStale: true, fixtures: [] } satisfies Change };
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    const placed = error.problems.map(({ message, excerpt, hint }) => ({
      message: `${path}: ${message}${excerpt ? `, at "${excerpt}"` : ""}`,
      hint,
    }));
    throw new ProblemError(placed);
  }
}
