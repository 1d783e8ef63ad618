import assert from "node:assert/strict";
import { startShop } from "../../fixtures/shop/server.ts";
import { startApi } from "../support/api.ts";
import { captureProject, frozen, har, passesTwice } from "../support/capture.ts";
import { NEEDS_TMUX, onTerminal } from "../support/terminal.ts";

async function shopFlow(send) {
  const { token } = await send("POST", "/login", { email: "demo@example.com", password: "open-sesame-42" });
  const auth = { authorization: `Bearer ${token}` };
  const { id } = await send("POST", "/products", { name: "Mug", price_cents: 3 }, auth);
  const order = await send("POST", "/orders", { product_id: id, quantity: id }, auth);
  for (const path of ["/products", `/orders/${order.id}`]) await send("GET", path, undefined, auth);
  await send("PUT", `/products/${id}`, { name: "Big mug", price_cents: 5 }, auth);
  for (const path of [`/orders/${order.id}`, "/products/2"]) await send("DELETE", path, undefined, auth);
}

Deno.test("a login and CRUD flow passes twice on a fresh shop, notices a fault, and deletes only its own", async () => {
  await using recorded = startShop(0);
  await using fresh = startShop(0);
  using app = captureProject();
  await app.record(recorded.url, shopFlow);
  const { out } = await frozen(app, "--golden");
  assert.match(out, /DELETE \/products\/2 is left out, since the flow did not create/);
  assert.match(app.read("envs/flow.env.example"), /^password=$/m);
  await passesTwice(app, fresh.url, "--variable password=open-sesame-42");
  assert.equal((await (await fetch(`${fresh.url}/products/2`)).json()).name, "Teapot");
  fresh.faults.add("missing-total");
  assert.match(
    (await app.run(`--variable base_url=${fresh.url} --variable password=open-sesame-42`)).out,
    /total_cents" == 9/,
  );
});

Deno.test("an id is chained where it names the object, and not where it is a coincidence", async () => {
  const lending = (id) => startApi({ "/loans": () => Response.json({ id, qty: 7 }, { status: 201 }) });
  await using first = lending(7);
  await using second = lending(300);
  using app = captureProject();
  await app.record(first.url, async (send) => {
    await send("POST", "/loans", { qty: 7 });
    await send("GET", "/loans/7?page=7&loan_id=7");
    await send("PATCH", "/books/7", { qty: 7, max_loans: 7, loanId: 7, loan: { id: 7 }, loan_ids: [7] });
  });
  await frozen(app);
  await passesTwice(app, second.url);
  assert.deepEqual(second.paths().slice(1, 3), ["/loans/300?page=7&loan_id=300", "/books/7"]);
  assert.equal(second.received[2].body, '{"qty":7,"max_loans":7,"loanId":300,"loan":{"id":300},"loan_ids":[300]}');
});

Deno.test("numbers, Hurl's own syntax and odd keys are replayed as they were", async () => {
  const body =
    '{"ref":9007199254740993,"fee":2.50,"rate":0.12345678901234567891,"tpl":"Dear {{api_key}}","due-day":"x","a.b":1,"rows":[{"ok":true}]}';
  await using api = startApi({
    "/echo": ({ body }) => new Response(body, { headers: { "content-type": "application/json" } }),
  });
  using app = captureProject();
  await app.record(api.url, async (send) => {
    await send("PUT", "/echo?t=a&t=b%20%23%7B%7Bapi_key%7D%7D", body, {
      "content-type": "application/json",
      "x-shelf": "row #4 {{api_key}}",
    });
    await send("PUT", "/text/a%2Fb?flag", "one\n`two` \\ {{api_key}}");
    await send("PUT", "/keys", '{"a\\"{{base_url}}":1}', { "content-type": "application/json" });
    await send("PUT", "/form", new URLSearchParams({ "a b": "c&d #{{api_key}} " }));
  });
  const { text } = await frozen(app, "--golden");
  for (
    const pin of [
      "== 9007199254740993",
      "== 2.50",
      '"$[\'due-day\']" == "x"',
      "\"$['a.b']\" == 1",
      '"$.rows[0].ok" == true',
    ]
  ) assert(text.includes(pin), pin);
  await passesTwice(app, api.url, "--variable api_key=canary");
  const meaning = ({ path, body, headers }) => [
    decodeURIComponent(path),
    headers["x-shelf"],
    path === "/form" ? [...new URLSearchParams(body)] : body.replaceAll("\\u007b", "{"),
  ];
  assert.deepEqual(api.received.slice(4, 8).map(meaning), api.received.slice(0, 4).map(meaning));
});

Deno.test("tokens, CSRF values and cookies come from the replay's own answers, and a sign-up is fresh", async () => {
  const site = () => {
    const [csrf, token, emails] = [crypto.randomUUID(), crypto.randomUUID(), new Set()];
    const check = (isRight, body = {}, status = 200) => Response.json(body, { status: isRight ? status : 403 });
    return startApi({
      "/form": () =>
        new Response(`<form><input type="hidden" name="_csrf" value="${csrf}"></form>`, {
          headers: { "content-type": "text/html", "set-cookie": `sid=s${csrf}` },
        }),
      "/signup": ({ body, headers }) => {
        const { email, _csrf } = Object.fromEntries(new URLSearchParams(body));
        return check(_csrf === csrf && headers.cookie === `sid=s${csrf}` && !emails.has(email) && emails.add(email), {
          email,
        }, 201);
      },
      "/session": ({ body }) =>
        check(emails.has(JSON.parse(body).email) && JSON.parse(body).password === "pw-canary", { access: token }),
      "/me": ({ path, headers }) => check(headers.authorization === `Bearer ${token}` && path.endsWith("?key=abc")),
    });
  };
  await using recorded = site();
  await using fresh = site();
  using app = captureProject();
  await app.record(recorded.url, async (send) => {
    const [, _csrf] = /value="(.*?)"/.exec(await send("GET", "/form"));
    await send("POST", "/signup", new URLSearchParams({ email: "ann@example.com", _csrf }), {
      cookie: `sid=s${_csrf}`,
    });
    const { access } = await send("POST", "/session", { email: "ann@example.com", password: "pw-canary" });
    await send("GET", "/me?key=abc", undefined, { authorization: `Bearer ${access}` });
    await send("POST", "/upload", new Blob(["--a--"], { type: "multipart/form-data; boundary=a" }));
  });
  const { text, out } = await frozen(app, "--golden");
  assert.match(out, /POST \/upload is left out, since its multipart body[^]*Set password, key /);
  assert.doesNotMatch(text, /REDACTED|canary|Cookie/);
  await passesTwice(app, fresh.url, "--variable password=pw-canary --variable key=abc");
});

Deno.test("--verify loosens only values that moved, and needs leave to write", async () => {
  let answer = { mood: "calm", name: "Kettle", stock: 3 };
  await using api = startApi({ "/item": () => Response.json(answer) });
  using app = captureProject({ "envs/prod.env": "" });
  await app.record(api.url, (send) => send("GET", "/item").then(() => send("POST", "/notes", {})));
  assert.match((await app.entroping("freeze --name flow --golden --verify")).err, /the flow writes[^]*--allow-writes/);
  assert.match(
    (await app.entroping("freeze --name flow --verify --allow-writes --env prod")).err,
    /prod is a protected/,
  );
  for (const option of ["--allow-writes", "--env prod", "--variable a=b"]) {
    assert.match((await app.entroping(`freeze --name flow ${option}`)).err, /needs '--verify'/);
  }
  assert.equal(api.received.length, 2);
  for (answer of [{ mood: "calm", name: "Kettle", stock: "3" }, { mood: "calm", stock: 3 }]) {
    assert.match(
      (await app.entroping("freeze --name flow --golden --verify --exclude-method post")).err,
      /replay failed at GET \/item/,
    );
  }
  assert(!app.has("tests"));
  answer = { mood: "wild", name: "Kettle", stock: 4 };
  const { text } = await frozen(app, "--golden --verify --allow-writes");
  assert.match(text, /"\$.mood" isString\n.*"\$.name" == "Kettle"\n.*"\$.stock" isNumber/);
});

Deno.test("freeze refuses an unsafe name and an edited file, and a dry run writes and shows nothing", async () => {
  using app = captureProject({
    "in.har": har([["POST", "http://a.test/x?q=private", { note: "private" }], ["GET", "http://a.test/y"]]),
  });
  await app.entroping("import har in.har --target http://a.test --session one");
  for (const name of ["../x", "a/b", ".hidden", "a\tb"]) {
    assert.match((await app.entroping(["freeze", "--name", name])).err, /cannot name a flow/);
  }
  assert.match((await app.entroping("freeze --name a --session on")).err, /Did you mean "one"/);
  const { out } = await app.entroping("freeze --name flow --dry-run");
  assert.deepEqual([
    /POST +a.test\/x[^]*Would write/.test(out),
    /private/.test(out),
    app.has("tests"),
    app.has("reports"),
  ], [true, false, false, false]);
  const { text } = await frozen(app);
  const { artifacts: [{ sha256 }], source } = app.json("reports/approvals/freeze-flow.json");
  assert.deepEqual([sha256, source.record_count], [
    new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))).toHex(),
    2,
  ]);
  app.write({ "tests/generated/flow.hurl": `${text}# mine\n` });
  assert.match((await app.entroping("freeze --name flow --include-path /y")).err, /is not as freeze wrote it/);
  assert.doesNotMatch((await frozen(app, "--include-path /y --force")).text, /POST|mine/);
});

Deno.test("mocks match secrets by presence, repeat headers, and follow an answer that changed", async () => {
  const answers = [["Link", "<a>"], ["Link", "<b>"], ["Content-Length", "9"], ["Content-Encoding", "gzip"]].map((
    [name, value],
  ) => ({ name, value }));
  const poll = (
    state,
  ) => [
    "GET",
    "https://pay.example.com:8443/jobs/1?t=a&t=b&key=canary-1",
    null,
    200,
    `{"state":"${state}","fee":2.50}`,
    { answers },
  ];
  const calls = [poll("new"), poll("new"), poll("done"), poll("done"), ["POST", "https://pay.example.com:8443/login", {
    user: "ann",
    password: "canary-2",
  }]];
  using app = captureProject({ "../in.har": har(calls) });
  await app.entroping("import har ../in.har --scope-host pay.example.com");
  assert.match((await app.entroping("freeze --name flow --mock bank")).err, /no call to bank[^]*pay.example.com:8443/);
  await app.entroping("freeze --name flow --mock pay");
  const mappings = app.files().list("mocks/pay").map(({ name }) => app.json(`mocks/pay/${name}`));
  assert.deepEqual(mappings.map((it) => [it.requiredScenarioState, it.newScenarioState, it.response.body]), [
    ["Started", "answered 1", '{"state":"new","fee":2.50}'],
    ["answered 1", "answered 2", '{"state":"new","fee":2.50}'],
    ["answered 2", undefined, '{"state":"done","fee":2.50}'],
    [undefined, undefined, undefined],
  ]);
  assert.deepEqual(mappings[0].response.headers, { Link: ["<a>", "<b>"], "Content-Type": "application/json" });
  assert.deepEqual(mappings[0].request.queryParameters, {
    t: { hasExactly: [{ equalTo: "a" }, { equalTo: "b" }] },
    key: { matches: ".+" },
  });
  assert.equal(mappings[3].request.bodyPatterns[0].equalToJson, '{"user":"ann","password":"${json-unit.ignore}"}');
  await app.entroping("freeze --name flow --mock pay --include-method POST");
  assert.equal(app.files().list("mocks/pay").length, 1);
});

Deno.test("Studio records, freezes the marked exchanges, and runs the test", NEEDS_TMUX, async () => {
  await using shop = startShop(0);
  using app = captureProject({
    "qanstitution.yaml": `project: t\nsettings: { env_defaults: { base_url: "${shop.url}" } }\n`,
  });
  using terminal = onTerminal(app, "studio --variable a=crumb", { columns: 120 });
  await terminal.shows(/t: 0 gates/);
  terminal.press("6", "s");
  await terminal.shows(/Record which API/);
  terminal.press("Enter");
  const [, url] = /Call (http:\S+)/.exec(await terminal.shows(/Call http/));
  for (const path of ["/me", "/products", "/health"]) {
    await (await fetch(url + path, { headers: { cookie: "a=canary-123" } })).text();
  }
  assert.doesNotMatch(await terminal.shows(/200 GET +\/health[^]*cookie: a=\[REDACTED-1\]/), /canary/);
  terminal.press("Space", "Space", "s");
  await terminal.shows(/2 marked[^]*Recorded 3 exchanges/);
  terminal.press("F");
  terminal.type("browse");
  terminal.press("Enter");
  await terminal.shows(/\+GET \{\{base_url\}\}\/products/);
  assert(!app.has("tests"));
  terminal.press("y");
  await terminal.shows(/Wrote tests\/generated\/browse.hurl/);
  assert.deepEqual(app.read("tests/generated/browse.hurl").match(/^GET .*/gm), [
    "GET {{base_url}}/products",
    "GET {{base_url}}/health",
  ]);
  terminal.press("a");
  await terminal.shows(/1 passed/);
  terminal.press("q");
  await terminal.shows(/exit 0/);
});

Deno.test("what a server derives from a fresh name or a new id is not pinned", async () => {
  let id = 40;
  await using api = startApi({
    "/repos": ({ body }) => {
      const { name, about } = JSON.parse(body);
      const derived = { clone: `git@host:me/${name}.git`, title: name.toUpperCase(), ref: `REPO-${++id}` };
      return Response.json({ id, name, about, ...derived }, { status: 201 });
    },
  });
  using app = captureProject();
  await app.record(api.url, (send) => send("POST", "/repos", { name: "my-notes", about: "Some notes" }));
  const { text } = await frozen(app, "--golden");
  assert(text.includes('"$.about" == "Some notes"'), text);
  await passesTwice(app, api.url);
});
