// What the audits of assertion strength say of each operation.
import { someOf } from "../document/wording.ts";
import type { Sighting } from "./ledger.ts";
import { HAPPY } from "./properties.ts";
import type { Row } from "./rows.ts";
import type { Proof } from "./schema.ts";
import { readAudits } from "./strength/stored.ts";
import type { Survey } from "./survey.ts";

const STRONG_PERCENT = 80;

/**
 * An audit counts while its test's runs do, if it is no older than the first of them. One strong check of an answer
 * is enough: a test that only passes through the operation takes nothing away.
 */
export function strengthProofs(survey: Survey, runs: Map<string | undefined, Sighting[]>): [Row, Proof][] {
  const { files, rows, stamps, environment, sources, ledger } = survey;
  const audits = survey.noting(() => readAudits(files))?.filter((it) => it.environment === environment) ?? [];
  const sightings = new Map(
    ledger.sightings.filter(({ source }) => source === "run").map((it) => [`${it.test} ${it.row}`, it]),
  );
  const proofs = audits.flatMap(({ path: test, row, source_hash, audited_at: at, unscored, requests }) => {
    const run = sightings.get(`${test} ${row}`);
    if (!run || !sources.has(test)) return [];
    const stale = stamps.of(run).test !== source_hash
      ? "the test has changed"
      : !runs.has(test) || at < run.since
      ? "the audit is older than the test's runs under the present policy, spec and variables"
      : undefined;
    return run.requests.filter(({ passed }) => passed.includes(HAPPY)).flatMap(
      ({ method, path, route, line }): [Row, Proof][] => {
        const { mutants = 0, caught = 0, survivors = [] } = requests.find((it) => it.line === line) ?? {};
        const missed = survivors.length > 0 ? `; unchecked: ${someOf(survivors.map(({ target }) => target), 3)}` : "";
        const result = mutants === 0 ? "unjudged" : 100 * caught >= STRONG_PERCENT * mutants ? "pass" : "fail";
        const detail = mutants === 0
          ? unscored ?? "no mutant was judged"
          : `caught ${caught} of ${mutants} mutants${missed}`;
        const proof = { result, source: "strength", at, test, line, row, detail, stale } as const;
        return [[rows.find(method, path) ?? rows.stray(method, route ?? path), proof]];
      },
    );
  });
  const strong = new Set(proofs.filter(([, { result, stale }]) => result === "pass" && !stale).map(([row]) => row));
  return proofs.filter(([row, { result }]) => result === "pass" || !strong.has(row));
}
