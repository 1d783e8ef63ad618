// From a survey to the map as plain data.
import { commandLine, counted, someOf } from "../document/wording.ts";
import { remembering } from "../platform/remembering.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { didYouMean } from "../problems/suggest.ts";

import { redactProblem } from "../secrets/problems.ts";
import { Grid, type Slot } from "./grid.ts";
import { meansFor, type Way } from "./means.ts";
import { callsFor, nextStep, type Outlook, REASONS } from "./next.ts";
import { dependenciesOf, propertiesOf } from "./properties.ts";
import type { Cell, EvidenceMap, Proof, Status } from "./schema.ts";
import type { Survey } from "./survey.ts";

const MOST_PROOFS = 10;

export function mapOf(survey: Survey, outlook: Outlook): EvidenceMap {
  const { policy, spec, environment, redactor } = survey;
  const grid = new Grid(survey);
  checkDependencies(grid);
  const means = meansFor(grid, outlook.changed);
  const properties = propertiesOf(policy);
  const redact = remembering((text: string) => redactor.redact(text));
  const commandFor = remembering((way: Way, test: string) => commandLine(...callsFor(grid, way, [test], outlook)));
  const cellOf = (slot: Slot): Cell => {
    const proofs = slot.proofs.toSorted((a, b) => rankOf(a) - rankOf(b)).slice(0, MOST_PROOFS);
    const cell = (status: Status, reason?: string, remedy?: string) => (
      { property: slot.property, status, reason, remedy, proofs, proof_count: slot.proofs.length }
    );
    const [it, [first]] = [means.get(slot), proofs];
    if (!it && first?.result !== "fail") return cell("pass");
    // A failure stands until what found it is repeated.
    if (!it) return cell("fail", first?.detail, first && commandFor(first.source, first.test ?? ""));
    if (!it.way) return cell(it.isBlocked ? "blocked" : "not_exercised", redact(it.reason), it.remedy);
    const change = proofs.find(({ stale }) => stale)?.stale;
    return cell(
      "not_exercised",
      change ? `out of date: ${change}` : REASONS[it.way],
      commandFor(it.way, it.tests[0] ?? ""),
    );
  };
  const operations = [...grid.slots].map(([row, slots]) => {
    const { id, method, path, origin } = row;
    const cells = properties.flatMap(({ id }) => slots.get(id) ?? []).map(cellOf);
    return { id, method, path, origin, changed: outlook.changed.has(row), cells };
  }).sort((a, b) => Number(b.changed) - Number(a.changed));

  const cells = operations.flatMap(({ cells }) => cells);
  const count = (wanted: Status) => cells.filter(({ status }) => status === wanted).length;
  const stale = cells.flatMap(({ status, proofs }) =>
    status === "pass" || status === "fail" ? [] : proofs.find(({ stale }) => stale)?.stale ?? []
  );
  const used = new Set(cells.map(({ property }) => property));
  return {
    schema_version: "entroping.evidence-map.v1",
    project: policy.document.project,
    environment,
    generated_at: new Date().toISOString(),
    spec: spec?.files[0],
    base_ref: outlook.baseRef,
    summary: {
      operations: operations.length,
      pass: count("pass"),
      fail: count("fail"),
      not_exercised: count("not_exercised"),
      blocked: count("blocked"),
      stale: stale.length,
    },
    properties: properties.filter(({ id }) => used.has(id)),
    operations,
    notes: [...survey.notes, ...notesOn(survey, stale)].map((note) => {
      const { message, file, line, hint } = redactProblem(redactor, note);
      return { message, file, line, hint };
    }),
    next: nextStep(grid, means, outlook),
  };
}

function rankOf({ stale, result }: Proof): number {
  return (stale ? 3 : 0) + ["fail", "pass", "unjudged"].indexOf(result);
}

/** An id that is mistyped would silently cost its cell. */
function checkDependencies({ slots, survey: { policy, spec } }: Grid): void {
  const ids = new Set([...slots.keys()].map(({ id }) => id));
  const problems = dependenciesOf(policy).flatMap(({ operations, field }) =>
    operations.flatMap((id, at) =>
      !spec || ids.has(id) ? [] : policy.problemAt(
        [...field, "operations", at],
        `there is no operation "${id}"`,
        didYouMean(id, ids) ?? "Give an operationId from the spec.",
      )
    )
  );
  for (const [name, [, twin]] of Map.groupBy(dependenciesOf(policy), ({ name }) => name)) {
    if (twin) problems.push(policy.problemAt(twin.field, `another dependency is named "${name}" too`, "Rename one."));
  }
  if (problems.length > 0) throw new ProblemError(problems);
}

function notesOn({ ledger, environment, secretOptions }: Survey, stale: string[]): Problem[] {
  const notes: Problem[] = [...Map.groupBy(stale, (cause) => cause)].map(([cause, { length }]) => ({
    message: `the evidence for ${counted(length, "cell")} is out of date, and does not count: ${cause}`,
    hint: cause.includes("variables have") ? "If the run had --variable options, give the same here." : undefined,
  }));
  if (ledger.sightings.length === 0) {
    const hint = "For the runs in another, give --env.";
    notes.push({ message: `no run has left evidence in the environment ${environment}`, hint });
  }
  if (secretOptions.length > 0) {
    const hint = "Add them again, or set them as HURL_VARIABLE_name.";
    notes.push({ message: `the commands here leave out secret variables: ${someOf(secretOptions, 5)}`, hint });
  }
  return notes;
}
