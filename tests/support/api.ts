import { randomInt } from "node:crypto";

/**
 * A loopback API that logs what it receives. `routes` answer by path; otherwise `/status/N` answers N, `/wait/MS`
 * waits, `/hang` never answers, and anything else answers 200 with its path.
 */
export function startApi(routes = {}) {
  const received = [];
  const closing = Promise.withResolvers();
  const load = { now: 0, peak: 0 };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname, search } = new URL(request.url);
    const body = new TextDecoder("latin1").decode(await request.bytes());
    received.push({
      method: request.method,
      path: pathname + search,
      headers: Object.fromEntries(request.headers),
      body,
    });
    load.peak = Math.max(load.peak, ++load.now);
    try {
      if (routes[pathname]) return await routes[pathname](received.at(-1));
      const [, verb, number] = pathname.split("/");
      if (verb === "hang") await closing.promise;
      if (verb === "wait") await new Promise((resume) => setTimeout(resume, Number(number)));
      return Response.json({ path: pathname }, { status: verb === "status" ? Number(number) : 200 });
    } finally {
      load.now--;
    }
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    received,
    load,
    paths: () => received.map(({ path }) => path),
    async [Symbol.asyncDispose]() {
      closing.resolve();
      await server.shutdown();
    },
  };
}

/** A loopback URL on which nothing listens. Its port is below those that the system hands to other tests' servers. */
export function deadUrl() {
  try {
    using listener = Deno.listen({ hostname: "127.0.0.1", port: randomInt(10_000, 30_000) });
    return `http://127.0.0.1:${listener.addr.port}`;
  } catch (error) {
    if (error instanceof Deno.errors.AddrInUse) return deadUrl();
    throw error;
  }
}

export function redirectTo(location) {
  return () => new Response(null, { status: 302, headers: { location } });
}
