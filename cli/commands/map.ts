import { paragraph } from "../../core/document/blocks.ts";
import { renderMarkdown } from "../../core/document/markdown.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { requireProject } from "../../core/policy/load.ts";
import { APPROVALS_FOLDER, REPORTS_FOLDER } from "../../core/project/layout.ts";
import { dotOf, mapDocument, mapOf, mermaidOf } from "../../core/traffic/map.ts";
import { openTraffic, selectTraffic, type TrafficRequest } from "../../core/traffic/selection.ts";
import { Approval } from "../../core/traffic/summaries.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";

const PICTURE = `${REPORTS_FOLDER}/dependency-map.png`;

export async function map(
  options: TrafficRequest & { export?: "mermaid" | "dot" | "md" | "png" },
  host: Host,
): Promise<number> {
  const files = new ProjectFiles(host.root);
  const output = new Output(Deno.stdout, host.shell);
  requireProject(files);
  using store = openTraffic(files);
  const selected = selectTraffic(store, options, "all");
  const hosts = mapOf(selected);
  if (options.export === undefined) output.print(...mapDocument(hosts));
  else if (options.export === "mermaid") output.write(mermaidOf(hosts));
  else if (options.export === "dot") output.write(dotOf(hosts));
  else if (options.export === "md") {
    output.write(`${renderMarkdown("Dependency map", mapDocument(hosts))}\n\`\`\`mermaid\n${mermaidOf(hosts)}\`\`\`\n`);
  } else {
    const picture = await (await import("../../core/traffic/picture.ts")).pngOf(dotOf(hosts));
    const approval = new Approval("dependency-map", selected.map(({ session }) => session.name).join(","));
    for (const exchange of store.exchanges(selected.flatMap(({ rows }) => rows.map(({ id }) => id)))) {
      approval.add(exchange);
    }
    files.write([[PICTURE, picture], [
      `${APPROVALS_FOLDER}/dependency-map-png.json`,
      approval.render("dependency_map", [[PICTURE, picture]]),
    ]]);
    output.print(paragraph(`Wrote ${PICTURE}`));
  }
  return 0;
}
