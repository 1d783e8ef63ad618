import { SYSTEM_AUTHORITIES } from "../project/layout.ts";

/** The certificate authorities that this machine trusts, as PEM; empty where they are not in a file. */
export function systemAuthorities(): string {
  return SYSTEM_AUTHORITIES.flatMap((path) => {
    try {
      return Deno.readTextFileSync(path);
    } catch {
      return [];
    }
  })[0] ?? "";
}
