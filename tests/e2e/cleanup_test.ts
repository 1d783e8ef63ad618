// The requests below `# entroping: cleanup=always`, after the file has failed.
import assert from "node:assert/strict";
import { deadUrl, startApi } from "../support/api.ts";
import { gets, policy, project } from "../support/project.ts";

const CLEANUP = "# entroping: cleanup=always\n";
const FAILS = gets("/status/500");
const deletes = (path) => `DELETE {{base_url}}${path}\nHTTP 200\n`;
const deleted = (api) => api.received.filter(({ method }) => method === "DELETE").map(({ path }) => path).sort();

Deno.test("the clean-up gets the captures of a request that succeeded, and none of a refusal", async () => {
  const answering = (id, status) => () => Response.json({ id }, { status });
  await using api = startApi({ "/taken": answering(7, 409), "/seen": answering(8, 303), "/new": answering(9, 201) });
  const creates = (path, options = "") =>
    `POST {{base_url}}${path}\n${options}HTTP *\n[Captures]\nid: jsonpath "$.id"\n[Asserts]\nstatus < 300\n` +
    `jsonpath "$.name" exists\n${CLEANUP}${deletes("/carts/{{id}}")}`;
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/taken.hurl": creates("/taken"),
    "tests/retried.hurl": creates("/taken", "[Options]\nretry: 1\nretry-interval: 1\n"),
    "tests/seen.hurl": creates("/seen"),
    "tests/new.hurl": creates("/new"),
  });
  await app.run("--variable id=1");
  assert.deepEqual(deleted(api), ["/carts/9"]);
});

Deno.test("the clean-up gets the variables that options had set by the failure", async () => {
  await using api = startApi();
  const sets = (assignment) => `GET {{base_url}}/a\n[Options]\nvariable: ${assignment}\nHTTP 200\n`;
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/a.hurl": `${sets("tenant={{tenant}}-1")}[Captures]\nmade: jsonpath "$.path"\n${sets("at=/b{{made}}")}` +
      `${FAILS}${sets("late=1")}${CLEANUP}${["/{{tenant}}", "{{at}}", "/{{late}}"].map(deletes).join("")}`,
  });
  await app.run("--variable tenant=acme --variable late=2");
  assert.deepEqual(deleted(api), ["/acme-1", "/b/a"]);
});

Deno.test("a clean-up request that fails is a warning, unless there was nothing to delete", async () => {
  await using api = startApi();
  const cleanup = ["/status/409", "/{{id}}", "/status/404", "/fine"].map(deletes).join("");
  using app = project({
    "qanstitution.yaml": policy(api.url),
    "tests/a.hurl": `${FAILS}[Captures]\nid: jsonpath "$.id"\n${CLEANUP}${cleanup}DELETE ${deadUrl()}/a\n`,
  });
  const { tests: { a }, out } = await app.run();
  assert.deepEqual([a.status, a.failures.map(({ level, line, actual }) => [level, line, actual])], ["failed", [
    ["block", 2, "500"],
    ["warn", 7, "409"],
    ["warn", 14, undefined],
  ]]);
  assert.match(out, /Clean-up failed[^]*a.hurl:7[^]*DELETE \S+\/status\/409 → 409/);
});
