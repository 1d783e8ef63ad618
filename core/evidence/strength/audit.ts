// Mutation testing for API tests: one live run, then its responses replayed with one thing broken.
import { counted, grouped } from "../../document/wording.ts";
import { loadSpec } from "../../openapi/project_spec.ts";
import { MEGABYTE } from "../../platform/project_files.ts";
import { policyOf, requireProject } from "../../policy/load.ts";
import { ProblemError } from "../../problems/problem.ts";
import { STRENGTH_STORE } from "../../project/layout.ts";
import { hurlProgramOf } from "../../run/connection.ts";
import type { RunEvent } from "../../run/events.ts";
import type { TestResult } from "../../run/result.ts";
import type { RunPorts } from "../../run/run.ts";
import { runUnpublished } from "../../run/unpublished.ts";
import { Redactor } from "../../secrets/redactor.ts";
import { loadVariables } from "../../suite/environment.ts";
import { metadataFilter, resolveSelection, type RunRequest } from "../../suite/selection.ts";
import { loadTest } from "../../suite/test_file.ts";
import { Survey } from "../survey.ts";
import { Judge } from "./judge.ts";
import { locatorFor } from "./operations.ts";
import { recorder, type Recording } from "./recording.ts";
import { type StrengthReport, strengthReport } from "./report.ts";
import { type Bench, type Score, scoreTests } from "./score.ts";
import { type AuditedTest, sourceHashOf, storeAudits } from "./stored.ts";

export type StrengthRequest = RunRequest & { minScore?: number };

/** The furthest that a server's clock may be from UTC. */
const ZONE_MS = 14 * 3600_000;
/** How much is mutated at a time. A response counts for at least `RESPONSE_WEIGHT`. */
const BATCH_WEIGHT = MEGABYTE / 2;
const RESPONSE_WEIGHT = 200;

/** Runs the selection once, and stores what it finds for `readAudits`. After a cancel it stores and gives nothing. */
export async function auditStrength(
  request: StrengthRequest,
  ports: RunPorts,
  signal: AbortSignal,
  tell: (activity: string) => void = () => {},
): Promise<StrengthReport | undefined> {
  const { files } = ports;
  requireProject(files);
  const selection = resolveSelection(files, request);
  const policy = await policyOf(ports);
  const spec = policy.document.sources?.spec ? loadSpec(files, policy) : undefined;
  files.realPath(STRENGTH_STORE);
  const variables = loadVariables(files, {
    defaults: policy.document.settings.env_defaults,
    environment: selection.env,
    shell: ports.shell,
    overrides: selection.variables ?? [],
  });
  const { environment, stamps } = new Survey(files, policy, selection, variables, spec, selection.candidates);
  const stampOf = (test: string) => stamps.of({ source: "run", test });
  // A stamp is remembered, so a data file that is saved during the audit leaves it out of date.
  selection.candidates.forEach(stampOf);

  const redactor = new Redactor(policy.document.redaction.names);
  const recordings = new Map<number, Recording>();
  const startedAt = new Date();
  const seen = { test_selected: 0, test_result: 0 };
  const onEvent = ({ event }: RunEvent) => {
    if (event === "test_selected" || event === "test_result") seen[event]++;
    if (event === "test_result") tell(`Running the tests: ${grouped(seen[event])} of ${grouped(seen.test_selected)}`);
  };
  const run = await runUnpublished(
    { policy, selection, redactor, witness: recorder(recordings), onEvent },
    ports,
    signal,
  );
  if (signal.aborted) return undefined;
  if (run.noMatch) {
    throw new ProblemError({ message: run.noMatch, hint: "List the tests with: entroping run --dry-run" });
  }

  // A setup that only ran for the sake of the selection is no part of its score.
  const [candidates, isWanted] = [new Set(selection.candidates), metadataFilter(selection)];
  const tests = run.selected.map(({ path, row, phase }, index) => {
    const recording = recordings.get(index);
    const source = recording?.test.source ?? loadTest(files, path).source;
    return { path, row, phase, source, recording, result: run.results[index] };
  }).filter(({ path, phase, source }) => !phase || (candidates.has(path) && isWanted(loadTest(files, path, source))));
  const passed = tests.flatMap(({ recording, result }) => result?.status === "passed" && recording || []);

  const bench: Bench = {
    files,
    redactor,
    judge: new Judge(ports.hurl(hurlProgramOf(files, policy)), signal),
    shared: [...recordings.values()].filter(({ test }) => test.metadata.phase === "setup")
      .flatMap(({ test }) => test.plan.requests.flatMap(({ captures }) => captures.flatMap(({ name }) => name ?? []))),
    days: [-ZONE_MS, 0, ZONE_MS].map((ms) => new Date(startedAt.getTime() + ms).toISOString().slice(0, 10)),
  };
  const scores = new Map<Recording | undefined, Score>();
  for (const batch of batchesOf(passed)) {
    tell(`Replaying mutants: ${grouped(scores.size)} of ${counted(passed.length, "test")}`);
    for (const [recording, score] of await scoreTests(batch, bench)) scores.set(recording, score);
    if (signal.aborted) return undefined;
  }

  const locate = locatorFor(passed.flatMap(({ responses }) => responses), spec, redactor);
  const audited = tests.map(({ path, row, source, recording, result }): AuditedTest => {
    const score = scores.get(recording) ?? { unscored: whyUnscored(result) };
    return {
      path,
      row: row?.line,
      stamp: { ...stampOf(path), test: sourceHashOf(source) },
      environment,
      audited_at: startedAt.toISOString(),
      unscored: "unscored" in score ? redactor.redact(score.unscored) : undefined,
      requests: "unscored" in score ? [] : score.requests.map(({ recorded, ...tally }) => {
        const { line, method, exchange } = recorded;
        return { line, method, ...locate(recorded), status: exchange.call.response.status, ...tally };
      }),
    };
  });
  storeAudits(files, audited);
  return strengthReport(audited, request.minScore);
}

function* batchesOf(recordings: Recording[]): Generator<Recording[]> {
  let [batch, weight]: [Recording[], number] = [[], 0];
  for (const rows of Map.groupBy(recordings, ({ test }) => test.path).values()) {
    batch = batch.concat(rows);
    for (const { reading } of rows.flatMap(({ responses }) => responses)) {
      weight += RESPONSE_WEIGHT + ("text" in reading ? reading.text.length : 0);
    }
    if (weight < BATCH_WEIGHT) continue;
    yield batch;
    [batch, weight] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

function whyUnscored(result: TestResult | undefined): string {
  const failure = result?.failures.find(({ level }) => level === "block");
  if (!failure) return "it sent no request";
  const cause = failure.line ? `${failure.title}, at line ${failure.line}` : failure.title;
  return `${result?.status === "blocked" ? "it did not run" : "it fails unmutated"}: ${cause}`;
}
