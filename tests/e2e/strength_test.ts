import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { auditStrength } from "../../core/evidence/strength/audit.ts";
import { strengthReportSchema } from "../../core/evidence/strength/report.ts";
import { readAudits } from "../../core/evidence/strength/stored.ts";
import { changeForSuggestions } from "../../core/evidence/strength/suggestion.ts";
import { applyChanges } from "../../core/project/generated.ts";
import { DEMO_FILES } from "../../fixtures/demo/files.ts";
import { startShop } from "../../fixtures/shop/server.ts";
import { createHurlRunner } from "../../workers/hurl/runner.ts";
import { startApi } from "../support/api.ts";
import { cleanEnvironment, gets, policy, project } from "../support/project.ts";

const json = (text, headers) => () =>
  new Response(text, { headers: { "content-type": "application/json", ...headers } });

// The runner tells a supervisor of each process, and there is none here.
globalThis.postMessage = () => {};

function audit(app, request = {}, adapt = (hurl) => hurl) {
  const scratch = Deno.makeTempDirSync({ dir: app.home });
  const hurl = adapt(createHurlRunner(scratch, cleanEnvironment(), { hurl: "hurl", hurlfmt: "hurlfmt" }));
  return auditStrength(request, { files: app.files(), hurl: () => hurl, shell: {} }, new AbortController().signal);
}

const byName = ({ tests }) => Object.fromEntries(tests.map((it) => [it.path.slice(6, -5), it]));
const missed = ({ survivors }) =>
  survivors.flatMap(({ target, operators }) => operators.map((it) => `${target} ${it}`));
const suggestions = ({ requests }) =>
  requests.flatMap(({ line, survivors }) => survivors.map(({ assert }) => ({ line, assert })));

Deno.test("on the demo, status-only tests score under 30%, generated ones over 80%, and the suggestions reach 100%", async () => {
  await using shop = startShop(0);
  const statusOnly = DEMO_FILES.map(([path, text]) => [path, text.replace(/^\[Asserts\]\n(?:[a-z].*\n)+/gm, "")]);
  using app = project(Object.fromEntries(statusOnly));
  const variables = [["base_url", shop.url]];
  const weak = await audit(app, { variables });
  assert(weak.summary.score < 30 && weak.summary.scored_tests === 7, JSON.stringify(weak.summary));
  await app.entroping("architect build");
  const generated = await audit(app, { variables, tags: ["generated"], minScore: 80 });
  assert(generated.summary.score > 80 && generated.status === "passed", JSON.stringify(generated.summary));

  applyChanges(
    app.files(),
    readAudits(app.files()).map((it) => changeForSuggestions(app.files(), it, suggestions(it))),
  );
  const { summary } = await audit(app, { variables });
  assert.deepEqual([summary.score, summary.unscored_tests], [100, 0]);
  assert.equal(summary.mutants, weak.summary.mutants + generated.summary.mutants);
  assert.doesNotMatch(app.stored(), /open-sesame/);
});

Deno.test("a mutant is caught exactly when plain Hurl fails on a server that sends it", async () => {
  const real = '{"name": "Mug", "box": {"n": 2}, "tags": ["a"]}';
  const edits = {
    "$.name": ['"name": "Mug", ', '"Mug"', { type: "0", value: '"Mux"' }],
    "$.box": ['"box": {"n": 2}, ', '{"n": 2}', { type: "0" }],
    "$.box.n": ['"n": 2', "2", { type: '"2"', value: "3" }],
    "$.tags": [', "tags": ["a"]', '["a"]', { type: "0", empty: "[]" }],
    "$.tags[0]": [undefined, '"a"', { type: "0", value: '"x"' }],
  };
  const mutants = new Map([["status status", real]]);
  for (const [target, [member, value, others]] of Object.entries(edits)) {
    if (member) mutants.set(`${target} drop`, real.replace(member, ""));
    for (const [name, text] of Object.entries({ ...others, null: "null" })) {
      mutants.set(`${target} ${name}`, real.replace(value, text));
    }
  }
  const next = "\nGET {{base_url}}/real\nHTTP *\n[Asserts]\n";
  const responses = [
    "",
    "HTTP 200",
    "HTTP *\n[Asserts]\nstatus < 300",
    `HTTP *\nContent-Length: ${real.length}`,
    `HTTP *\n${real}`,
    `HTTP *\n\`${real}\``,
    "HTTP *\nfile,real.json;",
    "HTTP *\n[Asserts]\nbytes == file,real.json; # golden",
    'HTTP *\n[Asserts]\n  body contains "\\"n\\": 2"\n  jsonpath "$.tags" count == 1',
    'HTTP *\n[Asserts]\njsonpath "$.box" isCollection\njsonpath "$.gone" not exists\njsonpath "$.name" != "Cup"',
    'HTTP *\n[Asserts]\njsonpath "$..n" exists\njsonpath "$.tags[*]" exists\njsonpath "$[\'name\']" == "{{mug}}"',
    'HTTP *\n[Captures]\nn: jsonpath "$.box.n" # why\nt: jsonpath "$.tags[0]" regex /([a#])/',
    'HTTP *\n[Captures]\nn: jsonpath "$.name"\n[Asserts]\njsonpath "$.name" == {{n}}',
    'HTTP *\n[Captures]\nt: jsonpath "$.tags"\nfirst: variable "t" nth 0\n[Asserts]\nvariable "first" == "a"',
    `HTTP *\n[Captures]\nn: jsonpath "$.box.n"\ncode: status\n${next}jsonpath "$.box.n" == {{n}}\nstatus == {{code}}`,
  ];
  let served = [real, 200];
  await using api = startApi({ "/it": () => new Response(served[0], { status: served[1] }), "/real": json(real) });
  const tests = responses.map((text, at) => [`tests/${at}.hurl`, `GET {{base_url}}/it\n${text}\n`]);
  using app = project({ "qanstitution.yaml": policy(api.url), "tests/real.json": real, ...Object.fromEntries(tests) });
  const audited = byName(await audit(app, { variables: [["mug", "Mug"]] }));
  assert.equal(api.received.length, responses.length + 1);

  const survivors = responses.map(() => []);
  for (const [name, body] of mutants) {
    served = [body, name === "status status" ? 201 : 200];
    const variables = ["--variable", `base_url=${api.url}`, "--variable", "mug=Mug"];
    const { out } = await app.exec(["hurl", "--json", ...variables, ...tests.map(([path]) => path)]);
    for (const [at, line] of out.trim().split("\n").entries()) if (JSON.parse(line).success) survivors[at].push(name);
  }
  for (const [at, text] of responses.entries()) {
    assert.equal(audited[at].unscored, undefined, text);
    assert.equal(audited[at].requests[0].mutants, mutants.size);
    assert.deepEqual(missed(audited[at].requests[0]).sort(), survivors[at].sort(), text);
  }
});

Deno.test("suggestions hold in the next run, hold no secret, and every exclusion is listed", async () => {
  let serial = 0;
  const secret = "hunter2-Zq81xk";
  const body = ({ path }) =>
    `{"id": ${++serial}, "made": "${
      new Date().toISOString()
    }", "ref": "${crypto.randomUUID()}", "password": "${secret}",
      "note": "use ${secret}", "hello": "hi ${
      path.split("=")[1]
    }", "big": 9007199254740993, "price": 2.10, "huge": 1e300,
      "text": "é {{x}} \\" #", "none": null, "it's": 1, "${secret}": 1, "tags": ${
      serial % 2 ? '["a","b"]' : '["b","a"]'
    },
      "many": [1,2,3,4], "rows": [{"id": 1, "name": "n${serial}", "maybe": 1}, {"id": 2, "name": "b"}]}`;
  await using api = startApi({
    "/it": (request) => json(gzipSync(body(request)), { "content-encoding": "gzip" })(),
    "/page": () => new Response("<p>"),
    "/long": json(JSON.stringify("x".repeat(1 << 20))),
    "/wide": json(JSON.stringify(Object.fromEntries(Array.from({ length: 600 }, (_, at) => [`f${at}`, null])))),
  });
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/it.hurl": gets("/it?who={{unique}}"),
    "tests/other.hurl": gets("/page", "/long", "/wide"),
  });
  const { it, other } = byName(await audit(app));
  assert.deepEqual(it.requests[0].survivors.filter(({ assert }) => !assert), []);
  const asserts = suggestions(it).map(({ assert }) => assert);
  for (const end of ['"hi {{unique}}"', "== 9007199254740993", "== 2.10", '.id" isNumber', 'contains "a"', "== null"]) {
    assert(asserts.some((text) => text.endsWith(end)), `${end} in ${asserts.join("\n")}`);
  }
  assert.deepEqual(
    it.requests[0].excluded.flatMap(({ targets }) => targets).sort().join(" "),
    "$.* $.* $.huge $.id $.made $.many[3:] $.note $.password $.ref $.rows[0].id $.rows[0].maybe $.rows[0].name $.rows[1:]",
  );
  assert.match(other.requests.map(({ excluded }) => excluded[0].reason).join(), /not JSON.*limit of 1 MB.*500 fields/);
  assert(!app.stored().includes(secret));
  applyChanges(app.files(), [changeForSuggestions(app.files(), it, suggestions(it))]);
  assert.equal((await audit(app, { paths: ["tests/it.hurl"] })).summary.score, 100);
});

Deno.test("an assert is suggested for data rows only if it suits them all", async () => {
  await using api = startApi({ "/a": json('{"word": "a", "n": 1}'), "/b": json('{"word": "b", "n": 2}') });
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/rows.csv": "word\na\nb\n",
    "tests/rows.hurl": `# entroping: data=rows.csv\n${gets("/{{word}}")}`,
  });
  const { tests } = await audit(app);
  assert.equal(tests.length, 2);
  assert.deepEqual(tests[0].requests[0].survivors.map(({ assert }) => assert), [
    'jsonpath "$.word" == "{{word}}"',
    'jsonpath "$.n" isNumber',
    undefined,
  ]);
});

Deno.test("a suggestion keeps every other byte, and is refused once the test has changed", async () => {
  await using api = startApi();
  const source = "\ufeff# Mine\r\nGET {{base_url}}/a  # first\r\n\r\nGET {{base_url}}/b\r\nHTTP 200";
  using app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": source });
  const { a } = byName(await audit(app));
  applyChanges(app.files(), [changeForSuggestions(app.files(), a, suggestions(a))]);
  assert.equal(
    app.files().readExactly("tests/a.hurl", 1000),
    source.replace("first\r\n", '$&HTTP *\r\n[Asserts]\r\nstatus == 200\r\njsonpath "$.path" == "/a"\r\n') +
      '\r\n[Asserts]\r\njsonpath "$.path" == "/b"\r\n',
  );
  assert.throws(() => changeForSuggestions(app.files(), a, suggestions(a)), /changed since its audit/);
});

Deno.test("what replay cannot answer is never caught", async () => {
  await using api = startApi();
  using app = project({ "qanstitution.yaml": policy(api.url), "tests/a.hurl": gets("/a") });
  const report = await audit(app, {}, (hurl) => ({ ...hurl, replay: () => Promise.resolve([]) }));
  assert.deepEqual([report.status, report.summary.caught], ["failed", 0]);
  assert.match(report.tests[0].unscored, /line 2 cannot be replayed/);
});

Deno.test("the command runs once, credits no gate, leaves failing tests unscored, and merges partial audits", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [["path", 'jsonpath "$.path" isString']]),
    "tests/setup.hurl": `# entroping: phase=setup\n${gets("/setup")}`,
    "tests/weak.hurl": gets("/items/7"),
    "tests/bad.hurl": gets("/status/500"),
  });
  const strength = (args) => app.entroping(`architect audit --focus strength ${args}`);
  const all = await strength("--min-score 10");
  assert.deepEqual([all.code, api.paths()], [1, ["/setup", "/status/500", "/items/7"]]);
  assert.match(all.out, /jsonpath "\$.path" == "\/items\/7" {2}# dropped, another type, null, another value/);
  assert.match(all.out, /tests\/bad.hurl +it fails unmutated[^]*strength 20%[^]*needs every test scored/);
  assert(!app.has(".entroping/latest-run.json"));

  Deno.removeSync(`${app.root}/tests/bad.hurl`);
  const one = await strength("tests/weak.hurl --min-score 20% --output json");
  const { operations } = strengthReportSchema.parse(JSON.parse(one.out));
  assert.deepEqual([one.code, operations], [0, [{ operation: "GET /items/{id}", mutants: 5, caught: 1, score: 20 }]]);
  assert.deepEqual(readAudits(app.files()).map(({ path }) => path), ["tests/setup.hurl", "tests/weak.hurl"]);
  app.write({ ".entroping/strength.json": "{" });
  assert.equal((await strength("--min-score 20.1 --output md")).code, 1);
  assert.equal(readAudits(app.files()).length, 2);
  assert.equal((await strength("--tag none")).code, 1);
  assert.equal((await strength("--min-score 0.8")).code, 2);
  assert.match((await app.entroping("architect audit tests")).err, /paths need '--focus strength'/);
});
