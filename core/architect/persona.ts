import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { ProblemError } from "../problems/problem.ts";
import type { Role } from "../project/layout.ts";
import { TOKEN_SHAPES } from "../secrets/shapes.ts";
import auditor from "./personas/auditor.md" with { type: "text" };
import breaker from "./personas/breaker.md" with { type: "text" };
import builder from "./personas/builder.md" with { type: "text" };

export const BUILT_IN_PERSONAS: Record<Role, string> = { auditor, breaker, builder };

/** The project path of an agent's `source`. */
export function personaPath(files: ProjectFiles, source: string): string {
  const refuse = (message: string, hint: string) => new ProblemError({ file: source, message, hint });
  if (/^(?:[/\\]|\w+:)/.test(source)) {
    throw refuse("a persona must be in the project", "Give its path from the project root.");
  }
  if (!/\.md$/i.test(source)) throw refuse("a persona must be a Markdown file", "Give it the ending .md.");
  const path = files.relativize(source.replaceAll("\\", "/"));
  // A link could lead to an environment file, which would then go to the model.
  if (files.realPath(path) !== path) throw refuse("a persona must not be a link", "Replace it with a real file.");
  return path;
}

export function readPersona(files: ProjectFiles, source: string): string {
  const file = personaPath(files, source);
  const refuse = (message: string, hint: string) => new ProblemError({ file, message, hint });
  const persona = files.readIfPresent(file, MEGABYTE);
  if (persona === undefined) {
    throw refuse("the persona does not exist", 'Write it, or have "entroping config set" do so.');
  }
  if (/[^\P{Cc}\t\r\n]/u.test(persona)) throw refuse("the persona holds control characters", "Remove them.");
  if (persona.search(TOKEN_SHAPES) !== -1) throw refuse("the persona holds what looks like a credential", "Remove it.");
  return persona.replaceAll("\r\n", "\n");
}
