import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { problemsFrom } from "../support/problems.ts";
import { gets, policy, project } from "../support/project.ts";
import { made, published } from "../support/reports.ts";

const when = (conditions) =>
  Object.entries(conditions).map(([id, condition]) => [id, "status < 500", "block", condition]);
const waiver = (rule_id, expires) => ({ test: "tests/a.hurl", rule_id, expires, issue_id: "X-1", reason: "r" });
const matchesIn = ({ gates }) =>
  Object.fromEntries(gates.map(({ id, tests }) => [
    id,
    tests.flatMap(({ path, exchanges }) =>
      exchanges.map(({ line, certain }) => `${path.slice(6, -5)}:${line}${certain ? "" : "?"}`)
    ).join(" "),
  ]));

Deno.test("gate coverage finds the requests that a run judges, and says which it cannot know", async () => {
  await using api = startApi();
  const gates = when({
    v1: "path startswith '/v1/a'",
    items: "path startswith '/items'",
    post: "method == 'POST'",
    host: "url contains '127.0'",
  });
  using app = project({
    "qanstitution.yaml": policy(undefined, gates, {
      ignore_failures: [waiver("v1", "2999-01-01"), waiver("host", "2001-01-01")],
    }),
    "envs/dev.env": `base_url=${api.url}/v1`,
    "tests/a.hurl": `${gets("/a?token=canary-123456")}[Captures]\np: jsonpath "$.path"\n${gets("{{p}}")}`,
    "tests/rows.hurl": `# entroping: data=rows.csv\n${gets("/{{kind}}/1")}POST {{base_url}}/x\n[Options]\nskip: true\n`,
    "tests/rows.csv": "kind\nusers\nitems\n",
    "tests/broken.hurl": "GET",
  });
  const { json } = await made(app, "gate-coverage", { env: "dev" });
  assert.deepEqual(matchesIn(published(json)), {
    v1: "a:1 a:5?",
    items: "a:5? rows:2",
    post: "",
    host: "a:1 a:5 rows:2",
  });
  assert.deepEqual(json.unreadable_tests.map(({ path }) => path), ["tests/broken.hurl"]);
  assert.doesNotMatch(JSON.stringify(json), /canary/);
  const { report } = await app.run("--env dev");
  assert.deepEqual(json.gates.map(({ matched }) => matched), report.gates.map(({ outcomes }) => outcomes.passed > 0));
  assert.partialDeepStrictEqual(matchesIn((await made(app, "gate-coverage")).json), {
    items: "a:5? rows:2",
    host: "a:1? a:5? rows:2?",
  });

  const injection = published((await made(app, "gate-injection", { target: ["tests/a.hurl"], env: "dev" })).json);
  assert.deepEqual(injection.targets[0].gates.map(({ id, status }) => `${id} ${status}`), [
    "v1 known_failure",
    "items would_inject",
    "host would_inject",
  ]);
  for (
    const [path, cause] of [["tests/b.hurl", /not exist/], ["tests/rows.csv", /not a Hurl/], ["../a.hurl", /outside/], [
      "envs",
      /no .hurl/,
    ]]
  ) {
    assert.match((await problemsFrom(() => made(app, "gate-injection", { target: [path] })))[0].message, cause);
  }
  assert.equal(
    (await problemsFrom(() => made(app, "gate-injection", { target: ["tests"] })))[0].file,
    "tests/broken.hurl",
  );
});

Deno.test("a policy diff shows a weakened gate and a new waiver, and no secret", async () => {
  const secret = ["key", 'header "Authorization" == "Bearer canary-123456789"'];
  using app = project({ "qanstitution.yaml": policy("", [["a", "status < 500"], ["b", "status < 400"], secret]) });
  const base = await made(app, "policy");
  assert.doesNotMatch(JSON.stringify(base.json) + base.markdown, /canary/);
  app.write({ "base.json": JSON.stringify(published(base.json)) });
  assert.equal((await made(app, "policy-diff", { base: "base.json" })).json.status, "unchanged");
  app.write({
    "qanstitution.yaml": policy("", [secret, ["a", "status < 500", "warn"]], {
      ignore_failures: [waiver("a", "2999-01-01")],
    }),
  });
  const { json, result, markdown } = await made(app, "policy-diff", { base: "base.json" });
  assert.deepEqual([published(json).status, result], ["changed", "1 removed gate, 1 changed gate, 1 added waiver"]);
  assert(markdown.includes("| a | enforcement | `block` | `warn` |"));
});

Deno.test("traceability finds each kind of gap, however the stories were saved", async () => {
  const test = (id, more = "") => `${more}# entroping: story_id=${id}\n${gets("/")}`;
  const url = "# entroping: doc_url=https://wiki.example.test/x\n";
  using app = project({
    "qanstitution.yaml": "project: p",
    "tests/a.hurl": test("A", url),
    "tests/b.hurl": test("B", url),
    "tests/none.hurl": gets("/"),
    "tests/setup.hurl": `# entroping: phase=setup\n${gets("/")}`,
  });
  const gaps = async () =>
    published((await made(app, "traceability")).json).findings.map((it) =>
      `${it.kind} ${it.test_path ?? it.story_path}:${it.line ?? ""}`
    );
  const inTests = ["missing_story_id tests/none.hurl:", "duplicate_doc_url tests/b.hurl:1"];
  assert.deepEqual(await gaps(), inTests);
  app.write({ "qanstitution.yaml": "project: p\nsources: { stories: docs/storeis }" });
  assert.deepEqual(await gaps(), [...inTests, "missing_story tests/a.hurl:2", "missing_story tests/b.hurl:2"]);
  app.write({ "qanstitution.yaml": "project: p" });
  app.write({
    "docs/stories/a.MD": '\ufeff---\r\nTitle: "First"\r\nStory_ID: "A"  # the first\r\n---\r\n',
    "docs/stories/deep/a2.md": "# Again\rstory_id: A",
    "docs/stories/c.md": "story_id: C",
    "docs/stories/empty.md": "story_id:\nprose",
    "../outside.md": "story_id: B",
  });
  Deno.symlinkSync(`${app.home}/outside.md`, `${app.root}/docs/stories/link.md`);
  assert.deepEqual(await gaps(), [
    ...inTests,
    "malformed_story_metadata docs/stories/empty.md:",
    "unsafe_story_path docs/stories/link.md:",
    "duplicate_story_id docs/stories/deep/a2.md:2",
    "missing_story tests/b.hurl:2",
    "story_without_tests docs/stories/c.md:1",
  ]);
  assert.deepEqual((await made(app, "traceability")).json.stories[0].titles, ["Again", "First"]);
  assert.match(
    (await made(app, "badges")).result,
    /^policy gates 0\/0 \(n\/a\), openapi ops 0\/0 \(n\/a\), story links 1\/3 \(33%\)$/,
  );
});

Deno.test("a badge rests neither on an old report nor on part of a run", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, when({ a: "path contains 'a'", b: "path contains 'b'" })),
    "tests/a.hurl": gets("/a"),
    "tests/b.hurl": `GET {{base_url}}/x\nHTTP 201\n${gets("/b")}`,
  });
  const gates = async () => /\d\/\d/.exec((await made(app, "badges")).result)[0];
  app.write({ "reports/effective-policy.json": JSON.stringify((await made(app, "policy")).json) });
  await app.run("tests/a.hurl");
  assert.equal(await gates(), "2/2");
  await app.run();
  assert.equal(await gates(), "1/2", "the second gate was never exercised");
  app.write({ "qanstitution.yaml": policy(api.url, when({ a: "true", b: "true", c: "method == 'PUT'" })) });
  assert.equal(await gates(), "2/3");
});
