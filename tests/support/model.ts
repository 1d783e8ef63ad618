/**
 * A loopback server that speaks both Ollama's and OpenAI's protocol. Each call takes the next reply; the last repeats.
 * A reply is the model's text, a value to send as its JSON, a `Response`, or a function of the request that gives one.
 */
export function startModel(...replies) {
  const calls = [];
  const closing = Promise.withResolvers();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const call = {
      path: new URL(request.url).pathname,
      headers: Object.fromEntries(request.headers),
      ...await request.json(),
    };
    const next = replies[Math.min(calls.push(call), replies.length) - 1];
    const reply = await Promise.race([typeof next === "function" ? next(call) : next, closing.promise]);
    if (reply instanceof Response) return reply.clone();
    const isCutOff = reply instanceof CutOff;
    const content = isCutOff ? reply.text : typeof reply === "string" ? reply : JSON.stringify(reply);
    const [message, reason] = [{ role: "assistant", content }, isCutOff ? "length" : "stop"];
    if (call.path !== "/api/chat") {
      return Response.json({
        choices: [{ message, finish_reason: reason }],
        usage: { prompt_tokens: 1000, completion_tokens: 100 },
      });
    }
    const end = { message: { content: "" }, done: true, done_reason: reason, prompt_eval_count: 1000, eval_count: 100 };
    return new Response(`${JSON.stringify({ message, done: false })}\n${JSON.stringify(end)}\n`);
  });
  const url = `http://127.0.0.1:${server.addr.port}`;
  return {
    url,
    calls,
    /** All that the model was shown in its latest call. */
    shown: () => calls.at(-1).messages.map(({ content }) => content).join("\n"),
    /** The policy's `agents`, all on this server. Their personas are in `PERSONAS`. */
    agents: (more = {}) =>
      Object.fromEntries(
        ["builder", "breaker", "auditor"].map((
          role,
        ) => [role, { source: "persona.md", model: "ollama/m", api_base: url, ...more }]),
      ),
    async [Symbol.asyncDispose]() {
      closing.resolve(new Response("", { status: 500 }));
      await server.shutdown();
    },
  };
}

export const PERSONAS = { "persona.md": "You are careful.\n" };

export class CutOff {
  constructor(text) {
    this.text = text;
  }
}

/** One step of a scenario. `body`, `headers` and `captures` are plain objects; an assert is [field, check, value]. */
export function step(route, status = 200, { body = {}, headers = {}, captures = {}, asserts = [] } = {}) {
  const [, method, path] = /^(\w+) (.*)/s.exec(route);
  return {
    method,
    path,
    headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
    body: Object.entries(body).map(([field, value]) => ({ field, value })),
    status,
    captures: Object.entries(captures).map(([name, field]) => ({ name, field })),
    asserts: asserts.map(([field, check, value = null]) => ({ field, check, value })),
  };
}

export function oneTest(name, ...steps) {
  return { tests: [{ name, steps }], summary: "One test." };
}
