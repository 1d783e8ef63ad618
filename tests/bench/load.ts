// Usage: load.ts PROXY_PORT URL COUNT[@PER_SECOND] [CA_FILE]. Sends 1 KB JSON requests on 16 connections, as cheaply as it can,
// since it shares the cores with what it measures, and prints the milliseconds that they took.
const [port, address, count, caFile] = Deno.args;
const url = new URL(address);
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
const lines = Array.from(
  { length: 9 },
  (_, at) => ({
    sku: `SKU-${at}`,
    title: "Steel kettle, 1.7 litres",
    quantity: at + 1,
    price_cents: 3900,
    gift: false,
  }),
);
const [total, perSecond] = count.split("@").map(Number);
let left = total;

async function converse() {
  let connection = await Deno.connect({ hostname: "127.0.0.1", port: Number(port) });
  const buffer = new Uint8Array(16_384);
  if (caFile) {
    await connection.write(encoder.encode(`CONNECT ${url.host} HTTP/1.1\r\nHost: ${url.host}\r\n\r\n`));
    await connection.read(buffer);
    connection = await Deno.startTls(connection, { hostname: url.hostname, caCerts: [Deno.readTextFileSync(caFile)] });
  }
  while (left > 0) {
    const body = JSON.stringify({
      reference: `order-${left--}`,
      shipping: { city: "Leeds", street: "1 High Street" },
      note: "Leave it with a neighbour, please. ".repeat(3),
      lines,
    });
    const head = `POST ${
      caFile ? "" : url.origin
    }${url.pathname} HTTP/1.1\r\nHost: ${url.host}\r\nAuthorization: Bearer bench-token-0123456789\r\n`;
    await connection.write(
      encoder.encode(`${head}Content-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`),
    );
    if (perSecond) {
      await new Promise((resume) =>
        setTimeout(resume, Math.max(0, (total - left) * 1000 / perSecond - (performance.now() - startedAt)))
      );
    }
    let answer = "";
    while (!/"serial":\d+\}$/.test(answer.slice(-30))) {
      answer += decoder.decode(buffer.subarray(0, await connection.read(buffer) ?? Deno.exit(1)));
      if (!answer.startsWith("HTTP/1.1 201")) throw new Error(answer);
    }
  }
  connection.close();
}

const startedAt = performance.now();
await Promise.all(Array.from({ length: 16 }, converse));
console.log(performance.now() - startedAt);
