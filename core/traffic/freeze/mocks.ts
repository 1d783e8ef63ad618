// A dependency's recorded exchanges as WireMock mappings.
import { ANY_MASK } from "../../secrets/value_set.ts";
import { type Exchange, headerOf, pathIn } from "../exchange.ts";
import { isJsonCollection, isJsonText, replaceLeaves } from "../json_text.ts";

/** They describe the bytes that were sent, which the mock does not send. */
const DROPPED_HEADER = /^(?:content-(?:encoding|length)|transfer-encoding|connection|keep-alive|date)$/i;
const PATTERN_CHARACTER = /[\\^$.*+?()[\]{}|]/g;

/** One mapping for each different answer. A call whose answer changed gives them in turn, and then keeps to the last. */
export function mappingsFor(exchanges: Iterable<Exchange>, flow: string): { mappings: object[]; omitted: string[] } {
  const calls = new Map<string, { request: object; answers: ReturnType<typeof answerOf>[] }>();
  const omitted: string[] = [];
  for (const exchange of exchanges) {
    const { request: { method, url }, response, stream, error } = exchange;
    const why = stream
      ? "it is a stream"
      : !response || error
      ? "it got no whole answer"
      : response.body && (response.body.text === null || response.body.truncated) && "its answer was not stored whole";
    if (why || !response) {
      omitted.push(`${method} ${pathIn(url)} is left out, since ${why}`);
      continue;
    }
    const request = matcherFor(exchange);
    const key = JSON.stringify(request);
    const call = calls.get(key) ?? { request, answers: [] };
    calls.set(key, call);
    call.answers.push(answerOf(response));
  }
  const mappings = [...calls.values()].flatMap(({ request, answers }, call) => {
    const last = answers.at(-1);
    const settled = answers.findLastIndex(({ status, body }) => status !== last?.status || body !== last?.body) + 1;
    const stateAt = (at: number) => at === 0 ? "Started" : `answered ${at}`;
    return answers.slice(0, settled + 1).map((response, at) => ({
      ...settled > 0 &&
        {
          scenarioName: `${flow} ${call + 1}`,
          requiredScenarioState: stateAt(at),
          newScenarioState: at < settled ? stateAt(at + 1) : undefined,
        },
      // WireMock lets a request have further parameters, so the mapping that names most must be tried first.
      priority: Math.max(1, 100 - Object.keys(Object(request).queryParameters ?? {}).length),
      request,
      response,
    }));
  });
  return { mappings, omitted };
}

/** A masked value matches anything that is there. */
function patternOf(text: string): string {
  return text.split(ANY_MASK).map((piece) => piece.replace(PATTERN_CHARACTER, "\\$&")).join(".+");
}

function matcherOf(text: string): object {
  return text.includes("[REDACTED") ? { matches: patternOf(text) } : { equalTo: text };
}

function parametersIn(text: string): object | undefined {
  const parameters = [...Map.groupBy(new URLSearchParams(text), ([name]) => name)].map(([name, pairs]) => {
    const matchers = pairs.map(([, value]) => matcherOf(value));
    return [name, matchers.length === 1 ? matchers[0] : { hasExactly: matchers }];
  });
  return parameters.length > 0 ? Object.fromEntries(parameters) : undefined;
}

function matcherFor({ request: { method, url, headers, body } }: Exchange): object {
  const [, path = "/", query = ""] = /^\w+:\/\/[^/]*([^?]*)\??(.*)/s.exec(url) ?? [];
  const text = body?.truncated ? "" : body?.text ?? "";
  const isJson = isJsonCollection(text);
  const isForm = !isJson && headerOf(headers, "content-type")?.includes("urlencoded");
  const anyFor = ({ text }: { text: string }) => text.includes("[REDACTED") ? '"${json-unit.ignore}"' : undefined;
  return {
    method,
    ...path.includes("[REDACTED") ? { urlPathPattern: patternOf(path) } : { urlPath: path },
    queryParameters: parametersIn(query),
    formParameters: isForm ? parametersIn(text) : undefined,
    bodyPatterns: text && !isForm
      ? [isJson ? { equalToJson: replaceLeaves(text, anyFor) } : matcherOf(text)]
      : undefined,
  };
}

function answerOf({ status_code: status, headers, body }: NonNullable<Exchange["response"]>) {
  const byName = Map.groupBy(headers.filter(([name]) => !DROPPED_HEADER.test(name)), ([name]) => name.toLowerCase());
  // The body is stored decoded, and WireMock sends it as UTF-8.
  const valueOf = ([name, value]: [string, string]) =>
    /^content-type$/i.test(name) ? value.replace(/charset="?[\w-]+"?/i, "charset=utf-8") : value;
  const text = body?.text ?? undefined;
  return {
    status,
    headers: Object.fromEntries(
      [...byName.values()].map((all) => [all[0]?.[0], all.length === 1 ? all.map(valueOf)[0] : all.map(valueOf)]),
    ),
    body: text && isJsonText(text)
      ? replaceLeaves(text, ({ kind, text }) => kind === "number" && text.startsWith("[") ? "0" : undefined)
      : text,
  };
}
