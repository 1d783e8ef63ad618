import type { LiveArchitect } from "../../core/live/architect.ts";
import { LiveProject } from "../../core/live/live_project.ts";
import type { ProjectUpdate } from "../../core/live/updates.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { runAsService } from "../host.ts";
import { stepBack } from "../priority.ts";
import type { Engine } from "./api.ts";

runAsService((host): Engine => {
  let listener: ((update: ProjectUpdate) => void) | undefined;
  let cancellation = new AbortController();
  const ports = () => ({ ...host, files: new ProjectFiles(host.root) });
  const project = new LiveProject(ports, (update) => listener?.(update));
  let loading: Promise<LiveArchitect> | undefined;
  const architect = () =>
    loading ??= import("../../core/live/architect.ts")
      .then(({ LiveArchitect }) => new LiveArchitect(ports, (paths) => project.watchSpec(paths)));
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
    audit: async () => (await architect()).audit(),
    propose: async (onProgress) => (await architect()).propose(onProgress),
    accept: async (paths) => (await architect()).accept(paths),
  };
});
