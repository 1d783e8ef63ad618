import picomatch from "picomatch";
import * as z from "zod/mini";
import { redactedChange } from "../openapi/build_document.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import { ProblemError } from "../problems/problem.ts";
import type { Change } from "../project/generated.ts";
import { TESTS_FOLDER } from "../project/layout.ts";
import { hurlProgramOf } from "../run/connection.ts";
import { TEST_SIZE_LIMIT, type TestFile } from "../suite/test_file.ts";
import type { AgentPorts } from "./agent.ts";
import { linesOf, type Region, regionsOf, withRegions } from "./editable.ts";
import { ranked } from "./grounding/relevance.ts";
import { checkModelHurl } from "./guard.ts";
import { withManifest } from "./manifest.ts";
import { consult, type PromptRequest, type Proposal } from "./proposal.ts";
import { listUpTo, textUpTo } from "./scenario.ts";
import { requireValid } from "./write_scenario.ts";

const MOST_MERGED = 5;
const OPT_IN = 'Put "# entroping: managed-begin ID" and "# entroping: managed-end ID" around what a model may rewrite.';

const RULES =
  `You edit tests written in Hurl. An entry is a request line, headers, a JSON body, "HTTP STATUS", then [Captures] and [Asserts]:
GET {{base_url}}/notes/1
HTTP 200
[Asserts]
jsonpath "$.title" == "Hello"
header "Content-Type" contains "json"

Answer with "edits", and a "summary" of one sentence. An edit names one of the parts that you are shown, and its "content" is that part's whole new text. Keep the comments and all that you were not asked to change. Copy each line that holds [REDACTED] exactly. Start every URL with {{base_url}}.`;

export interface RefactorRequest extends PromptRequest {
  /** Project paths, folders or globs. Without any, this is a merge: the prompt chooses among the editable tests. */
  targets?: string[];
}

interface Target {
  path: string;
  /** Exactly as it is saved. */
  text: string;
  regions: Region[];
}

export async function proposeEdits(request: RefactorRequest, ports: AgentPorts): Promise<Proposal> {
  const { files } = ports;
  const { sources, agent, notices, prompt, grounded } = await consult(request, ports);
  const { redactor } = sources;
  const hurl = ports.hurl(hurlProgramOf(files, sources.policy));
  const chosen = request.targets && matching(files, sources.tests, request.targets);
  const editable = (chosen ?? sources.tests).flatMap((test) => targetOf(files, test, Boolean(chosen)));
  if (editable.length === 0) {
    throw new ProblemError({
      message: `${chosen ? "none of these tests" : "no test"} is the Architect's or has a managed block`,
      hint: OPT_IN,
    });
  }
  for (const { path: file } of chosen?.filter((it) => !editable.some(({ path }) => path === it.path)) ?? []) {
    notices.push({ file, message: "this test is yours, so it was left alone", hint: OPT_IN });
  }
  const candidates = chosen
    ? editable
    : ranked(editable, ({ path, text }) => ({ name: path, about: text }), prompt).slice(0, MOST_MERGED).map((
      { item },
    ) => item);

  // A line that holds a secret is shown masked, and put back as it was.
  for (const { text } of candidates) redactor.learnFrom(text);
  const unmasked = new Map<string, string>();
  const shown = (lines: string[]) =>
    lines.map((line) => {
      let masked = redactor.redact(line.trimEnd());
      if (masked === line.trimEnd()) return masked;
      masked = masked.replace("[REDACTED", `[REDACTED-${unmasked.size + 1}`);
      unmasked.set(masked.trim(), line.trimEnd());
      return masked;
    }).join("\n");
  const parts = new Map<string, [Target, Region]>();
  let asked = "";
  const room = agent.roomFor({ rules: RULES, schema: replySchema(candidates.map(({ path }) => path)) });
  for (const target of candidates) {
    const lines = linesOf(target.text);
    if (!chosen && asked && asked.length + target.text.length > room / 2) break;
    if (target.regions[0]?.block) asked += `## The file ${target.path}, to read only\n${shown(lines)}\n\n`;
    for (const region of target.regions) {
      const name = target.path + (region.block && `#${region.block}`);
      parts.set(name, [target, region]);
      asked += `## The part ${name}\n${shown(lines.slice(region.start, region.end))}\n\n`;
    }
  }

  const work = () =>
    agent.ask({
      rules: RULES,
      schema: replySchema([...parts.keys()]),
      question: grounded(
        `${asked}## Make this change\n${prompt}`,
        room - [...parts.keys()].join().length,
        `${prompt} ${asked}`,
      ),
      async accept({ edits, summary }) {
        const changes: Change[] = [];
        const needs: string[] = [];
        for (const target of candidates) {
          const contents = new Map(edits.flatMap(({ part, content }): [Region, string][] => {
            const [owner, region] = parts.get(part) ?? [];
            return owner === target && region ? [[region, restored(content, unmasked)]] : [];
          }));
          const after = withRegions(target.text, contents);
          if (after === target.text) continue;
          const [was = "", is = ""] = [target.text, after].map((text) => text.replace(/^\uFEFF/, ""));
          needs.push(...withPlace(target.path, () => checkModelHurl(is, sources, prompt, was)));
          const blocksOf = (text: string) => regionsOf(target.path, text, true).map(({ block }) => block).join();
          if (blocksOf(is) !== blocksOf(was)) {
            throw new ProblemError({ message: `the edit of ${target.path} swallows a managed block's end` });
          }
          await requireValid(hurl, is);
          changes.push({ path: target.path, kind: "updated", before: was, after, isStale: true, fixtures: [] });
        }
        return { summary: redactor.redact(summary), changes, notices, needs: [...new Set(needs)] };
      },
    });
  const purpose = chosen
    ? { command: "architect refactor", mode: "refactor" } as const
    : { command: "architect build", mode: "merge" } as const;
  const proposal = await withManifest(
    files,
    agent,
    { ...purpose, tags: [], intent: prompt },
    work,
    ({ changes }) => changes.map(({ path }) => path),
  );
  return { ...proposal, shown: proposal.changes.map((change) => redactedChange(change, redactor)) };
}

function replySchema(parts: string[]) {
  const edit = z.strictObject({ part: z.enum(parts), content: z.string() });
  return z.strictObject({ edits: listUpTo(parts.length, edit), summary: textUpTo(300) });
}

function matching(files: ProjectFiles, tests: TestFile[], patterns: string[]): TestFile[] {
  return [
    ...new Set(patterns.flatMap((pattern) => {
      const isMatch = picomatch(pattern || "**");
      const found = tests.filter(({ path }) => path === pattern || path.startsWith(`${pattern}/`) || isMatch(path));
      const link = found.find(({ path }) => files.realPathOrSame(path) !== path);
      if (link) throw new ProblemError({ message: `${link.path} is a link`, hint: "Name the real file." });
      if (found.length > 0) return found;
      throw new ProblemError({
        message: `${pattern} matches no Hurl file under ${TESTS_FOLDER}/`,
        hint: "Put a glob in quotes.",
      });
    })),
  ];
}

/** A test that cannot be read is an error only if it was `named`. */
function targetOf(files: ProjectFiles, { path, source, metadata, problem }: TestFile, named: boolean): Target[] {
  if (problem && named) throw new ProblemError({ ...problem, file: path });
  const isArchitects = metadata.values.get("source") === "architect";
  if (problem || files.realPathOrSame(path) !== path || !(isArchitects || /managed-/i.test(source))) return [];
  const text = files.readExactly(path, TEST_SIZE_LIMIT);
  const regions = regionsOf(path, text, isArchitects);
  return regions.length > 0 ? [{ path, text, regions }] : [];
}

function restored(content: string, unmasked: Map<string, string>): string {
  return content.split(/\r?\n/).map((line) => {
    const own = unmasked.get(line.trim());
    if (own !== undefined || !line.includes("[REDACTED")) return own ?? line;
    throw new ProblemError({
      message: `a line with [REDACTED] was changed: ${line.trim()}`,
      hint: "Copy it exactly, or use a {{variable}}.",
    });
  }).join("\n");
}

function withPlace<T>(path: string, act: () => T): T {
  try {
    return act();
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    throw new ProblemError(
      error.problems.map(({ message, excerpt, hint }) => ({
        message: `${path}: ${message}${excerpt ? `, at "${excerpt}"` : ""}`,
        hint,
      })),
    );
  }
}
