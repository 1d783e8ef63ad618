// The API that every contender calls. It prints its plain and its TLS port, counts requests, and ends when its stdin
// closes. The working folder holds its certificate.
import { createServer } from "node:https";

const PADDING = "lorem ipsum ".repeat(700);
let served = 0;

async function answer(request) {
  const path = request.url.slice(request.url.indexOf("/", 8));
  if (path === "/served") {
    const count = served;
    served = 0;
    return Response.json(count);
  }
  served++;
  if (path.startsWith("/wait/")) await new Promise((resume) => setTimeout(resume, Number(path.slice(6))));
  if (path.startsWith("/bytes/")) return new Response(zeros(Number(path.slice(7))));
  const headers = { "x-request-id": `r${served}` };
  // No two bodies are alike, so that a gate on the body cannot be answered once for all.
  const own = { serial: served, text: path.startsWith("/padded/") ? PADDING : undefined };
  if (request.method === "POST") {
    return Response.json({ ...JSON.parse(await request.text() || "{}"), ...own }, { status: 201, headers });
  }
  const id = Number(path.split("/").at(-1));
  return Response.json({ id, name: "Kettle", tags: ["kitchen", "steel"], ...own }, { headers });
}

function zeros(size) {
  const piece = new Uint8Array(1 << 16);
  return new ReadableStream({ pull: (stream) => (size -= piece.length) >= 0 ? stream.enqueue(piece) : stream.close() });
}

const certificate = { cert: Deno.readTextFileSync("server.pem"), key: Deno.readTextFileSync("server.key") };
// Over TLS, Deno.serve holds a body back for 40 ms, which would be the limit of every contender.
const secure = createServer({ ...certificate, noDelay: true }, (request, response) => {
  let body = "";
  request.on("data", (chunk) => body += chunk).on("end", () => {
    const text = JSON.stringify({ ...JSON.parse(body), serial: ++served });
    response.writeHead(201, { "content-type": "application/json", "content-length": text.length }).end(text);
  });
});
await new Promise((listening) => secure.listen(0, "127.0.0.1", listening));
console.log(
  `${Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, answer).addr.port},${secure.address().port}`,
);

await Deno.stdin.read(new Uint8Array(1));
Deno.exit();
