// From a model's scenario to a test that is sound: traced to its sources, logged in, and within the guard.
import { parseHurl } from "../hurl/parse.ts";
import type { HurlRunner } from "../hurl/runner.ts";
import { firstRejected } from "../hurl/validity.ts";
import { needsOf } from "../hurl/variables.ts";
import { jsonPathOf } from "../hurl/write.ts";
import { flatten } from "../openapi/flatten.ts";
import { isOpen } from "../openapi/generate/access.ts";
import { requestMediaOf, successOf } from "../openapi/generate/intent.ts";
import type { Operation } from "../openapi/spec.ts";
import { ProblemError } from "../problems/problem.ts";
import { isCredentialName } from "../secrets/shapes.ts";
import { UNUSED_ID } from "./deletes.ts";
import { operationsFor } from "./grounding/grounding.ts";
import type { Sources } from "./grounding/sources.ts";
import { checkModelHurl } from "./guard.ts";
import { printStep, routePathOf } from "./print_scenario.ts";
import type { Scenario, Step } from "./scenario.ts";

const REFUSALS = [401, 403, 404];

export interface WrittenTest {
  name: string;
  text: string;
  /** The requests that no source knows. */
  untraced: string[];
  /** Credentials that the project has yet to set. */
  needs: string[];
}

/** `prompt` is the user's own words. Throws what is wrong with the scenario, for the model to mend. */
export function writeScenario(
  { name, steps: given }: Scenario,
  sources: Sources,
  prompt: string,
  tags: string[],
): WrittenTest {
  const [basePath = ""] = sources.spec?.basePaths ?? [];
  const steps = asMeant(given, basePath);
  const login = loginStep(sources);
  const logsInItself = steps.some(({ method, path }) => method === "POST" && path === sources.login?.operation.path);
  const hasToken = !logsInItself && (login || sources.variables.has(sources.token));
  const entries = steps.map((step) => {
    const path = routePathOf(step).replace(/\?.*/s, "");
    const operation = sources.operationAt(step.method, path);
    const route = `${step.method} ${path}`;
    return {
      route,
      operation,
      isTraced: operation || isKnown(step.method, path, sources),
      text: printStep(hasToken ? authorized(step, operation, sources.token) : step, operation),
    };
  });
  const needsToken = needsOf(parseHurl(entries.map(({ text }) => text).join(""))).has(sources.token);
  const untraced = entries.filter(({ isTraced }) => !isTraced).map(({ route }) => route);
  const called = entries.map(({ operation }) => operation);
  const subject = operationsFor(sources, prompt).find((it) => called.includes(it));
  const metadata = {
    source: "architect",
    tags: tags.join(","),
    operation_id: subject?.id,
    base_path: basePath,
    story_id: sources.stories.find(({ id }) => prompt.split(/[^\w-]+/).includes(id))?.id,
    derived: untraced.length > 0 && "prompt",
  };
  const title = name.replace(/[^\p{L}\p{N} ,.'/-]+/gu, " ").replace(/entroping/gi, "").trim() || "test";
  const comments = Object.entries(metadata).flatMap(([key, value]) => value ? `# entroping: ${key}=${value}\n` : []);
  const text = [
    `${comments.join("")}# ${title}\n`,
    ...needsToken && login ? [login] : [],
    ...entries.map(({ isTraced, text }) => (isTraced ? "" : "# Prompt-derived: no source has this request.\n") + text),
  ].join("\n");
  if (text.includes("[REDACTED")) {
    throw new ProblemError({ message: "a value is [REDACTED]", hint: "Use a {{variable}} for a secret." });
  }
  return { name: title, text, untraced, needs: checkModelHurl(text, sources, prompt) };
}

/** Has hurlfmt parse the text. */
export async function requireValid(hurl: HurlRunner, text: string): Promise<void> {
  const rejection = await firstRejected(hurl, [text]);
  if (rejection) throw new ProblemError({ message: `Hurl cannot parse "${rejection.source}": ${rejection.detail}` });
}

/**
 * Mends the slips that have only one reading: the spec's base path written out, `/notes/{id}` after an id was
 * captured or where a 404 is expected, an assert on a capture's name, and a capture that nothing uses, which could
 * only fail.
 */
function asMeant(steps: Step[], basePath: string): Step[] {
  const filled = steps.map((step, at) => {
    const earlier = steps.slice(0, at).flatMap(({ captures }) => captures);
    const path = step.path.replace(new RegExp(`^(?:{{base_url}})?${RegExp.escape(basePath)}(?=/)`), "").replace(
      /(?<!\{)\{(\w+)\}(?!\})/g,
      (whole, slot) => {
        const capture = earlier.findLast(({ name }) => name === slot) ??
          earlier.findLast(({ field }) => field.split(".").at(-1) === slot);
        return capture ? `{{${capture.name}}}` : step.status === 404 ? UNUSED_ID : whole;
      },
    );
    const asserts = step.asserts.map((it) => ({
      ...it,
      field: step.captures.find(({ name }) => name === it.field)?.field ?? it.field,
    }));
    return { ...step, path, asserts };
  });
  const used = new Set(JSON.stringify(filled).match(/(?<=\{\{ *)[\w-]+/g));
  return filled.map((step) => ({ ...step, captures: step.captures.filter(({ name }) => used.has(name)) }));
}

/** A step that expects to be let in, but sends no credential, has only forgotten the token. */
function authorized(step: Step, operation: Operation | undefined, token: string): Step {
  const needsBearer = operation && !isOpen(operation) && operation.security[0]?.some(({ kind }) => kind === "bearer");
  const hasCredential = step.headers.some(({ name }) => isCredentialName(name));
  if (!needsBearer || hasCredential || REFUSALS.includes(step.status)) return step;
  return { ...step, headers: [{ name: "Authorization", value: `Bearer {{${token}}}` }, ...step.headers] };
}

function isKnown(method: string, path: string, { traffic, graph, stories }: Sources): boolean {
  const segments = path.split("/");
  const fits = (template: string[]) =>
    template.length === segments.length && template.every((it, at) => it === "{id}" || it === segments[at]);
  return traffic.some((route) => route.method === method && fits(route.path.split("/"))) ||
    Boolean(graph && /graphql\/?$/i.test(path)) ||
    stories.some(({ text }) =>
      text.match(/\/[\w./{}-]*[\w}]/g)?.some((it) => fits(it.replace(/\{\w+\}/g, "{id}").split("/")))
    );
}

/** The spec's login, where the project has no token but does have all that the login takes. */
function loginStep({ login, token, variables }: Sources): string | undefined {
  const field = login?.token && jsonPathOf(login.token);
  if (!login || !field || variables.has(token)) return undefined;
  const { operation } = login;
  const { schema, type = "" } = requestMediaOf(operation) ?? {};
  const required = schema ? flatten(schema).required : [];
  if (required.length === 0 || !required.every((name) => variables.has(name))) return undefined;
  return printStep({
    method: "POST",
    path: operation.path,
    headers: type.includes("form") ? [{ name: "Content-Type", value: type }] : [],
    body: required.map((field) => ({ field, value: `{{${field}}}` })),
    status: Number(successOf(operation)?.status) || 200,
    captures: [{ name: token, field }],
    asserts: [],
  }, operation);
}
