import { LiveProject } from "../../core/live/live_project.ts";
import type { ProjectUpdate } from "../../core/live/updates.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { runAsService } from "../host.ts";
import { stepBack } from "../priority.ts";
import type { Engine } from "./api.ts";

runAsService((host): Engine => {
  let listener: ((update: ProjectUpdate) => void) | undefined;
  let cancellation = new AbortController();
  const ports = () => ({ ...host, cwd: host.root, files: new ProjectFiles(host.root) });
  const project = new LiveProject(ports, (update) => listener?.(update));
  const architect = lazily(async () =>
    new (await import("../../core/live/architect.ts")).LiveArchitect(ports, (paths) => project.watchSpec(paths))
  );
  const traffic = lazily(async () => new (await import("../../core/live/traffic.ts")).LiveTraffic(ports));
  const reports = () => import("../../core/live/reports.ts");
  let architectWork = new AbortController();
  let recording = new AbortController();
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
    async propose(request, onProgress) {
      const { signal } = architectWork = new AbortController();
      return (await architect()).propose(request, onProgress, signal);
    },
    async explore(request, tell) {
      const { signal } = architectWork = new AbortController();
      await (await architect()).explore(request, tell, signal);
    },
    stopArchitect: () => Promise.resolve(architectWork.abort()),
    accept: async (paths) => (await architect()).accept(paths),
    async capture(request, onEvent) {
      const { signal } = recording = new AbortController();
      const { capture } = await import("../../core/traffic/capture.ts");
      await stepBack();
      return capture(
        request,
        ports(),
        (event) => onEvent(event.kind === "traffic" ? { ...event, rows: [] } : event),
        signal,
      );
    },
    stopCapture: () => Promise.resolve(recording.abort()),
    lookAtTraffic: async (query) => (await traffic()).look(query),
    previewFreeze: async (request) => (await traffic()).preview(request),
    writeFreeze: async () => (await traffic()).write(),
    saveFixtures: async (request) =>
      (await import("../../core/policy/fixtures/record.ts")).recordFixtures(request, ports()),
    listReports: async () => (await reports()).listReports(),
    showReport: async (name) => (await reports()).showReport(name, ports()),
    saveReport: async (name, options) => (await reports()).saveReport(name, options, ports()),
    lookAtDrift: async () => (await reports()).lookAtDrift(ports().files),
    promoteDrift: async (runId) => (await reports()).promoteDrift(ports().files, runId),
    evidence: async (request) => (await import("../../core/evidence/evidence.ts")).evidenceMap(request, ports()),
  };
});

/** Studio's first frame waits for none of the code behind its other panes. */
function lazily<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => loading ??= load();
}
