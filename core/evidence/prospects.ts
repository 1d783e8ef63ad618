// What a test would show if it ran, and what would keep it from running.
import { writtenOf } from "../hurl/syntax.ts";
import { isSent } from "../openapi/audit.ts";
import { ProblemError } from "../problems/problem.ts";
import { reviewWaivers } from "../policy/waivers.ts";
import type { Rules } from "../run/execution_copy.ts";
import { prepareTest } from "../run/prepare.ts";
import { promiseCaptures } from "../run/setup.ts";
import type { TestCase } from "../suite/gather.ts";
import { rowsOf } from "../suite/inputs.ts";
import { isWriting, safetyOf } from "../suite/safety.ts";
import { loadTest, type TestFile } from "../suite/test_file.ts";
import { aimOf, CONTRACT, HAPPY, propertyOf, statusExpectedBy } from "./properties.ts";
import type { Row } from "./rows.ts";
import { strayRoute } from "./sightings.ts";
import type { Survey } from "./survey.ts";

export interface Hindrance {
  reason: string;
  remedy: string;
}

export interface Prospect {
  path: string;
  calls: { row: Row; properties: string[] }[];
  /** Neither it nor a setup whose captures it needs writes anything. */
  isReadOnly: boolean;
  hindrance?: Hindrance;
}

/** By its label, or else by its methods. */
export function onlyReads({ metadata, parsed }: TestFile): boolean {
  const label = safetyOf(metadata.values.get("safety"));
  if (label === "read-only" || label === "destructive") return label === "read-only";
  return parsed?.entries.every(({ request }) => !isWriting(request.start.method)) ?? false;
}

export class Prospects {
  readonly #rules: Rules;
  readonly #known = new Map<string, Prospect>();
  /** What keeps a setup or teardown from running stops every test. */
  readonly #shared?: Hindrance;

  constructor(private survey: Survey, private phases = survey.phases) {
    const { policy, variables, files } = survey;
    this.#rules = {
      gates: policy.gates,
      waivers: reviewWaivers(policy, files, new Date()).active,
      variables,
      promised: new Map(),
      followRedirects: policy.document.settings.follow_redirects,
      protection: survey.isProtected ? {} : undefined,
    };
    for (const test of phases) {
      const { hindrance } = this.of(test.path, test.source);
      if (test.metadata.phase === "setup") promiseCaptures(test, this.#rules.promised);
      if (test.metadata.phase === "setup" || !survey.isProtected) this.#shared ??= hindrance;
    }
  }

  of(path: string, source = this.survey.sources.get(path)): Prospect {
    const prospect = this.#known.get(path) ?? this.#examine(loadTest(this.survey.files, path, source));
    this.#known.set(path, prospect);
    return prospect;
  }

  #examine(test: TestFile): Prospect {
    const { files, policy, rows, redactor, environment } = this.survey;
    const { path } = test;
    let hindrance = this.#shared;
    let first: TestCase = test;
    try {
      first = { ...test, row: rowsOf(files, test, policy)?.[0] };
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      hindrance ??= { reason: `${path} cannot run: ${error.problems[0]?.message}`, remedy: "Mend its data file." };
    }
    const { plan, refusal } = prepareTest(files, first, 0, this.#rules);
    const [missing] = plan?.missing ?? [];
    if (refusal) {
      const where = refusal.kind === "blocked" ? ` in ${environment}, which is protected` : "";
      hindrance ??= { reason: `${path} cannot run${where}: ${refusal.detail}`, remedy: refusal.hint ?? "Mend it." };
    } else if (missing) {
      const remedy = `Set it in the environment's file, or as HURL_VARIABLE_${missing.name}.`;
      hindrance ??= { reason: `the variable "${missing.name}" is not set`, remedy };
    }
    const calls = test.parsed?.entries.flatMap((entry, at) => {
      const { method } = entry.request.start;
      const sent = isSent(entry) ? rows.pathIn(writtenOf(entry.request.start.url)) : undefined;
      if (sent === undefined) return [];
      const route = strayRoute(entry, (text) => redactor.redact(text));
      const row = rows.find(method, sent) ?? (route === undefined ? undefined : rows.stray(method, route));
      if (!row) return [];
      const aim = aimOf(row, statusExpectedBy(entry));
      const gates = plan?.requests[at]?.gates.map(propertyOf).filter((it) => it !== CONTRACT || aim === HAPPY) ?? [];
      return { row, properties: aim ? [aim, ...gates] : gates };
    }) ?? [];
    const setups = [...plan?.needs?.keys() ?? []].map((name) => this.#rules.promised.get(name));
    const isReadOnly = [test, ...this.phases.filter((it) => setups.includes(it.path))].every(onlyReads);
    return { path, calls, isReadOnly, hindrance };
  }
}
