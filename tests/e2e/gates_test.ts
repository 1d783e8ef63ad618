import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { redirectTo, startApi } from "../support/api.ts";
import { gets, outcomes, policy, project } from "../support/project.ts";

Deno.test("a request with no response section does not escape its gates", async () => {
  await using api = startApi();
  const source = "# first\nGET {{base_url}}/status/500\n\nGET {{base_url}}/ok\nHTTP 200";
  using app = project({ "qanstitution.yaml": policy(api.url, [["no_500", "status < 500"]]), "tests/a.hurl": source });
  const { code, out, tests } = await app.run();
  assert.equal(code, 1);
  assert.deepEqual(api.paths(), ["/status/500"], "a failed block gate stops the file like any assert");
  assert.deepEqual(outcomes(tests.a), ["no_500:failed", "no_500:not_exercised"]);
  for (
    const part of [
      "tests/a.hurl:2",
      "2 │ GET {{base_url}}/status/500",
      "→ 500",
      "qanstitution.yaml:6",
      "<500>",
      `curl '${api.url}/status/500'`,
    ]
  ) {
    assert(out.includes(part), `${part} is missing from:\n${out}`);
  }
  assert.equal(app.read("tests/a.hurl"), source);
});

Deno.test("a test's own failure keeps its line after injection, and the gates that it hid are still judged", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [["no_500", "status < 500"], ["typed", 'header "Content-Type" exists']]),
    "tests/assert.hurl": `GET {{base_url}}/a\nGET {{base_url}}/b\nHTTP 200\n[Asserts]\njsonpath "$.path" == "/c"\n`,
    "tests/body.hurl": `GET {{base_url}}/a\nHTTP 200\n\`other\`\n`,
    "tests/capture.hurl": `${gets("/a", "/b")}[Captures]\nid: jsonpath "$.nothing"\n`,
    "tests/status.hurl": gets("/a", "/status/503"),
  });
  const { tests } = await app.run();
  const first = ({ failures: [{ line, expected, actual }], exit_code }) => [line, expected, actual, exit_code];
  assert.deepEqual(first(tests.assert), [5, "string </c>", "string </b>", 4]);
  assert.equal(tests.body.failures[0].line, 3);
  assert.deepEqual(first(tests.capture), [7, undefined, undefined, 3]);
  assert.deepEqual(first(tests.status), [5, "200", "503", 4]);
  assert.equal(outcomes(tests.status)[1], "no_500:failed typed:passed");
  assert.match(tests.status.requests[1].response, /^HTTP\/1.1 503\n[^]*\n\n\{"path":"\/status\/503"\}$/);
});

Deno.test("warn is shown, audit_only is only reported, and neither fails or stops the test", async () => {
  await using api = startApi();
  const gates = [["gentle", 'header "X-Id" exists', "warn"], ["quiet", "status == 201", "audit_only"], [
    "idle",
    "status == 1",
    "block",
    "method == 'PUT'",
  ]];
  using app = project({ "qanstitution.yaml": policy(api.url, gates), "tests/a.hurl": gets("/a", "/b") });
  const { code, out, tests } = await app.run("--report junit");
  assert.deepEqual([code, api.paths()], [0, ["/a", "/b"]]);
  assert.deepEqual(outcomes(tests.a), ["gentle:failed quiet:failed", "gentle:failed quiet:failed"]);
  assert.match(out, /Gate gentle failed \(warn\)[^]*idle +block +matched no request/);
  assert.doesNotMatch(out, /quiet/);
  assert.match(app.read("reports/junit.xml"), /failures="0"[^]*Gate quiet failed/);
});

Deno.test("waivers: applied, no longer needed, expired and mistyped", async () => {
  await using api = startApi();
  const waiver = (name, expires, rule_id = "no_500") => ({
    test: `tests/${name}.hurl`,
    rule_id,
    issue_id: `I-${name}`,
    expires,
    reason: "r",
  });
  const ignore_failures = [
    waiver("waived", "2999-01-01"),
    waiver("fixed", "2999-01-01"),
    waiver("expired", "2001-01-01"),
    waiver("typo", "2999-01-01", "no_50"),
  ];
  const failing = "GET {{base_url}}/status/500\nGET {{base_url}}/after\n";
  using app = project({
    "qanstitution.yaml": policy(api.url, [["no_500", "status < 500"]], { ignore_failures }),
    "tests/waived.hurl": failing,
    "tests/expired.hurl": failing,
    "tests/typo.hurl": failing,
    "tests/fixed.hurl": gets("/a"),
  });
  const { out, tests, statuses } = await app.run("--report junit");
  assert.deepEqual(statuses, { expired: "failed", fixed: "passed", typo: "failed", waived: "passed" });
  assert.deepEqual(outcomes(tests.waived), ["no_500:waived", "no_500:passed"]);
  assert.deepEqual(tests.waived.known_failures, [ignore_failures[0]]);
  for (
    const note of [/I-fixed.*no longer needed/, /I-expired.*expired on 2001-01-01/, /I-typo.*names no gate[^]*"no_500"/]
  ) assert.match(out, note);
  assert.doesNotMatch(out, /I-waived/);
  assert.match(app.read("reports/junit.xml"), /entroping.known_failure.no_500/);
});

Deno.test("a block gate whose match depends on a capture is judged afterwards, and still fails the test", async () => {
  await using api = startApi({ "/v1/link": ({ path }) => Response.json({ to: path.split("=")[1] }) });
  const follow = (to) =>
    `GET {{base_url}}/link?to=${to}\nHTTP 200\n[Captures]\nto: jsonpath "$.to"\nGET {{base_url}}/{{to}}\n`;
  const gates = [["locked", 'jsonpath "$.path" != "/v1/{{to}}"', "block", "path startswith '/admin'"], [
    "peer",
    "ip exists",
    "block",
    "path contains 'peer'",
  ]];
  using app = project({
    "qanstitution.yaml": policy(`${api.url}/v1`, gates),
    "tests/admin.hurl": follow("admin"),
    "tests/open.hurl": follow("open"),
    "tests/peer.hurl": follow("peer"),
  });
  const { tests, statuses } = await app.run();
  assert.deepEqual(statuses, { admin: "failed", open: "passed", peer: "failed" });
  assert.deepEqual([tests.admin, tests.open, tests.peer].map(outcomes), [["", "locked:failed"], ["", ""], [
    "",
    "peer:not_exercised",
  ]]);
  assert.equal(tests.peer.failures[0].title, "Gate peer could not be judged");
  assert.equal(api.received.length, 6);
});

Deno.test("replay gives the verdict that live Hurl gives", async () => {
  const json = { "content-type": "application/json" };
  const document = '{"n": 1, "s": "{{x}} \\"q\\" \\\\ #", "list": [1, 2], "big": 9007199254740993}';
  await using api = startApi({
    "/json": () => new Response(document, { headers: json }),
    "/large": () => new Response(document + " ".repeat(5000), { headers: json }),
    "/gzip": () => new Response(gzipSync(document), { headers: { ...json, "content-encoding": "gzip" } }),
    "/latin": () =>
      new Response(new Uint8Array([99, 97, 102, 233]), {
        headers: { "content-type": "text/plain; charset=ISO-8859-1" },
      }),
    "/binary": () => new Response(new Uint8Array([0, 255, 1])),
    "/xml": () => new Response("<a><b>1</b></a>", { headers: { "content-type": "text/xml" } }),
    "/empty": () => new Response(null, { status: 204 }),
    "/headers": () =>
      new Response("x", { headers: [["set-cookie", "a=1; HttpOnly"], ["set-cookie", "b=2"], ["x-note", "caf\xe9"]] }),
  });
  const asserts = [
    "status == 200",
    "duration < 250",
    'url endsWith "/json"',
    'version == "1.1"',
    'header "Content-Length" == "1"',
    'header "set-cookie" count == 2',
    'header "X-Note" == "café"',
    'cookie "a[HttpOnly]" exists',
    'body contains "café"',
    'body not contains "#"',
    "bytes count == 3",
    "bytes startsWith hex,00ff;",
    'jsonpath "$.n" == {{one}}',
    'jsonpath "$.list" count == 2',
    'jsonpath "$.gone" not exists',
    'jsonpath "$.gone" count == 0',
    'jsonpath "$.big" == 9007199254740993',
    String.raw`jsonpath "$.s" == "\u{7b}{x}} \"q\" \\ #"`,
    'xpath "string(//b)" == "1"',
    'regex /"n": (\\d)/ == "1"',
    'variable "one" isInteger',
  ];
  const requests = ["json", "large", "gzip", "latin", "binary", "xml", "empty", "headers", "wait/500"].map((path) =>
    `GET {{base_url}}/${path}`
  );
  const files = Object.fromEntries(
    [...requests, "HEAD {{base_url}}/gzip"].map((request, at) => [`tests/${at}.hurl`, request]),
  );
  const verdicts = async (enforcement) => {
    const gates = asserts.map((text, at) => [`g${at}`, text, enforcement]);
    using app = project({
      ...files,
      "qanstitution.yaml": policy(api.url, gates, { settings: { env_defaults: { one: 1 } } }),
    });
    const { report, all } = await app.run("--parallel");
    assert(report, all);
    return report.tests.flatMap(({ requests: [{ url, gates }] }) =>
      gates.map(({ outcome }, at) => `${url} ${asserts[at]}: ${outcome}`)
    );
  };
  const live = await verdicts("block");
  assert.deepEqual(await verdicts("warn"), live);
  assert.equal(live.length, 10 * asserts.length);
  for (const text of asserts.filter((text) => !text.includes("count == 0"))) {
    assert(live.some((line) => line.endsWith(`${text}: passed`)), text);
  }
});

Deno.test("a gate that Hurl rejects is refused before any request", async () => {
  await using api = startApi();
  const gates = [["a", "body matches /(?=x)/"], ["b", 'jsonpath "$[" exists', "warn"], ["c", 'xpath "//[" exists'], [
    "d",
    'body matches "("',
  ], ["fine", 'jsonpath "$.a" exists']];
  using app = project({ "qanstitution.yaml": policy(api.url, gates), "tests/a.hurl": gets("/a") });
  const { code, err } = await app.run();
  assert.deepEqual([code, api.received, err.match(/gate "\w+" has an invalid/g).length], [1, [], 4], err);
  assert.match(err, /qanstitution.yaml:6/);
});

Deno.test("redirects are followed only when asked, and not where the test expects one", async () => {
  await using api = startApi({ "/old": redirectTo("/admin") });
  const gates = [["admin", 'body contains "nothing"', "warn", "path startswith '/admin'"]];
  using app = project({
    "qanstitution.yaml": policy(api.url, gates),
    "tests/lands.hurl": gets("/old"),
    "tests/sees.hurl": "GET {{base_url}}/old\nHTTP 302\nGET {{base_url}}/old\n{}\nHTTP *\n[Asserts]\nstatus >= 300\n",
  });
  assert.deepEqual((await app.run()).statuses, { lands: "failed", sees: "passed" });
  app.write({ "qanstitution.yaml": policy(api.url, gates, { settings: { follow_redirects: true } }) });
  const { statuses, tests } = await app.run();
  assert.deepEqual([statuses, outcomes(tests.lands)], [{ lands: "passed", sees: "passed" }, ["admin:failed"]]);
});

Deno.test("skipped, repeated and retried entries are judged for what they were", async () => {
  let polls = 0;
  await using api = startApi({ "/poll": () => new Response("", { status: ++polls < 3 ? 503 : 200 }) });
  const entry = (path, options) => `GET {{base_url}}${path}\n[Options]\n${options}\nHTTP 200\n`;
  using app = project({
    "qanstitution.yaml": policy(api.url, [["ok", "status == 200", "warn"]]),
    "tests/a.hurl": entry("/a", "skip: true") + entry("/b", "repeat: 2") +
      entry("/poll", "retry: 5\nretry-interval: 1"),
    "tests/none.hurl": entry("/a", "skip: true"),
  });
  const { code, tests, statuses } = await app.run();
  assert.deepEqual([code, statuses], [0, { a: "passed", none: "skipped" }]);
  assert.deepEqual(outcomes(tests.a), ["ok:not_exercised", "ok:passed", "ok:passed", "ok:passed"]);
  assert.equal(tests.a.requests[3].attempts, 3);
  assert.equal((await app.run("tests/none.hurl")).code, 1, "a run that sent nothing has proved nothing");
});
