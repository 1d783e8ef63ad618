// The API that every contender calls. It prints its port, counts requests, and ends when its stdin closes.
const PADDING = "lorem ipsum ".repeat(700);
let served = 0;

Deno.serve({ hostname: "127.0.0.1", port: 0, onListen: ({ port }) => console.log(port) }, async (request) => {
  const path = request.url.slice(request.url.indexOf("/", 8));
  if (path === "/served") {
    const count = served;
    served = 0;
    return Response.json(count);
  }
  served++;
  if (path.startsWith("/wait/")) await new Promise((resume) => setTimeout(resume, Number(path.slice(6))));
  const headers = { "x-request-id": `r${served}` };
  // No two bodies are alike, so that a gate on the body cannot be answered once for all.
  const own = { serial: served, text: path.startsWith("/padded/") ? PADDING : undefined };
  if (request.method === "POST") return Response.json({ ...await request.json(), ...own }, { status: 201, headers });
  const id = Number(path.split("/").at(-1));
  return Response.json({ id, name: "Kettle", tags: ["kitchen", "steel"], ...own }, { headers });
});

await Deno.stdin.read(new Uint8Array(1));
Deno.exit();
