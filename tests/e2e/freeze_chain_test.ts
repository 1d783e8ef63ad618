import assert from "node:assert/strict";
import { startApi } from "../support/api.ts";
import { captureProject, frozen, passesTwice } from "../support/capture.ts";

/** Records `flow` against one server and replays it against another, whose keys differ. Returns the first replay. */
async function replayed(routes, flow, variables) {
  await using first = startApi(routes(11));
  await using second = startApi(routes(500));
  using app = captureProject();
  await app.record(first.url, flow);
  const { out, text } = await frozen(app, "--golden");
  await passesTwice(app, second.url, variables);
  const received = second.received.slice(0, second.received.length / 2);
  return { out, text, received, calls: received.map(({ method, path, body }) => `${method} ${path} ${body}`.trim()) };
}

Deno.test("keys are chained through GraphQL and JSON-RPC, which delete only what the flow made", async () => {
  const routes = (id) => ({
    "/graphql": ({ body }) => Response.json({ data: body.includes("create") ? { createNote: { id: `${id}` } } : {} }),
    "/rpc": ({ body }) => Response.json({ result: body.includes("create") ? { id: id + 1 } : true }),
  });
  const byVariable = (id) => ({ query: "mutation($id: ID!) { deleteNote(id: $id) }", variables: { id } });
  const inline = (id) => ({ query: `mutation { deleteNote(id: "${id}") }` });
  const rpc = (method, id) => ({ jsonrpc: "2.0", id: 12, method, params: { id } });
  const { received, out } = await replayed(routes, async (send) => {
    await send("POST", "/graphql", { query: "mutation { createNote { id } }" });
    for (const body of [byVariable("11"), inline(11), byVariable("3"), inline(3)]) await send("POST", "/graphql", body);
    for (const body of [rpc("tag.create"), rpc("tag.delete", 12), rpc("tag.delete", 3)]) {
      await send("POST", "/rpc", body);
    }
  });
  assert.deepEqual(
    received.slice(1).map(({ body }) => body),
    [
      byVariable("500"),
      inline(500),
      rpc("tag.create"),
      rpc("tag.delete", 501),
    ].map((it) => JSON.stringify(it)),
  );
  assert.match(out, /POST \/graphql is left out/);
});

Deno.test("a delete is replayed only if the flow made all that it names", async () => {
  const routes = (id) => ({
    "/notes": ({ method }) => Response.json({ id }, { status: method === "POST" ? 201 : 200 }),
  });
  const { calls } = await replayed(routes, async (send) => {
    await send("POST", "/notes", {});
    await send("POST", "/projects/legacy", { a: 1 });
    for (const path of ["/projects/legacy", "/projects/prod?note_id=11", "/notes?id=11&id=1", "/notes?id=11"]) {
      await send("DELETE", path);
    }
    for (const ids of [[11], [11, 1]]) await send("DELETE", "/notes", { ids });
    for (const path of ["/notes/2/delete", "/notes/11/delete"]) await send("POST", path, {});
    await send("POST", "/users/7", new URLSearchParams({ _method: "DELETE" }));
  });
  assert.deepEqual(calls.slice(2), [
    "DELETE /notes?id=500",
    'DELETE /notes {"ids":[500]}',
    "POST /notes/500/delete {}",
  ]);
});

Deno.test("a value is chained from within a link, a redirect or a text, and into a longer value", async () => {
  const routes = (id) => ({
    "/feed": () =>
      Response.json({ next: `/feed?cursor=body${id}cursor` }, {
        headers: { link: `</feed?page=prev${id}cursor>; rel="prev", </feed?page=next${id}cursor>; rel="next"` },
      }),
    "/posts": () => new Response(null, { status: 302, headers: { location: `/posts/${id}/edit` } }),
    "/plain": () => new Response(`plain${id}ticket\n`),
    "/xml": () => new Response(`<a><ticket>xml${id}ticket</ticket></a>`, { headers: { "content-type": "text/xml" } }),
    "/orders": () => Response.json({ id: `order${id}abc` }, { status: 201 }),
  });
  const later = (id) => [
    `/see?cursor=body${id}cursor&page=next${id}cursor`,
    `/posts/${id}/edit`,
    `/see?a=plain${id}ticket&b=xml${id}ticket&id=eq.order${id}abc`,
    `/orders/order${id}abc:cancel`,
  ];
  const { received } = await replayed(routes, async (send) => {
    for (const path of ["/feed", "/plain", "/xml"]) await send("GET", path);
    for (const path of ["/posts", "/orders"]) await send("POST", path, {});
    for (const path of later(11)) await send("GET", path);
  });
  assert.deepEqual(received.slice(5).map(({ path }) => path), later(500));
});

Deno.test("names with spaces and titles with slugs are fresh, the API's own words are not, and cookies are kept", async () => {
  const routes = (serial) => ({
    "/teams": () => Response.json({ reference: `T-${serial++}` }, { status: 201 }),
    "/articles": ({ body }) => Response.json({ slug: JSON.parse(body).title.replace(" ", "-") }, { status: 201 }),
  });
  const { text, received } = await replayed(routes, async (send) => {
    for (const name of ["QA Team", "home"]) await send("POST", "/teams", { name });
    await send("POST", "/articles", { title: "hello world" });
    await send("GET", "/articles/hello-world");
    await send("GET", "/api/home?view=home", undefined, { cookie: "tenant=acme; _ga=GA1.2.3" });
  }, "--variable tenant=other");
  assert.match(text, /"QA Team\{\{unique\}\}"[^]*"hello world\{\{unique\}\}"/);
  assert.match(received[3].path, /^\/articles\/hello-world\w{8}$/);
  assert.deepEqual([received[4].path, received[4].headers.cookie], ["/api/home?view=home", "tenant=other"]);
});

Deno.test("a test that is longer than a run reads can be frozen again", async () => {
  await using api = startApi();
  using app = captureProject({ "tests/generated/flow.hurl": "# filler\n".repeat(2_000_000) });
  await app.record(api.url, (send) => send("GET", "/a"));
  assert.match((await frozen(app, "--force")).text, /^GET \{\{base_url\}\}\/a$/m);
});
