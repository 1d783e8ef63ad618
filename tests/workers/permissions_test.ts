import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { fromSource, project } from "../support/project.ts";

async function allowedFor(command) {
  await using target = startApi();
  await using neighbour = startApi();
  using app = project({ "qanstitution.yaml": "" });
  const hosts = [target, neighbour].map(({ url }) => new URL(url).host);
  const { out, all } = await app.exec([...fromSource("tests/workers/trespasser.ts"), command, ...hosts]);
  assert.match(out, /^\{/, all);
  return JSON.parse(out);
}

Deno.test("run is denied what is outside its grant, and its workers have less still", async () => {
  assert.deepEqual(await allowedFor("run"), {
    command: ["read project", "write reports", "run git", "env"],
    hurl: ["write scratch", "connect"],
    download: [],
  });
});

Deno.test("a command gets only the workers that its grant lists", async () => {
  const { command, hurl, download } = await allowedFor("init");
  assert.deepEqual(command, ["read project", "write reports", "write tests", "env"]);
  assert.match(hurl + download, /init may not use the hurl worker.*init may not use the download worker/);
});

Deno.test("an unknown command may touch no file, socket or program", async () => {
  assert.deepEqual((await allowedFor("constructor")).command, ["env"]);
});
