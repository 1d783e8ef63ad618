// From what Hurl saw of a test to evidence.
import { clipped } from "../../document/wording.ts";
import type { Problem } from "../../problems/problem.ts";
import type { Failure } from "../../run/result.ts";
import { pathIn } from "../../traffic/exchange.ts";
import type { Sources } from "../grounding/sources.ts";
import type { Exploration, Trial } from "./exploration.ts";
import type { Sent } from "./sender.ts";
import type { Phases } from "./target.ts";

const MOST_FAILURES = 4;
const [LINE_LENGTH, TEST_LENGTH] = [160, 700];
const NO_RESULT_HINTS: Partial<Record<Exploration["ending"], string>> = {
  requests: "Raise --requests: each checkpoint also runs the setup and the teardown.",
  ideas: "The API has no operation that only reads. --allow-writes allows the others.",
  checkpoints: "Mend what the warnings name, or use a larger model.",
  stopped: "Mend what the warnings name.",
};

export type Draft = Pick<Trial, "idea" | "hurl">;

export function trialOf(
  id: string,
  { idea, hurl }: Draft,
  { result, responses }: Sent,
  target: string,
  { operationAt }: Sources,
): Trial {
  const requests = result?.requests ?? [];
  const failures = result?.failures.filter(({ level }) => level !== "waived") ?? [];
  const broken = failures.filter(({ kind, rule_id, request = -1 }) =>
    kind === "assert" || requests[request]?.gates.some((it) => it.rule_id === rule_id && it.outcome === "failed")
  );
  // A gate on time may come and go beside a wrong answer, which is still the same anomaly.
  const telling = broken.some(({ kind }) => kind === "assert")
    ? broken.filter(({ kind }) => kind === "assert")
    : broken;
  const marks = telling.map((failure) => {
    const { method = "", url = "", status } = requests[failure.request ?? -1] ?? {};
    const path = pathIn(url.replace(target, ""));
    return `${method} ${operationAt(method, path)?.path ?? path} ${status} ${checkOf(failure)}`;
  });
  const isUnanswered = failures.some(({ kind }) => kind === "connection" || kind === "timeout");
  const exchanges = requests.flatMap(({ method, url, status = null }, at) =>
    status === null && !(isUnanswered && at === responses.size) ? [] : {
      request: clipped(`${method} ${url.replace(target, "").replace("{{base_url}}", "")}`, LINE_LENGTH),
      status,
      response: responses.get(at) ?? "",
    }
  );
  const unsurprising = isUnanswered ? "unanswered" : result?.status === "passed" ? "as_predicted" : "no_result";
  return {
    id,
    idea,
    hurl,
    outcome: marks.length > 0 ? "surprising" : unsurprising,
    exchanges,
    failures: failures.slice(0, MOST_FAILURES).map((failure) => ({
      check: clipped(checkOf(failure), LINE_LENGTH),
      actual: clipped((failure.actual ?? failure.detail ?? "").replace(/\s+/g, " "), LINE_LENGTH),
    })),
    signature: [...new Set(marks)].sort().join("\n") || undefined,
  };
}

function checkOf({ kind, rule_id, source, title }: Failure): string {
  return kind === "gate" ? `gate ${rule_id}` : kind === "assert" && source ? source.trim() : title;
}

/** For a model. What the API sent is quoted as JSON on one line, so that it cannot pass for part of the prompt. */
export function evidenceText({ id, hurl, outcome, exchanges, failures }: Trial): string {
  const test = hurl.replace(/^(?:#.*|\[Asserts\])$|\{\{base_url\}\}/gm, "").trim().replace(/\s*\n\s*/g, " | ");
  return [
    `${id}, ${outcome.replace("_", " ")}`,
    `  sent and predicted: ${clipped(test, TEST_LENGTH)}`,
    ...exchanges.slice(-2).map(({ request, status, response }) =>
      `  ${request} got ${status ?? "no answer"} ${JSON.stringify(response)}`
    ),
    ...failures.map(({ check, actual }) => `  failed: ${check}, actual ${JSON.stringify(actual)}`),
  ].join("\n");
}

/** Why these trials say nothing about the API, if they do not. */
export function uselessness(
  trials: Trial[],
  { leftOut: [setup] }: Phases,
  ending?: Exploration["ending"],
): Problem | undefined {
  const exchanges = trials.flatMap(({ exchanges }) => exchanges);
  const statuses = [...new Set(exchanges.flatMap(({ status }) => status ?? []))].sort();
  if (exchanges.length === 0) return { message: "no test gave a result", hint: ending && NO_RESULT_HINTS[ending] };
  if (statuses.length === 0) {
    return { message: "no request got an answer", hint: "Check that the API is running at --target." };
  }
  if (statuses.some((status) => ![401, 403, 404].includes(status) && (status < 300 || status > 399))) return undefined;
  const message = `every answer was ${statuses.join(" or ")}`;
  if (!statuses.includes(401) && !statuses.includes(403)) return { message, hint: "Check the URL of --target." };
  if (!setup) return { message, hint: "Give credentials with --env or --variable, or log in with a setup file." };
  return { message: `${message}, and ${setup.file} was left out`, hint: setup.hint };
}
