import type { Playback } from "../../core/hurl/runner.ts";
import { LOOPBACK } from "../grants.ts";

const encoder = new TextEncoder();

/**
 * Plays responses back on loopback until disposed. It speaks raw TCP because an HTTP server would add and change
 * headers, and its URL holds a random key because other users of the machine can reach the port.
 */
export function startReplayServer(playbacks: Playback[]): { url: string } & Disposable {
  const key = crypto.randomUUID();
  const listener = Deno.listen({ hostname: LOOPBACK, port: 0 });

  const converse = async (connection: Deno.Conn) => {
    using _ = connection;
    const decoder = new TextDecoder();
    const buffer = new Uint8Array(4096);
    let request = "";
    for (let size; (size = await connection.read(buffer)) !== null;) {
      request += decoder.decode(buffer.subarray(0, size));
      if (!request.endsWith("\r\n\r\n")) continue;
      const [, givenKey, number] = /^\w+ \/([\w-]+)\/(\d+) /.exec(request) ?? [];
      const playback = givenKey === key ? playbacks[Number(number)] : undefined;
      if (!playback) return;
      request = "";
      const response = responseOf(playback);
      for (let sent = 0; sent < response.length;) sent += await connection.write(response.subarray(sent));
    }
  };

  // A connection that breaks leaves its question unanswered, and Hurl's result says so.
  const accept = async () => {
    for await (const connection of listener) converse(connection).catch(() => {});
  };
  accept();
  return { url: `http://${LOOPBACK}:${listener.addr.port}/${key}`, [Symbol.dispose]: () => listener.close() };
}

function responseOf({ headers, body: stored }: Playback): Uint8Array {
  const body = stored && ("path" in stored ? Deno.readFileSync(stored.path) : Uint8Array.fromBase64(stored.base64));
  const head = encoder.encode(`HTTP/1.1 200 OK\r\n${headers}${body ? `Content-Length: ${body.length}\r\n` : ""}\r\n`);
  if (!body) return head;
  const response = new Uint8Array(head.length + body.length);
  response.set(head);
  response.set(body, head.length);
  return response;
}
