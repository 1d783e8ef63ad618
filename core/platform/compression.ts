import { brotliDecompressSync, gunzipSync, inflateSync, zstdDecompressSync } from "node:zlib";

const DECODERS = new Map([
  ["gzip", gunzipSync],
  ["x-gzip", gunzipSync],
  ["deflate", inflateSync],
  ["br", brotliDecompressSync],
  ["zstd", zstdDecompressSync],
]);

/** Undoes a Content-Encoding. Throws when it is unknown, or the body is damaged or grows past the limit. */
export function decompress(body: Uint8Array, contentEncoding: string, limitBytes: number): Uint8Array {
  const codings = contentEncoding.toLowerCase().match(/[\w-]+/g)?.filter((coding) => coding !== "identity") ?? [];
  return codings.reduceRight((bytes, coding) => {
    const decode = DECODERS.get(coding);
    if (!decode) throw new Error(`the encoding ${coding} is unknown`);
    return decode(bytes, { maxOutputLength: limitBytes });
  }, body);
}
