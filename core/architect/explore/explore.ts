import { type Spec } from "../../openapi/spec.ts";
import { MEGABYTE } from "../../platform/project_files.ts";
import { type Problem, ProblemError } from "../../problems/problem.ts";
import { DEFAULT_ENVIRONMENT } from "../../project/layout.ts";
import type { Redactor } from "../../secrets/redactor.ts";
import { isWriting } from "../../suite/safety.ts";
import { Agent, type AgentPorts } from "../agent.ts";
import { readSources, type Sources } from "../grounding/sources.ts";
import { withManifest } from "../manifest.ts";
import { staysOnThisMachine } from "../models/providers.ts";
import { discover, specOfText } from "./discover.ts";
import type { Exploration, ExploreEvent, ExploreRequest } from "./exploration.ts";
import { rankIdeas } from "./ideas.ts";
import { Inquiry } from "./inquiry.ts";
import { Sender } from "./sender.ts";
import { earlierExplorations, folderOf, storeExploration } from "./store.ts";
import { type Phases, phasesOf, targetOf } from "./target.ts";
import { uselessness } from "./trials.ts";

const STORED_IDEAS = 50;
/** The fields whose text came from a user, a model or the API. */
const FREE_TEXT = /^(?:message|hurl|request|response|check|actual|signature|claim|rival|critique|route)$/;

/**
 * Explores a live API within the budget. What can be refused before the first request is thrown. From then on,
 * whatever ends the exploration, a cancel included, what it has learned is stored.
 */
export async function explore(
  request: ExploreRequest,
  ports: AgentPorts,
  listener: (event: ExploreEvent) => void,
): Promise<Exploration> {
  const { files, shell, signal } = ports;
  const { allowWrites = false, discoverOnly, specText = "" } = request;
  ports.onProgress?.("Reading the project");
  const project = await readSources(ports);
  const { policy, redactor } = project;
  const target = targetOf(request, files, policy, shell);
  for (const [name, value] of target.overrides) redactor.learnNamed(name, value);
  const described = request.specText === undefined ? undefined : specOfText(specText);
  const context = request.context === undefined ? "" : files.read(request.context, MEGABYTE);
  const agents = discoverOnly ? undefined : agentsFor(request, project, ports);
  const phases = phasesOf(files, policy, target, allowWrites);

  const exploration = emptyExploration(request, target.url, agents);
  const folder = folderOf(exploration);
  // Find out now, not after the last request, that the report has nowhere to go.
  files.realPath(folder);
  const emit = (event: ExploreEvent) => {
    if (event.event === "notice") {
      const { message, file, hint } = event.problem;
      if (exploration.notices.some((it) => it.message === message && it.file === file)) return;
      exploration.notices.push({ message, file, hint });
    }
    listener(masked(event, redactor));
  };
  const notify = (problem: Problem) => emit({ event: "notice", problem });
  const sender = new Sender(policy, target, phases, request.requests, redactor, ports, notify);
  let inquiry: Inquiry | undefined;

  const perform = async (): Promise<Exploration["ending"]> => {
    ports.onProgress?.("Looking for the spec");
    const reserve = discoverOnly ? 0 : Math.floor(request.requests / 2);
    const { discovery, spec, problem } = await discover(project, described, target, sender, reserve, notify);
    if (signal.aborted) return "cancelled";
    emit({ event: "discovered", discovery: exploration.discovery = discovery });
    exploration.useless = problem;
    if (!spec) return "stopped";

    const whole = spec === project.spec ? project : await readSources(ports, spec);
    const sources = explorable({ ...whole, redactor }, spec, phases, allowWrites);
    const background = redactor.redact(`${context}\n${specText}`);
    const ideas = rankIdeas(sources, background, earlierExplorations(files, target.url, notify));
    exploration.ideas = ideas.slice(0, STORED_IDEAS);
    if (!agents) return "discovered";
    [...project.notices, ...phases.leftOut].forEach(notify);
    const briefing = { sources, background, allowWrites };
    inquiry = new Inquiry(exploration, { ...agents, briefing, sender, target, phases, folder, signal, emit });
    return await inquiry.pursue(ideas);
  };

  try {
    exploration.ending = await perform();
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    if (!signal.aborted) error.problems.forEach(notify);
  } finally {
    if (signal.aborted) exploration.ending = "cancelled";
    if (inquiry) exploration.useless = uselessness(inquiry.trials, phases, exploration.ending);
    exploration.requests_sent = sender.spent;
    // A secret may have shown itself only after it was first seen.
    Object.assign(exploration, masked(exploration, redactor));
    const page = storeExploration(files, exploration);
    for (const agent of Object.values(agents ?? {})) await recordUse(agent, inquiry, target.url, page, ports);
    listener({ event: "finished", exploration, page });
  }
  return exploration;
}

function emptyExploration(request: ExploreRequest, target: string, agents?: ReturnType<typeof agentsFor>): Exploration {
  return {
    schema_version: "entroping.exploration.v1",
    started_at: new Date().toISOString(),
    target,
    environment: request.env ?? DEFAULT_ENVIRONMENT,
    allow_writes: request.allowWrites ?? false,
    models: agents && { explorer: agents.explorer.settings.model, skeptic: agents.skeptic.settings.model },
    budget: { checkpoints: request.checkpoints, requests: request.requests },
    requests_sent: 0,
    ending: "stopped",
    discovery: { source: "none", operations: [] },
    ideas: [],
    checkpoints: [],
    bugs: [],
    notices: [],
  };
}

/** With only the operations and variables that this exploration may use. */
function explorable(sources: Sources, spec: Spec, phases: Phases, allowWrites: boolean): Sources {
  return {
    ...sources,
    variables: phases.names,
    origins: new Set(["base_url"]),
    spec: { ...spec, operations: spec.operations.filter(({ method }) => allowWrites || !isWriting(method)) },
    login: allowWrites ? sources.login : undefined,
  };
}

function agentsFor({ sendTraffic }: ExploreRequest, { policy, redactor }: Sources, ports: AgentPorts) {
  const agents = {
    explorer: new Agent("breaker", policy, redactor, ports),
    skeptic: new Agent("auditor", policy, redactor, ports),
  };
  const remote = Object.values(agents).find(({ endpoint }) => !staysOnThisMachine(endpoint));
  if (!remote || sendTraffic) return agents;
  throw new ProblemError({
    message: `exploring shows the API's responses to ${remote.settings.model}, which is not on this machine`,
    hint: "Give --send-traffic to allow that, with the responses redacted, or use a local model.",
  });
}

/** An agent none of whose replies could be used is recorded as having failed. */
async function recordUse(agent: Agent, inquiry: Inquiry | undefined, intent: string, page: string, ports: AgentPorts) {
  if (agent.calls.length === 0) return;
  const rejection = inquiry?.heeded.has(agent) ? undefined : inquiry?.rejections.get(agent);
  const purpose = { command: "architect explore" as const, mode: "explore" as const, tags: [], intent };
  const outcome = () => rejection ? Promise.reject(rejection) : Promise.resolve({});
  await withManifest(ports.files, agent, purpose, outcome, () => [page]).catch((error) => {
    if (error !== rejection) throw error;
  });
}

function masked<Data>(data: Data, redactor: Redactor): Data {
  const mask = (key: string, value: unknown) =>
    typeof value === "string" && FREE_TEXT.test(key) ? redactor.maskKnown(value) : value;
  return JSON.parse(JSON.stringify(data, mask));
}
