import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { policyJsonSchema } from "../policy/json_schema.ts";
import { ENVS_FOLDER, POLICY_FILE, POLICY_SCHEMA, PRIVATE_FOLDERS, REPORTS_FOLDER, TESTS_FOLDER } from "./layout.ts";
import sampleTest from "./templates/health.hurl" with { type: "text" };
import policy from "./templates/policy.yaml.txt" with { type: "text" };
import workflow from "./templates/workflow.yml" with { type: "text" };

export const DEFAULT_BASE_URL = "http://localhost:8080";

export interface InitChoices {
  project: string;
  baseUrl: string;
  minimal: boolean;
  githubActions: boolean;
}

/** Creates whichever of a project's first files are missing, all or none, and says what became of each. */
export function initProject(files: ProjectFiles, choices: InitChoices): { path: string; created: boolean }[] {
  const values: Record<string, string> = { "%PROJECT%": choices.project, "%BASE_URL%": choices.baseUrl };
  const wanted: [string, string][] = [
    [POLICY_FILE, policy.replace(/%\w+%/g, (slot) => JSON.stringify(values[slot]))],
    [POLICY_SCHEMA, policyJsonSchema()],
    [`${ENVS_FOLDER}/.gitignore`, PRIVATE_FOLDERS.get(ENVS_FOLDER) ?? ""],
  ];
  // A project that already has tests does not need one more, which would call a path that its API may lack.
  if (files.list(TESTS_FOLDER).length === 0) {
    wanted.push(choices.minimal ? [`${TESTS_FOLDER}/.gitkeep`, ""] : [`${TESTS_FOLDER}/health.hurl`, sampleTest]);
  }
  if (!choices.minimal) {
    const example =
      `# Copy to local.env, which git ignores, then: entroping run --env local\nbase_url=${choices.baseUrl}\n`;
    wanted.push([`${ENVS_FOLDER}/local.env.example`, example], [".gitignore", `/${REPORTS_FOLDER}/\n`]);
  }
  if (!choices.minimal && !/^\/?reports\b/m.test(files.readIfPresent(".gitignore", MEGABYTE) ?? "reports")) {
    if (!files.kindOf(REPORTS_FOLDER)) wanted.push([`${REPORTS_FOLDER}/.gitignore`, "*\n"]);
  }
  if (choices.githubActions) wanted.push([".github/workflows/entroping.yml", workflow]);

  const missing = wanted.filter(([path]) => !files.kindOf(path));
  files.write(missing);
  return wanted.map((file) => ({ path: file[0], created: missing.includes(file) }));
}
