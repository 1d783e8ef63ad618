// From recorded tests to what each catches, what it misses, and the assert that it lacks.
import { parseHurl } from "../../hurl/parse.ts";
import type { ProjectFiles } from "../../platform/project_files.ts";
import { ProblemError } from "../../problems/problem.ts";
import type { Redactor } from "../../secrets/redactor.ts";
import { assertOf, type Check, checkOf, checkReader, checksAffected, type Subject } from "./checks.ts";
import { Knowledge } from "./expectation.ts";
import type { Judge, Trial, Verdict } from "./judge.ts";
import { type Mutant, mutate } from "./mutants.ts";
import type { Recorded, Recording } from "./recording.ts";
import type { AuditedRequest, Survivor } from "./stored.ts";

export type Score = { unscored: string } | {
  requests: (Pick<AuditedRequest, "mutants" | "caught" | "survivors" | "excluded"> & { recorded: Recorded })[];
};

export interface Bench {
  files: ProjectFiles;
  judge: Judge;
  redactor: Redactor;
  /** The variables that the setup hands to every test. */
  shared: string[];
  /** The dates of the run, anywhere on earth. */
  days: string[];
}

type MutantTrial = Trial & { mutant: Mutant; checks: Set<Check> };

/** The recordings are of tests that passed. All the rows of a file come together. */
export async function scoreTests(recordings: Recording[], bench: Bench): Promise<Map<Recording, Score>> {
  const scores = new Map<Recording, Score>();
  const tests = recordings.flatMap((recording) => {
    try {
      const subjects = subjectsOf(recording, bench);
      const trials = subjects.map((subject) =>
        subject.mutants.map((mutant): MutantTrial => ({ subject, mutant, checks: checksAffected(subject, mutant) }))
      );
      const checks = new Set(trials.flat().flatMap(({ checks }) => [...checks]));
      return [{ recording, subjects, trials, control: { subject: subjects[0] as Subject, checks } }];
    } catch (error) {
      if (!(error instanceof ProblemError) && !(error instanceof RangeError)) throw error;
      scores.set(recording, { unscored: "it cannot be replayed: a file that it expects, or a body, cannot be read" });
      return [];
    }
  });
  const verdicts = await bench.judge.verdicts<Trial>(
    tests.flatMap(({ control, trials }) => [control, ...trials.flat()]),
  );
  const hasSurvived = (trial: Trial) => verdicts.get(trial)?.verdict === "passed";
  const agreed = remediesAgreed(tests);
  const remedies = await confirmed(tests.flatMap(({ trials }) => trials.flat()).filter(hasSurvived), agreed, bench);

  for (const { recording, subjects, trials, control } of tests) {
    const unscored = flawIn(verdicts.get(control), trials.flat().map((trial) => verdicts.get(trial)));
    const requests = subjects.map(({ recorded, mutants, excluded }, at) => {
      const survivors = trials[at]?.filter(hasSurvived) ?? [];
      return {
        recorded,
        mutants: mutants.length,
        caught: mutants.length - survivors.length,
        survivors: grouped(survivors.map(({ mutant }) => mutant), remedies),
        excluded: [...excluded].map(([reason, targets]) => ({ reason, targets })),
      };
    });
    scores.set(recording, unscored ? { unscored } : { requests });
  }
  return scores;
}

function subjectsOf({ test, responses }: Recording, { files, redactor, shared, days }: Bench): Subject[] {
  const entries = new Map(parseHurl(test.source).entries.map((entry) => [entry.request.start.line, entry]));
  const knowledge = new Knowledge([...test.plan.own.keys(), ...shared], redactor, days);
  const readChecks = checkReader(files, test.path);
  return responses.flatMap((recorded) => {
    const entry = entries.get(recorded.line);
    if (!entry) return [];
    const subject: Subject = { recorded, ...mutate(recorded, knowledge.after(entry, recorded), redactor), checks: [] };
    readChecks(entry, subject);
    return subject;
  });
}

/** A mutant without a verdict is neither caught nor missed, which leaves its test without a score. */
function flawIn(control: Verdict | undefined, verdicts: (Verdict | undefined)[]): string | undefined {
  if (control?.verdict === "failed") return `line ${control.line} fails when the real response is replayed`;
  for (const it of [control, ...verdicts]) {
    if (!it) return "the audit was cancelled";
    if (it.verdict === "unjudged") return `line ${it.line} cannot be replayed: ${it.reason}`;
  }
}

/** An entry that runs for several data rows, or repeats, can only take an assert that suits all of its responses. */
function remediesAgreed(tests: { recording: Recording; subjects: Subject[] }[]): Map<Subject, Set<string>> {
  const all = tests.flatMap(({ recording, subjects }) =>
    subjects.map((subject) => ({ subject, place: `${subject.recorded.line} ${recording.test.path}` }))
  );
  return new Map(
    Map.groupBy(all, ({ place }) => place).values().flatMap((alike) => {
      const common = alike.map(({ subject }) => new Set(subject.mutants.flatMap(({ remedies }) => remedies)))
        .reduce((a, b) => a.intersection(b));
      return alike.map(({ subject }) => [subject, common] as const);
    }),
  );
}

/** For each survivor, an assert that Hurl has seen hold on the real response and fail on the mutant. */
async function confirmed(
  survivors: MutantTrial[],
  agreed: Map<Subject, Set<string>>,
  { judge, redactor }: Bench,
): Promise<Map<Mutant, string>> {
  const proposals = [...Map.groupBy(survivors, ({ subject }) => subject)].flatMap(([subject, trials]) => {
    const remedyOf = ({ mutant }: MutantTrial) =>
      mutant.remedies.find((it) => agreed.get(subject)?.has(it) && redactor.maskKnown(it) === it);
    // Replay shows an assert only its own part of the body, so Hurl is asked once whether it can read the whole.
    const readable = { subject, checks: [checkOf(subject, assertOf('jsonpath "$" exists'))] };
    return [...Map.groupBy(trials, remedyOf)].flatMap(([remedy, missed]) => {
      if (!remedy) return [];
      const control = { subject, checks: [checkOf(subject, assertOf(remedy))] };
      const controls = remedy.startsWith("status") ? [control] : [control, readable];
      return [{ remedy, controls, kills: missed.map(({ mutant }) => ({ ...control, mutant })) }];
    });
  });
  const trials = new Set(proposals.flatMap(({ controls, kills }): Trial[] => [...controls, ...kills]));
  const verdicts = await judge.verdicts([...trials]);
  return new Map(
    proposals.filter(({ controls }) => controls.every((it) => verdicts.get(it)?.verdict === "passed"))
      .flatMap(({ remedy, kills }) =>
        kills.filter((it) => verdicts.get(it)?.verdict === "failed").map(({ mutant }) => [mutant, remedy] as const)
      ),
  );
}

function grouped(mutants: Mutant[], remedies: Map<Mutant, string>): Survivor[] {
  return [...Map.groupBy(mutants, (it) => `${it.target}\n${remedies.get(it)}`).values()].map((alike) => {
    const first = alike[0] as Mutant;
    return { target: first.target, operators: alike.map(({ operator }) => operator), assert: remedies.get(first) };
  });
}
