import assert from "node:assert/strict";
import { deadUrl, redirectTo, startApi } from "../support/api.ts";
import { filesUnder } from "../support/files.ts";
import { CutOff, oneTest, PERSONAS, startModel, step } from "../support/model.ts";
import { finish, policy, project, until } from "../support/project.ts";

const GOOD = oneTest("a", step("GET /a"));
const BUILD = "architect build --prompt a";
const refusal = (status, message, headers) => Response.json({ error: { message } }, { status, headers });
const ollamaRefusal = (status, error) => Response.json({ error }, { status });

function projectFor(model, settings) {
  return project({ "qanstitution.yaml": policy("http://x", [], { agents: model.agents(settings) }), ...PERSONAS });
}

async function build(replies, settings, env) {
  await using model = startModel(...replies);
  using app = projectFor(model, settings);
  const result = await app.entroping(BUILD, { env });
  assert.equal(app.has("tests/architect/a.hurl"), result.code === 0, result.all);
  const manifests = filesUnder(app.root).filter((path) => path.includes("agent-runs/")).map(app.json);
  return { ...result, calls: model.calls, manifests };
}

Deno.test("each provider gets its own parameters, and no default key goes to another server", async () => {
  const env = {
    OPENAI_API_KEY: "a",
    ANTHROPIC_API_KEY: "b",
    DEEPSEEK_API_KEY: "c",
    GEMINI_API_KEY: "d",
    OPENAI_ORG_ID: "e",
  };
  const formats = {
    "openai/m": "json_schema",
    "gemini/m": "json_schema",
    "deepseek/m": "json_object",
    "anthropic/m": undefined,
    "org/m": "json_schema",
  };
  await Promise.all(
    Object.entries(formats).map(async ([model, format]) => {
      const { code, calls: [call] } = await build([GOOD], { model, max_tokens: 900 }, env);
      assert.deepEqual(
        [
          code,
          call.path,
          call.model,
          call.response_format?.type,
          call.max_tokens,
          call.headers.authorization,
          call.headers["openai-organization"],
        ],
        [0, "/chat/completions", model === "org/m" ? model : "m", format, 900, undefined, undefined],
      );
      assert.match(call.messages[0].content, /^You are careful[^]*JSON object that fits this schema/);
    }),
  );
  const { calls: [call] } = await build([GOOD], { temperature: 0.2, context_tokens: 4000 });
  assert.deepEqual([call.format.required, call.options], [["tests", "summary"], {
    temperature: 0.2,
    num_predict: 1000,
    num_ctx: 4000,
  }]);
});

for (const model of ["ollama/m", "openai/m"]) {
  Deno.test(`${model}: a fenced reply is read, and a bad one goes back with the reason, twice at most`, async () => {
    const fenced = `<think>{hm}</think>Here {it} is:\n\`\`\`json\n${JSON.stringify(GOOD)}\n\`\`\`\nEnjoy {it}.`;
    const mended = await build(["no", { ...GOOD, path: "../x" }, fenced], { model });
    assert.deepEqual([mended.code, mended.manifests[0].usage.total_tokens], [0, 3300]);
    assert.match(mended.calls[1].messages.at(-1).content, /not valid JSON/);
    assert.match(mended.calls[2].messages.at(-1).content, /must not have path/);

    const cut = await build([new CutOff(JSON.stringify(GOOD))], { model });
    assert.match(cut.err, /reply was cut off at 2048 tokens\n +Raise agents.builder.max_tokens/);
    assert.deepEqual([cut.calls.length, cut.manifests[0].validation.structured_output_validated], [3, false]);
  });
}

Deno.test("tokens that a model spent on thought count as output", async () => {
  const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 40 };
  const reply = Response.json({ choices: [{ message: { content: JSON.stringify(GOOD) } }], usage });
  assert.equal((await build([reply], { model: "gemini/m" })).manifests[0].usage.total_tokens, 40);
});

Deno.test("a busy or failing provider is tried again, a bounded number of times", async () => {
  const [openai, soon] = [{ model: "openai/m" }, { "retry-after": "0.01" }];
  const [recovered, limited, broken, distant, picky, local] = await Promise.all([
    build([refusal(429, "slow down", soon), refusal(500, "oops", soon), GOOD], openai),
    build([refusal(429, "slow down", soon)], openai),
    build([ollamaRefusal(500, "out of memory")]),
    build([refusal(429, "slow down", { "retry-after": "3600" })], openai),
    build([refusal(400, "temperature is not supported"), GOOD], openai),
    build([ollamaRefusal(429, "busy"), GOOD]),
  ]);
  assert.deepEqual([recovered, limited, broken, distant, picky, local].map(({ code, calls }) => [code, calls.length]), [
    [0, 3],
    [1, 3],
    [1, 3],
    [1, 1],
    [0, 2],
    [0, 2],
  ]);
  assert.match(limited.err, /rate limit was reached: slow down/);
  assert.match(broken.err, /ollama answered 500: out of memory/);
  assert(!("temperature" in picky.calls[1]));
});

Deno.test("an error says which it is", async () => {
  const keyed = { model: "openai/m", api_key_env: "K" };
  const cases = [
    [[GOOD], { api_base: deadUrl() }, /Ollama is not running at http[^]*ollama serve/],
    [[GOOD], { model: "x", api_base: deadUrl() }, /cannot reach http/],
    [[ollamaRefusal(404, "not found")], {}, /does not have the model m\n +Get it with: ollama pull m/],
    [[GOOD], { model: "deepseek/m", api_base: undefined }, /DEEPSEEK_API_KEY is not set/],
    [[refusal(401, "bad key key-can***ary")], keyed, /refused the key in K \(401\)/],
    [[refusal(400, "what is key-canary?")], keyed, /answered 400: what is \[REDACTED\]/],
    [[() => new Promise(() => {})], { timeout: 300 }, /no reply within 300 ms/],
    [[GOOD], { context_tokens: 1024, max_tokens: 1000 }, /tokens too long[^]*context_tokens/],
    [[GOOD], { source: "gone.md" }, /persona does not exist/],
  ];
  for (const [replies, settings, expected] of cases) {
    const { code, all } = await build(replies, settings, { K: "key-canary", DEEPSEEK_API_KEY: "" });
    assert.match(all, expected);
    assert.deepEqual([code, /key-can/.test(all)], [1, false]);
  }
});

Deno.test("the model's worker reaches no other server, and Ctrl-C ends a call", async () => {
  await using other = startApi();
  const { code } = await build([redirectTo(other.url)], { model: "openai/m" });
  assert.deepEqual([code, other.paths()], [1, []]);

  await using model = startModel(() => new Promise(() => {}));
  using app = projectFor(model);
  const child = app.start(BUILD);
  await until(() => model.calls.length === 1);
  child.kill("SIGINT");
  const ending = await finish(child);
  assert.deepEqual([ending.code, /cancelled/.test(ending.err), app.has("tests")], [130, true, false]);
});
