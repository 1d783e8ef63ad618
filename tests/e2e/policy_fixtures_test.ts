import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { parseFixture } from "../../core/policy/fixtures/read.ts";
import { recordFixtures } from "../../core/policy/fixtures/record.ts";
import { createHurlRunner } from "../../workers/hurl/runner.ts";
import { captureProject, har } from "../support/capture.ts";
import { filesUnder } from "../support/files.ts";
import { problemsFrom } from "../support/problems.ts";
import { cleanEnvironment, policy, project } from "../support/project.ts";

const BASE = "http://api.test/v1";
const fixture = (response, verdict, gates, more = {}) =>
  JSON.stringify({
    request: { url: "/items" },
    response: { status: 200, ...response },
    ...more,
    expect: { verdict, gates, ...more.expect },
  });
const inFolder = (fixtures) =>
  Object.fromEntries(Object.entries(fixtures).map(([name, text]) => [`policy-fixtures/${name}.json`, text]));

Deno.test("fixtures match as requests would, and a weakened policy shows want and got", async () => {
  const gates = [
    ["up", "status < 500"],
    ["admin", 'header "X-A" count == 2', "warn", "path startswith '/admin' and method == 'POST'"],
    ["paid", 'jsonpath "$.n" == {{n}}', "audit_only", "tags contains 'pay' and meta.owner == '2.10'"],
    ["exact", 'body == "{\\"n\\":1.50,\\"1\\":12345678901234567890}"', "block", "url contains 'exact'"],
  ];
  using app = project({
    "qanstitution.yaml": policy(BASE, gates),
    "weaker.yaml": policy(BASE, [["up", "status < 501"], ["admin", "status == 1", "block", "method == 'POST'"]]),
    ...inFolder({
      down: `\uFEFF${fixture({ status: "500" }, "BLOCK", ["up"])}\r\n`,
      "more/admin": fixture({ headers: { "x-a": [1, 2, 3] } }, "warn", ["admin"], {
        request: { method: "post", url: `${BASE}/admin` },
      }),
      paid: fixture({ json: { n: 1 } }, "pass", ["paid"], { tags: ["pay"], meta: { Owner: 0 }, variables: { n: 2 } })
        .replace('"Owner":0', '"Owner":2.10'),
      exact: fixture({ json: 0 }, "pass", [], { request: { url: "/exact" } })
        .replace('"json":0', '"json": { "n": 1.50,\n"1": 12345678901234567890 }'),
    }),
  });
  const good = await app.entroping("policy test");
  assert.equal(good.out, "\nNo fixture makes these gates fail\n  exact\n\n✓ 4 fixtures matched\n");
  assert.equal(good.code, 0);

  const { code, out } = await app.entroping("policy test .. --policy ../../weaker.yaml", {
    cwd: "policy-fixtures/more",
  });
  assert.equal(code, 1);
  assert.match(out, /down.json\n +want +block \(up\)\n +got +pass\n +up +block gate, passed/);
  assert.match(out, /want +warn \(admin\)\n +got +block \(admin\)\n +admin +block gate, failed: got integer <200>/);
  assert.match(out, /paid +the policy has no such gate[^]*3 of 4 fixtures did not match/);
});

Deno.test("what a fixture lacks or hides is not exercised, and the rest is judged", async () => {
  const outcomes = {
    "duration < 9": "no duration_ms",
    'version == "2"': "no http_version",
    "ip isIpv4": "only be judged live",
    "status == {{unset}}": '"unset" was not set',
    'header "X-Token" != "a"': "redacted",
    'cookie "sid" != "a"': "redacted",
    'jsonpath "$.token" != "a"': "redacted",
    'jsonpath "$.pin" isInteger': "redacted",
    'jsonpath "$.list" not contains "a"': "redacted",
    'jsonpath "$.list[*]" not contains "a"': "redacted",
    'jsonpath "$.list[?(@.a == 1)]" not exists': "redacted",
    'body not contains "KEY"': "redacted",
    'body not contains "REDACTED"': "redacted",
    "sha256 != hex,00;": "only the decoded body",
    'body not contains "é"': "fails",
    'header "X-Token" not exists': "fails",
    'cookie "sid[Secure]" exists': "fails",
    'jsonpath "$.token" not exists': "fails",
    'jsonpath "$.name" != "é"': "fails",
    'jsonpath "$.name" == "é"': "passes",
    'header "Content-Encoding" == "gzip"': "passes",
    'header "Age" == "12"': "passes",
    'header "Age" == 12': "fails",
    'header "X-Odd" startsWith "{"': "passes",
    'cookie "sid[HttpOnly]" exists': "passes",
  };
  const gates = Object.keys(outcomes).map((gate, at) => [`g${at}`, gate]);
  const ids = (test) => gates.filter(([, gate]) => test(outcomes[gate])).map(([id]) => id);
  const response = {
    headers: {
      "X-Token": "[REDACTED-1]",
      "Set-Cookie": "sid=[REDACTED-2]; HttpOnly",
      "Content-Encoding": "gzip",
      "Age": 12,
      "X-Odd": '{{a}} "#\\',
      "Content-Type": "application/json; charset=iso-8859-1",
    },
    body: '{"token":"[REDACTED-1]","pin":[REDACTED-3],"name":"é","list":["[REDACTED-1]","b"]}',
  };
  using app = project({
    "qanstitution.yaml": policy(BASE, gates),
    ...inFolder({ masked: fixture(response, "block", ids((it) => it === "fails")) }),
  });
  const { code, out, all } = await app.entroping("policy test");
  assert.equal(code, 0, all);
  const listed = Object.fromEntries([...out.matchAll(/(g\d+) +1 fixture +(.*)/g)].map(([, id, why]) => [id, why]));
  assert.deepEqual(Object.keys(listed), ids((it) => !/^(?:fails|passes)$/.test(it)));
  for (const [id, gate] of gates) if (listed[id]) assert(listed[id].includes(outcomes[gate]), gate);
});

Deno.test("a gate that could change the verdict leaves it undecided, and a failure shows no secret", async () => {
  using app = project({
    "qanstitution.yaml": policy(BASE, [["fast", "duration < 9"], ["clean", 'body not contains "oops"', "warn"]]),
    ...inFolder({
      silent: fixture({}, "pass"),
      admitted: fixture({ body_omitted: "large" }, "pass", [], { expect: { not_exercised: ["fast", "clean"] } }),
      leak: fixture({ duration_ms: 8, json: { password: "hunter2-x", oops: "\u001b[2J" } }, "pass"),
    }),
  });
  const { code, out } = await app.entroping("policy test");
  assert.equal(code, 1);
  assert.match(out, /leak.json[^]*"oops"[^]*silent.json\n.*\n +got +undecided: fast not exercised[^]*2 of 3/);
  assert.doesNotMatch(out, /hunter2|admitted/);
});

Deno.test("a bad fixture is named with its field and cause", async () => {
  const cases = [
    ["", /it is empty/],
    [fixture({}, "pass").slice(0, -3), /damaged or cut short/],
    ["[1]", /not a policy fixture .*no request/],
    ['{"schema_version":"entroping.run-report.v1"}', /it is "entroping.run-report.v1"/],
    ['{"schema_version":"entroping.policy-fixture.v2"}', /is entroping.policy-fixture.v2.*Upgrade/],
    [fixture({ header: {} }, "pass"), /response.header: unknown field Did you mean "headers"/],
    [fixture({}, "blok"), /expect.verdict: must be one of.*"block"/],
    [fixture({ json: 1, body: "" }, "pass"), /only one of/],
    [fixture({ duration_ms: null }, "pass"), /response.duration_ms: is null/],
    [fixture({ headers: { a: "1\r\nb: 2" } }, "pass"), /headers.a: must be one line/],
    [fixture({ headers: { a: 1, b: 2 } }, "pass").replace('"b"', '"a"'), /"a" is given twice/],
    [fixture({}, "pass", [], { request: { url: "items" } }), /request.url: must be/],
    [fixture({ json: 0 }, "pass").replace(":0", `:${"[".repeat(9000)}${"]".repeat(9000)}`), /nested over 100/],
  ];
  for (const [text, expected] of cases) {
    const [{ file, message, hint }] = await problemsFrom(() => parseFixture(text, "f.json"));
    assert.equal(file, "f.json");
    assert.match(`${message} ${hint}`, expected);
  }
});

Deno.test("no fixture or a bad one exits with 1 and prints no result; a bad policy exits with 2", async () => {
  using app = project({ "qanstitution.yaml": policy(BASE, [["up", "status < 500"]]) });
  const outcome = async () => {
    const { code, out, err } = await app.entroping("policy test");
    return `${code} ${out}|${err}`;
  };
  assert.match(await outcome(), /^1 \|[^]*there is no fixture[^]*policy record/);
  app.write(inFolder({ a: fixture({}, "block"), b: "{", c: "{}" }));
  assert.match(await outcome(), /^1 \|[^]*b.json[^]*c.json/);
  app.write({ "qanstitution.yaml": policy(BASE, [["up", 'body matches "("']]) });
  assert.match(await outcome(), /^2 \|[^]*invalid Hurl assert/);
});

const TRAFFIC_GATES = [["up", "status < 500"], ["priced", 'jsonpath "$.price" > 0', "warn", "path contains '/items'"]];

Deno.test("recorded fixtures are few, redacted and true, and replace nothing unasked", async () => {
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    if (url.endsWith("/login")) return Response.json({ token: "s3cr3t-t0ken-value", ssn: "078-05-1120" });
    const headers = { "content-encoding": "gzip", "content-type": "application/json" };
    return new Response(gzipSync('{"price":10.50}'), { headers, status: url.endsWith("/13") ? 500 : 200 });
  });
  using app = captureProject({ "qanstitution.yaml": policy(BASE, TRAFFIC_GATES) });
  await app.record(`http://127.0.0.1:${server.addr.port}`, async (send) => {
    await send("POST", "/login");
    for (let id = 0; id < 20; id++) await send("GET", `/items/${id}`);
  });
  app.write({ "qanstitution.yaml": policy(BASE, TRAFFIC_GATES, { redaction: { names: ["ssn"] } }) });
  assert.match((await app.entroping("policy record")).all, /21 exchanges[^]*Wrote 3 fixtures/);
  const names = filesUnder(`${app.root}/policy-fixtures`);
  assert.deepEqual(names, ["get-items-id-200.json", "get-items-id-500-up.json", "post-login-200.json"]);
  assert.doesNotMatch(app.read("policy-fixtures/post-login-200.json"), /s3cr3t|078-05/);
  const path = "policy-fixtures/get-items-id-200.json";
  assert.deepEqual([app.json(path).response.body, app.json(path).expect], ['{"price":10.50}', { verdict: "pass" }]);
  assert.match((await app.entroping("policy test")).out, /3 fixtures matched/);

  app.write({ [path]: "mine" });
  assert.match((await app.entroping("policy record")).out, /kept +\S+200.json[^]*unchanged[^]*Wrote 0[^]*--force/);
  // The runner tells a supervisor of each process, and there is none here.
  globalThis.postMessage = () => {};
  const hurl = createHurlRunner(app.home, cleanEnvironment(), { hurl: "hurl", hurlfmt: "hurlfmt" });
  const { fixtures } = await recordFixtures({ ids: [3] }, { files: app.files(), hurl: () => hurl });
  assert.match(app.json(fixtures[0].path).request.url, /\/items\/1$/);
  assert.equal(app.read(path), "mine");
  assert.match((await app.entroping("policy record --force --include-path /items")).out, /replaced[^]*Wrote 1 /);
  assert.match((await app.entroping("policy record --output a/b --include-method post")).out, /written +a\/b\/post/);
});

Deno.test("check-traffic counts by gate and route, for the policy or a candidate", async () => {
  const calls = Array.from(
    { length: 1200 },
    (_, n) => ["GET", `${BASE}/items/${n}`, undefined, 200, { price: n % 100 }],
  );
  using app = project({
    "qanstitution.yaml": policy(BASE, TRAFFIC_GATES),
    "t.har": har([...calls, ["GET", `${BASE}/health`, undefined, 204]]),
  });
  await app.entroping("import har t.har --target http://api.test");
  const check = async (...args) => {
    const { code, all } = await app.entroping(["policy", "check-traffic", ...args]);
    return `${code} ${all}`;
  };
  assert.match(await check(), /^0 [^]*priced +warn +1,188 +12 +0[^]*GET \/v1\/items\/\{id\} +12 of 1,200 failed/);
  assert.match(
    await check("--gate", "status == 200", "--condition", "path startswith '/health'"),
    /^1 [^]*got integer <204>[^]*1 of 1,201 exchanges would be blocked/,
  );
  assert.match(await check("--gate", "ip isIpv4"), /^1 [^]*not exercised on 1,201[^]*could not be judged on any/);
  assert.match(await check("--gate", "statu == 1"), /^2 \nerror: --gate has an invalid Hurl assert[^]*"status"/);
});

Deno.test("the contract gate judges fixtures, and a redacted body only as far as its status", async () => {
  const schema = { type: "object", required: ["id"] };
  const responses = { 200: { description: "", content: { "application/json": { schema } } } };
  const masked = { json: { token: "[REDACTED-1]" } };
  using app = project({
    "qanstitution.yaml": policy(BASE, [["contract", "response matches openapi"]], { sources: { spec: "api.json" } }),
    "api.json": JSON.stringify({ openapi: "3.1.0", info: {}, paths: { "/items": { get: { responses } } } }),
    ...inFolder({
      good: fixture({ json: { id: 1 }, headers: { "Content-Encoding": "br" } }, "pass"),
      bad: fixture({ json: {} }, "block", ["contract"]),
      status: fixture({ ...masked, status: 201 }, "block", ["contract"]),
      hidden: fixture(masked, "pass", [], { expect: { not_exercised: ["contract"] } }),
    }),
  });
  assert.match((await app.entroping("policy test")).all, /contract +1 fixture +.*redacted\n\n✓ 4 fixtures matched/);
});

Deno.test("a failed search of a long body shows what it found, and no secret", async () => {
  const padding = "é and so on\n".repeat(60);
  using app = project({
    "qanstitution.yaml": policy(BASE, [
      ["word", 'body not contains "oops"'],
      ["trace", String.raw`bytes decode "latin1" not matches /(?i)AT \w+\/\w+\.py:[0-9]{2}/`],
      ["quoted", 'body not matches "o{2}ps"'],
      ["hidden", "body not matches /hunter[0-9]/"],
    ]),
    ...inFolder({
      long: fixture({ body: `${padding}oops ${padding}at app/main.py:12 password=hunter2-x ${padding}` }, "pass"),
    }),
  });
  const { out } = await app.entroping("policy test");
  assert.match(out, /word +block gate, failed: got ….* oops é/);
  assert.match(out, /quoted +block gate, failed: got ….* oops é/);
  assert.match(out, /trace +block gate, failed: got ….* at app\/main.py:12 /);
  assert.match(out, /hidden +block gate, failed: got string <é/);
  assert.doesNotMatch(out, /hunter2/);
});

Deno.test("a fixture keeps nothing of a token whose end was masked by itself", async () => {
  const sha1 = "970649d4fb58392fec27deaeb2dde68a5c1f03be";
  using app = project({
    "qanstitution.yaml": policy(BASE, [["up", "status < 500"]]),
    "t.har": har([["POST", `${BASE}/tokens`, undefined, 201, { sha1, token_last_eight: sha1.slice(-8) }]]),
  });
  await app.entroping("import har t.har --target http://api.test");
  await app.entroping("policy record");
  assert.match(app.json("policy-fixtures/post-v1-tokens-201.json").response.json.sha1, /^\[REDACTED-\d+\]$/);
});
