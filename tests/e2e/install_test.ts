import assert from "node:assert/strict";
import { cpSync, readdirSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { parse } from "yaml";
import { bundle } from "../../cli/tasks/bundle.ts";
import { MINIMUM_HURL } from "../../core/hurl/version.ts";
import manifest from "../../deno.json" with { type: "json" };
import npmManifest from "../../package.json" with { type: "json" };
import { startApi } from "../support/api.ts";
import { SOURCE_ROOT, writeFiles } from "../support/files.ts";
import { gets, isInstalled, policy, project } from "../support/project.ts";
import { NEEDS_TMUX, onTerminal } from "../support/terminal.ts";

const NEEDS_NPM = { ignore: !isInstalled("npm") };
const NPM_INSTALL = ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund"];
const RELEASE_WORKFLOW = `${SOURCE_ROOT}/.github/workflows/release.yml`;

async function succeeds(app, command, options) {
  const { code, out, all } = await app.exec(command, options);
  assert.equal(code, 0, `${command.join(" ")}\n${all}`);
  return out;
}

/** A repository of the working tree as it stands, tagged v1. */
async function repository(app) {
  const folder = `${app.home}/repository`;
  const isSource = (name) => !/^\.git$|^tests$/.test(name) && !manifest.exclude.includes(name);
  for (const name of readdirSync(SOURCE_ROOT).filter(isSource)) {
    cpSync(`${SOURCE_ROOT}/${name}`, `${folder}/${name}`, { recursive: true });
  }
  const git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"];
  const env = { GIT_CONFIG_GLOBAL: "/dev/null" };
  for (const args of ["init", "add .", "commit -m source", "tag v1"]) {
    await succeeds(app, [...git, ...args.split(" ")], { env });
  }
  return { folder, url: pathToFileURL(folder).href, [Symbol.dispose]: () => rmSync(folder, { recursive: true }) };
}

/** A PATH on which `deno` fails, as on a machine that has none. */
function withoutDeno(app) {
  writeFiles(app.home, { "no-deno/deno": "#!/bin/sh\nexit 127\n" });
  Deno.chmodSync(`${app.home}/no-deno/deno`, 0o755);
  return { PATH: `${app.home}/no-deno:${Deno.env.get("PATH")}` };
}

/** Between them, these commands need the Hurl, engine and proxy workers, the embedded files and the WebAssembly. */
async function smokeTest(program) {
  await using api = startApi();
  // A project's own Deno and npm settings must not reach the program.
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/a.hurl": gets("/a"),
    "deno.json": "not JSON",
    "package.json": "not JSON",
  });
  const env = { ...withoutDeno(app), DENO_DIR: `${app.home}/empty-cache` };
  const entroping = (...args) => succeeds(app, [program, ...args], { env });

  assert.equal(await entroping("--version"), `${manifest.version}\n`);
  assert.match(await entroping("demo"), /caught the leak/);
  await entroping("watch", "--port", "0", "--target", api.url, "--", "curl", "--silent", "--fail", `${api.url}/seen`);
  assert.match(await entroping("map"), /GET +\/seen/);
  await entroping("map", "--export", "png");
  const picture = Deno.readFileSync(`${app.root}/reports/dependency-map.png`);
  assert.equal(new TextDecoder().decode(picture.subarray(1, 4)), "PNG");

  if (NEEDS_TMUX.ignore) return;
  using studio = onTerminal(app, "studio", { command: [program], env });
  await studio.shows(/1 test/);
  studio.press("a");
  await studio.shows(/1 passed/);
  studio.press("q");
  await studio.shows(/exit 0/);
}

Deno.test("the npm tarball installs globally, without scripts, and brings its own Deno", NEEDS_NPM, async () => {
  using app = project();
  {
    using source = await repository(app);
    await succeeds(app, [`${source.folder}/dev`, "pack"]);
    const tarball = `${source.folder}/dist/${npmManifest.name}-${manifest.version}.tgz`;
    await succeeds(app, [...NPM_INSTALL, "--global", "--ignore-scripts", "--prefix", app.root, tarball]);
  }
  const program = `${app.root}/bin/entroping`;
  await smokeTest(program);
  assert.match(app.read(`lib/node_modules/${npmManifest.name}/dist/npm/NOTICES.txt`), /^== ink@.*\n\nMIT License/m);

  rmSync(`${app.root}/lib/node_modules/${npmManifest.name}/node_modules`, { recursive: true });
  const { code, err } = await app.exec([program, "--version"]);
  assert.deepEqual([code, err.split("\n")[0]], [1, "error: the Deno that comes with Entroping is missing"]);
});

Deno.test("npm installs a git URL into a project, and refuses to leave a broken global one", NEEDS_NPM, async () => {
  using app = project({ "package.json": "{}" });
  {
    using source = await repository(app);
    await succeeds(app, [...NPM_INSTALL, `git+${source.url}`], { env: withoutDeno(app) });
    const { code, err } = await app.exec([...NPM_INSTALL, "--global", "--prefix", app.home, `git+${source.url}`]);
    assert.notEqual(code, 0);
    assert.match(err, /Make a tarball with "npm pack SOURCE"/);
  }
  await smokeTest(`${app.root}/node_modules/.bin/entroping`);
});

Deno.test("the workflow from init installs from a git URL, fails on a broken gate and shows why", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [["traced", 'header "X-Trace" exists']]),
    "tests/a.hurl": gets("/a"),
  });
  await app.entroping("init --github-actions");
  const { steps } = parse(app.read(".github/workflows/entroping.yml")).jobs.entroping;
  const [install, run, publish] = steps.flatMap(({ run }) => run ? [["bash", "-e", "-c", run]] : []);
  const env = { RUNNER_TEMP: app.home, GITHUB_PATH: `${app.root}/path`, GITHUB_STEP_SUMMARY: `${app.root}/summary` };

  assert.match((await app.exec(install, { env })).err, /ENTROPING_SOURCE: set it to the git URL/);
  {
    using source = await repository(app);
    await succeeds(app, install, { env: { ...env, ENTROPING_SOURCE: `${source.url}#v1` } });
    rmSync(`${app.home}/source`, { recursive: true });
  }
  const bin = app.read("path").trim();
  env.PATH = `${bin}:${Deno.env.get("PATH")}`;
  assert.equal((await app.exec(run, { env })).code, 1);
  assert.match(await succeeds(app, publish, { env }), /^::error .*file=tests\/a\.hurl.*traced/m);
  assert.match(app.read("summary"), /traced/);

  app.write({ "qanstitution.yaml": "project: test\ngates: 1\n" });
  assert.equal((await app.exec(run, { env })).code, 1);
  assert.match(await succeeds(app, publish, { env }), /^::error .*file=qanstitution\.yaml,line=2/m);
  await smokeTest(`${bin}/entroping`);
});

Deno.test("both workflows pass actionlint", { ignore: !isInstalled("actionlint") }, async () => {
  using app = project();
  await app.entroping("init --github-actions");
  await succeeds(app, ["actionlint", ".github/workflows/entroping.yml", RELEASE_WORKFLOW]);
});

Deno.test("a start reads no lazy chunk, and the binary embeds every one", async () => {
  using app = project();
  const modules = bundle(`${app.home}/bundle`);
  for (const entry of modules.filter((path) => /\/(?:entry|main)\.js$/.test(path))) {
    const graph = JSON.parse(await succeeds(app, [Deno.execPath(), "info", "--json", "--no-config", entry]));
    const imports = graph.modules.flatMap(({ dependencies = [] }) => dependencies);
    assert.deepEqual(imports.filter(({ isDynamic, specifier }) => isDynamic && specifier.startsWith(".")), []);
  }

  // Deno stands in for the runtime that compile would download. The result holds the program, but cannot run it.
  const env = { DENORT_BIN: Deno.execPath() };
  await succeeds(app, [`${SOURCE_ROOT}/dev`, "compile", "--output", "binary"], { env });
  const binary = Buffer.from(Deno.readFileSync(`${app.root}/binary`));
  assert(modules.length > 50);
  assert.deepEqual(modules.filter((path) => binary.lastIndexOf(Deno.readFileSync(path)) < 0), []);
});

Deno.test("the package cannot be published, and the versions that stand in several files agree", () => {
  assert.deepEqual([npmManifest.private, npmManifest.version], [true, manifest.version]);
  const [dev, release] = [`${SOURCE_ROOT}/dev`, RELEASE_WORKFLOW].map((path) => Deno.readTextFileSync(path));
  const { deno } = npmManifest.optionalDependencies;
  assert.deepEqual([/deno@(\S+)/.exec(dev)[1], /deno-version: (\S+)/.exec(release)[1]], [deno, deno]);
  assert.equal(/hurl@(\S+)/.exec(release)[1], /hurl@(\S+)/.exec(dev)[1]);
  assert(dev.includes(`suits hurl ${MINIMUM_HURL} && suits hurlfmt ${MINIMUM_HURL}`));
});

// The release workflow names each binary that it has compiled.
const binary = Deno.env.get("ENTROPING_BINARY");
if (binary !== undefined) Deno.test("the given binary works", () => smokeTest(binary));
