import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { gets, outcomes, policy, project } from "../support/project.ts";

Deno.test("each row is a named result in every report, and its values arrive as written", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url, [
      ["own", 'jsonpath "$.path" endsWith "{{code}}"', "warn"],
      ["never", "status == 0", "block", "path contains '/418'"],
    ]),
    "tests/shop/users.csv": "\uFEFFPassword;Name;Zip;code\r\npw-canary-1;Zoë <b>;00501;200\r\n;;;\r\n" +
      'pw-canary-2;"a ""{{base_url}}""\r\n#b\\";2.10;404\r\npw-canary-3;x;1;418\r\n',
    "tests/shop/users.hurl": `# entroping: data=users.csv
POST {{base_url}}/status/{{code}}
\`{{name}}|{{zip}}|{{password}}\`
HTTP *
[Asserts]
status != 404
variable "code" isInteger`,
  });
  const { all, tests, statuses } = await app.run("--variable zip=1 --report junit --report html");
  assert.deepEqual(api.received.map(({ body }) => body), [
    "ZoÃ« <b>|00501|pw-canary-1",
    'a "{{base_url}}"\n#b\\|2.10|pw-canary-2',
    "x|1|pw-canary-3",
  ]);
  assert.deepEqual(statuses, {
    "shop/users [row 2: Zoë <b>]": "passed",
    'shop/users [row 4: a "{{base_url}}" #b\\]': "failed",
    "shop/users [row 6: x]": "failed",
  });
  assert.deepEqual(Object.values(tests).flatMap(outcomes), ["own:passed", "own:passed", "own:passed never:failed"]);
  assert.match(all, /tests\/shop\/users.hurl:6\n[^]*data +tests\/shop\/users.csv, row 4/);
  assert.match(app.read("reports/junit.xml"), /name="users.hurl \[row 2: Zoë &lt;b&gt;\]"/);
  assert.match(app.read("reports/run-latest.html"), /users.hurl \[row 6: x\]/);
  assert.doesNotMatch(all + app.stored(), /pw-canary/);
});

Deno.test("a value that turns out to be a credential does not stay as a row's name", async () => {
  await using api = startApi();
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/a.csv": "who,label\nplainword42,first\n",
    "tests/a.hurl": "# entroping: data=a.csv\nGET {{base_url}}\nAuthorization: Bearer {{who}}\n",
  });
  const { all, statuses } = await app.run();
  assert.deepEqual(statuses, { "a [row 2: first]": "passed" });
  assert.doesNotMatch(all + app.stored(), /plainword42/);
});

Deno.test("nor does one whose request is never sent", async () => {
  await using api = startApi();
  const secretly = [
    '\n{"password":"{{input}}"}',
    '\n{"pin": {{input}}}',
    '\n{"tenant": "{{input}}"}',
    "\nAuthorization: Custom {{input}}",
    "\n[BasicAuth]\nann: {{input}}",
    "\n[Cookies]\nc: {{input}}",
    "\n[Form]\nuser[password]: {{input}}",
    "\n[Options]\nuser: ann:{{input}}",
    '\n[Options]\nvariable: p={{input}}\n{"password":"{{p}}"}',
    "?token={{input}}",
  ];
  const plainly = ['\n{"name":"{{input}}","password":"pw-{{input}}"}', "\n[BasicAuth]\n{{input}}: x"];
  const files = [...secretly, ...plainly].flatMap((rest, at) => [
    [`tests/${at}.csv`, `Input,label\n${at < secretly.length ? `canary${at}x,first\n42,short` : "ann,no"}\n`],
    [`tests/${at}.hurl`, `# entroping: data=${at}.csv\n${gets("/status/500")}POST {{base_url}}/${rest}\n`],
  ]);
  using app = project({
    "qanstitution.yaml": policy(api.url, [], { redaction: { names: ["tenant"] } }),
    ...Object.fromEntries(files),
  });
  const { all, report } = await app.run("--report junit");
  const names = report.tests.map(({ row }) => row.name).sort();
  assert.deepEqual(names, [...plainly.map(() => "ann"), ...secretly.flatMap(() => ["first", "short"])].sort());
  assert.doesNotMatch(all + app.stored(), /canary/);
});

Deno.test("bad data stops the run before any request, at its file and line", async () => {
  await using api = startApi();
  const cases = [
    [{ "tests/user.csv": "name\nann\n" }, /tests\/users.csv: it does not exist\n.*b.hurl:1\n[^]*"user.csv"\?/],
    [
      { "tests/users.csv": "nmae,n\nann,1\n" },
      /"name" is not set, and tests\/users.csv has no such column.*\n.*b.hurl:2/,
    ],
    [{ "tests/users.csv": "Nane\nann\n" }, /uses no column of tests\/users.csv.*\n.*b.hurl:1\n[^]*"name"\?/],
    [{ "tests/users.csv": "name,x\nann,1\nbob\n" }, /has 1 value, but the header has 2\n.*tests\/users.csv:3/],
    [{ "tests/users.csv": Uint8Array.of(110, 10, 0xe9) }, /not UTF-8[^]*users.csv[^]*CSV UTF-8/],
    [{ "tests/b.hurl": `# entroping: data=../../x.csv\n${gets("/b")}` }, /outside the project\n.*b.hurl:1/],
  ];
  for (const [files, message] of cases) {
    const base = {
      "tests/a.hurl": gets("/a"),
      "tests/b.hurl": `# entroping: data=users.csv\n${gets("/{{name}}{{n}}")}`,
    };
    using app = project({ "qanstitution.yaml": policy(api.url), ...base, ...files });
    const { code, err } = await app.run("--variable n=9");
    assert.equal(code, 1);
    assert.match(err, message);
  }
  assert.deepEqual(api.paths(), []);
});

Deno.test("files that share a lock never overlap, while the rest do", async () => {
  const held = new Set();
  const overlaps = [];
  await using api = startApi({
    "/hold": async ({ path }) => {
      const locks = path.split("?")[1].toLowerCase().split(",");
      overlaps.push(...locks.filter((lock) => held.has(lock)));
      for (const lock of locks) held.add(lock);
      await new Promise((resume) => setTimeout(resume, 40));
      for (const lock of locks) held.delete(lock);
      return new Response();
    },
  });
  const locked = (locks) => `# entroping: lock=${locks}\n${gets(`/hold?${locks}`)}`;
  const files = ["a", "b", "A", "a,c", "b", "c", "b", "d"].map((locks, at) => [`tests/${at}.hurl`, locked(locks)]);
  using app = project({
    "qanstitution.yaml": policy(api.url, [], { settings: { parallel_workers: 8 } }),
    ...Object.fromEntries(files),
    "tests/rows.csv": "n\n1\n2\n3\n",
    "tests/rows.hurl": `# entroping: data=rows.csv\n${locked("d")}[Asserts]\nvariable "n" > 0\n`,
  });
  for (const flags of ["", "", "--fail-fast"]) assert.equal((await app.run(`--parallel ${flags}`)).code, 0);
  assert.deepEqual([overlaps, api.received.length, api.load.peak], [[], 33, 3]);
});
