import assert from "node:assert/strict";
import { TrafficRedactor } from "../../../core/traffic/redact.ts";

const FORM = "application/x-www-form-urlencoded";

/** The path and the body as they are stored. */
function stored(path, body = "", type = "text/plain", redactor = new TrafficRedactor([], 1 << 24)) {
  const bytes = new TextEncoder().encode(body);
  const { request } = redactor.finish(redactor.examine({
    startedAt: 0,
    durationMs: 0,
    method: "POST",
    url: `http://h${path}`,
    requestHeaders: [["content-type", type]],
    requestBody: { bytes, size: bytes.length },
    responseHeaders: [],
  }));
  return `${request.url.slice(8)} ${request.body?.text ?? ""}`.trim();
}

Deno.test("a mask replaces the whole secret and nothing else", () => {
  assert.equal(stored("/?v=%7B%22pw%22%3A%22a+b%22%7D&n=1"), "/?v=%7B%22pw%22%3A%22[REDACTED-1]%22%7D&n=1");
  assert.equal(stored("/", "password=p@ss;word,x&n=1", FORM), "/ password=[REDACTED-1]&n=1");
  assert.equal(stored("/reset-password/9f8a7b6c5d4e3f2a/form"), "/reset-password/[REDACTED-1]/form");
  assert.equal(stored("/", "grant_type=authorization_code&code=abcd", FORM).slice(-17), "code=[REDACTED-1]");
});

Deno.test("ids, ordinary codes and captions stay readable", () => {
  for (
    const [path, body] of [
      ["/tokens/12?code=DE&next=%2Fa%3Fb%3D1+2", '{"code":"NOT_FOUND","rows":[["key","a","b"]]}'],
      ["/sessions/3f2b8c1e-7a4d-4e0b-9c55-1d2e3f4a5b6c?code=ERROR_404_NOT_FOUND", '<p><input name="pw"> Show</p>'],
      ["/verify/step-2-of-the-form", "x"],
    ]
  ) assert.equal(stored(path, body), `${path} ${body}`);
});

Deno.test("a password that is a simple user name is masked only beside its name", () => {
  const redactor = new TrafficRedactor([], 1024);
  const send = (path, body) => stored(path, body, "application/json", redactor);
  assert.equal(
    send("/", '{"password":"admin","username":"admin"}'),
    '/ {"password":"[REDACTED-1]","username":"admin"}',
  );
  assert.equal(send("/admin/users", '{"role":"admin"}'), '/admin/users {"role":"admin"}');
  assert.doesNotMatch(send("/", '{"username":"Tr0ub4dor","password":"Tr0ub4dor"}'), /Tr0/);
});

Deno.test("repeated openings take linear time", () => {
  const units = [
    ' value="',
    '<a1 name="pw">',
    "<pw><![CDATA[",
    "=%25",
    "/verify/",
    "pw='",
    "pw: $",
    "&code=a",
    "a",
    " ",
  ];
  for (const unit of units) {
    const start = performance.now();
    stored("/", unit.repeat(1e6 / unit.length), FORM);
    assert(performance.now() - start < 10_000, unit);
  }
});
