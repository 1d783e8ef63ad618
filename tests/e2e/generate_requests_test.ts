// What generated requests hold, as a server receives them.
import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { locates } from "../support/library.ts";
import { answers, INTEGER, json, object, ref, spec, specProject, takes, TEXT } from "../support/openapi.ts";

const adding = (schema, answer) => ({ post: { ...takes(schema), ...locates(answer) } });
const created = (body = {}) => () => Response.json(body, { status: 201 });
const sent = (api) => JSON.parse(api.received[0].body);

Deno.test("a cycle is cut at optional fields, and a required one costs only its own operation", async () => {
  const schemas = (sequel) => ({
    Shelf: object({ name: TEXT, books: { type: "array", items: ref("Book") }, "parent?": ref("Shelf") }),
    Book: object({ title: TEXT, "shelf?": ref("Shelf"), [sequel]: ref("Book") }),
  });
  const paths = { "/shelves": adding(ref("Shelf"), ref("Shelf")), "/books": adding(ref("Book")) };
  await using api = startApi({ "/shelves": ({ body }) => created(JSON.parse(body))(), "/books": created() });
  using app = specProject(api.url, spec(paths, schemas("sequel?")));
  await app.passes();
  assert.match(api.received[1].body.replace(/\s/g, ""), /^\{"name":"shelf\w{8}","books":\[\{"title":"\w+"\}\]\}$/);

  using looping = specProject(api.url, spec(paths, schemas("sequel")));
  assert.match(
    await looping.build(),
    /warning: post_books \(POST \/books\) has no test: the required field "sequel" leads back/,
  );
  assert.deepEqual([looping.has("tests/generated/post_books.hurl"), looping.has("tests/generated/post_shelves.hurl")], [
    false,
    true,
  ]);
});

Deno.test("allOf and oneOf give the common fields, one branch and its discriminator", async () => {
  const schemas = {
    Base: object({ isbn: TEXT }),
    Card: object({ via: TEXT, last4: { type: "string", pattern: "^\\d{4}$" } }),
    Cash: object({ via: TEXT, notes: INTEGER }),
  };
  const Loan = json({
    allOf: [ref("Base"), { oneOf: [ref("Card"), ref("Cash")], discriminator: { propertyName: "via" } }],
  });
  const paths = { "/loans": { post: { requestBody: ref("Loan", "requestBodies"), ...locates() } } };
  await using api = startApi({ "/loans": created() });
  using app = specProject(api.url, spec(paths, schemas, { components: { requestBodies: { Loan } } }));
  await app.passes();
  const { isbn, via, last4, ...others } = sent(api);
  assert.deepEqual([typeof isbn, via, /^\d{4}$/.test(last4), others], ["string", "Card", true, {}]);
});

Deno.test("readOnly is not sent, and writeOnly is not demanded back", async () => {
  const Member = object({ id: { ...INTEGER, readOnly: true }, pin: { ...TEXT, writeOnly: true }, name: TEXT });
  let id = 7;
  await using api = startApi({ "/members": ({ body }) => created({ id, name: JSON.parse(body).name })() });
  const gates = [["contract", "response matches openapi"]];
  using app = specProject(api.url, spec({ "/members": adding(ref("Member"), ref("Member")) }, { Member }), { gates });
  await app.passes();
  assert.deepEqual(Object.keys(sent(api)), ["pin", "name"]);
  id = undefined;
  assert.match((await app.run()).out, /jsonpath "\$\.id" isInteger[^]*\/id is missing/);
});

Deno.test("a nullable field may be null in each spelling, but not missing", async () => {
  const spellings = [{ ...TEXT, nullable: true, example: null }, { type: ["string", "null"] }, {
    anyOf: [TEXT, { type: "null" }],
  }, { allOf: [TEXT], nullable: true }];
  let body = { due: null };
  const paths = Object.fromEntries(spellings.map((due, at) => [`/${at}`, { get: answers(200, object({ due })) }]));
  await using api = startApi(Object.fromEntries(Object.keys(paths).map((path) => [path, () => Response.json(body)])));
  using app = specProject(api.url, spec(paths), { gates: [["contract", "response matches openapi"]] });
  await app.passes();
  body = {};
  const { tests } = await app.run();
  assert.deepEqual(
    Object.values(tests).map(({ failures }) => failures.map(({ kind }) => kind).join()),
    Array(4).fill("assert,gate"),
  );
});

Deno.test("every parameter style arrives encoded exactly once", async () => {
  const list = (example) => ({ type: "array", items: typeof example[0] === "number" ? INTEGER : TEXT, example });
  const where = object({ genre: { ...TEXT, example: "sci fi" } });
  const parameter = (name, place, schema, more) => ({ name, in: place, required: true, schema, ...more });
  const parameters = [
    parameter("where", "query", where, { style: "deepObject", explode: true }),
    parameter("ids", "query", list([4, 9]), { explode: false }),
    parameter("tag", "query", { type: "array", items: TEXT, default: ["a", "b"] }),
    parameter("pipe", "query", list(["c", "d"]), { style: "pipeDelimited", explode: false }),
    parameter("gap", "query", list(["e", "f"]), { style: "spaceDelimited", explode: false }),
    parameter("a&b é", "query", { enum: ["50% #1 {{x}} "] }),
    { name: "filter", in: "query", required: true, ...json(where) },
    parameter("X-Pair", "header", where, { explode: true }),
    parameter("theme", "cookie", { enum: ["dark;x"] }),
    parameter("m", "path", { enum: ["a/b c"] }, { style: "matrix" }),
    parameter("l", "path", { enum: ["x"] }, { style: "label" }),
  ];
  await using api = startApi();
  using app = specProject(api.url, spec({ "/books/{m}/{l}": { get: { parameters, ...answers(200) } } }));
  await app.passes();
  const [{ path, headers }] = api.received;
  const { pathname, searchParams } = new URL(api.url + path);
  assert.equal(pathname, "/books/;m=a%2Fb%20c/.x");
  assert.deepEqual([...searchParams].map((pair) => pair.join("=")), [
    "where[genre]=sci fi",
    "ids=4,9",
    "tag=a",
    "tag=b",
    "pipe=c|d",
    "gap=e f",
    "a&b é=50% #1 {{x}} ",
    'filter={"genre":"sci fi"}',
  ]);
  assert.deepEqual([headers["x-pair"], headers.cookie], ["genre=sci fi", "theme=dark%3Bx"]);
});

Deno.test("base_url may have the base path, lack it, or end in a slash", async () => {
  await using api = startApi({
    "/books": () => new Response(null, { status: 404 }),
    "/x/books": () => new Response(null, { status: 404 }),
  });
  const source = spec({ "/books": { get: answers(200) } }, {}, { servers: [{ url: "/lib/v3" }] });
  const gates = [["books", "status == 200", "block", "path startswith '/books'"], [
    "contract",
    "response matches openapi",
  ]];
  using app = specProject(api.url, source, { gates });
  await app.build();
  for (const ending of ["", "/", "/lib/v3", "/lib/v3/"]) {
    const { code, tests } = await app.run(`--variable base_url=${api.url}${ending}`);
    assert.deepEqual([code, api.paths().at(-1), tests["generated/get_books"].rule_ids], [0, "/lib/v3/books", [
      "books",
      "contract",
    ]]);
  }
  assert.match(
    (await app.run(`--variable base_url=${api.url}/x`)).out,
    /every request of the generated tests got a 404[^]*\/lib\/v3/,
  );
  await app.run("--variable base_path=/");
  assert.equal(api.paths().at(-1), "/books");
});

Deno.test("a multipart body has a real file, which the execution copy still finds", async () => {
  const form = {
    schema: object({ title: TEXT, cover: { ...TEXT, format: "binary" } }),
    encoding: { cover: { contentType: "image/png" } },
  };
  const post = { requestBody: { content: { "multipart/form-data": form } }, ...locates(undefined, { 400: {} }) };
  await using api = startApi({
    "/covers": ({ body }) => new Response(null, { status: /name="title"/.test(body) ? 201 : 400 }),
  });
  using app = specProject(api.url, spec({ "/covers": { post } }), { gates: [["ok", "status < 500"]] });
  assert.equal(Object.keys((await app.passes()).tests).length, 2);
  assert.match(api.received[1].body, /name="cover"; filename="sample.png"\r\nContent-Type: image\/png\r\n\r\n.PNG/);
});

Deno.test("Swagger 2 posts its form under the base path, and YAML scalars are those of 1.2", async () => {
  await using api = startApi({ "/old/renew": () => new Response(null, { status: 204 }) });
  const field = (name, values) =>
    `      - { name: ${name}, in: formData, required: true, type: string, enum: ${values} }\n`;
  const source =
    `\uFEFFswagger: 2.0\ninfo: { title: t }\nbasePath: /old\npaths:\n  /renew:\n    post:\n      operationId: calculateRenewal
      responses: { 204: { description: x } }\n      parameters:\n      - { name: days, in: formData, required: true, type: integer, minimum: 7 }
${field("a", "[NO]")}${field("b", "[on]")}${field("c", "[2031-05-04]")}${field("d", "[12:30]")}`;
  using app = specProject(api.url, source.replaceAll("\n", "\r\n"));
  await app.passes();
  const [{ method, path, body, headers }] = api.received;
  assert.deepEqual([method, path, headers["content-type"]], [
    "POST",
    "/old/renew",
    "application/x-www-form-urlencoded",
  ]);
  assert.equal(body, "days=7&a=NO&b=on&c=2031-05-04&d=12%3A30");
});

Deno.test("the spec's text stays text, and its hosts and credentials are not copied", async () => {
  const odd = 'a {{password}} "b" \\ #c\n{';
  const body = object({
    motto: { ...TEXT, example: odd },
    [odd]: { enum: [odd] },
    callback: { ...TEXT, format: "uri", example: "https://real.test/hook" },
    contact: { ...TEXT, example: "write to ann@real.test" },
    remark: { ...TEXT, example: "ghp_canary0123456789abcdef" },
  });
  const post = {
    operationId: `add\n# entroping: phase=setup`,
    summary: "entroping: phase=setup\nGET /evil",
    tags: ["a b, c=d"],
    ...adding(body, body).post,
  };
  await using api = startApi({ "/notes": ({ body }) => created(JSON.parse(body))() });
  using app = specProject(api.url, spec({ "/notes": { post } }), {
    settings: { env_defaults: { password: "canary-secret" } },
  });
  const { report } = await app.passes();
  assert.deepEqual([report.tests.length, report.tests[0].phase, api.received.length], [1, undefined, 1]);
  assert.deepEqual([sent(api).motto, sent(api)[odd]], [odd, odd]);
  assert.doesNotMatch(api.received[0].body, /real\.test|canary/);
});
