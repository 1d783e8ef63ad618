import * as z from "zod/mini";
import { slugOf } from "../openapi/generate/suite.ts";
import type { Change } from "../project/generated.ts";
import { ARCHITECT_FOLDER } from "../project/layout.ts";
import { hurlProgramOf } from "../run/connection.ts";
import type { AgentPorts } from "./agent.ts";
import { withManifest } from "./manifest.ts";
import { consult, type PromptRequest, type Proposal } from "./proposal.ts";
import { listUpTo, SCENARIO_RULES, scenarioSchema, textUpTo } from "./scenario.ts";
import { requireValid, writeScenario } from "./write_scenario.ts";

const MOST_TESTS = 6;
/** What one of ten steps takes. */
const TOKENS_PER_TEST = 1300;

/** A model that is allowed more tests than its reply can hold writes until it is cut off. */
function buildTask(replyTokens: number) {
  const most = Math.max(1, Math.min(MOST_TESTS, Math.floor(replyTokens / TOKENS_PER_TEST)));
  const count = most === 1 ? "which holds one" : "usually one";
  return {
    rules: `${SCENARIO_RULES}\n\nAnswer with "tests", ${count}, and a "summary" of one sentence.`,
    schema: z.strictObject({ tests: listUpTo(most, scenarioSchema).check(z.minLength(1)), summary: textUpTo(300) }),
  };
}

/** Each test is a new file: none takes the place of one that is there. */
export async function proposeTests(request: PromptRequest & { tags?: string[] }, ports: AgentPorts): Promise<Proposal> {
  const { files } = ports;
  const { sources, agent, notices, prompt, grounded } = await consult(request, ports);
  const hurl = ports.hurl(hurlProgramOf(files, sources.policy));
  const tags = [...new Set([...request.tags ?? [], ...agent.role === "breaker" ? ["breaker"] : []])];
  const purpose = { command: "architect build", mode: "create", tags, intent: prompt } as const;
  const task = buildTask(agent.maxTokens);
  const work = () =>
    agent.ask({
      ...task,
      question: grounded(`## Write a test for this\n${prompt}`, agent.roomFor(task)),
      async accept({ tests, summary }) {
        const distinct = new Map(tests.map((test) => [JSON.stringify(test.steps), test]));
        const written = [...distinct.values()].map((test) => writeScenario(test, sources, prompt, tags));
        await requireValid(hurl, written.map(({ text }) => text).join(""));
        const changes: Change[] = [];
        for (const { name, text, untraced } of written) {
          const path = files.freePath(`${ARCHITECT_FOLDER}/${slugOf(name)}`, ".hurl", changes.map(({ path }) => path));
          changes.push({ path, kind: "new", after: text, isStale: true, fixtures: [] });
          if (untraced.length === 0) continue;
          notices.push({
            file: path,
            message: `no source has ${untraced.join(", ")}, so it is marked as prompt-derived`,
          });
        }
        const needs = [...new Set(written.flatMap(({ needs }) => needs))];
        return { summary: sources.redactor.redact(summary), changes, shown: changes, notices, needs };
      },
    });
  return await withManifest(files, agent, purpose, work, ({ changes }) => changes.map(({ path }) => path));
}
