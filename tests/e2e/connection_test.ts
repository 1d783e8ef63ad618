import assert from "node:assert/strict";
import { deadUrl, startApi } from "../support/api.ts";
import { writeCertificates } from "../support/certificates.ts";
import { gets, isInstalled, policy, processesWith, project, until } from "../support/project.ts";

Deno.test("a run waits until the service is ready, or says what it last saw", async () => {
  let refusals = 3;
  const health = () => Response.json({ db: "migrating", token: "canary-1234" }, { status: refusals-- > 0 ? 503 : 200 });
  await using api = startApi({ "/health": health });
  const settings = (timeout) => ({ settings: { ready: { url: "{{base_url}}/health", timeout } } });
  using app = project({
    "qanstitution.yaml": policy(api.url, [["up", "status < 500"]], settings(20_000)),
    "tests/a.hurl": gets("/a"),
    "tests/z.hurl": `# entroping: phase=teardown\n${gets("/z")}`,
  });
  const { code, out } = await app.run();
  assert.deepEqual([code, api.paths()], [0, ["/health", "/health", "/health", "/health", "/a", "/z"]]);
  assert.match(out, /Waiting up to 20.0 s for http.*\/health \(status 503/);

  refusals = Infinity;
  app.write({ "qanstitution.yaml": policy(api.url, [], settings(200)) });
  const late = await app.run();
  assert.equal(late.code, 1);
  assert.match(late.err, /not ready within 200 ms; last seen: status 503, \{"db":"migrating","token":"\[REDACTED\]"\}/);
  assert.equal(api.paths().at(-1), "/health");
  assert.match((await app.run(`--variable base_url=${deadUrl()}`)).err, /last seen: Failed to connect/);
});

Deno.test("the policy's own Hurl is the one that runs", async () => {
  await using api = startApi();
  const connectedBy = (hurl) => ({ "qanstitution.yaml": policy(api.url, [], { settings: { connection: { hurl } } }) });
  using app = project({
    ...connectedBy("tools/my hurl"),
    "tools/my hurl": '#!/bin/sh\nexec hurl --user-agent mine "$@"\n',
    "tests/a.hurl": gets("/a"),
  });
  Deno.chmodSync(`${app.root}/tools/my hurl`, 0o755);
  assert.equal((await app.run("", { cwd: "tests" })).code, 0);
  assert.equal(api.received[0].headers["user-agent"], "mine");
  app.write(connectedBy("tools/absent"));
  assert.match((await app.run()).err, /^\nerror: .*tools\/absent was not found[^]*settings.connection.hurl/);
  assert.match((await app.entroping("doctor")).out, /! +hurl +.*tools\/absent was not found/);
});

Deno.test("the project's proxy replaces the shell's, and its password is no argument", async () => {
  let commandLines;
  await using proxy = startApi({
    "/a": () => (commandLines = processesWith(app.temp), new Response(env.HURL_VARIABLE_gate, { status: 502 })),
  });
  await using direct = startApi();
  const connection = { proxy: proxy.url.replace("//", "//ann:{{gate}}@"), no_proxy: "localhost" };
  using app = project({
    "qanstitution.yaml": policy(deadUrl(), [["id", 'header "X-Id" exists', "warn"]], { settings: { connection } }),
    "tests/a.hurl": gets("/a"),
    "tests/b.hurl": `GET ${direct.url.replace("127.0.0.1", "localhost")}/b\n`,
  });
  const env = { http_proxy: deadUrl(), NO_PROXY: "127.0.0.1", HURL_VARIABLE_gate: "canary/#@:%41 é-99" };
  const { all, tests } = await app.run("--verbose", { env });
  assert.deepEqual([proxy.paths(), direct.paths()], [["/a"], ["/b"]]);
  assert.equal(
    proxy.received[0].headers["proxy-authorization"],
    `Basic ${new TextEncoder().encode(`ann:${env.HURL_VARIABLE_gate}`).toBase64()}`,
  );
  assert.equal(tests.b.requests[0].gates[0].outcome, "failed");
  assert(commandLines.length > 0);
  assert.doesNotMatch(all + app.stored() + commandLines, /canary/);
});

Deno.test("a CA file and a client certificate, over real TLS", { ignore: !isInstalled("openssl") }, async () => {
  const url = deadUrl().replace("http:", "https:");
  const connectedBy = (connection) => ({ "qanstitution.yaml": policy(url, [], { settings: { connection } }) });
  using app = project({ ...connectedBy({}), "tests/a.hurl": gets("/") });
  const openssl = (words) => ["openssl", ...words.split(" ")];
  writeCertificates(app.root, "server", "client");
  await app.exec(openssl("pkey -in client.key -aes128 -passout pass:locked -out locked.key"));
  Deno.renameSync(`${app.root}/ca.pem`, `${app.home}/ca.pem`);
  const server = app.spawn(openssl(
    `s_server -quiet -www -accept ${new URL(url).host} -cert server.pem -key server.key -CAfile ../ca.pem -Verify 1`,
  ));
  const outcomeWith = (connection) => (app.write(connectedBy(connection)), app.run("", { cwd: "tests" }));
  try {
    await until(() =>
      Deno.connect({ hostname: "127.0.0.1", port: +new URL(url).port }).then((it) => !it.close(), () => false)
    );
    assert.match((await outcomeWith({})).out, /SSL certificate problem[^]*settings.connection.ca_file/);
    const ca_file = `${app.home}/ca.pem`;
    assert.match((await outcomeWith({ ca_file })).out, /settings.connection.client_cert/);
    const client = { ca_file, client_cert: "client.pem", client_key: "client.key" };
    assert.equal((await outcomeWith(client)).code, 0);
    assert.match((await outcomeWith({ ...client, client_key: "locked.key" })).err, /locked.key has a passphrase/);
    assert.match((await outcomeWith({ client_cert: "/my:client.pem" })).err, /for the start of a password/);
    assert.match((await outcomeWith({ ca_file: "nope.pem" })).err, /nope.pem does not exist\n.*qanstitution.yaml:\d/);
    assert.match((await outcomeWith({ ca_file: "../nope.pem" })).all, /nope.pem/);
  } finally {
    server.kill();
    await server.output();
  }
});
