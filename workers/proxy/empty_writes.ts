import { TLSSocket } from "node:tls";

/**
 * Deno's TLS socket never calls back a write of no bytes, and node:http ends many a message with one, so the next
 * message on that connection would wait for ever.
 */
export function skipEmptyTlsWrites(): void {
  const { _write: write, _writev: writeAll } = TLSSocket.prototype;
  TLSSocket.prototype._write = function (chunk, encoding, done) {
    chunk.length > 0 ? write.call(this, chunk, encoding, done) : done();
  };
  TLSSocket.prototype._writev = function (chunks, done) {
    chunks.some(({ chunk }) => chunk.length > 0) ? writeAll?.call(this, chunks, done) : done();
  };
}
