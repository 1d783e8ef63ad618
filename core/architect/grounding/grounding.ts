import { clipped } from "../../document/wording.ts";
import { type Operation, routeOf, shapeOf } from "../../openapi/spec.ts";
import { redactGate } from "../../secrets/policy.ts";
import { redactProse } from "../secrets.ts";
import { described, operationText } from "./operations.ts";
import { type Described, fitted, ranked } from "./relevance.ts";
import type { Sources } from "./sources.ts";

const MOST_OPERATIONS = 12;
const MOST_STORIES = 3;
const TEXT_LENGTH = 1500;
/** What scores less than this share of the best match is only noise to a small model. */
const LEAST_SHARE = 0.5;

/** The parts of the sources that bear on the prompt, in at most `room` characters. */
export function groundingFor(sources: Sources, prompt: string, room: number, withTraffic: boolean): string {
  const { redactor, policy, spec, token, graph = "", stories, dependencies, traffic } = sources;
  let text = "";
  const add = (share: number, heading: string, texts: Iterable<string>) =>
    text += fitted(heading, texts, Math.min(share * room, room - text.length));

  add(0.1, "Variables that a test may use", [...sources.variables].map((name) => `{{${name}}}`));
  const gates = policy.gates.map(({ info }) => redactGate(redactor, info));
  add(
    0.1,
    "Rules that are checked for you",
    gates.map(({ gate, condition }) => condition === "true" ? gate : `${gate}, if ${condition}`),
  );
  const told = bestOf(stories, ({ id, text }) => ({ name: id, about: text }), prompt).slice(0, MOST_STORIES);
  add(0.25, "Stories", told.map(({ text }) => clipped(redactProse(redactor, text.trim()), TEXT_LENGTH)));
  const recorded = bestOf(withTraffic ? traffic : [], ({ path }) => ({ name: path }), prompt, !spec);
  add(spec ? 0.15 : 0.6, "Recorded requests", recorded.map(({ example }) => example));
  for (const { name, spec: { operations } } of dependencies) {
    const lines = bestOf(operations, described, prompt).map((it) => `${routeOf(it)} ${clipped(it.summary ?? "", 80)}`);
    add(0.15 / dependencies.length, `The API itself calls ${name}, which has`, lines);
  }
  const definitions = bestOf(
    graphDefinitions(graph),
    (it) => ({ name: /^.*/.exec(it)?.[0] ?? "", about: it }),
    prompt,
    true,
  );
  add(
    spec ? 0.3 : 1,
    'GraphQL schema: POST /graphql, with the fields "query" and "variables.NAME"',
    definitions.map((it) => clipped(it, TEXT_LENGTH)),
  );
  add(1, "Operations", operationsFor(sources, prompt).values().map((it) => operationText(it, token)));
  return text;
}

/** With `orAll`, what does not match follows what does. */
function bestOf<T>(items: T[], describe: (item: T) => Described, prompt: string, orAll = false): T[] {
  const all = ranked(items, describe, prompt);
  const least = LEAST_SHARE * (all[0]?.score ?? 0);
  return all.filter(({ score }) => orAll || (score > 0 && score >= least)).map(({ item }) => item);
}

/** The best matches, each followed by what makes the objects in its path and by what deletes what they make. */
export function operationsFor({ spec, login, variables, token, operationAt }: Sources, prompt: string): Operation[] {
  const operations = spec?.operations ?? [];
  const byRoute = new Map(operations.map((it) => [`${it.method} ${shapeOf(it.path)}`, it]));
  const named = [...prompt.matchAll(/\b([A-Z]{3,7}) (?:\{\{\w+\}\})?(\/[^\s?,;]*[^\s?,;.])/g)]
    .flatMap(([, method = "", path = ""]) => operationAt(method, path) ?? []);
  const best = [...new Set([...named, ...bestOf(operations, described, prompt)])];
  const chosen = (best.length > 0 ? best : operations).slice(0, MOST_OPERATIONS).flatMap((operation) => {
    const path = shapeOf(operation.path);
    const parents = [...path.matchAll(/\/\{\}/g)].map(({ index }) => path.slice(0, index));
    const made = operation.method === "POST" ? [...parents, path] : [];
    const related = [...parents.map((it) => `POST ${it}`), ...made.map((it) => `DELETE ${it}/{}`)];
    return [operation, ...related.flatMap((route) => byRoute.get(route) ?? [])];
  });
  const needsLogin = login && !variables.has(token) && chosen.some(({ security }) => security.length > 0);
  return [...new Set([...chosen, ...needsLogin ? [login.operation] : []])];
}

/** Each type, but Query and Mutation by the field: in a large schema they are far too long to show whole. */
function graphDefinitions(schema: string): string[] {
  const plain = schema.replace(/"""[^]*?"""|^[ \t]*(?:#.*|".*")$/gm, "").replace(/\n\s*\n/g, "\n");
  return plain.split(/^(?=(?:extend )?(?:type|input|enum|interface|union) )/m).flatMap((definition) => {
    const [, root, body = ""] = /^(?:extend )?type (Query|Mutation)\b[^{]*\{([^]*)\}/.exec(definition) ?? [];
    if (!root) return definition.trim() || [];
    return body.match(/\w+\s*(?:\([^)]*\))?\s*:\s*[\w[\]!]+/g)?.map((field) =>
      `${root}.${field.replace(/\s+/g, " ")}`
    ) ?? [];
  });
}
