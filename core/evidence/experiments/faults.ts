// Makes a dependency fail while read-only tests run, and judges the API's answers by the gates.
import { withOption } from "../../hurl/edit.ts";
import { printHurl } from "../../hurl/print.ts";
import { ProblemError } from "../../problems/problem.ts";
import { filled } from "../../run/connection.ts";
import type { Witness } from "../../run/execute.ts";
import type { RequestResult, TestResult } from "../../run/result.ts";
import { loadTest } from "../../suite/test_file.ts";
import type { Hit, Injection } from "../../traffic/proxy.ts";
import { hostAndPortOf, isLoopback } from "../../traffic/scope.ts";
import { dependenciesOf, type Dependency } from "../properties.ts";
import type { Row } from "../rows.ts";
import { detailOf, finding, stamped } from "../sightings.ts";
import type { Survey } from "../survey.ts";
import { type Experimenter, runTrial } from "./trial.ts";

type Verdict = Parameters<typeof finding>[3];

/** A request of a test, with the calls that reached the relay before it and while it was under way. */
interface Watched {
  request: RequestResult;
  failures: TestResult["failures"];
  earlierHits: number;
  hits: Hit[];
}

type Watch = (test: string, injection: Injection, draft?: string) => Promise<Watched[]>;

const WORDS = { 500: "answered 500", delay: "was slow", reset: "dropped the connection" };

export const injectFaults: Experimenter = async function* (survey, targets, ports, signal) {
  for (const dependency of dependenciesOf(survey.policy)) {
    const own = targets.filter(([{ property }]) => property === dependency.property);
    if (own.length === 0 || signal.aborted) continue;
    const url = originOf(survey, dependency);
    using proxy = ports.proxy([dependency.port], [hostAndPortOf(url)]);
    await proxy.api.relay(dependency.port, url.origin);
    const watch: Watch = async (test, injection, draft) => {
      const times = new Map<string, number[]>();
      const witness: Witness = ({ path, row }, { exchanges }) => {
        for (const [at, { call, redirects: [first = call] }] of exchanges) {
          times.set(`${path} ${row?.line} ${at}`, [first.timings.begin_call, call.timings.end_call].map(Date.parse));
        }
        return Promise.resolve();
      };
      await proxy.api.inject(injection);
      const drafts = new Map(draft ? [[test, draft]] : []);
      const result = (await runTrial(survey, { tests: [test], drafts, witness }, ports, signal)).find(({ path }) =>
        path === test
      );
      const hits = await proxy.api.inject({});
      let lastEnd = 0;
      return result?.requests.map((request, index) => {
        // Hurl gives no times for a request that got no answer, but none follows it.
        const [begin = lastEnd, end = Infinity] = times.get(`${test} ${result.row?.line} ${index}`) ?? [];
        lastEnd = end;
        return {
          request,
          failures: result.failures.filter((it) => it.request === index),
          earlierHits: hits.filter(({ at }) => at < begin).length,
          hits: hits.filter(({ at }) => at >= begin && at <= end),
        };
      }) ?? [];
    };
    try {
      for (const [{ row, property }, tests] of own) {
        let [test, verdict]: [string?, Verdict?] = [];
        for (test of tests) {
          verdict = await examine(survey, dependency, row, test, watch);
          if (verdict.result !== "unjudged" || signal.aborted) break;
        }
        if (signal.aborted || !verdict) return;
        const requests = [finding(survey, row, property, verdict)];
        yield stamped(survey, { key: `${property} ${row.id}`, source: "faults", test, requests });
      }
    } finally {
      await proxy.api.stop();
    }
  }
};

function originOf({ policy, variables }: Survey, { url, port, field }: Dependency): URL {
  const parsed = URL.parse(filled(url, [...field, "url"], policy, variables));
  const refusal = (message: string, hint: string) =>
    new ProblemError(policy.problemAt([...field, "url"], message, hint));
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.href !== `${parsed.origin}/`) {
    throw refusal("must be an http(s) origin, with no user or path", "For example: http://127.0.0.1:9000");
  }
  if (isLoopback(parsed) && Number(parsed.port) === port) {
    throw refusal("is the port on which Entroping listens", "Give the dependency's own address.");
  }
  return parsed;
}

/** First with no fault, to learn which request reaches the dependency and which gates hold anyway. */
async function examine(survey: Survey, dependency: Dependency, row: Row, test: string, watch: Watch): Promise<Verdict> {
  const { name, port, inject, delay } = dependency;
  const { rows } = survey;
  const calls = (await watch(test, {})).filter(({ request: { method, url, status = Infinity } }) =>
    status < 400 && rows.find(method, rows.pathIn(url) ?? "") === row
  );
  const sound = calls.find(({ hits }) => hits.length > 0);
  const line = (sound ?? calls[0])?.request.line;
  const unjudged = (detail: string): Verdict => ({ result: "unjudged", detail, line });
  if (calls.length === 0) return unjudged(`even with no fault, the operation did not succeed in ${test}`);
  if (!sound) return unjudged(`no hit: the API did not call ${name} through port ${port}`);
  const error = sound.hits.find((hit) => hit.error)?.error;
  if (error) return unjudged(`${name} cannot be reached at its url: ${survey.redactor.redact(error)}`);
  const held = sound.request.gates.filter(({ outcome }) => outcome === "passed").map(({ rule_id }) => rule_id);
  if (held.length === 0) return unjudged("no gate holds on this request, so none can judge it under a fault");

  const draft = endingAt(survey, test, sound.request.line);
  const attempt = async (fault: keyof typeof WORDS): Promise<Verdict> => {
    const watched = await watch(test, { fault: `${fault}`, delayMs: delay, spared: sound.earlierHits }, draft);
    const { request, failures = [], hits = [] } = watched.find(({ request }) => request.line === line) ?? {};
    const when = `when ${name} ${WORDS[fault]}`;
    if (!request || !hits.some(({ wasFaulted }) => wasFaulted)) return unjudged(`no hit ${when}`);
    const isOwn = ({ kind, rule_id = "" }: typeof failures[number]) => kind !== "gate" || held.includes(rule_id);
    const failure = failures.find((it) => it.level !== "waived" && isOwn(it));
    if (failure) return { result: "fail", detail: `${when}: ${detailOf(failure)}`, line };
    const isJudged = held.every((id) => request.gates.some((it) => it.rule_id === id && it.outcome === "passed"));
    return isJudged
      ? { result: "pass", detail: "", line }
      : unjudged(`${when}, a gate was waived or could not be judged`);
  };
  let doubt: Verdict | undefined;
  for (const fault of new Set(inject.map((it) => it === "500" ? 500 : it))) {
    const verdict = await attempt(fault);
    if (verdict.result === "unjudged") doubt ??= verdict;
    if (verdict.result !== "fail") continue;
    if ((await attempt(fault)).result === "fail") return verdict;
    doubt = unjudged(`a failure did not repeat, ${verdict.detail}`);
  }
  return doubt ?? { result: "pass", detail: "", line };
}

/** The test up to the request at `line`, whose own asserts are left out. */
function endingAt({ files, sources }: Survey, test: string, line: number): string | undefined {
  const { parsed } = loadTest(files, test, sources.get(test));
  const entries = parsed?.entries.map((entry) => {
    const at = entry.request.start.line;
    return at < line ? entry : at === line ? { ...entry, response: undefined } : withOption(entry, "skip", "true");
  });
  return parsed && entries && printHurl({ ...parsed, entries });
}
