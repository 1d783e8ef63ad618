import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import manifest from "../../deno.json" with { type: "json" };
import { filesUnder, SOURCE_ROOT, writeFiles } from "./files.ts";

const PERMISSIONS = manifest.tasks.entroping.command.match(/--(?:allow|no)-\S+/g);

/** The command that runs a main module from source, with the flags that the tasks give it. */
export function fromSource(main = "main.ts") {
  return [Deno.execPath(), "run", "--quiet", ...PERMISSIONS, `${SOURCE_ROOT}/${main}`];
}

export function cleanEnvironment() {
  const isOurs = (name) => /^(?:HURL_|NO_COLOR$|FORCE_COLOR$|CI$|INIT_CWD$)|_proxy$/i.test(name);
  return Object.fromEntries(Object.entries(Deno.env.toObject()).filter(([name]) => !isOurs(name)));
}

export function isInstalled(program) {
  return Deno.env.get("PATH").split(":").some((folder) => existsSync(`${folder}/${program}`));
}

export function pythonHas(module) {
  return isInstalled("python3") &&
    new Deno.Command("python3", { args: ["-c", `import ${module}`] }).outputSync().success;
}

/** Whether a command can be given mounts that only it sees. */
export const canMount = () =>
  Deno.build.os === "linux" &&
  new Deno.Command("sh", { args: ["-c", "unshare --map-root-user --mount mount -t tmpfs tmpfs /mnt"] }).outputSync()
    .success;

export async function finish(child) {
  const { code, stdout, stderr } = await child.output();
  const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  return { code, out, err, all: out + err };
}

/** A scratch project with a temporary folder of its own, which every command must leave empty. */
export function project(files = {}) {
  const home = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "entroping-test-" }));
  const root = `${home}/my, project é`;
  const temp = `${home}/temp`;
  for (const folder of [root, temp]) Deno.mkdirSync(folder);
  writeFiles(root, files);
  const spawn = ([program, ...args], { env = {}, cwd = "", detached = false } = {}) =>
    new Deno.Command(program, {
      args,
      cwd: `${root}/${cwd}`,
      detached,
      clearEnv: true,
      env: { ...cleanEnvironment(), TMPDIR: temp, ...env },
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  const split = (args) => typeof args === "string" ? args.split(" ").filter(Boolean) : args;
  const self = {
    home,
    root,
    temp,
    files: () => new ProjectFiles(root),
    write: (more) => writeFiles(root, more),
    read: (path) => Deno.readTextFileSync(`${root}/${path}`),
    json: (path) => JSON.parse(self.read(path)),
    has: (path) => existsSync(`${root}/${path}`),
    spawn,
    exec: (command, options) => finish(spawn(command, options)),
    start: (args, options) => spawn([...fromSource(), ...split(args)], options),
    async entroping(args, options) {
      const child = self.start(args, options);
      const result = await finish(child);
      const isAnothers = ({ name }) => Number(/^entroping-pid(\d+)-/.exec(name)?.[1] ?? child.pid) !== child.pid;
      assert.deepEqual([...Deno.readDirSync(temp)].filter((it) => !isAnothers(it)), [], "temporary files were left");
      assert.doesNotMatch(result.all, /unexpected failure|^\s+at .*\.ts:\d+/m);
      return result;
    },
    /** Runs, and adds the report with its tests by file name. */
    async run(args = "", options) {
      const result = await self.entroping(["run", ...split(args)], options);
      const report = self.has(".entroping/latest-run.json") ? self.json(".entroping/latest-run.json") : undefined;
      const tests = Object.fromEntries(
        report?.tests.map((test) => [test.name.replace(/^tests\/|\.hurl/g, ""), test]) ?? [],
      );
      const statuses = Object.fromEntries(Object.entries(tests).map(([name, { status }]) => [name, status]));
      return { ...result, report, tests, statuses };
    },
    events: () =>
      self.read(".entroping/latest-run-events.jsonl").split("\n").slice(0, -1).map((line) => JSON.parse(line)),
    /** Everything that Entroping stored, as one text. */
    stored: () => filesUnder(root).filter((path) => /^(?:\.entroping|reports)\//.test(path)).map(self.read).join("\n"),
    [Symbol.dispose]: () => Deno.removeSync(home, { recursive: true }),
  };
  return self;
}

/** A policy. Each gate is [id, assert, enforcement = block, condition = true]. JSON is YAML. */
export function policy(baseUrl, gates = [], { settings = {}, ...more } = {}) {
  return JSON.stringify(
    {
      project: "test",
      gates: gates.map(([id, gate, enforcement = "block", condition = "true"]) => ({
        id,
        gate,
        enforcement,
        condition,
      })),
      settings: { ...settings, env_defaults: { base_url: baseUrl, ...settings.env_defaults } },
      ...more,
    },
    null,
    1,
  );
}

/** A test that GETs each path and accepts a 200. */
export function gets(...paths) {
  return paths.map((path) => `GET {{base_url}}${path}\nHTTP 200\n`).join("\n");
}

/** Per request, "gate:outcome" for each gate that matched it. */
export function outcomes(test) {
  return test.requests.map(({ gates }) => gates.map(({ rule_id, outcome }) => `${rule_id}:${outcome}`).join(" "));
}

export async function until(condition, what = () => String(condition)) {
  for (const deadline = Date.now() + 20_000; !await condition();) {
    if (Date.now() > deadline) assert.fail(`gave up waiting for ${what()}`);
    await new Promise((resume) => setTimeout(resume, 20));
  }
}

/** The command lines of the running processes that mention the text. */
export function processesWith(text) {
  const { stdout } = new Deno.Command("ps", { args: ["-eww", "-o", "args"] }).outputSync();
  return new TextDecoder().decode(stdout).split("\n").filter((line) => line.includes(text));
}
