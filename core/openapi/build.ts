// From the spec to changes in the project: planned and validated first, and written only when asked.
import { firstRejected } from "../hurl/validity.ts";
import { policyOf } from "../policy/load.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { type Change, changeFor, checksumsIn, sourceOf } from "../project/generated.ts";
import { ENV_EXAMPLE, GENERATED_FOLDER } from "../project/layout.ts";
import { hurlProgramOf } from "../run/connection.ts";
import type { RunPorts } from "../run/run.ts";
import { discoverTests } from "../suite/discover.ts";
import { TEST_SIZE_LIMIT } from "../suite/test_file.ts";
import { type Gap, type GeneratedTest, generateSuite, slugOf } from "./generate/suite.ts";
import { loadSpec, loadSpecAt, policyAt } from "./project_spec.ts";
import type { Spec } from "./spec.ts";

export interface BuildRequest {
  changedFrom?: string;
  tags?: string[];
}

export interface BuildPlan {
  spec: string;
  operations: number;
  tests: number;
  changes: Change[];
  /** Files in the place of generated ones that have no checksum, and so are the user's. */
  owned: string[];
  gaps: Gap[];
  warnings: Problem[];
  /** Those that the tests use and that the policy's defaults do not set. */
  variables: string[];
}

export interface BuildProgress {
  stage: string;
  done: number;
  total: number;
}

export async function planBuild(
  request: BuildRequest,
  ports: RunPorts,
  onProgress?: (progress: BuildProgress) => void,
): Promise<BuildPlan> {
  const { files, shell } = ports;
  const { changedFrom, tags = [] } = request;
  const policy = await policyOf(ports);
  const hurl = ports.hurl(hurlProgramOf(files, policy));
  onProgress?.({ stage: "Reading the spec", done: 0, total: 0 });
  const spec = loadSpec(files, policy);
  const { tests, gaps, warnings, errors } = generateSuite(
    spec,
    policy,
    tags,
    (done, total) => onProgress?.({ stage: "Generating", done, total }),
  );
  if (errors.length > 0) throw new ProblemError(errors);
  const document = changedFrom === undefined ? undefined : policyAt(files, changedFrom, shell);
  const earlier = changedFrom !== undefined && document
    ? generateSuite(loadSpecAt(files, policy, changedFrom, shell), { ...policy, document }, tags).tests
    : [];
  const asBefore = new Map(earlier.map(({ path, text }) => [path, text]));
  const due = tests.filter(({ path, text }) => asBefore.get(path) !== text);
  onProgress?.({ stage: "Validating with hurlfmt", done: 0, total: 0 });
  const validation = firstRejected(hurl, due.map(({ text }) => text));
  validation.catch(() => {});

  const present = new Set(discoverTests(files, [GENERATED_FOLDER]));
  const setup = tests.find(({ text }) => text.includes("# entroping: phase=setup"))?.text ?? "";
  const needs = [...new Set(tests.flatMap(({ needs }) => needs))].filter((name) => !setup.includes(`\n${name}: `));
  const changes = due.flatMap((test) => changeFor(files, test, present.has(test.path)));
  if (tests.length > 0) {
    const example = { path: ENV_EXAMPLE, text: envExample(spec, needs) };
    changes.push(...changeFor(files, example));
  }
  const owned = new Set(changes.filter(({ kind, before = "" }) => kind === "edited" && !checksumsIn(before).recorded));
  for (const path of present.difference(new Set(tests.map(({ path }) => path)))) {
    const before = files.read(path, TEST_SIZE_LIMIT);
    const { recorded, actual } = checksumsIn(before);
    if (!recorded || sourceOf(before) !== "openapi") continue;
    const id = /^# entroping: operation_id=(.*)/m.exec(before)?.[1];
    if (isGeneratedName(path, id)) {
      changes.push({ path, kind: "obsolete", before, isStale: recorded === actual, fixtures: [] });
    }
    const skip = gaps.find(({ operationId, cause }) => operationId === id && cause === "skipped");
    if (!skip) continue;
    const message = `this test still calls ${skip.route}, which openapi.skip lists`;
    warnings.push({ file: path, message, hint: "Delete it, or every run will send that request." });
  }
  const rejection = await validation;
  if (rejection) throw invalid(due[rejection.at], rejection.detail);
  const variables = needs.filter((name) => !Object.hasOwn(policy.document.settings.env_defaults, name));
  return {
    spec: spec.files[0] ?? "",
    operations: spec.operations.length,
    tests: tests.length,
    changes: changes.filter((change) => !owned.has(change)),
    owned: [...owned].map(({ path }) => path),
    gaps,
    warnings,
    variables,
  };
}

/** Under another name than its operation gives, a file is a copy that the user has made. */
function isGeneratedName(path: string, operationId = ""): boolean {
  const name = path.slice(GENERATED_FOLDER.length + 1, -".hurl".length);
  const [, refusal] = /^(?:negative|security)\/(.*)/.exec(name) ?? [];
  const slug = slugOf(operationId);
  if (refusal) return refusal.startsWith(`${slug}_`);
  return [slug, "setup", "teardown"].some((stem) => stem === name || stem === name.replace(/_\d+$/, ""));
}

/** The spec's own server may be production, so only one on this machine is offered. */
function envExample({ server, basePaths: [basePath = ""] }: Spec, needs: string[]): string {
  const origin = /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?=\/|$)/.exec(server)?.[0] ??
    "http://localhost:8080";
  return [
    "# What the generated tests need. Copy to local.env, which git ignores, then: entroping run --env local",
    `base_url=${origin}${encodeURI(basePath.toWellFormed()).replaceAll("%25", "%")}`,
    ...needs.filter((name) => name !== "base_url").sort().map((name) => `${name}=`),
    "",
  ].join("\n");
}

function invalid(test: GeneratedTest | undefined, detail: string): ProblemError {
  return new ProblemError({
    message: `hurlfmt rejects the test for ${test?.operationId ?? "the setup"}, so nothing was written: ${detail}`,
    hint: "This is a fault in Entroping. Until it is mended, list that operation under openapi.skip.",
  });
}
