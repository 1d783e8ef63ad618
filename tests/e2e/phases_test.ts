import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { finish, fromSource, gets, outcomes, policy, processesWith, project, until } from "../support/project.ts";
import { NEEDS_TMUX, onTerminal } from "../support/terminal.ts";

const setup = (path, captures = "", rest = "") =>
  `# entroping: phase=setup\nGET {{base_url}}${path}\nHTTP 200\n${captures && `[Captures]\n${captures}\n`}${rest}`;
const teardown = (...paths) => `# entroping: phase=teardown\n${gets(...paths)}`;
const json = (text) => () => new Response(text, { headers: { "content-type": "application/json" } });

Deno.test("setup runs first and once, whatever the selector, and hands on its captures exactly", async () => {
  const login = '{"t":"plainword42","id":9007199254740993,"zip":"00501","pem":"a\\nb","list":[1,"x"],"n":7}';
  await using api = startApi({ "/login": json(login) });
  const captures = ["sess: $.t", "id: $.id", "zip: $.zip", "pem: $.pem", "list: $.list", "n: $.n"]
    .map((line) => line.replace(/\$.*/, 'jsonpath "$&"')).join("\n");
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/a.hurl": `# entroping: tags=smoke
POST {{base_url}}/a/{{id}}/{{zip}}{{second}}
\`{{sess}} {{pem}} {{list}}\`
HTTP 200
[Asserts]
variable "n" == 7
body == "{{sess}}"`,
    "tests/b.hurl": gets("/b"),
    "tests/0_end.hurl": teardown("/end/{{id}}"),
    "tests/y/login.hurl": setup("/login", captures),
    "tests/z.hurl": setup("/{{zip}}", 'second: jsonpath "$.path"'),
  });
  for (const selector of ["--tag smoke --parallel", "tests/a.hurl"]) {
    const { all, tests } = await app.run(`${selector} --variable id=1 --report html --report junit`);
    assert.deepEqual(api.paths(), ["/login", "/00501", "/a/9007199254740993/00501/00501", "/end/9007199254740993"]);
    assert.equal(api.received.splice(0)[2].body, 'plainword42 a\nb [1,"x"]');
    assert.deepEqual(Object.values(tests).map(({ phase }) => phase), ["setup", "setup", undefined, "teardown"]);
    assert.deepEqual(tests.a.failures.map(({ line }) => line), [7]);
    assert.doesNotMatch(all + app.stored(), /plainword42/);
  }
  assert.equal((await app.run(["--tag-expression", "not smoke and none"])).code, 1);
  assert.deepEqual(api.paths(), []);
});

Deno.test("a failed setup blocks what needs it, and the teardown gets only what was captured", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [], { settings: { env_defaults: { org: "/precious" } } }),
    "tests/a_setup.hurl": setup("/user", 'user: jsonpath "$.path"', setup("/status/500", 'org: jsonpath "$.path"')),
    "tests/b_setup.hurl": setup("{{user}}/team", 'team: jsonpath "$.path"'),
    "tests/needs_team.hurl": gets("{{team}}"),
    "tests/needs_user.hurl": gets("{{user}}"),
    "tests/public.hurl": gets("/public"),
    "tests/x.hurl": teardown("/drop{{user}}"),
    "tests/y.hurl": teardown("/drop{{org}}"),
  });
  const { code, out, statuses } = await app.run();
  assert.equal(code, 1);
  assert.deepEqual(api.paths(), ["/user", "/status/500", "/public", "/drop/user"]);
  assert.deepEqual(Object.values(statuses), ["failed", "blocked", "blocked", "blocked", "passed", "passed", "blocked"]);
  assert.match(out, /tests\/a_setup.hurl failed, and this file needs its "user"/);
  assert.match(out, /tests\/b_setup.hurl was blocked, and this file needs its "team"/);
  assert.match(out, /1 failed · 4 blocked · 2 passed/);

  app.write({ "tests/a_seed.hurl": setup("/status/503") });
  assert.equal((await app.run()).statuses.public, "blocked");
});

Deno.test("a gate whose condition depends on the setup is injected like any other", async () => {
  await using api = startApi({ "/where": () => Response.json({ api: `${api.url}/v2` }) });
  using app = project({
    "qanstitution.yaml": policy(api.url, [["no", "status == 201", "block", "path startswith '/admin'"]]),
    "tests/a.hurl": "GET {{api}}/admin\nGET {{api}}/never\n",
    "tests/s.hurl": setup("/where", 'api: jsonpath "$.api"'),
  });
  assert.deepEqual(outcomes((await app.run()).tests.a), ["no:failed", ""]);
  assert.deepEqual(api.paths(), ["/where", "/v2/admin"]);
});

Deno.test("teardown runs after --fail-fast and a first Ctrl-C, however long it takes; a second ends it", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/a.hurl": gets("{{first}}"),
    "tests/b.hurl": gets("/b"),
    "tests/x.hurl": teardown("/status/404"),
    "tests/y.hurl": teardown("{{last}}", "/end"),
  });
  const { report } = await app.run("--fail-fast --variable first=/status/500 --variable last=/y");
  assert.deepEqual(api.paths(), ["/status/500", "/status/404", "/y", "/end"]);
  assert.deepEqual(report.not_scheduled, [{ path: "tests/b.hurl" }]);

  for (const last of ["/wait/3200", "/hang"]) {
    api.received.length = 0;
    const child = app.start(`run --variable first=/hang --variable last=${last}`);
    await until(() => api.paths().length === 1);
    child.kill("SIGINT");
    await until(() => api.paths().length === 3);
    if (last === "/hang") setTimeout(() => child.kill("SIGINT"), 400);
    const { code, out } = await finish(child);
    assert.equal(code, 130);
    assert.match(out, /The teardown still runs/);
    assert.deepEqual(api.paths(), ["/hang", "/status/404", last, ...last === "/hang" ? [] : ["/end"]]);
    await until(() => processesWith(app.temp).length === 0);
    assert.deepEqual([...Deno.readDirSync(app.temp)], []);
  }
});

/** Starts a run as a shell does, in a process group of its own, all of which gets each signal. */
function startJob(app, ...args) {
  const child = app.spawn([...fromSource(), "run", ...args], { detached: true });
  return { child, signal: (name = "SIGINT") => Deno.kill(-child.pid, name) };
}

Deno.test("a terminal's first Ctrl-C lets a setup or teardown file end, with its captures", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/a.hurl": gets("/a"),
    "tests/s.hurl": setup("/made", 'id: jsonpath "$.path"', gets("/wait/500")),
    "tests/t.hurl": setup("/later"),
    "tests/z.hurl": teardown("/wait/501", "/drop{{id}}"),
  });
  for (const [during, between] of [["/wait/500", []], ["/wait/501", ["/later", "/a"]]]) {
    api.received.length = 0;
    const { child, signal } = startJob(app);
    await until(() => api.paths().includes(during));
    signal();
    const { code, out } = await finish(child);
    assert.deepEqual([code, api.paths()], [130, ["/made", "/wait/500", ...between, "/wait/501", "/drop/made"]]);
    assert.match(out, /The teardown still runs/);
  }
});

Deno.test("Hurl ends with the run at each signal to its group, even below a wrapper", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [], { settings: { timeout: 60_000, connection: { hurl: "tools/hurl" } } }),
    "tools/hurl": '#!/bin/sh\nhurl "$@"\nexit $?\n',
    "tests/a.hurl": gets("/hang"),
  });
  Deno.chmodSync(`${app.root}/tools/hurl`, 0o755);
  for (const signals of [["SIGINT"], ["SIGTERM"], ["SIGHUP"], ["SIGINT", "SIGINT"], ["SIGTERM", "SIGHUP"]]) {
    if (signals.length > 1) app.write({ "tests/z.hurl": teardown("/hang") });
    api.received.length = 0;
    const { child, signal } = startJob(app);
    for (const [at, name] of signals.entries()) {
      await until(() => api.received.length > at);
      // Sooner, it would be taken for an echo of the first.
      if (at > 0) await new Promise((resume) => setTimeout(resume, 400));
      signal(name);
    }
    assert.match((await finish(child)).out, /Cancelled/);
    await until(() => processesWith(app.temp).length === 0);
  }
});

Deno.test("a default stands in for a capture that was skipped in a test, but never in a teardown", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/a.hurl": gets("/a/{{id}}"),
    "tests/s.hurl": setup("/s\n[Options]\nskip: true", "id: body"),
    "tests/y.hurl": teardown("/drop/{{id}}"),
    "tests/z.hurl": teardown("/z", "/drop/{{id}}"),
  });
  const { code, statuses } = await app.run("--variable id=1");
  assert.deepEqual([code, api.paths(), statuses.y, statuses.z], [1, ["/a/1", "/z"], "blocked", "error"]);

  app.write({
    "tests/s.csv": "n\n1\n",
    "tests/s.hurl": `# entroping: data=s.csv\n${setup("/{{n}}", "id: body")}`,
  });
  const { err } = await app.run("--variable id=1");
  assert.match(err, /needed by tests\/y.hurl[^]*s.hurl captures it, but a setup with data rows hands on no captures/);
  assert.equal(api.received.length, 2);
});

Deno.test("a cookie is handed on only by a capture, and bytes arrive as base64", async () => {
  await using api = startApi({ "/in": () => new Response("hi!", { headers: { "set-cookie": "SID=abc" } }) });
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/a.hurl": gets("/{{raw}}", "/a\n[Cookies]\nSID: {{sid}}"),
    "tests/s.hurl": setup("/in", 'sid: cookie "SID"\nraw: bytes'),
  });
  await app.run();
  const sent = api.received.slice(1).map(({ path, headers }) => [path, headers.cookie]);
  assert.deepEqual(sent, [[`/${btoa("hi!")}`, undefined], ["/a", "SID=abc"]]);
});

Deno.test("in a protected environment, teardown-backed needs a teardown that runs, and that needs a test", async () => {
  await using api = startApi();
  const writing = (text, label) => (label ? `# entroping: safety=${label}\n` : "") + text.replace("GET", "POST");
  const backed = (text) => writing(text, "teardown-backed");
  const dropsId = writing(teardown("/z/{{id}}"), "idempotent");
  const cases = [
    [{ s: backed(setup("/s", "id: body")), z: writing(teardown("/z")) }, ["/b"], /z.hurl cannot run here \(.*POST/],
    [
      {
        r: backed(setup("/r", "n: body")),
        s: writing(setup("/s", "m: body")),
        t: setup("/{{m}}", "id: body"),
        z: dropsId,
      },
      ["/b"],
      /z.hurl cannot run here \(it will not get "id" from tests\/t.hurl/,
    ],
    [{ s: setup("/status/500", "id: body"), z: dropsId }, ["/status/500", "/b"], /will not get "id"/],
    [{ s: setup("/s", "id: status"), z: dropsId }, ["/s", "/a", "/b", "/z/200"], /4 passed/],
    [{ s: writing(setup("/s")), z: writing(teardown("/z"), "idempotent") }, [], /nothing to undo/],
  ];
  for (const [more, sent, message] of cases) {
    const tests = Object.entries({ a: backed(gets("/a")), b: gets("/b"), ...more });
    using app = project({
      "qanstitution.yaml": policy(api.url),
      "envs/prod.env": "",
      ...Object.fromEntries(tests.map(([name, text]) => [`tests/${name}.hurl`, text])),
    });
    api.received.length = 0;
    assert.match((await app.run("--env prod")).out, message);
    assert.deepEqual(api.paths(), sent);
    if (sent.length === 0) assert.match((await app.run("--env prod --dry-run")).out, /z.hurl +Blocked with the rest/);
  }
});

Deno.test("a mistake in the setup stops the run before any request", async () => {
  await using api = startApi();
  const cases = [
    [{ "tests/t.hurl": setup("/t", "token: body") }, /tests\/s.hurl captures "token" too\n.*tests\/t.hurl:5/],
    [{ "tests/t.hurl": "# entroping: phase=setpu\nGET {{base_url}}\n" }, /no phase "setpu"[^]*t.hurl:1[^]*"setup"\?/],
    [{ "tests/t.hurl": "# entroping: phase=teardown\nget /x\n" }, /expected a request[^]*tests\/t.hurl:2/],
    ...[": phase=setup, lock=x", ": lock=x phase=setup", ": phase: teardown", " phase=setup", ": teardown"]
      .map((rest) => [{ "tests/t.hurl": `# entroping${rest}\n${gets("/t")}` }, /key.*\n.*tests\/t.hurl:1/]),
    [{ "tests/r.hurl": setup("/{{token}}") }, /"token" is not set[^]*tests\/s.hurl captures it too late/],
  ];
  for (const [files, message] of cases) {
    const base = { "tests/a.hurl": gets("/a"), "tests/s.hurl": setup("/s", "token: body") };
    using app = project({ "qanstitution.yaml": policy(api.url), ...base, ...files });
    const { code, err } = await app.run("tests/a.hurl");
    assert.equal(code, 1);
    assert.match(err, message);
  }
  assert.deepEqual(api.paths(), []);
});

Deno.test("a dry run shows the order, and what a protected environment would block", async () => {
  using app = project({
    "qanstitution.yaml": policy("http://127.0.0.1:1"),
    "envs/prod.env": "",
    "tests/a.hurl": `# entroping: lock=db\n${gets("/{{token}}")}`,
    "tests/b.hurl": teardown("/b"),
    "tests/s.hurl": setup("/s", "token: body").replace("GET", "POST"),
  });
  const ready = await app.entroping("run --dry-run");
  assert.match(
    ready.out,
    /s.hurl +no gate +setup\n.*a.hurl +no gate +lock db, needs tests\/s.hurl\n.*b.hurl.*teardown/,
  );
  assert.equal(ready.code, 0);
  const { code, out } = await app.entroping("run --dry-run --env prod");
  assert.match(out, /s.hurl +Blocked in a protected environment.*\n.*a.hurl +Blocked by the setup/);
  assert.equal(code, 1);
});

Deno.test("Studio shows phases, blocked tests and rows, and reruns on save", NEEDS_TMUX, async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "data/users.csv": "user\nann\nbob\n",
    "tests/end.hurl": teardown("/end"),
    "tests/login.hurl": setup("/status/401", 'realm: jsonpath "$.path"'),
    "tests/other.hurl": gets("/other"),
    "tests/users.hurl": `# entroping: data=../data/users.csv\n${gets("{{realm}}/{{user}}")}`,
  });
  using terminal = onTerminal(app, "studio", { columns: 120 });
  await terminal.shows(/5 tests/);
  terminal.press("2", "a");
  await terminal.shows(
    /✓ end.hurl teardown[^]*✗ login.hurl setup[^]*▾ users.hurl[^]*⊘ row 2: ann +blocked[^]*2 blocked/,
  );
  terminal.press("w");
  await terminal.shows(/watching/);
  app.write({ "tests/login.hurl": setup("/in", 'realm: jsonpath "$.path"') });
  await terminal.shows(/✓ row 3: bob[^]*✓ 5 passed/);
  app.write({ "data/users.csv": "user\ncy\n" });
  assert.doesNotMatch(await terminal.shows(/✓ row 2: cy[^]*✓ 3 passed/), /bob/);
  assert.deepEqual(api.paths().slice(-3), ["/in", "/in/cy", "/end"]);
});
