// What runs and experiments have seen in one environment: of each test, the latest.
import * as z from "zod/mini";
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { parseJsonFile } from "../project/json_file.ts";
import { EVIDENCE_FOLDER, EXPERIMENTS } from "../project/layout.ts";
import { flag, number, rows, someText, text, texts, version } from "../reports/schemas/fields.ts";

export const STORED_SIZE_LIMIT = 256 * MEGABYTE;

const seenRequest = z.object({
  line: z.optional(number),
  method: text,
  /** As sent, redacted. */
  path: text,
  /** As written, when the spec had no operation for it. */
  route: someText,
  /** Of what the spec said of its operation. */
  digest: text,
  passed: texts,
  others: rows({ property: text, result: z.enum(["fail", "unjudged"]), detail: text }),
});

const stamp = z.object({ test: text, inputs: text, variables: text, policy: text });

const sighting = z.object({
  /** A later sighting with the same key replaces it. */
  key: text,
  source: z.enum(["run", ...EXPERIMENTS]),
  test: someText,
  row: z.optional(number),
  stamp,
  at: text,
  /** From when every run of the test had this stamp and these digests. */
  since: text,
  /** Only a test that passes can be audited. */
  failed: z.optional(flag),
  /** Why some of the test's requests got no answer. */
  stopped: someText,
  /** Not even its first request could connect. */
  unreachable: z.optional(flag),
  requests: z.array(seenRequest),
});

const ledgerSchema = z.object({
  schema_version: version("evidence-ledger.v1"),
  sightings: z.array(sighting),
  /** By experiment, the seconds that were too few for it. */
  overruns: z.record(text, number),
});

export type Ledger = z.output<typeof ledgerSchema>;
export type Sighting = z.output<typeof sighting>;
export type SeenRequest = z.output<typeof seenRequest>;
export type Stamp = z.output<typeof stamp>;

export function emptyLedger(): Ledger {
  return { schema_version: "entroping.evidence-ledger.v1", sightings: [], overruns: {} };
}

function pathOf(environment: string): string {
  return `${EVIDENCE_FOLDER}/${environment}.ledger.json`;
}

export function readLedger(files: ProjectFiles, environment: string): Ledger {
  const path = pathOf(environment);
  const source = files.readIfPresent(path, STORED_SIZE_LIMIT);
  if (source === undefined) return emptyLedger();
  return parseJsonFile(source, path, ledgerSchema, "a ledger of evidence", "The next run starts a new one.");
}

export function writeLedger(files: ProjectFiles, environment: string, ledger: Ledger): void {
  files.write([[pathOf(environment), JSON.stringify(ledger)]]);
}

/** Drops what is known of tests that are gone, and of data rows from before their test or its inputs changed. */
export function merged(earlier: Sighting[], fresh: Sighting[], exists: (test: string) => boolean): Sighting[] {
  const stampOf = ({ stamp }: Sighting) => Object.values(stamp).join();
  const basisOf = (it: Sighting) => `${stampOf(it)} ${it.requests.map(({ digest }) => digest)}`;
  const stamps = new Map(fresh.map((it) => [`${it.source} ${it.test}`, stampOf(it)]));
  const isKept = (it: Sighting) =>
    (it.test === undefined || exists(it.test)) &&
    (stamps.get(`${it.source} ${it.test}`) ?? stampOf(it)) === stampOf(it);
  const byKey = new Map(earlier.filter(isKept).map((it) => [it.key, it]));
  for (const it of fresh) {
    const before = byKey.get(it.key);
    byKey.set(it.key, before && basisOf(before) === basisOf(it) ? { ...it, since: before.since } : it);
  }
  return [...byKey.values()];
}
