import type { BatchEnd, StoredBody } from "../../core/hurl/runner.ts";
import { ProblemError } from "../../core/problems/problem.ts";
import type { Leg } from "./lane.ts";

/** A body this small is cheaper to carry than to hash and read again. */
const INLINE_BYTES = 1024;

type HurlReport = { entries: { calls: { response: { body?: string } }[] }[] }[];

export function reportFolder(folder: string, first: number): string {
  return `${folder}/report-${first}`;
}

/** Finds the bodies that `--report-json` stored. Hurl writes them only when its process ends normally. */
export async function storedBodies(folder: string, legs: Leg[]): Promise<BatchEnd["bodies"]> {
  const bodies: BatchEnd["bodies"] = new Map();
  for (const { first, ran, stderr } of legs.filter(({ isWhole }) => isWhole)) {
    const store = reportFolder(folder, first);
    let report: HurlReport;
    try {
      report = JSON.parse(Deno.readTextFileSync(`${store}/report.json`));
    } catch {
      throw new ProblemError({
        message: `Hurl could not store the responses that gates read: ${stderr.trim().split("\n").at(-1)}`,
        hint: "Free some space in the temporary folder, or point TMPDIR elsewhere.",
      });
    }
    for (const [at, position] of ran.entries()) {
      const stored: (StoredBody | undefined)[] = [];
      bodies.set(position, stored);
      for (const { calls } of report[at]?.entries ?? []) {
        const name = calls.at(-1)?.response.body;
        stored.push(name ? await storedAt(`${store}/${name}`) : undefined);
      }
    }
  }
  return bodies;
}

async function storedAt(path: string): Promise<StoredBody> {
  const bytes = Deno.readFileSync(path);
  if (bytes.length <= INLINE_BYTES) return { base64: bytes.toBase64() };
  return { path, sha256: new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toBase64() };
}
