import { createHash } from "node:crypto";

/** Short: it tells an edit from none, and guards nothing. */
export function checksumOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}
