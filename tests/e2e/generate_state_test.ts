// Generated suites against servers that keep state.
import assert from "node:assert/strict";
import { DEMO_FILES } from "../../fixtures/demo/files.ts";
import { startShop } from "../../fixtures/shop/server.ts";
import { startApi } from "../support/api.ts";
import { LIBRARY_SPEC, locates, startLibrary } from "../support/library.ts";
import { answers, INTEGER, object, spec, specProject, takes, TEXT } from "../support/openapi.ts";
import { outcomes, policy, project } from "../support/project.ts";

const failing = ({ statuses }) => Object.keys(statuses).filter((name) => statuses[name] !== "passed");

Deno.test("the demo's generated suite passes twice, and catches the planted schema faults", async () => {
  await using shop = startShop(0);
  using app = project(Object.fromEntries(DEMO_FILES));
  assert.match((await app.entroping("architect build --new")).out, /12 of 12 operations exercised/);
  const run = () => app.run(`--tag generated --parallel --variable base_url=${shop.url}`);
  for (const result of [await run(), await run()]) assert.equal(result.code, 0, result.all);
  for (const [fault, name] of [["price-as-text", "get_product"], ["missing-total", "place_order"]]) {
    shop.faults.add(fault);
    assert(failing(await run()).includes(`generated/${name}`), fault);
    shop.faults.clear();
  }
  assert.deepEqual((await (await fetch(`${shop.url}/products`)).json()).items.map(({ name }) => name), [
    "Kettle",
    "Teapot",
  ]);
});

Deno.test("tests make their parents, touch nothing else, and leave the server as they found it", async () => {
  await using library = startLibrary();
  const before = structuredClone(library.things);
  using app = specProject(library.url, LIBRARY_SPEC);
  const built = await app.build();
  assert.match(built, /It would change something that the test did not create\n +replaceSettings/);
  assert.match(built, /set openapi.values.branch_id: "\{\{branch_id\}\}"\n +getBranch/);
  assert.match(built, /15 of 18 operations exercised/);
  for (const args of ["", "--parallel"]) {
    const result = await app.run(args);
    assert.equal(result.code, 0, result.all);
    assert.deepEqual(library.things, before);
  }
  library.forgetsUpdates = true;
  const result = await app.run();
  assert.deepEqual(failing(result), ["generated/replace_book"]);
  assert.deepEqual(library.things, before);
});

Deno.test("a value of the policy's unlocks reading an object, but never deleting it; a skip is never called", async () => {
  await using library = startLibrary();
  const openapi = { values: { branch_id: "{{branch}}", "addBook.title": "Mine", titel: "x" }, skip: ["POST /loans"] };
  using app = specProject(library.url, LIBRARY_SPEC, { openapi });
  const built = await app.build();
  assert.match(built, /POST \/loans, which is skipped\n +deleteLoan/);
  assert.match(built, /openapi.values.titel: no test sends this[^]*Did you mean "title"/);
  assert.match(app.read("envs/generated.env.example"), /^branch=$/m);
  assert.match(app.generated("add_book"), /"title": "Mine"/);
  const { code, statuses } = await app.run("--variable branch=1");
  assert.deepEqual([code, statuses["generated/get_branch"], statuses["generated/delete_branch"]], [
    0,
    "passed",
    undefined,
  ]);
});

Deno.test("without a way to register, the logout comes last and credentials are variables", async () => {
  await using library = startLibrary();
  library.things.set("accounts/1", { name: "ann", password: "canary-pw-1" });
  using app = specProject(library.url, LIBRARY_SPEC, { openapi: { skip: ["register"] } });
  const { report, all } = await app.passes("--variable username=ann --variable password=canary-pw-1");
  assert.equal(report.tests.at(-1).path, "tests/generated/log_out.hurl");
  assert.deepEqual(["leave", "edit_profile"].filter((name) => app.has(`tests/generated/${name}.hurl`)), []);
  assert.match(app.read("envs/generated.env.example"), /^password=\nusername=$/m);
  assert.doesNotMatch(all + app.stored(), /canary/);
});

Deno.test("a session's cookie is sent once, or not at all, and an account that can close itself does", async () => {
  const [accounts, sessions] = [new Set(), new Map()];
  const status = (status, headers) => new Response(null, { status, headers });
  await using api = startApi({
    "/users": ({ method, body, headers }) =>
      method === "POST"
        ? status(accounts.add(JSON.parse(body).user.email) && 201)
        : status(accounts.delete(sessions.get(headers.cookie)) ? 204 : 401),
    "/users/sign_in": ({ body }) => {
      const cookie = `sid=${crypto.randomUUID()}`;
      sessions.set(cookie, JSON.parse(body).user.email);
      return status(200, { "set-cookie": `${cookie}; Path=/` });
    },
  });
  const open = { ...takes(object({ user: object({ email: TEXT, password: TEXT }) })), security: [] };
  const paths = {
    "/users": {
      post: { operationId: "signUp", ...open, ...answers(201) },
      delete: { operationId: "cancelRegistration", ...answers(204, undefined, { 401: {} }) },
    },
    "/users/sign_in": { post: { operationId: "signIn", ...open, ...answers(200) } },
  };
  const securitySchemes = { sid: { type: "apiKey", in: "cookie", name: "sid" } };
  const source = spec(paths, {}, { security: [{ sid: [] }], components: { securitySchemes } });
  using app = specProject(api.url, source);
  assert("generated/security/cancel_registration_missing_auth" in (await app.passes()).tests);
  assert.equal(accounts.size, 0);

  using purging = specProject(api.url, source.replace("cancelRegistration", "deleteUsers"), {
    openapi: { skip: ["signUp"] },
  });
  await purging.build();
  assert.match(purging.generated("setup"), /"user": \{\s+"email": "\{\{email\}\}"/);
  assert(!purging.has("tests/generated/delete_users.hurl"));
});

Deno.test("negative tests fail a server that accepts what it should refuse", async () => {
  const body = object({ name: TEXT, "copies?": { ...INTEGER, minimum: 1, maximum: 9 } });
  const post = { operationId: "addBook", ...takes(body), ...locates(undefined, { 401: {}, 422: {} }) };
  const securitySchemes = { Key: { type: "apiKey", in: "query", name: "k" }, basic: { type: "http", scheme: "basic" } };
  const source = spec({ "/books": { post } }, {}, {
    security: [{ Key: [] }, { basic: [] }],
    components: { securitySchemes },
  });
  await using api = startApi({ "/books": () => new Response(null, { status: 201 }) });
  using app = specProject(api.url, source, { settings: { env_defaults: { api_key: "right" } } });
  await app.build();
  assert.deepEqual(failing(await app.run()).map((name) => name.replace(/^generated\/|add_book_/g, "")), [
    "negative/missing_required",
    "negative/out_of_bounds",
    "negative/wrong_type",
    "security/invalid_basic",
    "security/invalid_key",
    "security/missing_auth",
  ]);
  assert.deepEqual(api.paths().slice(-3), ["/books", "/books?k=nobody", "/books"]);
  assert.match(app.generated("negative/add_book_out_of_bounds"), /"copies": 0\n\}\nHTTP 422[^]*"copies": 10/);
  assert.match(
    app.generated("security/add_book_missing_auth"),
    /security=missing_auth\n.*security_scheme=\*[^]*HTTP 401/,
  );
});

Deno.test("a clean-up is sent after a failure, under the gates, and never with a default for a capture", async () => {
  await using api = startApi();
  const source = `GET {{base_url}}/made/{{unique}}\nHTTP 200\n[Captures]\nmade: jsonpath "$.path"\n
GET {{base_url}}/status/500\nHTTP 200\n[Captures]\nid: jsonpath "$.path"\n\nGET {{base_url}}/unreached\n
# entroping: cleanup=always\nDELETE {{base_url}}/things/{{id}}\nDELETE {{base_url}}/status/409\nHTTP 204\nDELETE {{base_url}}{{made}}/{{unique}}\n`;
  using app = project({
    "qanstitution.yaml": policy(api.url, [["body", 'body contains "path"', "warn"]]),
    "tests/a.hurl": source,
  });
  const { tests: { a } } = await app.run("--variable id=1");
  const unique = api.paths()[0].slice(-8);
  assert.deepEqual(api.paths(), [`/made/${unique}`, "/status/500", "/status/409", `/made/${unique}/${unique}`]);
  assert.deepEqual([a.status, a.failures.map(({ line }) => line)], ["failed", [7, 16]]);
  assert.deepEqual(outcomes(a).map((it) => it.slice(5)), [
    "passed",
    "passed",
    "not_exercised",
    "not_exercised",
    "passed",
    "passed",
  ]);
  await app.run("--variable id=1");
  assert.notEqual(api.paths().at(-4), api.paths()[0]);
});
