import type { Spec } from "../openapi/spec.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import type { Policy } from "../policy/load.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { DEFAULT_ENVIRONMENT, TESTS_FOLDER } from "../project/layout.ts";
import { redactorFor } from "../run/test_secrets.ts";
import type { Redactor } from "../secrets/redactor.ts";
import { discoverTests } from "../suite/discover.ts";
import type { Variables } from "../suite/environment.ts";
import { Gathering, type TestCase } from "../suite/gather.ts";
import { isProtected } from "../suite/safety.ts";
import type { RunRequest } from "../suite/selection.ts";
import { TEST_SIZE_LIMIT } from "../suite/test_file.ts";
import { emptyLedger, merged, readLedger, type Sighting, writeLedger } from "./ledger.ts";
import { Rows } from "./rows.ts";
import { Stamps } from "./stamps.ts";

/** The project as it is now, in one environment, with what has been seen of it there. */
export class Survey {
  readonly environment: string;
  readonly isProtected: boolean;
  readonly redactor: Redactor;
  readonly notes: Problem[] = [];
  /** Each test's text, by its path. */
  readonly sources = new Map<string, string>();
  /** The setup, then the teardown. */
  readonly phases: TestCase[];
  readonly rows: Rows;
  readonly stamps: Stamps;
  ledger = emptyLedger();

  /** `elsewhere` are tests that may lie outside the tests folder. */
  constructor(
    readonly files: ProjectFiles,
    readonly policy: Policy,
    readonly request: Pick<RunRequest, "env" | "variables">,
    readonly variables: Variables,
    readonly spec?: Spec,
    elsewhere: string[] = [],
  ) {
    this.environment = request.env ?? DEFAULT_ENVIRONMENT;
    this.isProtected = isProtected(policy.document.settings.protected_environments, this.environment);
    this.redactor = redactorFor({ policy, variables, tests: [], connection: {} });
    this.reread();
    const found = new Set(discoverTests(files, [TESTS_FOLDER]));
    for (const path of new Set([...found, ...elsewhere, ...this.ledger.sightings.flatMap(({ test }) => test ?? [])])) {
      const source = this.noting(() =>
        found.has(path) || files.kindOf(path) ? files.read(path, TEST_SIZE_LIMIT) : undefined
      );
      if (source !== undefined) this.sources.set(path, source);
    }
    const selection = { candidates: [...found], others: [], drafts: this.sources };
    const { setup, teardown } = new Gathering(files, selection, undefined, policy);
    this.phases = [...setup, ...teardown];
    this.rows = new Rows(variables, spec);
    this.stamps = new Stamps(this);
  }

  /** A problem with one source of knowledge leaves the others to be shown. */
  noting<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      this.notes.push(...error.problems.slice(0, 1));
    }
  }

  reread(): void {
    this.ledger = this.noting(() => readLedger(this.files, this.environment)) ?? emptyLedger();
  }

  keep(sightings: Sighting[], overruns = this.ledger.overruns): void {
    const exists = (test: string) => this.sources.has(test);
    this.ledger = { ...this.ledger, overruns, sightings: merged(this.ledger.sightings, sightings, exists) };
    writeLedger(this.files, this.environment, this.ledger);
  }

  /** The variables given as options whose values cannot be shown. */
  get secretOptions(): string[] {
    const { redactor, request: { variables = [] } } = this;
    return variables.filter(([name, value]) => redactor.isSecretName(name) || redactor.redact(value) !== value)
      .map(([name]) => name);
  }

  /** The arguments of a command, with the options that keep it in this environment. */
  call(...words: string[]): string[] {
    const { secretOptions, request: { env, variables = [] } } = this;
    const shown = variables.filter(([name]) => !secretOptions.includes(name));
    return [
      ...words,
      ...env === undefined ? [] : ["--env", env],
      ...shown.flatMap((it) => ["--variable", it.join("=")]),
    ];
  }
}
