import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";

/** SHA-256. The short form tells an edit from none, and guards nothing. */
export function checksumOf(content: string | Uint8Array, form: "short" | "whole" = "short"): string {
  return createHash("sha256").update(content).digest("hex").slice(0, form === "short" ? 12 : undefined);
}

/** Of text as UTF-8, without making a copy. */
export function byteLengthOf(content: string | Uint8Array): number {
  return Buffer.byteLength(content);
}
