// Whether a request that is not about an object of the test's own may be sent. What is not shown to be safe is not.
import { flatten } from "../flatten.ts";
import type { Operation } from "../spec.ts";
import { answerOf, endsInAChange, endsInAPlural, onlyComputes, requestOf, says, successOf } from "./intent.ts";
import { fieldsIn } from "./keys.ts";
import type { Resources } from "./resources.ts";
import type { Scenario } from "./scenario.ts";
import { sentIn, type Step } from "./step.ts";
import { Obstacle } from "./value.ts";
import { isIdWord, referentOf, spoken } from "../../names/words.ts";

/** Some frameworks say "create" or 201 of every POST, so the spec's structure must show a new object too. */
export function makesSomethingNew(resources: Resources, operation: Operation): boolean {
  if (!resources.addsToCollection(operation) || endsInAChange(operation) || isStored(resources, operation)) {
    return false;
  }
  return resources.hasItems(operation) || Boolean(
    operation.body && endsInAPlural(operation) &&
      (answersANewKey(resources, operation) || resources.at(operation.path, "DELETE")?.body),
  );
}

export function leavesOthersAlone(resources: Resources, operation: Operation): boolean {
  return makesSomethingNew(resources, operation) ||
    onlyComputes(operation, Boolean(resources.at(operation.path, "GET")));
}

/** Under a key that another object may have, a request could replace that object, and the clean-up delete it. */
export function demandFreshKey(scenario: Scenario, step: Step): void {
  const { resources } = scenario.api;
  const { operation } = step;
  const key = resources.itemsOf(operation)[0]?.recipe.keys.at(-1);
  const isKeyedByBody = says(operation, /\b(?:upsert|or (?:update|replace))\b/) ||
    !(resources.hasItems(operation) || answersANewKey(resources, operation));
  const chosen = sentIn(step, String(key?.sent ?? key?.answered?.at(-1))) ??
    (isKeyedByBody ? step.body?.value : undefined);
  if (chosen !== undefined && !scenario.isOurs(chosen)) {
    throw new Obstacle(`its key cannot be random, so the ${spoken(resources.nounOf(operation))} may exist already`);
  }
}

function answersANewKey(resources: Resources, operation: Operation): boolean {
  const noun = resources.nounOf(operation);
  const sent = fieldsIn(requestOf(operation), noun).filter(({ flat }) => !flat.readOnly);
  // An id that was sent names what exists.
  const isNew = (name: string) =>
    isIdWord(referentOf(name).by) &&
    (!referentOf(name).noun || !sent.some(({ path }) => path.at(-1) === name));
  return successOf(operation)?.headers.includes("location") ||
    fieldsIn(answerOf(operation), noun).some(({ path }) => isNew(String(path.at(-1))));
}

/** A GET at the same path answers the very fields that are sent, and no list of them: there is only one such object. */
function isStored(resources: Resources, operation: Operation): boolean {
  const reader = resources.at(operation.path, "GET");
  const shown = reader && answerOf(reader);
  const sent = [...requestOf(operation)?.properties ?? []];
  return sent.length > 0 && sent.every(([name, schema]) => {
    const twin = shown?.properties.get(name);
    return twin && !flatten(twin).items === !flatten(schema).items;
  });
}
