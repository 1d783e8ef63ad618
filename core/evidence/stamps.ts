import { posix } from "node:path";
import { checksumOf } from "../platform/checksum.ts";
import { MEGABYTE } from "../platform/project_files.ts";
import { remembering } from "../platform/remembering.ts";
import { ProblemError } from "../problems/problem.ts";
import { promiseCaptures } from "../run/setup.ts";
import { isHurlPath } from "../suite/discover.ts";
import { MAY_HAVE_INPUTS } from "../suite/gather.ts";
import { inputsOf } from "../suite/inputs.ts";
import { loadTest } from "../suite/test_file.ts";
import type { Sighting, Stamp } from "./ledger.ts";
import { sourceHashOf } from "./strength/stored.ts";
import type { Survey } from "./survey.ts";

const INPUT_SIZE_LIMIT = 256 * MEGABYTE;

const CAUSES: Record<keyof Stamp, string> = {
  test: "the test has changed",
  inputs: "the test's data, files or setup have changed",
  policy: "the policy has changed",
  variables: "the variables have changed",
};

/** Hashes of all that a test's result depends on, but for the spec and the API itself. */
export class Stamps {
  /** Secrets are left out: they rotate, and their hashes could be guessed. */
  readonly #plainVariables: [name: string, value: string][];
  readonly #rules: string;
  readonly #setups: { path: string; isNeededBy(source: string): boolean }[];

  constructor(private survey: Survey) {
    const { policy: { gates, document: { settings } }, variables, redactor, phases } = survey;
    this.#plainVariables = [...variables].filter(([name, { secret }]) => !secret && !redactor.isSecretName(name))
      .map(([name, { text }]): [string, string] => [name, redactor.redact(text)]).sort();
    this.#rules = JSON.stringify([
      gates.map(({ info: { id, condition, gate, enforcement } }) => [id, condition, gate, enforcement]),
      [settings.follow_redirects, settings.timeout, settings.connection],
    ]);
    // Any test may rely on what a setup has done, but a generated one only hands on its captures.
    this.#setups = phases.filter(({ metadata }) => metadata.phase === "setup").map((setup) => {
      const captures = new Map<string, string>();
      promiseCaptures(setup, captures);
      const isGenerated = setup.metadata.values.get("source") === "openapi";
      return {
        path: setup.path,
        isNeededBy: (source) => !isGenerated || captures.keys().some((it) => source.includes(it)),
      };
    });
  }

  of({ source, test }: Pick<Sighting, "source" | "test">): Stamp {
    return this.#stampOf(test, source === "faults");
  }

  /** What has changed since the sighting, if anything has. */
  changeSince(sighting: Pick<Sighting, "source" | "test" | "stamp">): string | undefined {
    const now = this.of(sighting);
    const parts = Object.keys(CAUSES) as (keyof Stamp)[];
    const changed = parts.find((part) => now[part] !== sighting.stamp[part]);
    return changed && CAUSES[changed];
  }

  /** The paths of the test's data and body files, and of its setups with theirs. */
  inputsOf(test: string): string[] {
    const source = this.survey.sources.get(test) ?? "";
    const isSetup = this.#setups.some(({ path }) => path === test);
    const setups = this.#setups.filter(({ path, isNeededBy }) => (!isSetup || path < test) && isNeededBy(source));
    return [...this.#filesOf(test), ...setups.flatMap(({ path }) => [path, ...this.#filesOf(path)])];
  }

  #filesOf(test: string): string[] {
    const { files, sources } = this.survey;
    const source = sources.get(test) ?? "";
    if (!MAY_HAVE_INPUTS.test(source)) return [];
    return inputsOf(loadTest(files, test, source)).flatMap(({ path, complete }) => {
      if (complete) return path;
      const folder = posix.dirname(`${path}_`);
      return orNothing(() => files.list(folder))?.map(({ name }) => `${folder}/${name}`)
        .filter((other) => other.startsWith(path) && !isHurlPath(other)) ?? [];
    });
  }

  readonly #stampOf = remembering((test: string | undefined, hasFaults: boolean): Stamp => {
    const { sources, policy } = this.survey;
    const rules = this.#rules + (hasFaults ? JSON.stringify(policy.document.dependencies) : "");
    const inputs = test === undefined ? [] : this.inputsOf(test);
    const texts = [rules, ...[test ?? "", ...inputs].flatMap((path) => sources.get(path) ?? [])];
    const used = this.#plainVariables.filter(([name]) => /^base_/.test(name) || texts.some((it) => it.includes(name)));
    return {
      test: sourceHashOf(sources.get(test ?? "") ?? ""),
      inputs: this.#hashOf(inputs.map((path) => this.#fileHash(path)).join()),
      variables: this.#hashOf(JSON.stringify(used)),
      policy: this.#hashOf(rules),
    };
  });

  readonly #fileHash = remembering((path: string) => {
    const { files, sources } = this.survey;
    const source = sources.get(path);
    return source
      ? sourceHashOf(source)
      : checksumOf(orNothing(() => files.bytesIfPresent(path, INPUT_SIZE_LIMIT)) ?? "");
  });

  readonly #hashOf = remembering((text: string) => checksumOf(text));
}

/** A file that cannot be read fails its test, which says why. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
  }
}
