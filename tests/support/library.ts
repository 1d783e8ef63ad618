import { answers, INTEGER, json, object, ref, spec, takes, TEXT } from "./openapi.ts";

/** A 201 with a `Location`, which shows that something is made. */
export const locates = (schema, more) => ({
  responses: { 201: { headers: { Location: {} }, ...schema && json(schema) }, ...more },
});

const refusals = { 400: {}, 401: {}, 404: {} };
const operation = (operationId, status, answer, body, more) => ({
  operationId,
  ...body && takes(body),
  ...answers(status, answer, refusals),
  ...more,
});
const open = { security: [] };
const credentials = object({ username: { ...TEXT, pattern: "^[a-z]{3,12}$" }, password: TEXT });

export const LIBRARY_SPEC = spec({
  "/register": { post: operation("register", 201, object({ id: INTEGER }), credentials, open) },
  "/login": { post: operation("logIn", 200, object({ access_token: TEXT }), credentials, open) },
  "/logout": { post: operation("logOut", 204) },
  "/me": { patch: operation("editProfile", 204, undefined, object({ bio: TEXT })), delete: operation("leave", 204) },
  "/settings": { put: operation("replaceSettings", 204, undefined, object({ motd: TEXT })) },
  "/shelves": {
    post: { ...operation("addShelf", 201, undefined, ref("Shelf")), ...locates(undefined, refusals) },
  },
  "/shelves/{shelfId}": { get: operation("getShelf", 200, ref("Shelf")), delete: operation("deleteShelf", 204) },
  "/shelves/{shelfId}/books": {
    post: {
      ...operation("addBook", 201, undefined, ref("Book")),
      responses: {
        201: {
          ...json(ref("Book")),
          links: { stamps: { operationId: "getStamp", parameters: { mark: "$response.body#/id" } } },
        },
        ...refusals,
      },
    },
  },
  "/books/{id}": {
    get: operation("getBook", 200, ref("Book")),
    put: operation("replaceBook", 200, ref("Book"), ref("Book")),
    delete: operation("deleteBook", 204),
  },
  "/stamps/{mark}": { get: operation("getStamp", 200) },
  "/loans": { post: operation("lend", 201, object({ id: INTEGER }), object({ book_id: INTEGER })) },
  "/loans/{id}": { delete: operation("deleteLoan", 204) },
  "/branches/{id}": { get: operation("getBranch", 200), delete: operation("deleteBranch", 204) },
}, {
  Shelf: object({ name: { ...TEXT, maxLength: 10 } }),
  Book: object({ id: { ...INTEGER, readOnly: true }, title: TEXT }),
}, { security: [{ bearer: [] }], components: { securitySchemes: { bearer: { type: "http", scheme: "bearer" } } } });

/**
 * A strict server for that spec: names are unique, a parent with children cannot be deleted, and a logout ends all
 * of an account's sessions. `things` is all that it holds, and starts with one of each kind.
 */
export function startLibrary() {
  const things = new Map([
    ["accounts/1", {}],
    ["shelves/1", { name: "old" }],
    ["books/1", { title: "Old", parent: "shelves/1" }],
    ["branches/1", {}],
    ["settings", {}],
  ]);
  const sessions = new Map();
  const self = { things, forgetsUpdates: false };
  let lastId = 1;
  const answer = (status, body, headers) =>
    body ? Response.json(body, { status, headers }) : new Response(null, { status, headers });
  const add = (kind, thing) => {
    if (thing.parent && !things.has(thing.parent)) return answer(404);
    if (thing.name && things.values().some(({ name }) => name === thing.name)) return answer(409);
    things.set(`${kind}/${++lastId}`, { ...thing, id: lastId });
    return answer(201, kind === "shelves" ? undefined : things.get(`${kind}/${lastId}`), {
      location: `/${kind}/${lastId}`,
    });
  };
  const handle = async (request) => {
    const { method } = request;
    const path = new URL(request.url).pathname.slice(1);
    const body = await request.json().catch(() => ({}));
    const isText = (...names) => names.every((name) => typeof body[name] === "string");
    if (path === "register" || path === "login") {
      if (!isText("username", "password")) return answer(400);
      if (path === "register") return add("accounts", { name: body.username, password: body.password });
      const [account] = things.entries().find(([, it]) => it.name === body.username && it.password === body.password) ??
        [];
      const access_token = crypto.randomUUID();
      return account ? answer(200, sessions.set(`Bearer ${access_token}`, account) && { access_token }) : answer(401);
    }
    const account = sessions.get(request.headers.get("authorization"));
    if (!things.has(account)) return answer(401);
    if (path === "logout") { for (const [token, owner] of sessions) if (owner === account) sessions.delete(token); }
    if (path === "logout" || method === "PATCH") return answer(path === "me" && !isText("bio") ? 400 : 204);
    if (path === "shelves") return isText("name") && body.name.length <= 10 ? add(path, body) : answer(400);
    if (path === "loans") {
      return Number.isInteger(body.book_id) ? add(path, { parent: `books/${body.book_id}` }) : answer(400);
    }
    if (/PUT|POST/.test(method) && !isText("title")) return answer(400);
    if (method === "POST") return add("books", { ...body, parent: path.replace("/books", "") });
    const key = path === "me" ? account : path.replace("stamps", "books");
    if (!things.has(key)) return answer(404);
    if (method === "GET") return answer(200, things.get(key));
    if (method === "PUT") {
      return answer(200, Object.assign(self.forgetsUpdates ? { ...things.get(key) } : things.get(key), body));
    }
    return things.values().some(({ parent }) => parent === key) ? answer(409) : answer(things.delete(key) && 204);
  };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, handle);
  return Object.assign(self, {
    url: `http://127.0.0.1:${server.addr.port}`,
    [Symbol.asyncDispose]: () => server.shutdown(),
  });
}
