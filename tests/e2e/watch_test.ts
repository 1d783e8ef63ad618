import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { gets, policy, project, until } from "../support/project.ts";

Deno.test("--watch reruns what each save affects, within the selection, and outlives a bad save", async () => {
  await using api = startApi();
  const tagged = (text) => `# entroping: tags=on\n${text}`;
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "data/rows.csv": "n\n1\n",
    "tests/a.hurl": tagged("GET {{base_url}}/a\n[Options]\noutput: saved.json\n"),
    "tests/b.hurl": tagged(`# entroping: data=../data/rows.csv\n${gets("/b{{n}}")}`),
    "tests/off.hurl": gets("/off"),
  });
  const child = app.start("run --watch --tag on");
  let out = "";
  const shown = [child.stdout, child.stderr].map(async (stream) => {
    for await (const text of stream.pipeThrough(new TextDecoderStream())) out += text;
  });
  const afterSaving = async (files) => {
    [out, api.received.length] = ["", 0];
    app.write(files);
    await until(() => out.includes("Waiting for a test"), () => out);
    return api.paths();
  };
  try {
    assert.deepEqual(await afterSaving({}), ["/a", "/b1"]);
    app.write({ "tests/off.hurl": gets("/still-off"), "tests/.a.hurl.swp": "x", "notes.md": "x" });
    assert.deepEqual(await afterSaving({ "data/rows.csv": "n\n2\n3\n" }), ["/b2", "/b3"]);
    assert.deepEqual(await afterSaving({ "tests/new/c.hurl": tagged(gets("/c")) }), ["/c"]);
    assert.deepEqual(await afterSaving({ "qanstitution.yaml": "project: [" }), []);
    await until(() => out.includes("invalid YAML"));
    assert.deepEqual(await afterSaving({ "qanstitution.yaml": policy(api.url) }), ["/a", "/b2", "/b3", "/c"]);
    for (
      const undo of [() => ({ "tests/s.hurl": gets("/s") }), () => Deno.removeSync(`${app.root}/tests/s.hurl`) ?? {}]
    ) {
      assert.equal((await afterSaving({ "tests/s.hurl": `# entroping: phase=setup\n${gets("/s")}` })).length, 5);
      assert.deepEqual(await afterSaving(undo()), ["/a", "/b2", "/b3", "/c"]);
    }
  } finally {
    child.kill("SIGINT");
    await Promise.all([...shown, child.status]);
  }
  assert.deepEqual([(await child.status).code, [...Deno.readDirSync(app.temp)]], [130, []]);
});

Deno.test("--watch is refused in a protected environment", async () => {
  await using api = startApi();
  using app = project({ "qanstitution.yaml": policy(api.url), "envs/prod.env": "", "tests/a.hurl": gets("/a") });
  const { code, err } = await app.run("--watch --env prod");
  assert.deepEqual([code, api.paths()], [1, []]);
  assert.match(err, /environment is protected/);
});
