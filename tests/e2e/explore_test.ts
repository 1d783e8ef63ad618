import assert from "node:assert/strict";
import { explorationSchema } from "../../core/architect/explore/exploration.ts";
import spec from "../../fixtures/shop/openapi.yaml" with { type: "text" };
import { startShop } from "../../fixtures/shop/server.ts";
import { deadUrl, redirectTo, startApi } from "../support/api.ts";
import { filesUnder } from "../support/files.ts";
import { PERSONAS, startModel, step } from "../support/model.ts";
import { finish, policy, project, until } from "../support/project.ts";

const PASSWORD = "open-sesame-42";
const BEARER = { Authorization: "Bearer {{token}}" };
const WITH_SPEC = { sources: { spec: "openapi.yaml" } };
const login = (label = "") => ({
  "tests/login.hurl": `# entroping: phase=setup\n${label}POST {{base_url}}/login
{"email": "demo@example.com", "password": "{{password}}"}\nHTTP 200\n[Captures]\ntoken: jsonpath "$.token"\n`,
  "envs/local.env": `password=${PASSWORD}\n`,
});
const SAFE = "# entroping: safety=read-only\n";

const read = (...args) => {
  const { body: _, ...rest } = step(...args);
  return rest;
};
const PRICE = read("GET /products/1", 200, { asserts: [["price_cents", "is_number"]] });
const HEALTH = read("GET /health");
/** One test for each step, under the ideas that were offered, in their order. */
const tests = (...steps) => ({ format }) => {
  const ideas = format.properties.tests.items.properties.idea.enum;
  return { tests: steps.map((it, at) => ({ idea: ideas[at] ?? ideas[0], steps: [it].flat() })) };
};
const claim = (anomaly, evidence = ["T1"]) => ({
  claim: "A price is text.",
  rival: "It is meant to be.",
  evidence,
  anomaly,
});
const STRONG = { critique: "It shows that.", verdict: "strong_enough" };
const WEAK = { critique: "Try another product.", verdict: "weak" };

function site(model, files = {}, more = WITH_SPEC, gates = []) {
  const settings = { agents: model?.agents(), ...more };
  return project({
    "qanstitution.yaml": policy(deadUrl(), gates, settings),
    "openapi.yaml": spec,
    ...PERSONAS,
    ...files,
  });
}

function latest(p) {
  const path = filesUnder(p.root).filter((path) => path.endsWith("exploration.json")).sort().at(-1);
  return path && { ...explorationSchema.parse(p.json(path)), page: p.read(path.replace(/json$/, "html")) };
}

async function explore(p, { url }, args = "--checkpoints 1", ...more) {
  const result = await p.entroping(["architect", "explore", "--target", url, ...args.split(" "), ...more]);
  return { ...result, ...latest(p) };
}

Deno.test("a planted fault is corroborated, with a reproducer that fails until it is mended", async () => {
  await using shop = startShop(0, ["price-as-text"]);
  await using model = startModel(tests(PRICE, HEALTH), claim("T1"), STRONG);
  using p = site(model, { "notes.txt": "Prices are in cents." });
  const { code, bugs: [bug], requests_sent, page, out } = await explore(p, shop, "--checkpoints 1 --context notes.txt");
  assert.deepEqual([code, bug.status, requests_sent], [1, "corroborated", 3]);
  assert.match(out, /1 bug corroborated, 0 inconclusive/);
  assert.match(page, /A price is text/);
  assert.match(p.read(bug.report), /isNumber/);
  assert.match(JSON.stringify(model.calls[0].messages), /Prices are in cents/);
  assert.match(model.shown(), /A price is text[^]*It is meant to be[^]*Kettle/);
  assert.doesNotMatch(model.shown(), /health|Prices are in cents|Operations|careful/);
  const written = filesUnder(p.root).filter((path) => /^(?:tests|reports|\.entroping)\//.test(path));
  assert.deepEqual(written.filter((path) => !/^reports\/exploration\/|agent-runs|\.gitignore/.test(path)), []);
  assert.equal(written.filter((path) => path.includes("agent-runs")).length, 2);

  const reproduce = async () => (await p.entroping(bug.command.replace("entroping ", ""))).code;
  assert.equal(await reproduce(), 1);
  shop.faults.clear();
  assert.equal(await reproduce(), 0);
});

Deno.test("a weak verdict leaves a bug inconclusive, and the next checkpoint and exploration return to it", async () => {
  await using shop = startShop(0, ["price-as-text"]);
  await using model = startModel(tests(HEALTH, PRICE), claim("T2"), WEAK, tests(PRICE), claim("T3", ["T3"]), WEAK);
  using p = site(model);
  const first = await explore(p, shop, "--checkpoints 2");
  assert.deepEqual([first.code, first.bugs.map(({ status }) => status)], [0, ["inconclusive"]]);
  assert.match(JSON.stringify(model.calls[3].messages), /Try another product/);
  const [held, suspect] = first.checkpoints[0].ideas;
  assert.equal(first.checkpoints[1].ideas[0], suspect);

  const second = await explore(p, shop, "--discover-only");
  const place = ({ ideas }, id) => ideas.findIndex((idea) => idea.id === id);
  assert.deepEqual([place(first, held), place(second, suspect)], [0, 0]);
  assert.ok(place(second, held) > 5);
  assert.ok(p.has(first.bugs[0].reproducer));
});

Deno.test("an anomaly that a rerun does not show, or shows otherwise, is inconclusive", async () => {
  for (const later of [200, 503]) {
    const statuses = [500, later];
    await using api = startApi({ "/health": () => new Response("", { status: statuses.shift() }) });
    await using model = startModel(tests(HEALTH), claim("T1"), STRONG);
    using p = site(model);
    const { code, bugs: [{ status, reason }] } = await explore(p, api);
    assert.deepEqual([code, status, reason], [0, "inconclusive", "a rerun of the reproducer did not show it again"]);
  }
});

Deno.test("a failed gate is an anomaly too", async () => {
  await using shop = startShop(0, ["no-request-id"]);
  await using model = startModel(tests(HEALTH), claim("T1"), STRONG);
  using p = site(model, {}, WITH_SPEC, [["traced", 'header "X-Request-Id" exists']]);
  const { bugs: [{ status, trial }] } = await explore(p, shop);
  assert.deepEqual([status, trial.failures[0].check], ["corroborated", "gate traced"]);
});

Deno.test("the budget counts probes, setup and reruns, and nothing is retried or sent elsewhere", async () => {
  await using other = startApi();
  const settings = { retry: 2, follow_redirects: true, ready: { url: other.url } };
  const files = {
    ...login(SAFE),
    "tests/other.hurl": `# entroping: phase=setup\nGET ${other.url}/seed\n`,
    "tests/poll.hurl": "# entroping: phase=setup\nGET {{base_url}}/poll\n[Options]\nrepeat: 9\n",
  };
  for (const [budget, status] of [[4, "inconclusive"], [8, "corroborated"]]) {
    await using api = startApi({
      "/openapi.yaml": () => new Response(spec),
      "/login": () => Response.json({ token: "abcdef123456" }),
      "/away": redirectTo(other.url),
    });
    await using model = startModel(tests(PRICE, read("GET /away"), HEALTH), claim("T1"), STRONG);
    using p = site(model, files, { settings });
    const { requests_sent, ending, bugs } = await explore(p, api, `--env local --requests ${budget}`);
    assert.deepEqual([api.received.length, requests_sent, ending, bugs[0].status], [
      budget,
      budget,
      "requests",
      status,
    ]);
  }
  assert.deepEqual(other.received, []);
});

Deno.test("only reads are sent, and a login that was left out is named when all is 401", async () => {
  const refuse = () => new Response("", { status: 401 });
  await using api = startApi({ "/me": refuse });
  await using model = startModel(
    tests(step("POST /products", 201)),
    tests(read("GET /me", 200, { headers: { "X-HTTP-Method-Override": "DELETE" } })),
    tests(read("GET /me", 200, { headers: BEARER })),
  );
  using p = site(model, {
    ...login(),
    "tests/z.hurl": "# entroping: phase=teardown\nDELETE {{base_url}}/products/1\n",
  });
  const { code, out, bugs } = await explore(p, api, "--checkpoints 1 --env local");
  assert.deepEqual([code, bugs, api.received.map(({ method, path }) => method + path)], [1, [], ["GET/me"]]);
  assert.match(
    out,
    /says nothing about the API: every answer was 401, and tests\/login.hurl was left out.*\n.*safety=read-only/,
  );
});

Deno.test("--allow-writes logs in and writes", async () => {
  await using shop = startShop(0, ["missing-total"]);
  const order = step("POST /orders", 201, {
    headers: BEARER,
    body: { product_id: 1, quantity: 2 },
    asserts: [["total_cents", "exists"]],
  });
  await using model = startModel(tests(order), claim("T1"), STRONG);
  using p = site(model, login());
  const { bugs } = await explore(p, shop, "--checkpoints 1 --env local --allow-writes");
  assert.equal(bugs[0].status, "corroborated");
});

Deno.test("what is unsafe or wrong is refused before any request", async () => {
  await using api = startApi();
  await using model = startModel();
  using p = site(model, { "envs/prod.env": "base_url=https://api.example.com\n", "../outside.txt": "x" });
  const refuses = async (args, expected, target = api) => {
    const { code, err, ending } = await explore(p, target, args);
    assert.deepEqual([code, ending], [1, undefined]);
    assert.match(err, expected);
  };
  await refuses("--env prod", /"prod" is a protected environment/);
  await refuses("--context ../outside.txt", /outside/);
  await refuses("--spec-text shop", /names no route/);
  await refuses("--discover-only", /without a user/, { url: api.url.replace("//", "//a:b@") });
  p.write({ "qanstitution.yaml": policy(api.url, [], { agents: model.agents({ model: "ollama/m:cloud" }) }) });
  await refuses("--checkpoints 1", /--send-traffic/);
  p.write({ "envs/prod.env": `base_url=${api.url}/v1\n` });
  await refuses("--discover-only", /serves the protected environment "prod"/);
  assert.deepEqual([api.received, model.calls], [[], []]);
});

Deno.test("all 404, and no answer, are useless", async () => {
  await using api = startApi();
  await using model = startModel(tests(read("GET /status/404")));
  using p = site(model);
  for (const [target, message] of [[api, "every answer was 404"], [{ url: deadUrl() }, "no request got an answer"]]) {
    const { code, out, bugs } = await explore(p, target, "--checkpoints 2");
    assert.deepEqual([code, bugs], [1, []]);
    assert.ok(out.includes(`says nothing about the API: ${message}`), out);
  }
});

Deno.test("the spec is the policy's, else the API's, else the text's as far as probes bear it out", async () => {
  await using shop = startShop(0);
  using own = site();
  const { discovery, requests_sent } = await explore(own, shop, "--discover-only");
  assert.deepEqual([discovery.source, requests_sent], ["policy", 0]);
  using p = site(undefined, {}, {});
  const served = await explore(p, shop, "--discover-only");
  assert.deepEqual([served.code, served.discovery], [0, { ...discovery, source: "api", place: "/openapi.yaml" }]);

  await using api = startApi();
  using bare = site(undefined, {}, {});
  const lost = await explore(bare, api, "--discover-only");
  assert.deepEqual([lost.code, lost.discovery.source], [1, "none"]);
  const told = await explore(
    bare,
    api,
    "--discover-only --spec-text",
    "Try get /notes/:id, GET /status/404. POST /notes.",
  );
  assert.deepEqual(told.discovery.operations.map(({ route, probe }) => `${route} ${probe}`), [
    "GET /notes/{id} confirmed",
    "GET /status/404 refuted",
    "POST /notes unconfirmed",
  ]);
  assert.ok(api.received.every(({ method }) => method === "GET"));
});

Deno.test("a spec's base path goes before the paths of the tests", async () => {
  await using api = startApi();
  await using model = startModel(tests(HEALTH, read("GET /v1/me")), claim("none"), WEAK);
  const paths = { "/health": { get: { responses: {} } } };
  const document = { openapi: "3.1.0", info: { title: "t", version: "1" }, servers: [{ url: "/v1" }], paths };
  using p = site(model, { "openapi.yaml": JSON.stringify(document) });
  await explore(p, api);
  assert.deepEqual(api.paths(), ["/v1/health", "/v1/me"]);
});

Deno.test("no secret reaches the model, the terminal or a file", async () => {
  const secrets = [
    PASSWORD,
    "tok-83hd7a6sk2",
    "$2b$12$Jq0S6m1xTQd8uVw3",
    "labelled-99x7",
    "given-4711-abc",
    "ctx-5150-zzz",
  ];
  const [, token, hash, labelled, given, told] = secrets;
  await using api = startApi({
    "/login": () => Response.json({ token }),
    "/me": () =>
      Response.json({
        echo: `${token} ${PASSWORD} ${given}`,
        password_hash: hash,
        more: [{ name: "password", value: labelled }],
      }),
  });
  const leak = read("GET /me", 200, {
    headers: BEARER,
    asserts: [["password_hash", "absent"], ["more[0].value", "absent"], ["body", "equals", ""]],
  });
  await using model = startModel(tests(leak), claim("T1"), STRONG);
  using p = site(model, { ...login(SAFE), "notes.txt": `Use api_key=${told} or ${given}.` });
  const { all, bugs } = await explore(
    p,
    api,
    `--checkpoints 1 --env local --context notes.txt --variable api_key=${given}`,
  );
  assert.deepEqual([bugs[0].status, api.received[1].headers.authorization], ["corroborated", `Bearer ${token}`]);
  assert.match(model.shown(), /password_hash/);
  const seen = JSON.stringify(model.calls) + all + p.stored();
  assert.deepEqual(secrets.filter((secret) => seen.includes(secret)), []);
});

Deno.test("unusable replies lose only their own step, and Ctrl-C keeps what was learned", async () => {
  await using shop = startShop(0, ["price-as-text"]);
  const nonsense = ["no", "no", "no"];
  await using model = startModel(
    ...nonsense,
    tests(PRICE, read("GET /products/{id}")),
    claim("T1"),
    ...nonsense,
    () => new Promise(() => {}),
  );
  using p = site(model);
  const child = p.start(`architect explore --target ${shop.url}`);
  await until(() => model.calls.length === 9);
  child.kill("SIGINT");
  const { code } = await finish(child);
  const { ending, bugs: [bug], notices } = latest(p);
  assert.deepEqual([code, ending, bug.status, bug.reason], [
    130,
    "cancelled",
    "inconclusive",
    "the Skeptic gave no verdict",
  ]);
  assert.deepEqual(notices.map(({ message }) => message.replace(/:.*/s, "")), [
    "checkpoint 1 has no tests",
    "a test was dropped",
    "checkpoint 2 has no review",
  ]);
});

Deno.test("a login that fails is not tried again", async () => {
  await using shop = startShop(0);
  await using model = startModel(tests(read("GET /me", 200, { headers: BEARER })));
  using p = site(model, login(SAFE));
  const { code, ending, requests_sent, out } = await explore(p, shop, "--variable password=mistaken");
  assert.deepEqual([code, ending, requests_sent], [1, "stopped", 1]);
  assert.match(out, /the setup failed.*401/);
});

Deno.test("Ctrl-C during a request still runs the teardown, and writes the report", async () => {
  await using api = startApi({ "/openapi.json": () => new Response(spec) });
  await using model = startModel(tests(HEALTH, read("GET /hang")));
  using p = site(model, { "tests/bye.hurl": "# entroping: phase=teardown\nGET {{base_url}}/bye\n" }, {});
  const child = p.start(`architect explore --target ${api.url}`);
  await until(() => api.paths().includes("/hang"));
  child.kill("SIGINT");
  assert.equal((await finish(child)).code, 130);
  const { ending, requests_sent } = latest(p);
  assert.deepEqual([ending, requests_sent, api.paths()], ["cancelled", 4, [
    "/openapi.json",
    "/health",
    "/hang",
    "/bye",
  ]]);
});
