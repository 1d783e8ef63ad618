// What the commands that ask a model for tests have in common.
import { type Problem, ProblemError } from "../problems/problem.ts";
import type { Change } from "../project/generated.ts";
import type { Role } from "../project/layout.ts";
import { Agent, type AgentPorts } from "./agent.ts";
import { groundingFor } from "./grounding/grounding.ts";
import { readSources } from "./grounding/sources.ts";
import type { Manifest } from "./manifest.ts";
import { staysOnThisMachine } from "./models/providers.ts";
import { redactProse } from "./secrets.ts";

export interface PromptRequest {
  prompt: string;
  agent?: Role;
  /** Recorded traffic may go to a model beyond this machine. */
  sendTraffic?: boolean;
}

/** Validated, and not yet written. */
export interface Proposal {
  /** The model's own words, redacted. */
  summary: string;
  changes: Change[];
  /** The same changes, masked for showing. */
  shown: Change[];
  notices: Problem[];
  /** Credentials that the tests use and the project has yet to set. */
  needs: string[];
  manifest: Manifest;
}

export async function consult(request: PromptRequest, ports: AgentPorts) {
  if (!request.prompt.trim()) throw new ProblemError({ message: "the prompt is empty", hint: "Say what to test." });
  ports.onProgress?.("Reading the project");
  const sources = await readSources(ports);
  const agent = new Agent(request.agent ?? "builder", sources.policy, sources.redactor, ports);
  const withTraffic = Boolean(request.sendTraffic) || staysOnThisMachine(agent.endpoint);
  const notices = [...sources.notices];
  if (!withTraffic && sources.traffic.length > 0) {
    notices.push({
      message: "recorded traffic was not shown to the model, which is not on this machine",
      hint: "--send-traffic allows it.",
    });
  }
  const prompt = redactProse(sources.redactor, request.prompt.trim());
  return {
    sources,
    agent,
    notices,
    prompt,
    /** The request comes last, where a model heeds it best; the grounding takes what room it leaves. */
    grounded: (asked: string, room: number, about = prompt) =>
      groundingFor(sources, about, room - asked.length, withTraffic) + asked,
  };
}
