import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { startApi } from "../support/api.ts";
import { captureProject, sendRaw, startRawServer } from "../support/capture.ts";
import { writeCertificates } from "../support/certificates.ts";
import { isInstalled, pythonHas, until } from "../support/project.ts";

const OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";
const hasRequests = pythonHas("requests");
/** Node's own way through a proxy, for versions that do not read the variables. */
const NODE_CLIENT = `const [url, proxy] = [new URL(process.argv[1]), new URL(process.env.https_proxy)];
require("http").request({ host: proxy.hostname, port: proxy.port, method: "CONNECT", path: url.host, agent: new (require("http").Agent)() }).on("connect", (_, socket) =>
  require("https").get(url, { createConnection: () => require("tls").connect({ socket, host: url.hostname }) }, (answer) => answer.pipe(process.stdout))).end();`;
const CLIENTS = {
  curl: (url) => ["curl", "-sS", url],
  hurl: (url) => ["sh", "-c", `echo "GET ${url}" | hurl --cacert "$CURL_CA_BUNDLE"`],
  ...hasRequests &&
    { python: (url) => ["python3", "-c", `import requests; print(requests.get("${url}").text, end="")`] },
  ...isInstalled("node") && { node: (url) => ["node", "-e", NODE_CLIENT, url] },
};

Deno.test("real clients are recorded over HTTPS, and an upstream that is not trusted is refused", async () => {
  using app = captureProject({ "qanstitution.yaml": "project: t\nsettings: { connection: { ca_file: ca.pem } }\n" });
  const { server: certificate } = writeCertificates(app.root, "server");
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, ...certificate, onListen() {} },
    async (request) => {
      const path = new TextEncoder().encode(new URL(request.url).pathname);
      await request.text();
      // A body that follows its head makes the proxy end its own answer with an empty write.
      const late = new ReadableStream({
        start: (stream) => void setTimeout(() => (stream.enqueue(path), stream.close()), 20),
      });
      return new Response(late, { headers: { "content-length": path.length } });
    },
  );
  const origin = `https://127.0.0.1:${server.addr.port}`;
  for (const [name, client] of Object.entries(CLIENTS)) {
    const { code, out, all } = await app.entroping(
      ["watch", "--target", origin, "--", ...client(`${origin}/${name}`)],
      { env: { NO_PROXY: "127.0.0.1" } },
    );
    assert.deepEqual([code, out, app.exchanges().at(-1)?.request.url], [0, `/${name}`, `${origin}/${name}`], all);
  }
  const posts = ["curl", "-fsSm5", "-d", "a=1", `${origin}/[1-6]`];
  const reused = await app.entroping(["watch", "--target", origin, "--", ...posts]);
  assert.equal(reused.out, "/1/2/3/4/5/6", "a connection carries one request after another");
  assert.equal(Deno.statSync(`${app.root}/.entroping/ca/key.pem`).mode & 0o77, 0);
  app.write({ "qanstitution.yaml": "project: t\n" });
  const { code, all } = await app.entroping(["watch", "--target", origin, "--", "curl", "-fsS", origin]);
  assert.deepEqual([code, app.exchanges().at(-1).response], [22, null], all);
  assert.match(app.exchanges().at(-1).error, /certificate|issuer/i);
});

Deno.test("bytes, status and repeated headers pass unchanged, secrets included", async () => {
  const body = gzipSync('{"token":"tk-canary-11"}');
  const head =
    `HTTP/1.1 299 Quite So\r\nSet-Cookie: a=canary-one; Expires=Wed, 01 Jan 2031 00:00:00 GMT\r\nlink: <a>\r\nSet-Cookie: sid=canary-two\r\nLink: <b>\r\nContent-Encoding: gzip\r\nContent-Length: ${body.length}\r\n`;
  using server = startRawServer(async (text, write) => text.endsWith("!") && await write(`${head}\r\n`) && write(body));
  using app = captureProject();
  await using watch = await app.watch(`--target ${server.url}`);
  const rest = `?t=a&t=b&q=%2f' HTTP/1.1\r\nHost: ${
    server.url.slice(7)
  }\r\nX-Twice: 1\r\nx-twice: 2\r\nAuthorization: Bearer canary-three\r\nContent-Length: 3\r\n`;
  const answer = await sendRaw(
    watch.url,
    `POST ${server.url}/a/../b${rest}Connection: close\r\nProxy-Authorization: x\r\n\r\nhi!`,
  );
  assert.equal(server.received.join("").replace(/Connection: .*\r\n/, ""), `POST /a/../b${rest}\r\nhi!`);
  assert.equal(answer.replace(/Connection: .*\r\n/, ""), `${head}\r\n${new TextDecoder("latin1").decode(body)}`);
  await watch.stop();
  const [{ response }] = app.exchanges();
  assert.deepEqual(response.headers.slice(0, 4).map(([, value]) => value.replace(/-\d/, "")), [
    "a=[REDACTED]; Expires=Wed, 01 Jan 2031 00:00:00 GMT",
    "<a>",
    "sid=[REDACTED]",
    "<b>",
  ]);
});

Deno.test("an h2c offer is declined, and each request on its connection is routed and recorded whole", async () => {
  const echo = (name) =>
    Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
      const offer = ["upgrade", "http2-settings"].filter((header) => request.headers.has(header));
      return new Response(`${name}${offer}:${await request.text()};`);
    });
  await using one = echo("one");
  await using two = echo("two");
  const urls = [one, two].map(({ addr }) => `http://127.0.0.1:${addr.port}/`);
  using app = captureProject();
  await using watch = await app.watch(`--target ${urls[0]} --scope-host 127.0.0.1:${two.addr.port}`);
  const curl = async (...flags) =>
    (await app.exec(["curl", "-sm", "10", "--http2", "--noproxy", "", "-x", watch.url, ...flags, ...urls])).out;
  assert.equal(await curl(), "one:;two:;");
  assert.equal(await curl("-d", "hi"), "one:hi;two:hi;");
  assert.equal(await curl("-d", "ho", "-H", "Transfer-Encoding: chunked"), "one:ho;two:ho;");
  await watch.stop();
  assert.deepEqual(
    app.exchanges().map(({ response }) => response.body.text),
    ["one:;", "two:;", "one:hi;", "two:hi;", "one:ho;", "two:ho;"],
  );
});

Deno.test("a refused WebSocket is an ordinary exchange, and nothing follows it to the server", async () => {
  const page = "no ".repeat(400_000);
  const seen = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ headers }) => {
    seen.push(headers.get("upgrade"));
    return new Response(page, { status: 403 });
  });
  using app = captureProject();
  await using watch = await app.watch(`--reverse --target http://127.0.0.1:${server.addr.port}`);
  const answer = await sendRaw(
    watch.url,
    "GET /chat HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nGET /next HTTP/1.1\r\nHost: a\r\n\r\n",
  );
  assert.match(answer.slice(0, 300), /^HTTP\/1.1 403[^]*Connection: close/);
  assert.ok(answer.endsWith(`\r\n\r\n${page}`));
  await watch.stop();
  assert.deepEqual(seen, ["websocket"]);
  assert.match(app.exchanges()[0].response.body.text, /^no no /);
});

Deno.test("a request without a body gains no framing", async () => {
  using server = startRawServer((_, write) => write(OK));
  using app = captureProject();
  await using watch = await app.watch(`--target ${server.url}`);
  const methods = ["POST", "PUT", "PATCH", "DELETE", "GET", "PROPFIND"];
  const rest = `/ HTTP/1.1\r\nHost: ${server.url.slice(7)}\r\n`;
  for (const method of methods) await sendRaw(watch.url, `${method} ${server.url}${rest}Connection: close\r\n\r\n`);
  assert.deepEqual(server.received, methods.map((method) => `${method} ${rest}\r\n`));
});

Deno.test("early hints, trailers and large or non-ASCII headers pass byte for byte, and are recorded as text", async () => {
  const onWire = (text) => new TextDecoder("latin1").decode(new TextEncoder().encode(text));
  const headers = `X-N: é中\r\nX-Big: ${"a ".repeat(10_000)}a\r\n`;
  const chunked = `${headers}Transfer-Encoding: chunked\r\nTrailer: X-Sum\r\n\r\n2\r\nhi\r\n0\r\nX-Sum: é\r\n\r\n`;
  const response = `HTTP/1.1 103 Early Hints\r\nLink: </é>\r\n\r\nHTTP/1.1 200 OK\r\n${chunked}`;
  using server = startRawServer((text, write) => text.endsWith(onWire("é\r\n\r\n")) && write(response));
  using app = captureProject();
  await using watch = await app.watch(`--target ${server.url}`);
  for (const rest of [chunked, `Expect: 100-continue\r\n${chunked}`, `${headers}X-Last: é\r\n\r\n`]) {
    const start = `POST / HTTP/1.1\r\nHost: ${server.url.slice(7)}\r\n`;
    const answer = await sendRaw(watch.url, `${start}Connection: close\r\n${rest}`);
    assert.equal(server.received.splice(0).join(""), onWire(start + rest));
    assert.equal(answer.replace(/^HTTP\/1.1 100 Continue\r\n\r\n|Connection: .*\r\n/g, ""), onWire(response));
  }
  await watch.stop();
  for (const message of [app.exchanges()[0].request, app.exchanges()[0].response]) {
    assert.equal(message.headers.find(([name]) => name === "X-N")[1], "é中");
  }
});

Deno.test("a Trailer header with no chunks, or a 101 that nobody asked for, stalls nothing", async () => {
  using server = startRawServer((text, write) =>
    write(
      text.startsWith("GET /switch")
        ? "HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: a\r\n\r\n"
        : OK.replace("\r\n", "\r\nTrailer: X-Sum\r\n"),
    )
  );
  using app = captureProject();
  await using watch = await app.watch(`--reverse --target ${server.url}`);
  const curl = async (path) => (await app.exec(["curl", "-sm", "10", "-H", "Trailer: X-Sum", watch.url + path])).out;
  assert.match(await curl("/switch"), /changed protocol unasked/);
  assert.equal(await curl("/"), "ok");
});

Deno.test("headers past the limit are refused by name", async () => {
  const huge = `X-Big: ${"a".repeat(270_000)}\r\n\r\n`;
  using server = startRawServer(async (_, write) => {
    for (const part of `HTTP/1.1 200 OK\r\n${huge}`.match(/[^]{1,8000}/g)) await write(part);
  });
  using app = captureProject();
  await using watch = await app.watch(`--reverse --target ${server.url}`);
  assert.match(await sendRaw(watch.url, `GET / HTTP/1.1\r\nHost: a\r\n${huge}`), /^HTTP\/1.1 431[^]*request's.*256 KB/);
  assert.match(await sendRaw(watch.url, "GET / HTTP/1.1\r\nHost: a\r\n\r\n"), /^HTTP\/1.1 502[^]*response's.*256 KB/);
});

Deno.test("--reverse maps the proxy's origin to the target, and warns once of a Location that leads around it", async () => {
  using server = startRawServer((text, write) =>
    write(`HTTP/1.1 302 Found\r\nLocation: ${/X-To: (\S+)/.exec(text)[1]}\r\nContent-Length: 0\r\n\r\n`)
  );
  using app = captureProject();
  const send = async ({ url }, origin, to) => {
    const headers = [`Origin: ${origin}`, `Referer: ${origin}/form?a=1`, `X-To: ${to}`].flatMap((line) => ["-H", line]);
    assert.ok((await app.exec(["curl", "-si", ...headers, url])).out.includes(`Location: ${to}\r\n`));
    return [...server.received.at(-1).matchAll(/(?:Origin|Referer): (\S+)/g)].map(([, value]) => value);
  };
  await using quiet = await app.watch(`--reverse --target ${server.url}`);
  assert.deepEqual(await send(quiet, quiet.url, "/next"), [server.url, `${server.url}/form?a=1`]);
  const foreign = "http://127.0.0.1:1";
  assert.deepEqual(await send(quiet, foreign, foreign), [foreign, `${foreign}/form?a=1`]);
  assert.doesNotMatch(await quiet.stop(), /Location/);
  await using warned = await app.watch(`--reverse --target ${server.url}`);
  for (const path of ["/a", "/b"]) await send(warned, warned.url, server.url + path);
  assert.equal((await warned.stop()).match(/A Location header points at/g).length, 1);
});

Deno.test("a broken upstream stays broken, and no request is sent twice", async () => {
  using server = startRawServer(async (text, write, connection) => {
    if (text.startsWith("GET /ok")) return write(OK);
    if (text.startsWith("GET /half")) await write("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n");
    connection.close();
  });
  using app = captureProject();
  await using watch = await app.watch(`--reverse --target ${server.url}`);
  const curl = (...args) => app.exec(["curl", "-s", "-m", "10", "-w", " %{http_code}", ...args]);
  assert.equal((await curl(`${watch.url}/ok`)).out, "ok 200");
  assert.match((await curl("-X", "POST", `${watch.url}/pay`)).out, / 502$/);
  const half = await curl(`${watch.url}/half`);
  assert.deepEqual([half.code, half.out], [18, "half 200"]);
  assert.match(await sendRaw(watch.url, "NOT HTTP AT ALL\r\n\r\n"), /^HTTP\/1.1 400/);
  assert.equal((await curl(`${watch.url}/ok`)).out, "ok 200");
  assert.deepEqual(server.received.map((text) => text.split(" ")[1]), ["/ok", "/pay", "/half", "/ok"]);
  assert.match(await watch.stop(), /malformed request[^]*4 recorded/);
});

Deno.test("an endless event stream and a WebSocket flow at once, are stored without bodies, and Ctrl-C still exits", async () => {
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    if (request.url.endsWith("/plain")) return new Response("plain");
    if (request.url.endsWith("/events")) {
      const body = new ReadableStream({
        start: (stream) => stream.enqueue(new TextEncoder().encode("data: canary\n\n")),
      });
      return new Response(body, { headers: { "content-type": "text/event-stream" } });
    }
    const { socket, response } = Deno.upgradeWebSocket(request);
    socket.onmessage = ({ data }) => socket.send(`echo ${data}`);
    return response;
  });
  using app = captureProject();
  await using watch = await app.watch(`--reverse --target http://127.0.0.1:${server.addr.port}`);
  const events = (await fetch(`${watch.url}/events`)).body.getReader();
  assert.equal(new TextDecoder().decode((await events.read()).value), "data: canary\n\n");
  const socket = new WebSocket(`${watch.url.replace("http", "ws")}/chat`);
  const closed = new Promise((resolve) => socket.onclose = resolve);
  socket.onopen = () => socket.send("canary");
  assert.equal((await new Promise((resolve) => socket.onmessage = resolve)).data, "echo canary");
  await (await fetch(`${watch.url}/plain`)).text();
  await watch.stop();
  await Promise.all([closed, events.read().catch(() => {})]);
  assert.deepEqual(app.exchanges().map(({ response }) => response.status_code), [200, 101, 200]);
  assert.doesNotMatch(app.bytes(), /canary/);
  assert.match(
    (await app.entroping("freeze --name a")).out,
    /GET \/events is left out, since it is a stream[^]*GET \/chat is left out/,
  );
});

Deno.test("hosts outside the scope are refused or, if asked, passed unrecorded; a name for this machine is the target", async () => {
  await using target = startApi({ "/app.css": () => new Response("a {}") });
  await using other = startApi();
  using app = captureProject();
  const via = async ({ url }, address, ...flags) =>
    (await app.exec(["curl", "-s", "--noproxy", "", "-x", url, ...flags, address])).out;
  const named = target.url.replace("127.0.0.1", "localhost");
  await using strict = await app.watch(`--target ${named}`);
  assert.match(await via(strict, `${other.url}/a`), /outside the capture scope.*--passthrough/);
  for (const path of ["/kept", "/app.css"]) await via(strict, target.url + path);
  await via(strict, `${target.url}/tunnelled`, "--proxytunnel");
  assert.match(await strict.stop(), /2 recorded · 1 left out as noise/);
  assert.deepEqual([other.paths(), app.exchanges().map(({ request }) => request.url)], [[], [
    `${named}/kept`,
    `${named}/tunnelled`,
  ]]);

  await using open = await app.watch(`--scope-url-prefix ${target.url}/api --passthrough ${other.url.slice(7)}`);
  for (const flags of [[], ["--proxytunnel"]]) await via(open, `${other.url}/b`, ...flags);
  await via(open, `${target.url}/apiary`);
  assert.match(await open.stop(), /Nothing was recorded: the 3 requests that came were/);
  assert.deepEqual(other.paths(), ["/b", "/b"]);
  await using idle = await app.watch(`--target ${named}`);
  assert.match(await idle.stop(), /No request reached the proxy.*NO_PROXY.*--reverse/);
});

Deno.test("watch names what stops it from starting", async () => {
  await using api = startApi();
  using app = captureProject();
  await app.record(api.url, (send) => send("GET", "/a"), "--session taken");
  const cases = {
    "": /nothing says what to record/,
    "--target ftp://x": /must be an http\(s\) URL/,
    "--scope-host a.example.com --reverse": /nowhere to forward/,
    [`--target ${api.url} --port ${api.url.split(":")[2]}`]: /cannot listen on port \d+: it is in use/,
    [`--target ${api.url} --port 0 --session taken`]: /already a session "taken"/,
    [`--target ${api.url} -- no-such-program`]: /cannot start no-such-program/,
  };
  for (const [args, expected] of Object.entries(cases)) {
    const { code, err } = await app.entroping(`watch ${args}`);
    assert.deepEqual([code, expected.test(err)], [1, true], err);
  }
  assert.equal(app.exchanges().length, 1);
});

Deno.test("readers work beside watch, kill -9 loses nothing that was shown, and retention says what it drops", async () => {
  await using api = startApi();
  using app = captureProject({ "qanstitution.yaml": "project: t\ncapture: { keep_exchanges: 20 }\n" });
  await using watch = await app.watch(`--reverse --target ${api.url}`);
  for (let at = 1; at <= 30; at++) await (await fetch(`${watch.url}/items/${at}`)).text();
  await until(() => watch.out.includes("/items/30") && watch.out.includes("the oldest exchanges are being dropped"));
  assert.match((await app.entroping("map")).out, /GET \/items\/\{id\} +20 /);
  await watch.stop("SIGKILL");
  await app.record(api.url, (send) => send("GET", "/again"));
  assert.deepEqual(app.exchanges().map(({ request }) => request.url.split("/").at(-1)).slice(-3), [
    "29",
    "30",
    "again",
  ]);
});
