import { paragraph } from "../../core/document/blocks.ts";
import { counted } from "../../core/document/wording.ts";
import { promoteBaselines, type PromotionRequest } from "../../core/drift/baselines.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";

export function promote({ candidate, output, dependencies }: PromotionRequest, host: Host): number {
  const files = new ProjectFiles(host.root);
  const inProject = (path?: string) => path && files.relativize(path, host.cwd);
  const promoted = promoteBaselines(files, {
    candidate: inProject(candidate),
    output: inProject(output),
    dependencies,
  });
  new Output(Deno.stdout, host.shell).print(
    ...promoted.map(({ path, count, of }) => paragraph(`Wrote ${path}, with ${counted(count, of)}.`)),
    paragraph('Commit it, and check against it with "entroping run --drift-check".'),
  );
  return 0;
}
