// Runs the end-to-end tests, or the given ones, on the Hurl in a folder or on a version built from its crates.
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter } from "node:path";
import { runTask, typedPath } from "../../cli/tasks/task.ts";
import { attempt } from "../../core/platform/os_error.ts";
import { ProblemError } from "../../core/problems/problem.ts";
import { SOURCE_ROOT } from "../support/files.ts";

const PROGRAMS = ["hurl", "hurlfmt"];
const hasHurl = (folder) => PROGRAMS.every((program) => existsSync(`${folder}/${program}`));

function run(program, args, env = {}) {
  const command = new Deno.Command(program, { args, env, cwd: SOURCE_ROOT, stdout: "inherit", stderr: "inherit" });
  return attempt("start", program, () => command.outputSync()).code;
}

/** Builds once for each machine. */
function built(version) {
  const home = `${tmpdir()}/entroping-hurl-${version}`;
  const crates = PROGRAMS.map((program) => `${program}@${version}`);
  if (!hasHurl(`${home}/bin`) && run("cargo", ["install", "--locked", "--root", home, ...crates]) !== 0) {
    throw new ProblemError({
      message: `cargo could not build Hurl ${version}`,
      hint: "Check the version. The build needs libclang and the headers of libcurl, libxml2 and OpenSSL.",
    });
  }
  return `${home}/bin`;
}

runTask(() => {
  const [hurl, ...tests] = Deno.args;
  const folder = hurl && (/^\d+\.\d+\.\d+$/.test(hurl) ? built(hurl) : typedPath(hurl));
  if (!folder || !hasHurl(folder)) {
    throw new ProblemError({
      message: folder ? `${folder} does not hold both hurl and hurlfmt` : "no Hurl was given",
      hint: "For example: ./dev test-hurl 8.0.1, or ./dev test-hurl /opt/hurl/bin",
    });
  }
  const env = { PATH: folder + delimiter + Deno.env.get("PATH") };
  run(`${folder}/hurl`, ["--version"]);
  Deno.exit(run(Deno.execPath(), ["task", "--quiet", "test", ...tests.length ? tests : ["tests/e2e"]], env));
});
