import { paragraph, toned } from "../../core/document/blocks.ts";
import { readNamed } from "../../core/platform/named_files.ts";
import { MEGABYTE, ProjectFiles } from "../../core/platform/project_files.ts";
import { captureFigures } from "../../core/traffic/capture_document.ts";
import { importHar } from "../../core/traffic/har.ts";
import type { ScopeRequest } from "../../core/traffic/scope.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";

const HAR_SIZE_LIMIT = 256 * MEGABYTE;

export async function har(file: string, options: ScopeRequest & { session?: string }, host: Host): Promise<number> {
  const source = readNamed(file, host.cwd, HAR_SIZE_LIMIT);
  const { session, ...counts } = await importHar(source, file, options, {
    ...host,
    files: new ProjectFiles(host.root),
  });
  new Output(Deno.stdout, host.shell).print(
    paragraph({ text: file, strong: true }, toned("muted", ` · session ${session}`)),
    captureFigures(counts),
    paragraph(toned("muted", "The file itself still holds its secrets. Next: entroping freeze --name NAME")),
  );
  return 0;
}
