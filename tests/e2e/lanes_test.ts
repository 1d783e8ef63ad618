import assert from "node:assert/strict";
import { deadUrl, startApi } from "../support/api.ts";
import { gets, outcomes, policy, project } from "../support/project.ts";

const BODY_WARNING = ["said", 'body contains "nothing"', "warn"];

Deno.test("the server sees the same requests as from plain Hurl", async (test) => {
  const tests = {
    "tests/a.hurl": `POST {{base_url}}/cookie\n{"a": "\\u007b\\u007bnot}}"}\nHTTP 200\n\n${gets("/with-cookie?x=1")}`,
    "tests/b.hurl": `${gets("/before-hang")}\n${gets("/hang", "/never")}`,
    "tests/c.hurl": gets("/without-cookie"),
    "tests/d.hurl": `${gets("/never")}[Asserts]\nbody matches /(?=only Hurl knows)/\n`,
    "tests/e.hurl": `${gets("/never")}not Hurl at all\n`,
    "tests/f.hurl": gets("/status/404", "/never"),
    "tests/g/upload.hurl":
      "POST {{base_url}}/file\nfile,data/x.bin;\nPOST {{base_url}}/part\n[Multipart]\nf: file,data/x.bin;\n",
    "tests/h/upload.hurl": "POST {{base_url}}/file\n[Options]\noutput: -\nverbose: true\nfile,data/x.bin;\n",
    "tests/i.hurl": "\uFEFFPOST {{base_url}}/crlf\r\n```\r\none\r\ntwo\r\n```",
  };
  await using api = startApi({ "/cookie": () => new Response("", { headers: { "set-cookie": "id=abc" } }) });
  const gates = [["no_500", "status < 500"], ["id", 'header "X-Id" exists', "warn"], BODY_WARNING];
  using app = project({
    ...tests,
    "tests/g/data/x.bin": new Uint8Array([0, 200]),
    "tests/h/data/x.bin": "other",
    "qanstitution.yaml": policy(api.url, gates, { settings: { timeout: 1000 } }),
  });
  const drain = () =>
    api.received.splice(0).map((request) => JSON.stringify(request).replace(/-{10,}\w+/g, "boundary"));
  for (const path of Object.keys(tests)) {
    await app.exec(["hurl", "--max-time", "1", "--variable", `base_url=${api.url}`, path]);
  }
  const plain = drain();
  assert.equal(plain.length, 10);

  for (const mode of ["", "--parallel"]) {
    await test.step(mode || "serial", async () => {
      const { statuses, tests } = await app.run(mode);
      const sent = drain();
      assert.deepEqual(mode ? sent.sort() : sent, mode ? plain.toSorted() : plain);
      assert.deepEqual(Object.values(statuses), [
        "passed",
        "timeout",
        "passed",
        "error",
        "error",
        "failed",
        "passed",
        "passed",
        "passed",
      ]);
      assert.deepEqual(
        outcomes(tests.a),
        Array(2).fill("no_500:passed id:failed said:failed"),
        "judged, though the next file hung",
      );
      assert.equal(
        outcomes(tests.c)[0],
        "no_500:passed id:failed said:failed",
        "judged, though the next file is invalid",
      );
      assert.deepEqual([
        tests.b.exit_code,
        tests.b.failures[0].line,
        tests.d.failures[0].line,
        tests.e.failures[0].line,
      ], [124, 4, 4, 3]);
    });
  }
});

Deno.test("a file that outlasts its timeout is killed, and no other file is lost or sent twice", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [["no_500", "status < 500"], BODY_WARNING], { settings: { timeout: 500 } }),
    "tests/a.hurl": gets("/a"),
    "tests/b.hurl": `${gets("/b")}GET {{base_url}}/never\n[Options]\ndelay: 60000\n`,
    "tests/c.hurl": gets("/c"),
    "tests/d.hurl": gets("/wait/300", "/wait/300"),
  });
  const { statuses, tests } = await app.run();
  assert.deepEqual(statuses, { a: "passed", b: "timeout", c: "passed", d: "timeout" });
  assert.deepEqual(api.paths(), ["/a", "/b", "/c", "/wait/300", "/wait/300"]);
  assert.deepEqual([tests.a, tests.c].flatMap(outcomes), [
    "no_500:passed said:not_exercised",
    "no_500:passed said:failed",
  ]);
});

Deno.test("an error that only Hurl finds fails its file alone", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [["no_500", "status < 500"]]),
    "tests/a.hurl": gets("/a"),
    "tests/b.hurl": "GET {{base_url}}/b\nGET {{base_url}}/b\n[Options]\nretyr: 2\n",
    "tests/c.hurl": "POST {{base_url}}/c\nfile,../outside.txt;\n",
    "tests/d.hurl": gets("/d"),
    "outside.txt": "Hurl refuses a file above the test's folder",
  });
  const { statuses, tests } = await app.run();
  assert.deepEqual([statuses, api.paths()], [{ a: "passed", b: "error", c: "error", d: "passed" }, ["/a", "/d"]]);
  assert.deepEqual([tests.b.failures[0].kind, tests.b.failures[0].line], ["syntax", 4]);
  assert.match(tests.c.failures[0].title, /Unauthorized file access/);
});

Deno.test("files are serial unless asked, and same-named files stay apart", async () => {
  await using api = startApi();
  const files = Object.fromEntries(
    ["w", "x", "y", "z"].map((name) => [`tests/${name}/list.hurl`, gets(`/wait/400/${name}`)]),
  );
  using app = project({ ...files, "qanstitution.yaml": policy(api.url, [], { settings: { parallel_workers: 3 } }) });
  await app.run();
  assert.deepEqual([api.load.peak, api.paths().map((path) => path.at(-1))], [1, ["w", "x", "y", "z"]]);
  const { report } = await app.run("--parallel");
  assert.equal(api.load.peak, 3);
  assert.deepEqual(report.tests.map(({ path, requests }) => path[6] + requests[0].url.at(-1)), [
    "ww",
    "xx",
    "yy",
    "zz",
  ]);
});

Deno.test("--fail-fast starts nothing after a failure", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/a.hurl": gets("/a"),
    "tests/b.hurl": gets("/status/500"),
    "tests/c.hurl": gets("/c"),
  });
  const { code, report: { summary: { selected, executed, not_scheduled, fail_fast } } } = await app.run("--fail-fast");
  assert.deepEqual([code, api.paths(), selected, executed, not_scheduled, fail_fast], [
    1,
    ["/a", "/status/500"],
    3,
    2,
    1,
    true,
  ]);
});

Deno.test("retries come before later tests, stop at a pass and never hide a failure", async () => {
  let calls = 0;
  await using api = startApi({ "/flaky": () => new Response("", { status: ++calls % 2 ? 500 : 200 }) });
  using app = project({
    "qanstitution.yaml": policy(api.url, [], { settings: { retry: 2 } }),
    "tests/a.hurl": gets("/flaky"),
    "tests/b.hurl": gets("/status/500"),
    "tests/c.hurl": gets("/c"),
  });
  const expected = ["/flaky", "/flaky", "/status/500", "/status/500", "/status/500", "/c"];
  const { code, tests, out } = await app.run("--report junit");
  assert.deepEqual([code, api.paths()], [1, expected]);
  const evidence = ({ retry }) =>
    retry && [retry.retry_count, retry.unstable, retry.attempts.map(({ status }) => status).join()];
  assert.deepEqual(Object.values(tests).map(evidence), [
    [1, true, "failed,passed"],
    [2, false, "failed,failed,failed"],
    undefined,
  ]);
  assert.match(out, /1 passed only on a retry/);
  assert.match(app.read("reports/junit.xml"), /"entroping.unstable" value="true"/);
  await app.run("--parallel");
  assert.deepEqual(api.paths().slice(6).sort(), expected.sort());
});

Deno.test("the same failure in 500 files is one group, and an unreachable server is said once", async () => {
  await using api = startApi();
  const files = Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`tests/t${at}.hurl`, gets(`/item/${at}`)]));
  using app = project({ ...files, "qanstitution.yaml": policy(api.url, [["named", 'jsonpath "$.path" == "x"']]) });
  const gated = await app.run("--parallel");
  assert.deepEqual(gated.out.match(/Gate named failed.*/g), ["Gate named failed · 500 tests"]);
  assert(
    gated.report.tests.every(({ path, requests }) => requests[0].response.endsWith(`/item/${path.match(/\d+/)}"}`)),
  );
  const url = deadUrl();
  const down = await app.run(`--parallel --variable base_url=${url}`);
  assert.deepEqual(down.out.match(/No response from.*/g), [`No response from ${url} · 500 tests`]);
  for (const { out, code } of [gated, down]) assert(code === 1 && out.split("\n").length < 40, out);
});
