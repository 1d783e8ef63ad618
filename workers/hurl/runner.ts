import { type Batch, type BatchEnd, type FileEnd, type HurlRunner, REPLAY_URL } from "../../core/hurl/runner.ts";
import { attempt } from "../../core/platform/os_error.ts";
import { reportFolder, storedBodies } from "./bodies.ts";
import { tlsOptions, withProxy } from "./connection.ts";
import { copyPath, type Lane, runLane } from "./lane.ts";
import { Processes } from "./processes.ts";
import { startReplayServer } from "./replay_server.ts";

const REPLAY_BACKSTOP_MS = 60_000;
/** Starting past every entry makes Hurl parse a file and send nothing. */
const PARSE_ONLY = ["--from-entry", "4000000000"];

/** `environment` is all that Hurl gets of the user's. */
export function createHurlRunner(
  scratch: string,
  environment: Record<string, string>,
  programs: { hurl: string; hurlfmt: string },
): HurlRunner {
  const processes = new Processes();
  // Hurl 8 reads options from a file under this folder, and some of them would change what it prints or sends.
  const env = { ...environment, XDG_CONFIG_HOME: scratch };
  const versions = new Map<string, Promise<string | undefined>>();
  let folders = 0;

  const write = (folder: string, files: [path: string, text: string][]) =>
    attempt("write to", "the temporary folder", () => {
      Deno.mkdirSync(folder, { recursive: true });
      for (const [path, text] of files) Deno.writeTextFileSync(path, text);
    });
  const stage = (name: string, files: [position: number, text: string][]) => {
    const folder = `${scratch}/${name}`;
    return Promise.resolve(write(folder, files.map(([position, text]) => [copyPath(folder, position), text])));
  };
  const newFolderWith = (variables: string) => {
    const name = String(folders++);
    const path = `${scratch}/${name}`;
    write(path, [[`${path}/variables`, variables]]);
    return { name, path, options: ["--variables-file", `${path}/variables`] };
  };

  const run = async (batch: Batch, onEnds: (ends: FileEnd[]) => void): Promise<BatchEnd> => {
    const { cwd, fileRoot, timeoutMs, keepBodies } = batch;
    const { epoch } = processes;
    const own = newFolderWith(batch.variables);
    const options = [...own.options, "--max-time", `${timeoutMs}ms`, ...tlsOptions(batch.connection)];
    if (fileRoot !== undefined) options.push(`--file-root=${fileRoot}`);
    if (batch.fromEntry) options.push("--from-entry", String(batch.fromEntry), "--continue-on-error");
    if (batch.followRedirects) options.push("--location");
    const lane: Lane = {
      processes,
      folder: `${scratch}/${batch.folder}`,
      program: programs.hurl,
      cwd,
      isShielded: batch.isShielded,
      env: withProxy(env, batch.connection),
      args: (first) => keepBodies ? [...options, "--report-json", reportFolder(own.path, first)] : options,
      // --max-time is per request, so a file that hangs ends by itself within twice its timeout. Waiting that
      // long is worth it only when killing Hurl would lose the bodies of the files before.
      backstopMs: (finished) => timeoutMs + (keepBodies && finished > 0 ? timeoutMs : Math.round(timeoutMs / 4)) + 500,
      onEnds,
    };

    let { positions } = batch;
    if (keepBodies && positions.length > 1 && batch.doubtful.length > 0) {
      // A syntax error ends the process, and the bodies of the files before it would go with it.
      const rejected = new Set<number>();
      const reject = (ends: FileEnd[]) => {
        const errors = ends.filter(({ kind }) => kind === "syntax");
        for (const { position } of errors) rejected.add(position);
        if (errors.length > 0) onEnds(errors);
      };
      const { interrupted } = await runLane({ ...lane, args: () => PARSE_ONLY, onEnds: reject }, batch.doubtful);
      if (interrupted || processes.epoch !== epoch) return { folder: own.name, interrupted, bodies: new Map() };
      positions = positions.filter((position) => !rejected.has(position));
    }
    const { legs, interrupted } = await runLane(lane, positions);
    return { folder: own.name, interrupted, bodies: await storedBodies(own.path, keepBodies ? legs : []) };
  };

  const release = (name: string) => Deno.remove(`${scratch}/${name}`, { recursive: true });

  return {
    stage,
    run,
    release,
    async version(program) {
      const version = versions.get(program) ?? processes.version(programs[program], env);
      versions.set(program, version);
      // A program that is missing now may be installed by the next time.
      if (await version === undefined) versions.delete(program);
      return version;
    },
    stop: () => processes.stop(),
    readBody: (path, limitBytes) =>
      Promise.resolve(Deno.statSync(path).size > limitBytes ? undefined : Deno.readFileSync(path)),
    async validate(text) {
      const name = String(folders++);
      await stage(name, [[0, text]]);
      const args = ["--no-color", "--out", "json", copyPath(`${scratch}/${name}`, 0)];
      const { success, stderr } = await processes.start(programs.hurlfmt, args, env).output();
      await release(name);
      return success ? undefined : new TextDecoder().decode(stderr);
    },
    async replay(files, playbacks) {
      using server = startReplayServer(playbacks);
      const own = newFolderWith(`${REPLAY_URL}=${server.url}\n`);
      await stage(own.name, [...files.entries()]);
      const ends: FileEnd[] = [];
      await runLane({
        processes,
        program: programs.hurl,
        folder: own.path,
        env,
        args: () => [...own.options, "--continue-on-error", "--noproxy", "*"],
        backstopMs: () => REPLAY_BACKSTOP_MS,
        onEnds: (more) => ends.push(...more),
      }, [...files.keys()]);
      await release(own.name);
      return ends;
    },
  };
}
