import assert from "node:assert/strict";
import { shellWord } from "../../core/document/wording.ts";
import { DEMO_FILES, DEMO_PAYMENTS, DEMO_PORT } from "../../fixtures/demo/files.ts";
import { startShop } from "../../fixtures/shop/server.ts";
import { cellIn, deepened, freePort, mapOf, statusesIn } from "../support/evidence.ts";
import { fromSource, project } from "../support/project.ts";
import { published } from "../support/reports.ts";

function demo() {
  const via = freePort();
  const shop = startShop(0, [], { port: 0, via });
  const files = Object.fromEntries(DEMO_FILES);
  const ports = {
    [DEMO_PORT]: new URL(shop.url).port,
    [DEMO_PAYMENTS.port]: new URL(shop.paymentsUrl).port,
    [DEMO_PAYMENTS.via]: via,
  };
  files["qanstitution.yaml"] = files["qanstitution.yaml"].replace(/\b458\d\b/g, (port) => ports[port]);
  const app = project(files);
  return { app, shop, [Symbol.asyncDispose]: () => (app[Symbol.dispose](), shop[Symbol.asyncDispose]()) };
}

Deno.test("each next command, typed as shown, closes a gap of the demo, until only blocked cells remain", async () => {
  await using both = demo();
  const { app } = both;
  const closed = (map) =>
    new Set(Object.entries(statusesIn(map)).flatMap(([name, it]) => /pass|fail/.test(it) ? name : []));
  const typed = [];
  let map = await mapOf(app);
  assert.equal(closed(map).size, 0);
  while (map.next) {
    const { command, gaps } = map.next;
    assert(!typed.includes(command), `${command} again`);
    typed.push(command);
    const { code, all } = await app.exec([
      "sh",
      "-c",
      `entroping() { ${fromSource().map(shellWord).join(" ")} "$@"; }; ${command}`,
    ]);
    assert.equal(code, 0, all);
    const before = closed(map);
    map = await mapOf(app);
    assert(closed(map).isSupersetOf(before), `${command} lost evidence`);
    assert(gaps > 0 && closed(map).size >= before.size + gaps, `${command} closed too little`);
  }
  for (const step of ["entroping run", "contract", "auth", "architect build", "faults", "--focus strength"]) {
    assert(typed.some((command) => command.includes(step)), step);
  }
  assert.equal(map.summary.not_exercised, 0);
  const blocked = map.operations.flatMap(({ cells }) => cells.filter(({ status }) => status === "blocked"));
  assert(blocked.length > 0 && blocked.every(({ reason, remedy }) => reason && remedy));
  assert.match((await app.entroping("report evidence --output text")).out, /Only blocked cells remain\..*\n$/);
  published(JSON.parse((await app.entroping("report evidence --output json")).out));

  app.write({ "tests/health.hurl": "GET {{base_url}}/health\nHTTP 200\n" });
  Deno.removeSync(`${app.root}/tests/generated`, { recursive: true });
  await app.run("tests/health.hurl");
  const audited = cellIn(await mapOf(app), "getHealth strength");
  assert.deepEqual([audited.status, audited.reason], ["not_exercised", "out of date: the test has changed"]);
  await app.entroping("architect audit --focus strength tests/health.hurl");
  assert.match(
    cellIn(await mapOf(app), "getHealth strength").reason,
    /^caught \d+ of \d+ mutants; unchecked: .*\$\.status/,
  );
});

Deno.test("a planted unhandled payment failure turns exactly its cell to FAIL, and mending it turns it back", async () => {
  await using both = demo();
  const { app, shop } = both;
  const name = "listPaymentMethods dependency:payments";
  await app.run();
  const sound = statusesIn(await deepened(app, "--experiment faults --save"));
  assert.deepEqual([sound[name], sound["placeOrder dependency:payments"]], ["pass", "blocked"]);

  shop.faults.add("unhandled-payment-failure");
  assert.equal((await app.run()).code, 0, "no ordinary run notices");
  const map = await deepened(app, "--experiment faults");
  assert.deepEqual(statusesIn(map), { ...sound, [name]: "fail" });
  assert.deepEqual(map.changes.cells, [
    { operation: "listPaymentMethods", property: "dependency:payments", before: "pass", after: "fail" },
  ]);
  const { reason, remedy, proofs: [{ test, line }] } = cellIn(map, name);
  assert.match(reason, /^when payments answered 500: Gate no_server_errors failed/);
  assert.deepEqual([test, line], ["tests/orders/methods.hurl", 4]);

  shop.faults.clear();
  await app.entroping(remedy.replace("entroping ", ""));
  assert.deepEqual(statusesIn(await mapOf(app)), sound);
});
