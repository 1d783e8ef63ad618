// What reaches the disk, and what is read back from it.
import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import * as zlib from "node:zlib";
import * as fc from "fast-check";
import { TrafficStore } from "../../core/platform/traffic_store.ts";
import { startApi } from "../support/api.ts";
import { captureProject, har, sendRaw } from "../support/capture.ts";
import { answers, spec } from "../support/openapi.ts";
import { until } from "../support/project.ts";
import { published } from "../support/reports.ts";

const JSON_TYPE = { "content-type": "application/json" };
const form = (fields) => new URLSearchParams(fields);
const xml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const multipart = (secret) =>
  [["note", "x"], ["password", secret]].reduce((data, pair) => (data.append(...pair), data), new FormData());
const compressed = (encoding, compress) => (secret) => ({
  answer: [compress(JSON.stringify({ token: secret })), { ...JSON_TYPE, "content-encoding": encoding }],
});

/** Places that tell that a value is secret. */
const TELLING = [
  (secret) => ({ headers: { authorization: `Bearer ${secret}` } }),
  (secret) => ({ headers: { authorization: `Basic ${btoa(`ann:${secret}`)}` } }),
  (secret) => ({ headers: { "x-api-key": secret } }),
  (secret) => ({ headers: { "x-tenant": secret } }),
  (secret) => ({ headers: { cookie: `theme=dark; sid=${encodeURIComponent(secret)}` } }),
  (secret) => ({ query: form({ a: 1, access_token: secret }) }),
  (secret) => ({ body: form({ user: "ann", "user[password]": secret }) }),
  (secret) => ({ body: { a: [{ b: { credentials: { inner: [secret] } } }] } }),
  (secret) => ({ body: { env: [{ name: "DB_PASSWORD", value: secret }] } }),
  (secret) => ({ body: { wrapped: JSON.stringify({ password: secret }) } }),
  (secret) => ({ body: JSON.stringify({ apiKey: secret }).replaceAll("/", "\\/"), headers: JSON_TYPE }),
  (secret) => ({ body: `<login><ns:Password type="text">${xml(secret)}</ns:Password></login>` }),
  (secret) => ({ body: `<login token="${xml(secret)}"/>` }),
  (secret) => ({ body: `first line\npassword: ${secret}\n` }),
  (secret) => ({ body: multipart(secret) }),
  (secret) => ({ answer: ["", { location: `/next?${form({ token: secret })}` }] }),
  (secret) => ({ answer: ["", { "set-cookie": `session=${encodeURIComponent(secret)}; HttpOnly` }] }),
  (secret) => ({ answer: [`{"pad":"${"x ".repeat(495)}","token":${JSON.stringify(secret)}}`, JSON_TYPE] }),
  (secret) => ({ query: form({ variables: JSON.stringify({ password: secret }) }) }),
  (secret) => ({ body: form({ data: JSON.stringify({ password: secret }) }) }),
  (secret) => ({ query: form({ next: `/cb?${form({ access_token: secret })}` }) }),
  (secret) => ({ body: `<password><![CDATA[${secret}]]></password>` }),
  (secret) => ({ body: `<param name="password">${xml(secret)}</param>` }),
  (secret) => ({ answer: [`<input value="${xml(secret)}" name="csrf_token">`] }),
  (secret) => ({ answer: [`<meta content="${xml(secret)}" name="csrf-token">`] }),
  (secret) => ({ answer: [`<textarea name="api_key">\n${xml(secret)}\n</textarea>`] }),
  (secret) => ({ answer: [`<script>var token = "${secret}"</script>`] }),
  (secret) => ({ body: { headers: [["Authorization", `Token ${secret}`]] } }),
  (secret) => ({ headers: { authentication: secret } }),
  (secret) => ({ body: { recovery_codes: [secret] } }),
  (secret) => ({ body: form({ SAMLResponse: secret }) }),
  (secret) => ({ body: { grant_type: "authorization_code", code: secret } }),
  (secret) => ({ answer: ["", { location: `/cb?${form({ code: secret })}` }] }),
  (secret) => ({ body: { query: "mutation($p:String!){login(password:$p){id}}", variables: { p: secret } } }),
  (secret) => ({ query: form({ query: "{login(password:$p){id}}", variables: JSON.stringify({ p: secret }) }) }),
  compressed("gzip", zlib.gzipSync),
  compressed("deflate", zlib.deflateSync),
  compressed("br", zlib.brotliCompressSync),
  compressed("zstd", zlib.zstdCompressSync),
];
/** Places that tell nothing. */
const SILENT = [
  (secret) => ({ path: `/${encodeURIComponent(secret)}` }),
  (secret) => ({ query: form({ q: secret }) }),
  (secret) => ({ headers: { "x-note": `see ${secret}` } }),
  (secret) => ({ body: form({ note: secret }) }),
  (secret) => ({ body: `<note>${xml(secret)}</note>` }),
  (secret) => ({ answer: [JSON.stringify({ sha1: secret }).replaceAll("/", "\\/"), JSON_TYPE] }),
  (secret) => ({ answer: [zlib.gzipSync(`you sent ${secret}.`), { "content-encoding": "gzip" }] }),
];

Deno.test("a secret in any place and encoding is in no byte under the project, before or after it is recognised", async () => {
  const punctuation = fc.string({ unit: fc.constantFrom(..."/+=&<%.-_~!$"), maxLength: 3 });
  const odd = await fc.sample(fc.tuple(punctuation, fc.nat(), fc.boolean()), { seed: 6, numRuns: TELLING.length * 4 });
  let answer = [];
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request) => (await request.bytes(), new Response(answer[0], { headers: answer[1] })),
  );
  using app = captureProject({
    "qanstitution.yaml": "project: t\ncapture: { body_kilobytes: 1 }\nredaction: { names: [x-tenant] }\n",
  });
  await using watch = await app.watch(`--reverse --target http://127.0.0.1:${server.addr.port}`);
  const send = async ({ path = "/a", query = "", body, headers, answer: wanted = [] }) => {
    answer = wanted;
    const isJson = body?.constructor === Object;
    await (await fetch(`${watch.url}${path}?${query}`, {
      method: "POST",
      body: isJson ? JSON.stringify(body) : body,
      headers,
    })).bytes();
  };
  const cases = odd.map(([middle, pick, isEarly], at) => ({
    secret: `k9canary${at}${middle}canaryX`,
    pick,
    isEarly,
    telling: TELLING[at % TELLING.length],
  }));
  const mention = ({ secret, pick }) => send(SILENT[pick % SILENT.length](secret));
  for (const it of cases.filter(({ isEarly }) => isEarly)) await mention(it);
  for (let count = 0; count < 700; count++) await send({});
  await send({ path: "/stored" });
  await until(() => watch.out.includes("/stored"));
  for (const it of cases) for (const step of [() => send(it.telling(it.secret)), () => mention(it)]) await step();
  await sendRaw(watch.url, "GET /last HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n");
  await until(() => watch.out.includes("/last"));
  const leaks = () => [...app.bytes().matchAll(/.{0,60}canary.{0,30}/g)].map(([around]) => around);
  assert(app.has(".entroping/state.db-wal"));
  await until(() => leaks().length === 0, () => leaks().join("\n"));
  await watch.stop();
  for (
    const command of [
      "freeze --name a --golden",
      "freeze --name a --mock 127.0.0.1",
      "map --export png",
      "report redaction",
      "report capture-summary --output json",
    ]
  ) {
    const { code, all } = await app.entroping(command);
    assert.deepEqual([code, /canary/.test(all)], [0, false], all);
  }
  published(app.json("reports/approvals/freeze-a.json"));
  assert.deepEqual(leaks(), []);
  assert.match(app.bytes(), /theme=\[REDACTED-\d+\][^]*user=ann/);
});

Deno.test("a body that cannot be decoded is kept as a size, and ordinary values stay", async () => {
  const gzipped = zlib.gzipSync('{"token":"tk-canary-11","n":1}');
  const body = '{"author":"task-123","ref":9007199254740993,"fee":2.50, "pin":4711}';
  await using api = startApi({
    "/cut": () => new Response(gzipped.subarray(0, -9), { headers: { "content-encoding": "gzip" } }),
    "/plain": () => new Response(body),
  });
  using app = captureProject();
  await app.entroping(["watch", "--target", api.url, "--", "curl", "-s", `${api.url}/cut`, `${api.url}/plain`]);
  const [cut, plain] = app.exchanges().map(({ response }) => response.body);
  assert.deepEqual([cut.text, cut.size_bytes, plain.text], [
    null,
    gzipped.length - 9,
    body.replace("4711", "[REDACTED-1]"),
  ]);
});

Deno.test("a HAR's form fields are encoded once, whichever browser wrote them", async () => {
  const cases = [
    ["WebInspector", "a+b", "a b"],
    ["Firefox", "a+%40", "a+%40"],
    ["Other", "a%40b", "a@b"],
    ["Other", "5% b", "5% b"],
  ];
  for (const [name, value, meant] of cases) {
    const postData = { mimeType: "application/x-www-form-urlencoded", params: [{ name: "q", value }] };
    const request = { method: "POST", url: "https://api.example.com/a", postData };
    const log = { creator: { name }, entries: [{ startedDateTime: "2025-01-01T00:00:00Z", request }] };
    using app = captureProject({ "in.har": JSON.stringify({ log }) });
    await app.entroping("import har in.har --target https://api.example.com");
    assert.equal(form(app.exchanges()[0].request.body.text).get("q"), meant);
  }
});

Deno.test("the Python Entroping's store is read as it is, and keeps its rows when it is upgraded", async () => {
  await using api = startApi();
  using app = captureProject({ ".entroping/keep": "" });
  const old = {
    captured_at: "2025-01-01T00:00:00+00:00",
    duration_ms: 7,
    request: {
      method: "GET",
      url: `${api.url}/old?token=%5BREDACTED%5D`,
      headers: { Authorization: "[REDACTED]" },
      body: null,
    },
    response: { status_code: 200, headers: {}, body: null },
    redacted: true,
  };
  const sql = (text, ...values) => {
    using database = new DatabaseSync(`${app.root}/.entroping/state.db`);
    database.prepare(text).run(...values);
  };
  sql(
    "CREATE TABLE traffic_events (id INTEGER PRIMARY KEY, captured_at, method, url, host, path, status_code, duration_ms, exchange_json)",
  );
  sql(
    "INSERT INTO traffic_events VALUES (1, ?, 'GET', '', ?, '/old', 200, 7, ?)",
    old.captured_at,
    api.url.slice(7),
    JSON.stringify(old),
  );
  const before = app.bytes();
  assert.match((await app.entroping("map")).out, /GET \/old +1 /);
  assert.equal(app.bytes(), before);
  await app.record(api.url, (send) => send("GET", "/new"));
  assert.match((await app.entroping("freeze --name old --session earlier")).out, /Set token/);
  assert.match(app.read("tests/generated/old.hurl"), /GET \{\{base_url\}\}\/old\nAuthorization: \{\{token\}\}/);

  {
    using store = TrafficStore.write(app.files());
    assert.throws(() => store.add(1, [{ ...old, redacted: false }]), /not redacted/);
  }
  sql("UPDATE traffic_store_metadata SET value = '99'");
  for (const command of ["map", `watch --port 0 --target ${api.url}`]) {
    assert.match((await app.entroping(command)).err, /version 99[^]*Upgrade/);
  }
  assert.equal(app.exchanges().length, 2);
  app.write({ ".entroping/state.db": "not a database, but somebody's notes ".repeat(9) });
  for (const command of ["map", `watch --port 0 --target ${api.url}`]) {
    assert.match((await app.entroping(command)).err, /traffic store cannot be used/);
  }
  assert.match(app.read(".entroping/state.db"), /^not a database/);
});

Deno.test("a HAR goes through the scope and the redaction, into maps, reports and the audit", async () => {
  const calls = [
    ...Array.from(
      { length: 20 },
      (
        _,
        at,
      ) => [
        "GET",
        `https://ann:canary-pw@api.example.com/v1/items/${at}?key=canary-key`,
        null,
        at < 2 ? 500 : 200,
        {},
        { time: at + 1 },
      ],
    ),
    ["GET", 'https://api.example.com/v1/a"]-->b[%22<x>|;`&', null, 200],
    ["POST", "https://pay.example.com/charges", { pin: 123456 }, 201, { id: 1 }],
    ["GET", "https://ads.example.com/x"],
    ["GET", "data:text/plain,hello"],
  ];
  const files = {
    "qanstitution.yaml": "project: t\nsources: { spec: a.json }\n",
    "a.json": spec({ "/items/{n}": { get: answers(200) }, "/never": { get: answers(200) } }),
  };
  using app = captureProject({ ...files, "../in.har": `\uFEFF${har(calls)}`, "../bad.har": har(calls).slice(0, 99) });
  assert.match(
    (await app.entroping("import har ../bad.har --target https://api.example.com")).err,
    /not a HAR file: its JSON is damaged/,
  );
  assert.match((await app.entroping("import har ../in.har")).err, /Give --target one of: https:\/\/api.example.com, /);
  assert.match((await app.entroping("map")).err, /no traffic has been recorded/);
  const imported = await app.entroping(
    "import har ../in.har --target https://api.example.com/v1 --scope-host pay.example.com",
  );
  assert.match(imported.out, /22 recorded · 1 outside the scope/);
  assert.doesNotMatch(app.bytes(), /canary|123456/);

  assert.match(
    (await app.entroping("map --export md")).out,
    /api.example.com \(target\)[^]*`GET \/v1\/items\/\{id\}` \| 20 \| 2 \| 10 ms \| 19 ms \| 20 ms[^]*pay.example.com \(dependency\)[^]*```mermaid/,
  );
  const mermaid = (await app.entroping("map --export mermaid --include-path /v1/a*")).out;
  assert.deepEqual(mermaid.split("\n").slice(1, 4).filter((line) => !/^ {2}\w+\["[^"[\]|`]*"\]$/.test(line)), []);
  assert.doesNotMatch((await app.entroping("map --export dot --exclude-host pay.example.com")).out, /pay/);
  await app.entroping("map --export png");
  assert.equal(
    new TextDecoder().decode(Deno.readFileSync(`${app.root}/reports/dependency-map.png`).subarray(1, 4)),
    "PNG",
  );
  assert.equal(app.json("reports/approvals/dependency-map-png.json").source.record_count, 22);
  await app.entroping("report capture-summary --output json");
  const { dependency_targets, status_families } = published(app.json("reports/capture-summary.json"));
  assert.deepEqual([dependency_targets, status_families.at(-1)], [[{ label: "pay.example.com", count: 1 }], {
    label: "5xx",
    count: 2,
  }]);
  const { traffic_routes: routes } = JSON.parse((await app.entroping("architect audit --output json")).out);
  assert.deepEqual([
    routes.status,
    routes.documented_routes[0].call_count,
    routes.undocumented_routes.length,
    routes.spec_only_routes[0].path_template,
  ], ["fail", 20, 1, "/never"]);
});
