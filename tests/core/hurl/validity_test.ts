import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { firstRejected } from "../../../core/hurl/validity.ts";

Deno.test("a rejection names its text and line, in whichever slice and after any left-out twins", async () => {
  let calls = 0;
  const hurl = {
    validate(input) {
      calls++;
      const { status, stderr } = spawnSync("hurlfmt", ["--no-color"], { input, encoding: "utf8", maxBuffer: 2 ** 24 });
      return Promise.resolve(status === 0 ? undefined : stderr);
    },
  };
  const long = (name) => `# ${"x".repeat(300_000)}\nGET http://api.test/${name}\nHTTP 200\n`;
  const texts = [long("a"), long("b"), "GET http://api.test/1\n", "GET http://api.test/2\n", long("c")];
  assert.equal(await firstRejected(hurl, texts), undefined);
  assert.equal(calls, 2);
  for (const at of [0, 1, 2, 4, 5]) {
    const rejection = await firstRejected(hurl, texts.toSpliced(at, 0, "GET http://api.test/d\nHTTP wrong\n"));
    assert.deepEqual([rejection.at, rejection.source], [at, "HTTP wrong"]);
  }
});
