// What the project knows about its API, read once.
import { assertsOf, capturedBy } from "../../hurl/syntax.ts";
import { Access } from "../../openapi/generate/access.ts";
import { parseSpec } from "../../openapi/load/load.ts";
import { loadSpec, SPEC_SIZE_LIMIT } from "../../openapi/project_spec.ts";
import { Routes } from "../../openapi/routes.ts";
import type { Operation, Spec } from "../../openapi/spec.ts";
import { decodeText, MEGABYTE, type ProjectFiles } from "../../platform/project_files.ts";
import { type Policy, policyOf } from "../../policy/load.ts";
import { type Problem, ProblemError } from "../../problems/problem.ts";
import { TESTS_FOLDER } from "../../project/layout.ts";
import type { FieldPath } from "../../project/yaml_file.ts";
import type { RunPorts } from "../../run/run.ts";
import { learnFromAssert } from "../../secrets/asserts.ts";
import type { Redactor } from "../../secrets/redactor.ts";
import { readStories } from "../../stories/stories.ts";
import { storiesFolder } from "../../stories/trace.ts";
import { discoverTests } from "../../suite/discover.ts";
import { loadTest, type TestFile } from "../../suite/test_file.ts";
import { knownSecrets } from "../secrets.ts";
import { recordedExamples, type RecordedRoute } from "./traffic.ts";

export interface Sources {
  policy: Policy;
  redactor: Redactor;
  /** What a test may use without capturing it: every environment's variables, and what the setup captures. */
  variables: Set<string>;
  /** Those that hold the address of a server. */
  origins: Set<string>;
  secrets: Set<string>;
  /** The variable for what a login gives. */
  token: string;
  spec?: Spec;
  operationAt(method: string, path: string): Operation | undefined;
  login?: Access["login"];
  graph?: string;
  stories: { id: string; text: string }[];
  dependencies: { name: string; spec: Spec }[];
  traffic: RecordedRoute[];
  tests: TestFile[];
  /** Sources that could not be read. */
  notices: Problem[];
}

/** `given` replaces the project's own spec. */
export async function readSources({ files, download, shell }: Omit<RunPorts, "hurl">, given?: Spec): Promise<Sources> {
  const policy = await policyOf({ files, download });
  const { sources: { spec: specPath, graph } = {}, dependencies } = policy.document;
  const { redactor, variables } = knownSecrets(files, policy, shell);
  const tests = discoverTests(files, [TESTS_FOLDER]).map((path) => loadTest(files, path));
  for (const assert of tests.flatMap(({ parsed }) => parsed?.entries.flatMap(assertsOf) ?? [])) {
    learnFromAssert(redactor, assert);
  }
  const captured = tests.filter(({ metadata }) => metadata.phase === "setup" && !metadata.values.has("data"))
    .flatMap(({ parsed }) => capturedBy(parsed?.entries));
  const names = [...new Set(["base_url", ...captured, ...variables.keys()])];
  const spec = given ?? (specPath ? loadSpec(files, policy) : undefined);
  const routes = spec && new Routes(spec);
  const notices: Problem[] = [];
  const optional = async <T>(field: FieldPath, read: () => T | Promise<T>) => {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      notices.push(
        policy.problemAt(field, `the model is not shown this: ${error.message}`, "Keep a copy in the project."),
      );
    }
  };
  const others = await Promise.all(
    dependencies.map(({ name, spec }, at) =>
      spec === undefined ? undefined : optional(
        ["dependencies", at, "spec"],
        async () => ({ name, spec: await dependencySpec(files, spec, download) }),
      )
    ),
  );
  return {
    policy,
    redactor,
    variables: new Set(names),
    origins: new Set(
      names.filter((name) => name === "base_url" || /^https?:\/\//i.test(variables.get(name)?.text ?? "")),
    ),
    secrets: new Set(names.filter((name) => {
      const { text = "", secret } = variables.get(name) ?? {};
      return secret || captured.includes(name) || redactor.isSecretName(name) || redactor.maskKnown(text) !== text;
    })),
    token: names.find((name) => /token$|^jwt$/i.test(name) && !/refresh|csrf/i.test(name)) ?? "token",
    spec,
    operationAt: (method, path) => routes?.findOrSpanning(method, path),
    login: spec && new Access(spec.operations, { nounOf: () => "" }).login,
    graph: graph && await optional(["sources", "graph"], () => files.read(files.relativize(graph), SPEC_SIZE_LIMIT)),
    stories: readStories(files, storiesFolder(files, policy)).flatMap((story) =>
      story.fault ? [] : { id: story.id, text: files.read(story.path, MEGABYTE) }
    ),
    dependencies: others.flatMap((it) => it ?? []),
    traffic: recordedExamples(files),
    tests,
    notices,
  };
}

async function dependencySpec(files: ProjectFiles, place: string, download: RunPorts["download"]): Promise<Spec> {
  if (!/^https?:\/\//i.test(place)) {
    return parseSpec(files.relativize(place), (path) => files.read(path, SPEC_SIZE_LIMIT));
  }
  const answer = URL.canParse(place) && await download(place, SPEC_SIZE_LIMIT);
  if (!answer || !("body" in answer)) throw new ProblemError({ message: "its address is no URL, or redirects" });
  return specFromText(new URL(place).pathname.replace(/.*\//, "") || "openapi", decodeText(answer.body, place));
}

/** For a spec that is one document, and refers to no other. */
export function specFromText(name: string, text: string): Spec {
  return parseSpec(name, (path) => {
    if (path === name) return text;
    throw new ProblemError({ message: `it refers to another file, ${path}` });
  });
}
