import { type ExploreRequest, hasFailed } from "../../core/architect/explore/exploration.ts";
import { eventBlocks } from "../../core/architect/explore/exploration_document.ts";
import { explore } from "../../core/architect/explore/explore.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";
import { withProgress } from "../reporters/progress.ts";

const CANCELLED_EXIT_CODE = 130;

export async function run(
  options: ExploreRequest,
  host: Host,
): Promise<number> {
  const files = new ProjectFiles(host.root);
  const output = new Output(Deno.stdout, host.shell);
  const context = options.context && files.relativize(options.context, host.cwd);
  // After a cancel, the teardown still runs and the report is still written.
  host.lingerWhen(() => true);
  const exploration = await withProgress(
    host,
    (onProgress, clear) =>
      explore({ ...options, context }, { ...host, files, onProgress }, (event) => {
        clear();
        output.print(...eventBlocks(event));
      }),
  );
  return exploration.ending === "cancelled" ? CANCELLED_EXIT_CODE : Number(hasFailed(exploration));
}
