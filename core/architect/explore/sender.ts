// Every request of an exploration goes through here: to Hurl, and against the budget.
import type { NamedValue } from "../../hurl/output.ts";
import { parseHurl } from "../../hurl/parse.ts";
import type { Policy } from "../../policy/load.ts";
import { type Problem, ProblemError } from "../../problems/problem.ts";
import type { Witness } from "../../run/execute.ts";
import { readBodyText } from "../../run/response_body.ts";
import { isFailing, type TestResult } from "../../run/result.ts";
import { finishedResults } from "../../run/state.ts";
import { runUnpublished } from "../../run/unpublished.ts";
import type { Redactor } from "../../secrets/redactor.ts";
import type { Exchange, Header } from "../../traffic/exchange.ts";
import { TrafficRedactor } from "../../traffic/redact.ts";
import type { AgentPorts } from "../agent.ts";
import type { Phases, Target } from "./target.ts";

const SHOWN_BODY = 400;

export interface Sent {
  /** Absent after a cancel. */
  result?: TestResult;
  /** Redacted and clipped, by the index of the request. */
  responses: Map<number, string>;
  /** The last response's body, whole and not redacted. */
  raw?: string;
}

export function requestsIn(hurl: string): number {
  return parseHurl(hurl).entries.length;
}

export class Sender {
  spent = 0;
  /** In the latest batch. */
  hasSetupFailed = false;
  readonly #policy: Policy;
  readonly #traffic: TrafficRedactor;

  constructor(
    policy: Policy,
    private target: Target,
    private phases: Phases,
    private budget: number,
    private redactor: Redactor,
    private ports: AgentPorts,
    private notify: (problem: Problem) => void,
  ) {
    // Each of these would send requests that nobody has counted, or send them elsewhere.
    const settings = { ...policy.document.settings, retry: 0, follow_redirects: false, ready: undefined };
    this.#policy = { ...policy, document: { ...policy.document, settings } };
    this.#traffic = new TrafficRedactor([], SHOWN_BODY, redactor);
  }

  get left(): number {
    return this.budget - this.spent;
  }

  /** How many requests the next batch of tests may have, beside its setup and teardown. */
  get room(): number {
    return this.left - this.phases.requests;
  }

  /** The first tests that leave room to run any one of them again; failing that, the first that fits at all. */
  affordable<Test extends { hurl: string }>(tests: Test[]): Test[] {
    const sizes: number[] = [];
    const chosen = tests.filter(({ hurl }) => {
      const all = [...sizes, requestsIn(hurl)];
      const fits = all.reduce((a, b) => a + b) + Math.max(...all) + this.phases.requests <= this.room;
      return fits && sizes.push(requestsIn(hurl));
    });
    return chosen.length > 0 ? chosen : tests.filter(({ hurl }) => requestsIn(hurl) <= this.room).slice(0, 1);
  }

  /** One GET, without gates or setup. */
  async probe(path: string): Promise<Sent & { status?: number }> {
    const bare = { ...this.#policy, gates: [], waivers: [] };
    const [sent] = await this.#send([`GET {{base_url}}${path}\n`], bare, { paths: [], requests: 0 }) as [Sent];
    return { ...sent, status: sent.result?.requests[0]?.status };
  }

  /** As in a run: under the gates, between the setup and the teardown. */
  test(texts: string[]): Promise<Sent[]> {
    return this.#send(texts, this.#policy, this.phases);
  }

  async #send(texts: string[], policy: Policy, phases: Pick<Phases, "paths" | "requests">): Promise<Sent[]> {
    const most = texts.reduce((sum, text) => sum + requestsIn(text), phases.requests);
    if (most > this.left) throw new ProblemError({ message: "the budget of requests is spent" });
    const drafts = new Map(texts.map((text, at) => [`exploration-${at + 1}.hurl`, text]));
    const { env, overrides: variables } = this.target;
    const selection = { env, variables, drafts, candidates: [...drafts.keys()], others: phases.paths };
    const seen = new Map([...drafts.keys()].map((path) => [path, { exchanges: new Map<number, Exchange>(), raw: "" }]));
    let unsent = 0;
    const witness: Witness = async ({ path }, { requests, exchanges, failures }, { hurl }) => {
      // Hurl's account of a file is lost when it is killed or crashes.
      const isKnown = !failures.some(({ kind }) => kind === "timeout" || kind === "error");
      if (isKnown) unsent += requests.filter(({ status, curl }) => status === undefined && !curl).length;
      for (const [at, { call, body }] of exchanges) {
        const reading = await readBodyText(call, body, hurl);
        const raw = "text" in reading ? reading.text : "";
        const bytes = new TextEncoder().encode(raw);
        // The setup's responses are examined too, for the secrets in them.
        const exchange = this.#traffic.examine({
          startedAt: 0,
          durationMs: 0,
          ...call.request,
          requestHeaders: [],
          status: call.response.status,
          responseHeaders: plainType(call.response.headers),
          responseBody: { bytes, size: bytes.length },
        });
        const own = seen.get(path);
        if (own) Object.assign(own, { raw }).exchanges.set(at, exchange);
      }
    };
    this.spent += most;
    const { signal } = this.ports;
    const state = await runUnpublished({ policy, selection, witness, redactor: this.redactor }, this.ports, signal);
    const results = finishedResults(state);
    this.hasSetupFailed = results.some(({ phase, status }) => phase === "setup" && isFailing(status));
    for (const { path, phase, status, failures: [failure] } of results) {
      if (status === "blocked" && !phase) unsent += requestsIn(drafts.get(path) ?? "");
      if (!phase || !isFailing(status)) continue;
      const cause = [failure?.title, failure?.actual ?? failure?.detail].filter(Boolean).join(": ");
      this.notify({ file: path, message: `the ${phase} failed: ${cause}`, hint: "Check it, --env and --variable." });
    }
    this.spent -= unsent;
    return [...seen].map(([path, { exchanges, raw }]) => ({
      result: results.find((result) => result.path === path),
      responses: new Map([...exchanges].map(([at, exchange]) => [at, this.#shown(exchange)])),
      raw,
    }));
  }

  #shown(exchange: Exchange): string {
    const body = this.#traffic.finish(exchange).response?.body;
    return `${body?.text?.replace(/\s+/g, " ").trim() ?? ""}${body?.truncated ? "…" : ""}`;
  }
}

/** For a body that is decompressed and decoded already. */
function plainType(headers: NamedValue[]): Header[] {
  return headers.filter(({ name }) => /^content-type$/i.test(name)).map(({ name, value }) => [
    name,
    value.replace(/;.*/s, ""),
  ]);
}
