import picomatch from "picomatch";
import * as z from "zod/mini";
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { ProblemError } from "../problems/problem.ts";
import { suggestAmong } from "../problems/suggest.ts";
import { REPORT_FORMATS, SUITES_FOLDER, TESTS_FOLDER } from "../project/layout.ts";
import { flag, oneOf, parseYamlFile, text } from "../project/yaml_file.ts";
import { discoverTests, isHurlPath } from "./discover.ts";
import { globMatcher } from "./glob.ts";
import { SAFETY_LABELS } from "./safety.ts";

const manifestSchema = z.strictObject({
  version: z.optional(z.literal("entroping.suite.v1")),
  name: z.optional(text),
  description: z.optional(text),
  env: z.optional(text),
  tags: z.prefault(z.array(text), []),
  paths: z.prefault(z.array(text), []),
  reports: z.prefault(z.array(oneOf(REPORT_FORMATS)), []),
  parallel: z.prefault(flag, false),
  fail_fast: z.prefault(flag, false),
  drift_check: z.prefault(flag, false),
  protected: z.prefault(flag, false),
  safety: z.optional(oneOf(SAFETY_LABELS)),
});

export type Suite = z.output<typeof manifestSchema> & { file: string; tests: string[] };

export type SuiteOutline = { name: string } & Partial<Pick<Suite, "env" | "protected">>;

export function suiteNames(files: ProjectFiles): string[] {
  return [...suiteFiles(files).keys()];
}

/** Where each suite would run. One that cannot be read is listed by its name, and says why when it is run. */
export function suiteOutlines(files: ProjectFiles): SuiteOutline[] {
  return [...suiteFiles(files)].sort().map(([name, file]) => {
    try {
      const { value } = parseYamlFile(files.read(file, MEGABYTE), file, manifestSchema);
      return { name, env: value.env, protected: value.protected };
    } catch {
      return { name };
    }
  });
}

function suiteFiles(files: ProjectFiles): Map<string, string> {
  const manifests = files.list(SUITES_FOLDER).filter(({ name }) => /\.ya?ml$/.test(name)).reverse();
  return new Map(manifests.map(({ name }) => [name.replace(/\.ya?ml$/, ""), `${SUITES_FOLDER}/${name}`]));
}

/** The manifest, with the tests that its paths match. */
export function loadSuite(files: ProjectFiles, name: string): Suite {
  const known = suiteFiles(files);
  const file = known.get(name);
  if (!file) {
    const message = `there is no suite "${name}": ${SUITES_FOLDER}/${name}.yaml does not exist`;
    throw new ProblemError({ message, hint: suggestAmong(name, known.keys()) ?? "Create it, or select with --tag." });
  }
  const source = files.read(file, MEGABYTE);
  // A file that has lost its content would select every test.
  if (!source.trim()) {
    throw new ProblemError({ file, message: "the suite is empty", hint: `Write at least: name: ${name}` });
  }
  const { value, problemAt } = parseYamlFile(source, file, manifestSchema);
  if (value.name !== undefined && value.name !== name) {
    throw new ProblemError(problemAt(["name"], `must be "${name}", like the file`, "Rename one, or drop this field."));
  }
  const matched = value.paths.flatMap((written, at) => {
    const pattern = written.replaceAll("\\", "/").replace(/^\.\/|\/+$/g, "");
    if (/^\/|^\w:|(?:^|\/)\.\.(?:\/|$)/.test(pattern)) {
      throw new ProblemError(problemAt(["paths", at], "must stay inside the project", 'Drop the leading "/" or "..".'));
    }
    let tests;
    try {
      tests = matchTests(files, pattern);
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      throw new ProblemError(problemAt(["paths", at], error.message, error.problems[0]?.hint));
    }
    if (tests.length > 0) return tests;
    throw new ProblemError(problemAt(["paths", at], "matches no Hurl file", "Paths start at the project root."));
  });
  const tests = value.paths.length > 0 ? [...new Set(matched)].sort() : discoverTests(files, [TESTS_FOLDER]);
  return { ...value, file, tests };
}

function matchTests(files: ProjectFiles, pattern: string): string[] {
  const kind = files.kindOf(pattern);
  if (kind) return kind === "folder" || isHurlPath(pattern) ? discoverTests(files, [files.relativize(pattern)]) : [];
  const matchers = [globMatcher(pattern), globMatcher(`${pattern}/**`)];
  return discoverTests(files, [picomatch.scan(pattern).base]).filter((path) => matchers.some((fits) => fits(path)));
}
