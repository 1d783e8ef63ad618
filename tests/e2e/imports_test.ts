import assert from "node:assert/strict";
import { deadUrl, redirectTo, startApi } from "../support/api.ts";
import { gets, policy, project } from "../support/project.ts";

const rules = (id, more = "") =>
  `${more}\ngates: [{ id: ${id}, condition: true, gate: status < 500, enforcement: block }]`;

Deno.test("a remote import is pinned, cached, and refused once it changes, until updated", async () => {
  let shared = rules("first");
  await using api = startApi();
  await using origin = startApi({
    "/moved.yaml": redirectTo("/top.yaml"),
    "/top.yaml": () => new Response(rules("top", "imports: [./shared.yaml]")),
    "/shared.yaml": () => new Response(shared),
  });
  using app = project({
    "qanstitution.yaml": policy(api.url, [], { imports: [`${origin.url}/moved.yaml`] }),
    "tests/a.hurl": gets("/a"),
  });
  assert.deepEqual((await app.run()).tests.a.rule_ids, ["first", "top"]);
  const lock = app.read("qanstitution.lock");
  assert.deepEqual(Object.keys(JSON.parse(lock).imports), [`${origin.url}/moved.yaml`, `${origin.url}/shared.yaml`]);

  shared = rules("second");
  origin.received.length = 0;
  assert.deepEqual(
    [(await app.run()).tests.a.rule_ids, origin.received],
    [["first", "top"], []],
    "the cache serves without the network",
  );

  Deno.removeSync(`${app.root}/.entroping`, { recursive: true });
  const refused = await app.run();
  assert.deepEqual([refused.code, refused.report, app.read("qanstitution.lock")], [1, undefined, lock]);
  assert.match(refused.err, /shared.yaml has changed[^]*config update-imports/);

  assert.match((await app.entroping("config update-imports")).out, /^changed .*shared.yaml/m);
  assert.deepEqual((await app.run()).tests.a.rule_ids, ["second", "top"]);
  assert.match((await app.entroping("config list")).out, /second +block[^]*shared.yaml:2[^]*pinned [0-9a-f]{12}/);
});

Deno.test("a remote import that cannot be used stops the run and pins nothing", async () => {
  await using api = startApi({
    "/local.yaml": () => new Response("imports: ['file:///etc/hostname']"),
    "/huge.yaml": () => new Response("#".repeat(2e6)),
    "/page.yaml": () => new Response("<html>Sign in</html>"),
  });
  const cases = [
    [`${deadUrl()}/a.yaml?token=canary`, /cannot fetch.*refused/i],
    [`${api.url}/status/404`, /answered 404/],
    [`${api.url}/local.yaml`, /must be a path or an http\(s\) URL/],
    [`${api.url}/huge.yaml`, /limit of 1 MB/],
    [`${api.url}/page.yaml`, /must be a set of fields/],
  ];
  for (const [url, message] of cases) {
    using app = project({
      "qanstitution.yaml": policy(api.url, [], { imports: [url] }),
      "tests/a.hurl": gets("/never"),
    });
    const { code, err } = await app.run();
    assert.deepEqual([code, message.test(err), app.has("qanstitution.lock")], [1, true, false], err);
    assert.doesNotMatch(err + app.stored(), /canary/);
  }
  assert(!api.paths().includes("/never"));
});
