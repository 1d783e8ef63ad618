import assert from "node:assert/strict";
import spec from "../../fixtures/shop/openapi.yaml" with { type: "text" };
import { startShop } from "../../fixtures/shop/server.ts";
import { startApi } from "../support/api.ts";
import { captureProject, har } from "../support/capture.ts";
import { filesUnder } from "../support/files.ts";
import { oneTest, PERSONAS, startModel, step } from "../support/model.ts";
import { fromSource, gets, policy, project, until } from "../support/project.ts";
import { NEEDS_TMUX, onTerminal } from "../support/terminal.ts";

Deno.test(
  "reports are read in place, drift is promoted after a yes, and a failure and a row are saved",
  NEEDS_TMUX,
  async () => {
    let body = { id: 1 };
    await using api = startApi({ "/a": () => Response.json(body) });
    using app = captureProject({
      "qanstitution.yaml": policy(api.url, [["alive", "status < 500"]]),
      "tests/a.hurl": gets("/a"),
      "x.har": har([["GET", "https://shop.example.test/cart", undefined, 503, { down: true }]]),
    });
    await app.entroping("import har x.har --target https://shop.example.test");
    using terminal = onTerminal(app, "studio", { columns: 130 });
    await terminal.shows(/1 test/);
    terminal.press("7");
    await terminal.shows(/No run has looked for drift/);
    terminal.press("D");
    await terminal.shows(/Drift +not compared/);
    await terminal.shows(/there is no .entroping\/drift-baseline.json yet[^]*as it should be, P makes that run/);
    terminal.press("P");
    await terminal.shows(/Make this the drift baseline\?/);
    terminal.press("n", "P");
    assert(!app.has(".entroping/drift-baseline.json"));
    terminal.press("y");
    await terminal.shows(/is the baseline[^]*Wrote .entroping\/drift-baseline.json/);
    body = { id: "1" };
    terminal.press("D");
    await terminal.shows(/tests\/a.hurl:1[^]*was number/);
    terminal.press("Enter");
    await terminal.shows(/response_body_shape_changed[^]*"\$.id:number"[^]*"\$.id:string"/);

    terminal.press("h");
    terminal.type("/coverage\r");
    await terminal.shows(/Gate coverage[^]*alive/);
    assert(!app.has("reports/gate-coverage.md"));
    terminal.press("s");
    await terminal.shows(/Wrote reports\/gate-coverage.md/);

    app.write({ "tests/b.hurl": gets("/status/500"), "tests/c.hurl": gets("/status/404") });
    terminal.press("a", "3");
    await terminal.shows(/2 failed · 1 passed/);
    terminal.press("B");
    await terminal.shows(/Wrote reports\/bug.md/);
    assert.match(app.read("reports/bug.md"), /tests\/b.hurl failed/);
    assert.doesNotMatch(app.read("reports/bug.md"), /c.hurl/);

    terminal.press("6");
    await terminal.shows(/\/cart/);
    terminal.press("Enter");
    await terminal.shows(/"down":true/);
    terminal.press("t");
    await terminal.shows(/Saved policy-fixtures\/\S+, which expects block/);
    assert.equal((await app.exec([...fromSource(), "policy", "test"])).code, 0);
  },
);

Deno.test("a prompt shows progress, can be cancelled, and writes only what is accepted", NEEDS_TMUX, async () => {
  await using model = startModel(
    () => new Promise(() => {}),
    oneTest("ping", step("GET /ping")),
    { edits: [{ part: "tests/architect/ping.hurl", content: "GET {{base_url}}/pong" }], summary: "Renamed." },
  );
  using app = project({ "qanstitution.yaml": policy("http://x", [], { agents: model.agents() }), ...PERSONAS });
  using terminal = onTerminal(app, "studio");
  await terminal.shows(/0 tests/);
  terminal.press("5");
  await terminal.shows(/i asks a model for a test/);
  terminal.type(`i${"long ".repeat(30)}end`);
  await terminal.shows(/› ….*long end/);
  terminal.press("Enter");
  await until(() => model.calls.length === 1);
  await terminal.shows(/ollama\/m: reading/);
  terminal.press("x");
  await terminal.shows(/cancelled/);

  terminal.press("i");
  await terminal.shows(/› ….*long end/);
  terminal.press("C-u");
  terminal.type("ping it\r");
  await terminal.shows(/1 change to review[^]*1,100 tokens/);
  terminal.press("j");
  await terminal.shows(/\+GET \{\{base_url\}\}\/ping/);
  assert(!app.has("tests"));
  terminal.press("y", "2");
  await terminal.shows(/· ping.hurl/);
  terminal.type("mrename\r");
  await terminal.shows(/Renamed\./);
  terminal.press("j");
  await terminal.shows(/-GET \S+ping[^]*\+GET \S+pong/);
  terminal.press("y");
  await until(() => app.read("tests/architect/ping.hurl").includes("pong"));
  assert.equal(filesUnder(app.root, ".entroping/agent-runs/").length, 2);
});

Deno.test(
  "an exploration is followed checkpoint by checkpoint, and a cancel keeps what it found",
  NEEDS_TMUX,
  async () => {
    await using shop = startShop(0, ["price-as-text"]);
    const { body: _, ...price } = step("GET /products/1", 200, { asserts: [["price_cents", "is_number"]] });
    await using model = startModel(
      ({ format }) => ({ tests: [{ idea: format.properties.tests.items.properties.idea.enum[0], steps: [price] }] }),
      { claim: "A price is text.", rival: "It is meant to be.", evidence: ["T1"], anomaly: "T1" },
      { critique: "It shows that.", verdict: "strong_enough" },
      () => new Promise(() => {}),
    );
    using app = project({ "qanstitution.yaml": policy(shop.url, [], { agents: model.agents() }), ...PERSONAS });
    using terminal = onTerminal(app, "studio", { columns: 130, rows: 40 });
    await terminal.shows(/0 tests/);
    terminal.press("5", "X", "Enter");
    await terminal.shows(/Discovery[^]*Checkpoint 1[^]*● Checkpoint 2/);
    terminal.press("k");
    await terminal.shows(/A price is text[^]*It shows that/);
    terminal.press("x");
    await terminal.shows(/Result/);
    terminal.press("G");
    await terminal.shows(/corroborated[^]*Cancelled[^]*reports\/exploration/);
  },
);

Deno.test(
  "the evidence grid drills down to a cell, and a survivor's assert is a diff that closes it",
  NEEDS_TMUX,
  async () => {
    await using shop = startShop(0);
    using app = project({
      "qanstitution.yaml": policy(shop.url, [["alive", "status < 500"]], { sources: { spec: "openapi.yaml" } }),
      "openapi.yaml": spec,
      "tests/a.hurl": gets("/health"),
    });
    using terminal = onTerminal(app, "studio", { columns: 130, rows: 40 });
    await terminal.shows(/Evidence[^]* 0 PASS[^]*Next: /);
    terminal.press("a");
    await terminal.shows(/8 shows what has not been/);
    await terminal.shows(/ 2 PASS/);
    terminal.press("8");
    await terminal.shows(/All operations +H C A I [^]*GET +\/health +✓ ○/);
    terminal.type("/health\rj\r");
    await terminal.shows(/Evidence › GET \/health[^]*tests\/a.hurl:1/);
    terminal.press("S");
    await terminal.shows(/1 change to review[^]*\$.status/);
    terminal.press("j");
    await terminal.shows(/\+jsonpath "\$.status" == "ok"/);
    assert.equal(app.read("tests/a.hurl"), gets("/health"));
    terminal.press("y");
    await until(() => app.read("tests/a.hurl").includes('"$.status" == "ok"'));
    terminal.press("h");
    await terminal.shows(/out of date: the test has changed/);
    terminal.press("a");
    await terminal.shows(/PASS GET \/health/);
    terminal.press("S");
    await terminal.shows(/There is nothing to change/);
    terminal.press("h");
    await terminal.shows(/✓ assertion strength/i);
  },
);
