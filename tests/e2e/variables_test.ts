import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { gets, outcomes, policy, processesWith, project, until } from "../support/project.ts";

Deno.test("the characters written reach the server, and plain numbers keep their type", async () => {
  await using api = startApi({ "/echo": ({ body }) => new Response(body) });
  const values = { zip: "00501", ver: "2.10", pw: "a=b#c", minus: "-1.5", quote: 'say "hi', empty: "", n: "5" };
  const pairs = Object.entries(values).map((pair) => pair.join("="));
  const test = `POST {{base_url}}/echo\n\`${
    Object.keys(values).map((name) => `{{${name}}}`).join("|")
  }\`\nHTTP 200\n[Asserts]\nvariable "n" isInteger\n`;
  using app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": test, "envs/ci.env": pairs.join("\n") });
  const shell = Object.fromEntries(Object.entries(values).map(([name, value]) => [`HURL_VARIABLE_${name}`, value]));
  for (const [args, env] of [["--env ci"], ["", shell], [pairs.flatMap((pair) => ["--variable", pair])]]) {
    assert.equal((await app.run(args, { env })).code, 0);
    assert.equal(api.received.pop().body, Object.values(values).join("|"));
  }
});

Deno.test("later sources of a variable win", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [], {
      settings: { env_defaults: { a: "policy", b: "policy", c: "policy", d: "policy" } },
    }),
    "envs/ci.env": "b=file\nc=file\nd=file\n",
    "tests/a.hurl": gets("/{{a}}/{{b}}/{{c}}/{{d}}"),
  });
  await app.run("--env ci --variable d=flag", { env: { HURL_VARIABLE_c: "shell", HURL_VARIABLE_d: "shell" } });
  assert.deepEqual(api.paths(), ["/policy/file/shell/flag"]);
});

Deno.test("a value with line breaks reaches the server, and defines no other variable", async () => {
  await using api = startApi();
  using app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": "POST {{base_url}}/a\n`{{text}}`\n" });
  const { all } = await app.run("", { env: { HURL_VARIABLE_text: "one\nbase_url=two" } });
  assert.deepEqual(api.received.map(({ body }) => body), ["one\nbase_url=two"], all);
});

Deno.test("a byte-order mark and CRLF change nothing", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [["smoke", "status == 200", "block", "tags contains 'smoke'"]]),
    "tests/a.hurl":
      "\uFEFF# entroping: tags=smoke\r\nPOST {{base_url}}/{{first}}/{{last}}\r\n```\r\na\r\nb\r\n```\r\nHTTP 200",
    "envs/ci.env": "\uFEFFfirst=1\r\nlast=2\r\n",
  });
  const { tests } = await app.run("--env ci --tag smoke");
  assert.deepEqual([outcomes(tests.a), api.paths(), api.received[0].body], [["smoke:passed"], ["/1/2"], "a\r\nb\r\n"]);
});

Deno.test("an unknown variable stops the run before any request", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [["quick", "duration < {{budget}}"]]),
    "tests/a.hurl": gets("/a"),
    "tests/b.hurl": "\nGET {{base_ur}}/b\n",
  });
  const { code, err } = await app.run();
  assert.deepEqual([code, api.received], [1, []]);
  assert.match(
    err,
    /"budget" is not set[^]*qanstitution.yaml:6[^]*"base_ur" is not set[^]*tests\/b.hurl:2:7[^]*Did you mean "base_url"/,
  );
});

Deno.test("secrets stay out of the terminal, every stored file and process arguments", async () => {
  const secrets = [
    "plainword42",
    "k/9+canary=",
    "canary-cookie",
    "canary-body",
    "canary-late",
    "canary-shell",
    "canary-literal",
    "canary-field",
    "canary-basic",
  ];
  const release = Promise.withResolvers();
  await using api = startApi({
    "/login": async () => {
      await release.promise;
      return Response.json({ s: "plainword42", token: "canary-field", late: "canary-late" }, {
        headers: { "set-cookie": "id=canary-cookie" },
      });
    },
    "/echo": (request) => Response.json({ note: "plainword42 canary-late", request, author: "Kim" }, { status: 500 }),
  });
  using app = project({
    "qanstitution.yaml": policy(api.url, [["quiet", 'body == ""', "warn"]]),
    "envs/ci.env": "api_key=k/9+canary=\n",
    "tests/a.hurl": `GET {{base_url}}/early/canary-late\nHTTP 404\n`,
    "tests/b.hurl": `POST {{base_url}}/login\nHTTP 200\n[Captures]\nsess: jsonpath "$.s"\n
POST {{base_url}}/echo/{{hidden}}\nX-Api-Key: canary-literal\n[Query]\nq: {{api_key}}\n[BasicAuth]\nkim: canary-basic\n{"password": "canary-body"}\nHTTP 200
POST {{base_url}}/echo\n{"v": "{{api_key}}"}\nHTTP 200\n`,
    "tests/c.hurl":
      `POST {{base_url}}/login\nHTTP 200\n[Captures]\nx: jsonpath "$.late" redact\n[Asserts]\njsonpath "$.token" isInteger\n`,
  });
  const running = app.run("--env ci --verbose --report json --report junit --report html", {
    env: { HURL_SECRET_hidden: "canary-shell" },
  });
  await until(() => api.received.length === 2);
  const processes = processesWith(app.temp).join();
  release.resolve();
  const { all } = await running;
  assert.match(processes, /hurl/);
  const everything = all + app.stored() + processes;
  assert.deepEqual(
    secrets.filter((secret) => everything.includes(secret) || everything.includes(encodeURIComponent(secret))),
    [],
  );
  assert.doesNotMatch(everything, new RegExp(btoa("kim:canary-basic").replace(/=+$/, "")));
  assert.match(all, /"author":"Kim"/);
  assert(all.includes(`${api.url}/early/[REDACTED]`));
});
