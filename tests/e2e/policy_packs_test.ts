import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { packSelfTestSchema } from "../../core/policy/packs/self_test.ts";
import { BUILT_IN_PACKS } from "../../fixtures/packs/files.ts";
import { filesUnder, SOURCE_ROOT, writeFiles } from "../support/files.ts";
import { policy, project } from "../support/project.ts";

const gate = (id, more = "") =>
  `gates:\n  - { id: ${id}, condition: true, gate: status < 500, enforcement: block${more} }\n`;
const MANIFEST = `id: house
name: House
version: 1.0
license: MIT
source: here
entrypoint: rules/main.yaml
runtime_contract: qanstitution-import
entroping: ">=0.1"
evidence_command: none
maintainers: []
gate_prefixes: [house]
final_gates: [house.up]
gates: [{ id: house.up, file: rules/up.yaml, final: true }]
`;
const PACK = {
  "entroping-policy-pack.yaml": MANIFEST,
  "README.md": "# House\n",
  "examples/consumer-qanstitution.yaml": "project: x\nimports: [../rules/main.yaml]\n",
  "rules/main.yaml": "imports: [up.yaml]\n",
  "rules/up.yaml": gate("house.up", ", final: true"),
};
const VENDOR = "config vendor-policy-pack --pack ../house";

function withPack(files, changes = {}) {
  const app = project(files);
  writeFiles(`${app.home}/house`, { ...PACK, ".git/HEAD": "", ...changes });
  return app;
}

Deno.test("vendoring copies the pack, adds one import, and can be repeated", async () => {
  const saved = "\uFEFF# Ours\r\nproject:   'x' # name\r\n";
  using app = withPack({ "qanstitution.yaml": saved });
  Deno.chmodSync(`${app.root}/qanstitution.yaml`, 0o600);
  for (const said of [/Vendored policy-packs\/house/, /vendored already/]) {
    assert.match((await app.entroping(VENDOR)).all, said);
    assert.equal(
      Deno.readFileSync(`${app.root}/qanstitution.yaml`).toHex(),
      new TextEncoder().encode(`${saved}imports:\r\n  - ./policy-packs/house/rules/main.yaml\r\n`).toHex(),
    );
  }
  assert.equal(Deno.statSync(`${app.root}/qanstitution.yaml`).mode & 0o777, 0o600);
  assert.deepEqual(filesUnder(`${app.root}/policy-packs/house`), Object.keys(PACK).sort());
});

Deno.test("a pack that cannot be vendored leaves the project as it was", async () => {
  const cases = [
    [{ "qanstitution.yaml": `project: x\n${gate("house.up")}` }, /cannot be replaced: it is final/],
    [{ "qanstitution.yaml": "project: x\nimports: [a.yaml]", "a.yaml": gate("house.up") }, /has a gate "house.up" too/],
    [{ "policy-packs/house/README.md": "mine" }, /already holds a different copy/],
    [{}, /cannot name a folder/, " --name ../tests"],
    [{}, /is not a folder, nor a built-in pack/, "x"],
    [{}, /house\/more is a link/, "", (app) => Deno.symlinkSync("README.md", `${app.home}/house/more`)],
  ];
  for (const [files, expected, more = "", prepare] of cases) {
    using app = withPack({ "qanstitution.yaml": "project: x\n", ...files });
    prepare?.(app);
    const state = () => filesUnder(app.root).map((path) => [path, app.read(path)]);
    const before = state();
    const { code, all } = await app.entroping(VENDOR + more);
    assert.match(all, expected);
    assert.deepEqual([code, state()], [1, before]);
  }
});

Deno.test("each check of a pack fails for its own cause, with no project", async () => {
  const moved = '{"request":{"url":"/"},"response":{"status":500},"expect":{"verdict":"pass"}}';
  const cases = [
    [{ "rules/up.yaml": gate("house.up") }, "manifest-entrypoint-gates", /gates\[0\].final: is true/],
    [{ "rules/up.yaml": gate("up") }, "manifest-entrypoint-gates", /"up" is missing[^]*none of the pack's prefixes/],
    [{ "rules/main.yaml": "imports: [../../x.yaml]" }, "manifest-entrypoint-gates", /outside the pack/],
    [{ "examples/consumer-qanstitution.yaml": "project: x" }, "consumer-example", /does not include the pack/],
    [{ "rules/main.yaml": "imports: [up.yaml, 'http://localhost/a']" }, "local-only", /imports http/],
    [{ "policy-fixtures/a.json": moved }, "fixtures", /a.json did not match/],
  ];
  for (const [changes, id, expected] of cases) {
    using app = withPack({}, changes);
    const { code, out } = await app.entroping("config test-policy-pack --pack ../house --output json");
    const { status, checks } = packSelfTestSchema.parse(JSON.parse(out));
    const first = checks.find(({ status }) => status === "fail");
    assert.deepEqual([code, status, first.id], [1, "fail", id]);
    assert.match(first.message, expected);
  }
});

Deno.test("the built-in pack is whole, and its fixtures make every gate fail", async () => {
  const embedded = Object.keys(BUILT_IN_PACKS.get("api-security")).sort();
  assert.deepEqual(embedded, filesUnder(`${SOURCE_ROOT}/fixtures/packs/api-security`));
  using app = project();
  const { code, all } = await app.entroping("config test-policy-pack --pack api-security");
  assert.equal(code, 0, all);
  assert.match(all, /✓ +fixtures/);
  assert.doesNotMatch(all, /No fixture makes|Not exercised/);
});

Deno.test("in a run, the built-in pack blocks each leak and nothing ordinary", async () => {
  const leaks = [
    'Traceback (most recent call last):\n  File "app.py", line 1',
    "\tat com.shop.Orders.find(Orders.java:41)",
    "   at Shop.Orders.Find() in /src/Orders.cs:line 41",
    "goroutine 7 [running]:",
    "#0 /var/www/index.php(12): find()",
    "app/models/order.rb:12:in `find'",
    "SQLSTATE[42S02]: Base table or view not found",
    `$2b$12$${"a".repeat(53)}`,
  ].map((text) => JSON.stringify({ text }));
  const ordinary = [
    "",
    "See you at noon (room 4.js:1)",
    "-----BEGIN PUBLIC KEY-----\nMIIB",
    new Uint8Array([255, 216, 0]),
  ];
  const bodies = [...leaks, ...ordinary];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const cookies = [["set-cookie", "a=1"], ["set-cookie", "b=2"]];
    const headers = [["x-content-type-options", "nosniff"], ["content-encoding", "gzip"], ...cookies];
    return new Response(gzipSync(bodies[url.split("/").at(-1)]), { headers });
  });
  using app = project({
    "qanstitution.yaml": policy(`http://127.0.0.1:${server.addr.port}`),
    ...Object.fromEntries(bodies.map((_, at) => [`tests/${at}.hurl`, `GET {{base_url}}/${at}\nHTTP 200\n`])),
  });
  assert.equal((await app.entroping("config vendor-policy-pack --pack api-security")).code, 0);
  const { tests } = await app.run();
  const alarms = bodies.map((_, at) =>
    tests[at].requests[0].gates.filter(({ outcome }) => outcome !== "passed").length
  );
  assert.deepEqual(alarms, [...leaks.map(() => 1), ...ordinary.map(() => 0)]);
});
