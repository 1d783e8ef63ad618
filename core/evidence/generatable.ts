// Which gaps `architect build` could write a test for.
import { snakeCase } from "../names/words.ts";
import { type GeneratedTest, generateSuite } from "../openapi/generate/suite.ts";
import type { Operation } from "../openapi/spec.ts";
import { changeFor, sourceOf } from "../project/generated.ts";
import { GENERATED_FOLDER } from "../project/layout.ts";
import { loadTest } from "../suite/test_file.ts";
import type { Slot } from "./grid.ts";
import { type Hindrance, Prospects } from "./prospects.ts";
import type { Survey } from "./survey.ts";

/** As many as a command line can name. */
export const MOST_NAMED = 5;

export interface Generatable {
  /** The path of a test that would be written, and would exercise the slot. */
  tests: Map<Slot, string>;
  /** Why such a test could not be made, or could not run. */
  hindrances: Map<Slot, Hindrance>;
  /** The operations that the generator was asked about. */
  asked: Set<Operation>;
}

/**
 * Generating a large suite takes far longer than the rest of the map. So while there is no generated test yet, this
 * stops once it has enough for one command. `urgent` are asked about in any case.
 */
export function generatable(survey: Survey, slots: Slot[], urgent: (slot: Slot) => boolean): Generatable {
  const { files, spec, policy, sources } = survey;
  const found: Generatable = { tests: new Map(), hindrances: new Map(), asked: new Set() };
  const wanting = Map.groupBy(slots, ({ row }) => row.operation);
  if (!spec || slots.length === 0) return found;
  const isBuilt = sources.keys().some((path) => path.startsWith(`${GENERATED_FOLDER}/`));
  const isWritten = (test: GeneratedTest) =>
    changeFor(files, test).some(({ kind }) => kind === "new" || kind === "updated");

  const suite = generateSuite(spec, policy, addedTags(survey), undefined, (operation, { tests }) => {
    const isEnough = !isBuilt && tests.length > 10 * MOST_NAMED;
    const isWanted = wanting.get(operation)?.some((slot) => !isEnough || urgent(slot)) ?? false;
    if (isWanted) found.asked.add(operation);
    return isWanted;
  });
  const fresh = suite.tests.filter(isWritten);
  const phases = fresh.filter(({ text }) => text.includes("# entroping: phase="))
    .map(({ path, text }) => loadTest(files, path, text));
  const kept = survey.phases.filter(({ path }) => !phases.some((it) => it.path === path));
  const prospects = new Prospects(survey, [...kept, ...phases]);
  const [error] = suite.errors;
  const refusal = error && { reason: `no test can be generated: ${error.message}`, remedy: error.hint ?? "" };
  for (const { path, text, operationId } of fresh) {
    const { calls, hindrance = refusal } = prospects.of(path, text);
    // What it calls on its way has a test of its own.
    for (const { row, properties } of calls.filter(({ row }) => row.id === operationId)) {
      for (const slot of wanting.get(row.operation)?.filter(({ property }) => properties.includes(property)) ?? []) {
        if (hindrance) found.hindrances.set(slot, hindrance);
        else if (!found.tests.has(slot)) found.tests.set(slot, path);
      }
    }
  }
  const gaps = new Map(suite.gaps.map((gap) => [gap.operationId, gap]));
  for (const slot of slots) {
    const gap = gaps.get(slot.row.id);
    if (!gap) continue;
    const remedy = gap.unlock
      ? `Give openapi.values.${gap.unlock} in the policy, or write a test.`
      : "Write a test of it.";
    found.hindrances.set(slot, { reason: `no test can be generated: ${gap.reason}`, remedy });
  }
  return found;
}

/** The tags that the suite was built with, which a build without them would remove. */
export function addedTags({ sources, spec }: Survey): string[] {
  let common: Set<string> | undefined;
  for (const [path, source] of sources) {
    if (!path.startsWith(`${GENERATED_FOLDER}/`) || sourceOf(source) !== "openapi") continue;
    const tags = new Set(/^# entroping: tags=(.*)/m.exec(source)?.[1]?.split(","));
    common = common?.intersection(tags) ?? tags;
    if (common.size <= 1) return [];
  }
  if (!common) return [];
  const own = new Set([
    "generated",
    "negative",
    "security",
    ...spec?.operations.flatMap(({ tags }) => tags.map(snakeCase)) ?? [],
  ]);
  return [...common.difference(own)];
}
