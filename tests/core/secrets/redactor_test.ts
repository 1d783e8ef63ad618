import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Redactor } from "../../../core/secrets/redactor.ts";
import { isCredentialName } from "../../../core/secrets/shapes.ts";

Deno.test("a credential word counts only as a whole word", () => {
  const secret = [
    "token",
    "api_key",
    "apiKey",
    "X-API-Key",
    "pw",
    "sess",
    "JSESSIONID",
    "dbPassword",
    "accesstoken",
    "auth2",
    ..."code_verifier client_assertion SAMLResponse backupCodes 2fa_code mfa_code card_number".split(" "),
  ];
  const ordinary = [
    "author",
    "sort_key",
    "base_url",
    "keyboard",
    "monkey",
    "passenger",
    "assessment",
    "shipping",
    "Keep-Alive",
    ..."code country_code sofa_code card_name assertion".split(" "),
  ];
  assert.deepEqual([...secret, ...ordinary].filter(isCredentialName), secret);
});

Deno.test("masks secrets by name, place and shape", () => {
  const cases = {
    '{"user": {"password": "a b\\"c", "author": "Kim"}}': '{"user": {"password": "[REDACTED]", "author": "Kim"}}',
    '{"pin": 12, "tokens": ["aaaa", "bbbb"]}': '{"pin": [REDACTED], "tokens": ["[REDACTED]", "[REDACTED]"]}',
    '{"token": "cut off in the mid': '{"token": "[REDACTED]',
    '"{\\"secret\\":\\"nested\\"}"': '"{\\"secret\\":\\"[REDACTED]\\"}"',
    "http://kim:hunter2@h/a?page=1&api_key=k%2F9": "http://kim:[REDACTED]@h/a?page=1&api_key=[REDACTED]",
    "http://h/?next=http://g/?token=inner": "http://h/?next=http://g/?token=[REDACTED]",
    "<a><Password>p w</Password></a>": "<a><Password>[REDACTED]</Password></a>",
    'login(user: "kim", password: "p w")': 'login(user: "kim", password: "[REDACTED]")',
    '{"credentials": {"value": "abc"}}': '{"credentials": {"value": "[REDACTED]"}}',
    '<input name="csrf_token" value="abc">': '<input name="csrf_token" value="[REDACTED]">',
    [`bytes <${new TextEncoder().encode('{"pw":"abc"}').toHex()}>, not <efbbbf>`]: "bytes <[REDACTED]>, not <efbbbf>",
    "Set-Cookie: id=abc; Path=/": "Set-Cookie: id=[REDACTED]; Path=/",
    "curl --header 'X-Auth: x' --cookie 'a=b; c=d' --user 'kim:p' --form 'pw=a b' 'http://h'":
      "curl --header 'X-Auth: [REDACTED]' --cookie 'a=[REDACTED]; c=[REDACTED]' --user 'kim:[REDACTED]' --form 'pw=[REDACTED]' 'http://h'",
    [`see ghp_${"a1".repeat(18)} and eyJhbGciOi.eyJzdWIi.c2ln`]: "see [REDACTED] and [REDACTED]",
  };
  for (const [text, masked] of Object.entries(cases)) assert.equal(new Redactor().redact(text), masked);
});

Deno.test("leaves ordinary text, placeholders and captures readable", () => {
  const redactor = new Redactor();
  for (const [name, value] of [["api_key", "1"], ["auth", "true"], ["base_url", "http://h"], ["pw", "test"]]) {
    redactor.learnNamed(name, value);
  }
  const texts = [
    "http://h/task-123456789012345/1?author=true",
    "Authorization: Bearer {{token}}",
    'token: jsonpath "$.token"',
    "latest tests",
  ];
  assert.deepEqual(texts.map((text) => redactor.redact(text)), texts);
});

Deno.test("a secret learned once is masked in each spelling, and the policy can name more", () => {
  const redactor = new Redactor(["IBAN"]);
  redactor.learnHeader(
    "Authorization",
    `Basic ${btoa("kim:k/9+canary= é")}`.replace(/ .*/, ` ${new TextEncoder().encode("kim:k/9+canary= é").toBase64()}`),
  );
  redactor.learnNamed("iban", "DE44500105");
  const spellings = [
    "k/9+canary= é",
    "k%2F9%2Bcanary%3D%20%C3%A9",
    "k%2F9%2Bcanary%3D+%C3%A9",
    "k/9+canary= \\u00e9",
    "DE44500105",
  ];
  assert.deepEqual(spellings.map((text) => redactor.redact(`<${text}>`)), spellings.map(() => "<[REDACTED]>"));
});

Deno.test("no learned value survives, however they overlap", async () => {
  const secret = fc.string({ unit: fc.constantFrom("a", "b", "-"), minLength: 8, maxLength: 12 });
  await fc.assert(
    fc.property(fc.array(secret, { minLength: 1, maxLength: 5 }), (secrets) => {
      const redactor = new Redactor();
      redactor.learn(secrets);
      assert.match(redactor.redact(secrets.join("")), /^(?:\[REDACTED\])+$/);
    }),
    { seed: 4 },
  );
});

Deno.test("a token that ends in a known secret is masked whole, under the mask that it has when it is sent", () => {
  const redactor = new Redactor([], true);
  const token = "9f2c41d07be35a6688aa10c4d5e6f708192a3b4c";
  redactor.learn(token.slice(-8));
  assert.equal(redactor.maskKnown(`{"sha1":"${token}"} q=%22${token}`), '{"sha1":"[REDACTED-2]"} q=%22[REDACTED-2]');
  assert.equal(redactor.maskHeader("authorization", `token ${token}`), "token [REDACTED-2]");
});
