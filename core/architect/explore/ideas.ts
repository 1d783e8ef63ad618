// What is worth testing, best first. The same sources and history always give the same order.
import { isOpen } from "../../openapi/generate/access.ts";
import { type Operation, routeOf } from "../../openapi/spec.ts";
import { described } from "../grounding/operations.ts";
import { ranked } from "../grounding/relevance.ts";
import type { Sources } from "../grounding/sources.ts";
import type { Exploration, Idea } from "./exploration.ts";

type Heuristic = [id: string, weight: number, fits: (operation: Operation) => unknown, text: string];

const takes = (place: string) => ({ parameters }: Operation) => parameters.some((it) => it.in === place);
const sends = (method: string) => (operation: Operation) => operation.method === method;
const hasBody = ({ body, method }: Operation) => body || /^P/.test(method);
const isPersonal = (it: Operation) =>
  it.method === "GET" && (!isOpen(it) || /user|account|profile|\/me\b/.test(it.path));

const HEURISTICS: Heuristic[] = [
  ["shape", 5, sends("GET"), "a valid request gets each documented field, with its type"],
  ["leak", 4.5, isPersonal, "the response holds no password, hash or other secret field"],
  ["read-back", 4.5, ({ method }) => /^P/.test(method), "what was written is returned, and reads back the same"],
  ["no-login", 4, (it) => !isOpen(it), "a request without credentials is refused"],
  ["bad-id", 3.5, takes("path"), "a malformed, negative or huge id gets a 4xx, never a 5xx"],
  ["body-bounds", 3.5, hasBody, "an empty, negative or too large value is refused with a 4xx"],
  ["query-bounds", 3.5, takes("query"), "a zero, negative or malformed query value is handled without a 5xx"],
  ["unknown-id", 3, takes("path"), "an id that does not exist gets a 404"],
  ["wrong-type", 3, hasBody, "a missing field, or one of the wrong type, is refused with a 4xx"],
  ["gone", 3, sends("DELETE"), "what was created and then deleted can no longer be read"],
];
const STORY_WEIGHT = 5;
const MOST_FOR_MENTION = 2;
/** Each further use of a heuristic counts for less, so that a checkpoint has a mix. */
const [REPETITION, MOST_FOR_REPETITION] = [0.5, 2];
const EARLIER = {
  inconclusive: [4, "an earlier exploration left a bug inconclusive"],
  corroborated: [1, "an earlier exploration found a bug"],
  surprising: [0.5, "surprising in an earlier exploration"],
  as_predicted: [-3, "held in an earlier exploration"],
  passed_over: [-1, "offered in an earlier exploration, and not tested"],
} as const;

/** `earlier` is oldest first. An id is the heuristic's and the operation's, or the story's. */
export function rankIdeas({ spec, stories, redactor }: Sources, background: string, earlier: Exploration[]): Idea[] {
  const operations = spec?.operations ?? [];
  const mentions = ranked(operations, described, [background, ...stories.map(({ text }) => text)].join("\n"));
  const best = mentions[0]?.score || 1;
  const ideas: Idea[] = HEURISTICS.flatMap(([id, weight, fits, text]) =>
    mentions.filter(({ item }) => fits(item)).map(({ item, score }, at) => ({
      id: redactor.maskKnown(`${id}:${item.id}`),
      route: routeOf(item),
      text,
      score: weight + MOST_FOR_MENTION * score / best - Math.min(REPETITION * at, MOST_FOR_REPETITION),
      reasons: score > best / 2 ? ["the stories or the background speak of it"] : [],
    }))
  );
  for (const { id } of stories) {
    ideas.push({ id: `story:${id}`, text: `the API does what story ${id} says`, score: STORY_WEIGHT, reasons: [] });
  }
  const histories = earlier.map(outcomesIn);
  for (const idea of ideas) {
    const outcomes = histories.flatMap((history) => history.get(idea.id) ?? []);
    const latest = outcomes.at(-1);
    if (latest) {
      const [change, reason] = EARLIER[latest];
      // An idea sinks further each time that it yields nothing.
      idea.score += change * (change < 0 ? outcomes.filter((it) => it === latest).length : 1);
      idea.reasons.push(reason);
    }
    idea.score = Math.round(idea.score * 100) / 100;
  }
  return ideas.sort((a, b) => b.score - a.score);
}

/** By idea, the most telling thing that became of it. */
function outcomesIn({ checkpoints, bugs }: Exploration): Map<string, keyof typeof EARLIER> {
  const trials = checkpoints.flatMap(({ trials }) => trials);
  type Outcome = [string, keyof typeof EARLIER];
  return new Map([
    ...checkpoints.flatMap(({ ideas, trials }) => trials.length > 0 ? ideas : [])
      .map((id): Outcome => [id, "passed_over"]),
    ...(["as_predicted", "surprising"] as const).flatMap((outcome) =>
      trials.filter((it) => it.outcome === outcome).map(({ idea }): Outcome => [idea, outcome])
    ),
    ...bugs.map(({ trial, status }): Outcome => [trial.idea, status]),
  ]);
}
