import assert from "node:assert/strict";
import { MINIMUM_HURL } from "../../core/hurl/version.ts";
import { SOURCE_ROOT, writeFiles } from "../support/files.ts";
import { project } from "../support/project.ts";

/** A folder whose hurl and hurlfmt only state a version. */
function stating(app, version) {
  for (const program of ["hurl", "hurlfmt"]) {
    writeFiles(app.home, { [`${version}/${program}`]: `#!/bin/sh\necho ${program} ${version}\n` });
    Deno.chmodSync(`${app.home}/${version}/${program}`, 0o755);
  }
  return `${app.home}/${version}`;
}

Deno.test("doctor says when a Hurl is not one that was tested", async () => {
  using app = project();
  const doctor = async (version) => (await app.entroping("doctor", { env: { PATH: stating(app, version) } })).out;
  assert.match(await doctor(MINIMUM_HURL), /✓ +hurl +version [\d.]+$/m);
  assert.match(await doctor("99.0.0"), /hurl +version 99\.0\.0; Entroping is tested only with .*8\.0\.1/);
});

Deno.test("test-hurl runs the tests on the Hurl in a folder, and gives their verdict", async () => {
  using app = project({
    "a_test.js": `Deno.test("version", () => {
      throw new Error(new TextDecoder().decode(new Deno.Command("hurl").outputSync().stdout).toUpperCase());
    });`,
  });
  const task = (...args) => app.exec([`${SOURCE_ROOT}/dev`, "test-hurl", ...args]);
  stating(app, "99.0.0");
  const { code, all } = await task("../99.0.0", `${app.root}/a_test.js`);
  assert.deepEqual([code, /HURL 99\.0\.0/.test(all)], [1, true], all);
  assert.match((await task(".")).err, /does not hold both hurl and hurlfmt/);
});
