import assert from "node:assert/strict";
import { startShop } from "../../fixtures/shop/server.ts";
import { SOURCE_ROOT } from "../support/files.ts";
import { fromSource, project } from "../support/project.ts";
import { shellWords } from "../support/terminal.ts";

Deno.test("the guide's commands work as written, and commit no secret", async () => {
  await using shop = startShop(0);
  using app = project({ "../bin/entroping": `#!/bin/sh\nexec ${shellWords(fromSource())} "$@"\n` });
  Deno.chmodSync(`${app.home}/bin/entroping`, 0o755);
  const blocks = Deno.readTextFileSync(`${SOURCE_ROOT}/docs/guide.md`).match(/(?<=^```sh\n)[^]*?(?=^```)/gm);
  const script = blocks.join("").replaceAll("http://127.0.0.1:4580", shop.url)
    .replace(/^(.*) # exits 1$/gm, "status=0; $1 || status=$?; test $status = 1");
  const git = { GIT_AUTHOR_NAME: "test", GIT_AUTHOR_EMAIL: "test@example.com" };
  const env = { ...git, GIT_COMMITTER_NAME: "test", GIT_COMMITTER_EMAIL: git.GIT_AUTHOR_EMAIL };
  const { code, all } = await app.exec(["bash", "-exc", `PATH="${app.home}/bin:$PATH"\n${script}`], { env });
  assert.equal(code, 0, all);
  assert.match(all, /^Set email, password in envs\/local.env .*then: entroping run --tag generated --env local$/m);
  assert.match(all, /Gate private_profile failed[^]*No drift[^]*drift-baseline.json[^]*entroping.yml/);
  assert.doesNotMatch((await app.exec(["git", "ls-files"])).out, /local.env$|^reports/m);
});
