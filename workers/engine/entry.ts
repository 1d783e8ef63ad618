import { LiveProject } from "../../core/live/live_project.ts";
import type { ProjectUpdate } from "../../core/live/updates.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { runAsService } from "../host.ts";
import { stepBack } from "../priority.ts";
import type { Engine } from "./api.ts";

runAsService((host): Engine => {
  let listener: ((update: ProjectUpdate) => void) | undefined;
  let cancellation = new AbortController();
  const project = new LiveProject(
    () => ({ ...host, files: new ProjectFiles(host.root) }),
    (update) => listener?.(update),
  );
  return {
    follow(onUpdate) {
      listener = onUpdate;
      return project.follow(host.signal);
    },
    async run(request) {
      const { signal } = cancellation = new AbortController();
      await stepBack();
      await project.run(request, signal);
    },
    cancel: () => Promise.resolve(cancellation.abort()),
  };
});
