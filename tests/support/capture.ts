import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { filesUnder } from "./files.ts";
import { project, until } from "./project.ts";

/** A project with ways to record into it and to look at what was stored. */
export function captureProject(files = {}) {
  const app = project({ "qanstitution.yaml": "project: test\n", ...files });
  return Object.assign(app, {
    /** Starts `watch` on a free port. */
    async watch(args) {
      const child = app.start(`watch --port 0 ${args}`);
      const self = { out: "", child };
      const reading = Promise.all([child.stdout, child.stderr].map(async (stream) => {
        for await (const text of stream.pipeThrough(new TextDecoderStream())) self.out += text;
      }));
      await until(() => /Ctrl-C stops|error/.test(self.out), () => self.out);
      let ending;
      const stop = (signal = "SIGINT") =>
        ending ??= (child.kill(signal), reading.then(() => child.status).then(() => self.out));
      return Object.assign(self, {
        url: /(?:Call|Use) (\S+)/.exec(self.out)?.[1],
        stop,
        [Symbol.asyncDispose]: () => stop(),
      });
    },
    /** Records what `use` sends to the target, through the function that it is given. */
    async record(target, use, args = "") {
      await using watch = await app.watch(`--reverse --target ${target} ${args}`);
      await use(async (method, path, body, headers = {}) => {
        const isJson = body?.constructor === Object;
        const response = await fetch(watch.url + path, {
          method,
          redirect: "manual",
          body: isJson ? JSON.stringify(body) : body,
          headers: { ...isJson && { "content-type": "application/json" }, ...headers },
        });
        const text = await response.text();
        return /^[{[]/.test(text) ? JSON.parse(text) : text;
      });
      return await watch.stop();
    },
    exchanges() {
      using database = new DatabaseSync(`${app.root}/.entroping/state.db`, { readOnly: true });
      return database.prepare("SELECT exchange_json FROM traffic_events ORDER BY id").all().map((row) =>
        JSON.parse(row.exchange_json)
      );
    },
    /** Every byte under the project. */
    bytes: () =>
      filesUnder(app.root).map((path) => new TextDecoder("latin1").decode(Deno.readFileSync(`${app.root}/${path}`)))
        .join("\n"),
  });
}

/** A server that hands each request's bytes to `answer`, which writes what it likes. */
export function startRawServer(answer) {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const [received, connections] = [[], []];
  const converse = async (connection) => {
    const buffer = new Uint8Array(1 << 16);
    for (let size; (size = await connection.read(buffer));) {
      received.push(new TextDecoder("latin1").decode(buffer.subarray(0, size)));
      await answer(
        received.at(-1),
        (data) => connection.write(typeof data === "string" ? new TextEncoder().encode(data) : data),
        connection,
      );
    }
  };
  (async () => {
    for await (const connection of listener) converse(connections[connections.push(connection) - 1]).catch(() => {});
  })();
  return {
    url: `http://127.0.0.1:${listener.addr.port}`,
    received,
    [Symbol.dispose]() {
      for (const open of [listener, ...connections]) open[Symbol.dispose]();
    },
  };
}

/** Sends these bytes, and gives all that comes back until the connection closes. */
export async function sendRaw(url, text) {
  const connection = await Deno.connect({ hostname: "127.0.0.1", port: Number(new URL(url).port) });
  await connection.write(new TextEncoder().encode(text));
  return new TextDecoder("latin1").decode(await new Response(connection.readable).bytes());
}

/** A HAR file. Each call is [method, URL, request body, status, response body, more of the entry]. */
export function har(calls) {
  const content = (body) => ({
    mimeType: "application/json",
    text: typeof body === "string" ? body : JSON.stringify(body),
  });
  const entries = calls.map(([method, url, sent, status = 200, answer, more = {}], at) => ({
    startedDateTime: new Date(1e12 + at).toISOString(),
    time: more.time ?? 5,
    request: { method, url, headers: more.sends, postData: sent && content(sent) },
    response: { status, headers: more.answers, content: answer && content(answer) },
  }));
  return JSON.stringify({ log: { entries } });
}

export async function frozen(app, args = "") {
  const { code, all } = await app.entroping(`freeze --name flow ${args}`);
  assert.equal(code, 0, all);
  return { out: all, text: app.read("tests/generated/flow.hurl") };
}

export async function passesTwice(app, url, variables = "") {
  for (const _ of [1, 2]) {
    const { code, all } = await app.run(`--variable base_url=${url} ${variables}`);
    assert.equal(code, 0, all);
  }
}
