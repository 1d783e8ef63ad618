// Finds out what the API offers, without a model.
import { type Operation, routeOf, type Spec } from "../../openapi/spec.ts";
import { type Problem, ProblemError } from "../../problems/problem.ts";
import { generatedBaseUrl } from "../../suite/base_url.ts";
import { type Sources, specFromText } from "../grounding/sources.ts";
import type { Discovery } from "./exploration.ts";
import type { Sender } from "./sender.ts";
import type { Target } from "./target.ts";

const USUAL_PATHS = [
  "/openapi.json",
  "/openapi.yaml",
  "/swagger.json",
  "/v3/api-docs",
  "/swagger/v1/swagger.json",
  "/api-docs",
  "/api/openapi.json",
  "/api/schema/",
];
const LOOKS_LIKE_SPEC = /(?:^|")(?:openapi|swagger)["']?\s*:\s*["']?[23]/m;
const ROUTE = /\b(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)[ \t]+`?(\/(?:[\w{:][\w./{}:~-]*)?)/gi;
const MOST_PROBES = 20;

export interface Discovered {
  discovery: Discovery;
  spec?: Spec;
  /** Why there is no spec. */
  problem?: Problem;
}

/** An OpenAPI document, or any text that names routes such as `GET /products/{id}`. */
export function specOfText(text: string): Spec {
  if (LOOKS_LIKE_SPEC.test(text)) return specFromText("--spec-text", text);
  const paths: Record<string, Record<string, object>> = {};
  for (const [, method = "", written = ""] of text.matchAll(ROUTE)) {
    const path = written.replace(/[.:]+$/, "").replace(/\/:(\w+)/g, "/{$1}");
    const parameters = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({ name, in: "path", required: true }));
    (paths[path] ??= {})[method.toLowerCase()] = { parameters, responses: {} };
  }
  if (Object.keys(paths).length === 0) {
    throw new ProblemError({ message: "--spec-text names no route", hint: 'Write each as "GET /products/{id}".' });
  }
  return specFromText("--spec-text", JSON.stringify({ openapi: "3.1.0", info: { title: "", version: "" }, paths }));
}

/** What stands between the target and the spec's paths, as for a generated test. */
function basePathOf({ basePaths: [base = ""] }: Spec, { url, variables }: Target): string {
  const values = new Map([["source", "openapi"], ["base_path", base]]);
  return generatedBaseUrl({ values }, variables)?.slice(url.length) ?? "";
}

/** The policy's spec, else the API's own, else the `described` one. It leaves `reserve` requests unspent. */
export async function discover(
  { spec, policy }: Sources,
  described: Spec | undefined,
  target: Target,
  sender: Sender,
  reserve: number,
  notify: (problem: Problem) => void,
): Promise<Discovered> {
  const found = (spec: Spec, source: Discovery["source"], place?: string) => ({
    spec,
    discovery: { source, place, operations: spec.operations.map((it) => ({ route: routeOf(it) })) },
  });
  const none = (message: string, hint?: string): Discovered => ({
    discovery: { source: "none", operations: [] },
    problem: { message, hint },
  });
  if (spec) return found(spec, "policy", policy.document.sources?.spec);

  const statuses = new Set<number>();
  // The user's own routes are owed their probes.
  const kept = described ? reserve + Math.min(described.operations.length, MOST_PROBES) : 0;
  for (const path of USUAL_PATHS) {
    if (sender.left <= kept) break;
    const { status, raw = "", result } = await sender.probe(path);
    if (status === undefined) {
      const [failure] = result?.failures ?? [];
      return none(`${target.url} gave no answer${failure?.detail ? `: ${failure.detail}` : ""}`, failure?.hint);
    }
    statuses.add(status);
    if (status !== 200 || !LOOKS_LIKE_SPEC.test(raw)) continue;
    try {
      return found(specFromText("openapi", raw), "api", path);
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      notify({ message: `the spec at ${path} cannot be used: ${error.problems[0]?.message}` });
    }
  }
  if (!described) {
    return none(
      `no spec was found: ${sender.left > 0 ? "the usual paths" : "the paths within the budget"} answered ${
        [...statuses].join(", ")
      }`,
      'Set sources.spec in the policy, or name the routes: --spec-text "GET /products, GET /products/{id}"',
    );
  }
  const probes = new Map<Operation, Discovery["operations"][number]["probe"]>();
  for (const operation of described.operations.filter(({ method }) => method === "GET").slice(0, MOST_PROBES)) {
    if (sender.left <= reserve) break;
    const path = operation.path.replace(/\{[^{}]*\}/g, "1");
    const { status = 0 } = await sender.probe(encodeURI(basePathOf(described, target) + path));
    // A 404 for a guessed id, or a demand to log in, says nothing of the route.
    if (status === 404 && path === operation.path) probes.set(operation, "refuted");
    else if ((status >= 200 && status < 300) || status === 400 || status === 422) probes.set(operation, "confirmed");
  }
  const operations = described.operations.map((it) => ({ route: routeOf(it), probe: probes.get(it) ?? "unconfirmed" }));
  const standing = described.operations.filter((it) => probes.get(it) !== "refuted");
  const discovery = { source: "spec-text" as const, operations };
  if (standing.length > 0) return { discovery, spec: { ...described, operations: standing } };
  return {
    discovery,
    problem: { message: "every route of --spec-text got a 404", hint: "Check the path of --target." },
  };
}
