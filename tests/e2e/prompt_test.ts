import assert from "node:assert/strict";
import { DEMO_FILES } from "../../fixtures/demo/files.ts";
import { startShop } from "../../fixtures/shop/server.ts";
import { startApi } from "../support/api.ts";
import { captureProject, har } from "../support/capture.ts";
import { filesUnder } from "../support/files.ts";
import { oneTest, PERSONAS, startModel, step } from "../support/model.ts";
import { policy, project } from "../support/project.ts";
import { published } from "../support/reports.ts";

const ask = (app, prompt, ...more) => app.entroping(["architect", "build", "--prompt", prompt, ...more]);
const manifests = (app) => filesUnder(app.root, ".entroping/agent-runs/").map((path) => published(app.json(path)));

function demoWith(model, settings) {
  const files = Object.fromEntries(DEMO_FILES);
  files["qanstitution.yaml"] += `agents: ${JSON.stringify(model.agents(settings))}\n`;
  return project({ ...files, ...PERSONAS });
}

Deno.test("a prompt becomes a test that logs in, passes twice, and is recorded with its cost", async () => {
  const headers = { Authorization: "Bearer {{token}}" };
  await using shop = startShop(0);
  await using model = startModel(oneTest(
    "Order, then cancel",
    step("GET /products", 200, { captures: { product: "items[0].id" }, asserts: [["items", "is_list"]] }),
    step("POST /orders", 201, {
      headers,
      body: { product_id: "{{product}}", quantity: 2 },
      captures: { order_id: "$.id" },
      asserts: [["quantity", "greater_than", "1"], ["product_id", "equals", "{{product}}"], [
        "header:Location",
        "exists",
      ]],
    }),
    step("DELETE /orders/{id}", 204, { headers }),
    step("GET /nowhere", 404, { asserts: [["body", "not_contains", 17]] }),
  ));
  using app = demoWith(model, { input_cost_per_1m_tokens_usd: 3, output_cost_per_1m_tokens_usd: 15 });
  assert.match(
    (await ask(app, "Place an order", "--preview")).all,
    /\+POST \{\{base_url\}\}\/orders[^]*nothing was written/,
  );
  assert(!app.has("tests/architect"));
  const { code, out } = await ask(app, "Place an order", "--tag", "shop", "--agent", "breaker");
  assert.equal(code, 0);
  assert.match(
    out,
    /1,100 tokens · about \$0.0045[^]*no source has GET \/nowhere[^]*entroping run tests\/architect\/order_then_cancel.hurl/,
  );
  assert.match(
    app.read("tests/architect/order_then_cancel.hurl"),
    /source=architect\n.*tags=shop,breaker\n.*operation_id=\w+Order\n.*derived=prompt\n[^]*\/login[^]*Prompt-derived.*\nGET \S+nowhere/,
  );
  assert.match(
    model.shown(),
    /POST \/orders.*\n +needs header Authorization: Bearer \{\{token\}\}\n +body \{product_id: integer/,
  );
  assert.doesNotMatch(model.shown(), /\/health|open-sesame/);
  for (const _ of [1, 2]) assert.equal((await app.run(`--tag breaker --variable base_url=${shop.url}`)).code, 0);

  await ask(app, "Place an order");
  assert(app.has("tests/architect/order_then_cancel_2.hurl"));
  const breaker = manifests(app).find(({ agent }) => agent === "breaker");
  assert.deepEqual([breaker.output_paths, breaker.cost.estimated_usd], [
    ["tests/architect/order_then_cancel.hurl"],
    0.0045,
  ]);
  assert.doesNotMatch(app.read(filesUnder(app.root, ".entroping/agent-runs/")[0]), /Place an order|careful/);
});

Deno.test("what a model writes stays text on its way to the server", async () => {
  const odd = 'a"b\\ #c {{ }} `x`\n[Options]\noutput: ../x é😀';
  await using api = startApi();
  await using model = startModel(oneTest(
    "../../x\n# entroping: phase=setup",
    step(`POST /a b#c?q=${odd}`, 200, {
      headers: { "X-Odd": odd },
      body: { "a.b[0].c": odd, n: null, "['x y']": 1.5 },
    }),
    step("POST /form", 200, { headers: { "Content-Type": "application/x-www-form-urlencoded" }, body: { "a b": odd } }),
    step("POST /parts", 200, { headers: { "Content-Type": "multipart/form-data" }, body: { f: "file,persona.md;" } }),
    step("POST /raw", 200, { body: { $: '{"cut' } }),
  ));
  using app = project({ "qanstitution.yaml": policy(api.url, [], { agents: model.agents() }), ...PERSONAS });
  assert.equal((await ask(app, "x")).code, 0);
  assert.deepEqual(filesUnder(app.root, "tests/"), ["tests/architect/x_phase_setup.hurl"]);
  assert.equal((await app.run()).code, 0);
  const [json, form, parts, raw] = api.received.map((it) => ({
    ...it,
    body: Buffer.from(it.body, "latin1").toString(),
  }));
  assert.equal(decodeURIComponent(json.path), `/a b#c?q=${odd}`);
  assert.deepEqual(JSON.parse(api.received[0].body.replace(/é.*?"|Ã.*?"/, '"')), {
    a: { b: [{ c: odd.slice(0, -3) }] },
    n: null,
    "x y": 1.5,
  });
  assert.equal(new URLSearchParams(form.body).get("a b"), odd);
  assert.match(parts.body, /name="f"\r\n\r\nfile,persona.md;\r\n/);
  assert.equal(raw.body, '{"cut');
});

Deno.test("no secret is in any request to the model, which sees each kind of source", async () => {
  await using model = startModel(oneTest("a", step("GET /carts/5"), step("GET /wishes"), step("POST /graphql")));
  const spec = { openapi: "3.1.0", info: {}, paths: { "/cart-charges": { post: { summary: "Charge a cart" } } } };
  using app = captureProject({
    ...PERSONAS,
    "qanstitution.yaml": policy("https://shop.example.test", [["g", 'header "X-Api-Key" != "gatecanary1"']], {
      agents: model.agents({ api_key_env: "MY_KEY" }),
      sources: { graph: "schema.graphql" },
      dependencies: [{ name: "payments", spec: "pay.json" }, { name: "far", spec: "../far.json" }],
      settings: { env_defaults: { password: "defaultcanary" } },
    }),
    "pay.json": JSON.stringify(spec),
    "schema.graphql": 'type Query {\n  """Docs"""\n  cart(id: ID!): Cart\n  other: Int\n}\ntype Cart { id: ID! }\n',
    "envs/prod.env": "api_token=envcanary\n",
    "docs/stories/cart.md": "story_id: CART-1\nA cart shows GET /wishes. Use envcanary, or password: storycanary9\n",
    "tests/own.hurl": [
      "# entroping: source=architect\nGET {{base_url}}/cart\nAuthorization: Bearer filecanary77",
      "[BasicAuth]\nbob: basiccanary\n[Cookies]\nid: cookiecanary\n[Options]\nuser: bob:usercanary",
      `\`\`\`\n-----BEGIN PRIVATE KEY-----\n${"pemcanary".repeat(7)}\n-----END PRIVATE KEY-----\n\`\`\`\nHTTP 200\n`,
    ].join("\n"),
    "tests/broken.hurl": "GET {{base_url}}/a\n[BasicAuth]\nbob: brokencanary\n[Nonsense]\n",
    "x.har": har([["GET", "https://shop.example.test/carts/17", undefined, 200, {
      total: 42,
      token: "trafficcanary",
    }]]),
  });
  await app.entroping("import har x.har --target https://shop.example.test");
  const env = {
    MY_KEY: "keycanary",
    HURL_SECRET_pin: "shellcanary",
    DEPLOY_TOKEN: "othercanary",
    OPENAI_API_KEY: "oaicanary",
  };
  const prompt =
    "CART-1: the cart, with defaultcanary keycanary shellcanary othercanary oaicanary ghp_canary0123456789";
  const { out } = await app.entroping(["architect", "build", "--prompt", prompt], { env });
  assert.match(
    model.shown(),
    /\{\{api_token\}\}[^]*A cart shows[^]*"total":42[^]*POST \/cart-charges[^]*Query.cart\(id: ID!\): Cart/,
  );
  assert.match(out, /not shown this: ..\/far.json is outside the project/);
  assert.match(app.read("tests/architect/a.hurl"), /story_id=CART-1\n# a\n/);
  await app.entroping(["architect", "refactor", "--target", "tests/own.hurl", "--prompt", prompt], { env });
  await app.entroping("architect audit --focus auditor", { env });
  assert.match(model.shown() + JSON.stringify(model.calls), /Bearer \[REDACTED/);
  assert.equal(JSON.stringify(model.calls.map(({ headers: _, ...body }) => body)).match(/.{0,40}canary/g), null);
  assert.deepEqual([...new Set(model.calls.map(({ headers }) => headers.authorization))], ["Bearer keycanary"]);

  app.write({ "qanstitution.yaml": app.read("qanstitution.yaml").replaceAll("ollama/m", "ollama/m:cloud") });
  assert.match((await app.entroping("architect build --prompt cart", { env })).out, /traffic was not shown/);
  assert.doesNotMatch(model.shown(), /"total"/);
  await app.entroping("architect build --prompt cart --send-traffic", { env });
  assert.match(model.shown(), /"total":42/);
});

const MANAGED = "\ufeff# mine é\r\nGET {{base_url}}/mine\r\nHTTP 200\r\n\r\n  # entroping: managed-begin one\r\n" +
  "GET {{base_url}}/old\r\nX-Api-Key: literal-canary\r\nHTTP 200\r\n# entroping: managed-end one\r\n" +
  "# entroping: managed-begin two\r\nGET {{base_url}}/two\r\n# entroping: managed-end two\r\n\r\n# the end";
const edits = (contents) => ({
  edits: Object.entries(contents).map(([part, content]) => ({ part, content })),
  summary: "Done.",
});

Deno.test("a refactor keeps every byte outside a managed block, and writes all files or none", async () => {
  const mended = ({ messages }) =>
    edits({
      "tests/a.hurl#one": /The part tests\/a.hurl#one\n([^]*?)\n\n/.exec(messages[1].content)[1].replace(
        "/old",
        "/new",
      ),
      "tests/b.hurl": "# entroping: safety=read-only\nGET {{base_url}}/b2\nHTTP 204",
    });
  const halfBad = edits({
    "tests/a.hurl#two": "GET {{base_url}}/fine",
    "tests/b.hurl": "GET {{base_url}}/b\nHTTP 200\n[Asserts]\nbody matches /(/",
  });
  await using model = startModel(halfBad, halfBad, halfBad, mended);
  const files = {
    "tests/a.hurl": MANAGED,
    "tests/b.hurl": "# entroping: source=architect\n\nGET {{base_url}}/b\n",
    "tests/c.hurl": "GET {{base_url}}/c\n",
  };
  using app = project({
    ...PERSONAS,
    ...files,
    "qanstitution.yaml": policy("http://x", [], { agents: model.agents() }),
  });
  const bytes = (path) => Buffer.from(Deno.readFileSync(`${app.root}/${path}`)).toString();
  const refactor = (more = "", target = "tests/*.hurl") =>
    app.entroping(`architect refactor --target ${target} --prompt rename ${more}`);
  assert.match((await refactor()).err, /no usable reply in 3 attempts: Hurl cannot parse "body matches/);
  const preview = await refactor("--preview");
  assert.match(
    preview.out,
    /-GET \S+\/old\n +\+GET \S+\/new\n +X-Api-Key: \[REDACTED\][^]*left alone\n +at tests\/c.hurl/,
  );
  assert.deepEqual(Object.keys(files).map(bytes), Object.values(files));
  assert.equal((await refactor()).code, 0);
  assert.equal(bytes("tests/a.hurl"), MANAGED.replace("/old", "/new"));
  assert.equal(bytes("tests/b.hurl"), "# entroping: source=architect\n\nGET {{base_url}}/b2\nHTTP 204\n");

  app.write(files);
  assert.equal((await ask(app, "rename old", "--strategy", "merge")).code, 0);
  assert.deepEqual([bytes("tests/a.hurl"), filesUnder(app.root, "tests/").length], [
    MANAGED.replace("/old", "/new"),
    3,
  ]);

  const calls = model.calls.length;
  assert.match((await refactor("", "tests/c.hurl")).err, /none of these tests is the Architect's[^]*managed-begin ID/);
  assert.match((await refactor("", "../*.hurl")).err, /outside the project/);
  assert.match((await refactor("", "tests/x*")).err, /matches no Hurl file/);
  app.write({ "tests/a.hurl": MANAGED.replace("managed-end one", "managed-begin three") });
  assert.match((await refactor()).err, /three begins inside one\n +at tests\/a.hurl:9/);
  assert.equal(model.calls.length, calls);
});

Deno.test("an edit that is empty, doubled or abridged loses nothing, and one that drops checks says so", async () => {
  const part = "tests/a.hurl";
  const head = "# entroping: source=architect\n";
  const first = "GET {{base_url}}/a\nHTTP 200";
  await using model = startModel(
    edits({ [part]: " " }),
    edits({ [part]: `${first}\n# ... the other requests` }),
    { edits: [first, "GET {{base_url}}/b"].map((content) => ({ part, content })), summary: "" },
    edits({ [part]: `\`\`\`hurl\n${first}\n\`\`\`` }),
  );
  const before = `${head}${first}\nGET {{base_url}}/b\nHTTP 200\n[Asserts]\nbody exists\n`;
  const settings = policy("http://x", [], { agents: model.agents() });
  using app = project({ ...PERSONAS, [part]: before, "tests/b.hurl": before, "qanstitution.yaml": settings });
  const refactor = () => app.entroping("architect refactor --target tests --prompt tidy");
  assert.match((await refactor()).err, /a.hurl has two edits/);
  assert.match(model.calls[1].messages.at(-1).content, /a.hurl is empty/);
  assert.match(model.calls[2].messages.at(-1).content, /leaves text out/);
  assert.equal(app.read(part), before);
  assert.match((await refactor()).out, /the edit drops 1 request and 1 assert/);
  assert.equal(app.read(part), `${head}${first}\n`);
});

Deno.test("the auditor's errors fail the audit, and the bundle gathers every role's runs", async () => {
  const finding = (severity, evidence) => ({
    code: "WEAK",
    severity,
    title: "Weak \x1b[2J",
    detail: "d",
    recommendation: "r",
    evidence,
  });
  await using model = startModel(
    { findings: [finding("error", ["tests/health.hurl"]), finding("info", ["tests/imagined.hurl"])], summary: "Thin." },
    oneTest("a", step("GET /health")),
    edits({ "tests/architect/a.hurl": "GET {{base_url}}/me" }),
  );
  using app = demoWith(model);
  const audit = await app.entroping("architect audit --focus auditor --output json");
  const review = published(JSON.parse(audit.out));
  assert.deepEqual([audit.code, review.findings.map(({ grounded }) => grounded), review.tests_shown], [
    1,
    [true, false],
    7,
  ]);
  assert.match(model.shown(), /no test of a refusal[^]*### tests\/health.hurl/);
  const bundle = async (more = "") => {
    const { code } = await app.entroping(`report agent-bundle --output json ${more}`);
    return [code, published(app.json("reports/agent-bundle.json")).findings.map(({ kind }) => kind)];
  };
  await ask(app, "health");
  assert.deepEqual(await bundle(), [0, ["missing_manifest"]]);
  await ask(app, "health", "--agent", "breaker", "--strategy", "merge");
  assert.deepEqual(await bundle(), [1, ["output_path_conflict"]]);
  assert.deepEqual(await bundle("--role auditor --role builder"), [0, []]);
  app.write({ ".entroping/agent-runs/cut.json": "{", ".entroping/agent-runs/key.json": '"sk-0123456789abcdef"' });
  assert.deepEqual(await bundle("--role auditor"), [1, ["invalid_manifest", "unsafe_manifest"]]);
});

Deno.test("config set changes only the agent, writes its persona once, and takes no key", async () => {
  const before = "\ufeff# ours\r\nproject: p # name\r\n";
  using app = project({ "qanstitution.yaml": before });
  const saved = () => Buffer.from(Deno.readFileSync(`${app.root}/qanstitution.yaml`)).toString();
  for (
    const bad of [
      "sk-0123456789abcdef",
      "gpt-5",
      "olama/m",
      "m --api-base ftp://x",
      "m --api-base http://x --api-key-env OPENAI_API_KEY",
    ]
  ) {
    const { code, all } = await app.entroping(`config set --agent builder --model ${bad}`);
    assert.deepEqual([code, saved(), app.has("agents"), all.includes("0123")], [1, before, false, false], all);
  }
  const set = await app.entroping("config set --agent breaker --model anthropic/m", { env: { ANTHROPIC_API_KEY: "" } });
  assert.match(set.out, /api.anthropic.com[^]*agents\/breaker.md[^]*set ANTHROPIC_API_KEY/);
  app.write({ "agents/breaker.md": "Mine." });
  await app.entroping("config set --agent breaker --model ollama/q:7b");
  assert.equal(
    saved(),
    `${before}agents:\r\n  breaker:\r\n    source: agents/breaker.md\r\n    model: ollama/q:7b\r\n`,
  );
  assert.equal(app.read("agents/breaker.md"), "Mine.");
  assert.equal((await app.entroping("architect build --agent breaker")).code, 2);
});

Deno.test("the spec's base path is sent once, whether base_url or the model has it or not", async () => {
  await using api = startApi();
  await using model = startModel(oneTest("a", step("GET /a"), step("GET /v3/a")));
  const spec = { openapi: "3.1.0", info: {}, servers: [{ url: "/v3" }], paths: { "/a": { get: {} } } };
  const more = { agents: model.agents(), sources: { spec: "spec.json" } };
  using app = project({
    "qanstitution.yaml": policy(api.url, [], more),
    "spec.json": JSON.stringify(spec),
    ...PERSONAS,
  });
  await ask(app, "a");
  for (const url of [api.url, `${api.url}/v3/`]) await app.run(`--variable base_url=${url}`);
  assert.deepEqual(api.paths(), Array(4).fill("/v3/a"));
});
