import { basename } from "node:path";
import * as prompts from "@clack/prompts";
import { paragraph, toned } from "../../core/document/blocks.ts";
import { visible } from "../../core/document/visible.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { DEFAULT_BASE_URL, type InitChoices, initProject } from "../../core/project/init.ts";
import { POLICY_FILE } from "../../core/project/layout.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";

export async function init(options: { minimal?: boolean; githubActions?: boolean }, host: Host): Promise<number> {
  const files = new ProjectFiles(host.root);
  const output = new Output(Deno.stdout, host.shell);
  const defaults: InitChoices = {
    project: visible(basename(host.root)).replace(/\s+/g, " ").trim() || "api",
    baseUrl: DEFAULT_BASE_URL,
    minimal: options.minimal ?? false,
    githubActions: options.githubActions ?? false,
  };
  const asks = output.live && Deno.stdin.isTerminal() && !defaults.minimal && !files.kindOf(POLICY_FILE);
  const choices = asks ? await ask(defaults) : defaults;
  if (!choices) return 130;

  const results = initProject(files, choices);
  const rows = results.map(({ path, created }) => ({
    cells: [created ? toned("good", "created") : toned("muted", "kept"), path],
  }));
  const next = choices.minimal ? "Add a .hurl file under tests/, then: " : "Start your API, then: ";
  output.print(
    { kind: "table", columns: ["", ""], rows },
    paragraph(),
    paragraph(next, toned("accent", "entroping run")),
  );
  return 0;
}

/** Nothing if the user cancels. */
async function ask(defaults: InitChoices): Promise<InitChoices | undefined> {
  const text = (message: string, fallback: string, validate?: (answer?: string) => string | undefined) =>
    prompts.text({ message, placeholder: fallback, defaultValue: fallback, validate });
  const cancelled = () => void prompts.cancel("Nothing was written.");

  prompts.intro("A new Entroping project");
  const project = await text("Project name", defaults.project);
  if (prompts.isCancel(project)) return cancelled();
  const baseUrl = await text("Where does the API run?", defaults.baseUrl, (answer) => {
    const isUsable = !answer || (/^https?:\/\/\S+$/.test(answer.trim()) && URL.canParse(answer));
    return isUsable ? undefined : "Give a URL that starts with http:// or https://.";
  });
  if (prompts.isCancel(baseUrl)) return cancelled();
  const githubActions = defaults.githubActions ||
    await prompts.confirm({ message: "Add a GitHub Actions workflow?", initialValue: false });
  if (prompts.isCancel(githubActions)) return cancelled();
  prompts.outro("Writing the project");
  return {
    ...defaults,
    project: project.trim() || defaults.project,
    baseUrl: baseUrl.trim().replace(/\/+$/, ""),
    githubActions,
  };
}
