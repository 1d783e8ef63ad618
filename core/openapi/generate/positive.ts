// The test that an operation works: arrange, call, check, read back.
import { flatten } from "../flatten.ts";
import type { Operation } from "../spec.ts";
import { expectEcho, expectMade, expectSuccess, refusalAsserts } from "./asserts.ts";
import type { Call, CallOptions } from "./call.ts";
import { answerOf, endingOf, endsSession, onlyReads, requestOf, says, undonePath } from "./intent.ts";
import { fieldsIn } from "./keys.ts";
import { quoted } from "../../hurl/write.ts";
import { makesSomethingNew } from "./safety.ts";
import type { Scenario, Thing } from "./scenario.ts";
import { sentIn } from "./step.ts";
import { Dynamic, isFields, Obstacle, unlessHindered } from "./value.ts";
import { spoken, wordsOf } from "../../names/words.ts";

/** Adds what the operation needs, then the operation itself, with nothing asserted yet. */
export function arrangeAndCall(scenario: Scenario, operation: Operation): Call {
  const { access, resources } = scenario.api;
  const comment = purposeOf(operation);
  const options: CallOptions = { undoing: precede(scenario, operation) };
  const usesSession = () => access.schemesFor(operation).some((scheme) => access.isLoggedInto(scheme));
  if (access.register && operation === access.login?.operation && operation !== access.register) {
    scenario.logIn(scenario.make(access.register));
    const step = scenario.steps.at(-1) as Call["step"];
    return { step: Object.assign(step, { comment }), parents: [] };
  }
  const isPersonal = endsSession(operation) ||
    (!onlyReads(operation) && resources.isAboutTheCaller(operation) && !makesSomethingNew(resources, operation));
  if (isPersonal && access.register && !options.undoing && usesSession()) {
    options.account = scenario.make(access.register);
  } else if (endsSession(operation) && access.login && usesSession()) options.session = scenario.logIn();
  const call = scenario.call(operation, comment, options);
  for (const { isOwn, steps: [step], noun } of scenario.things) if (isOwn && step !== call.step) expectMade(step, noun);
  if (options.undoing && operation.method === "DELETE") options.undoing.isGone = true;
  return call;
}

export function testSuccess(scenario: Scenario, operation: Operation): void {
  const listed = operation.method === "GET" ? fillList(scenario, operation) : undefined;
  const { step, subject, made, parents } = arrangeAndCall(scenario, operation);
  const target = subject ?? parents.at(-1);
  const renames = says(operation, /\brename\b/);
  if (renames || operation.method === "DELETE") {
    // The clean-up counts on this call, so no assert may stop the test between making the target and here.
    const from = target ? scenario.steps.indexOf(target.steps[0]) : 0;
    for (const earlier of scenario.steps.slice(from)) earlier.asserts = [];
  }
  expectSuccess(step, Boolean(made), Boolean(listed));
  if (endsSession(operation)) {
    return void (subject && subject.maker !== scenario.api.access.login?.operation && (subject.token = undefined));
  }
  if (listed && parents.some(({ isOwn }) => isOwn) && step.hasJson) {
    const names = fieldsIn(answerOf(operation), listed.noun).map(({ path }) =>
      sentIn(listed.steps[0], String(path.at(-1)))
    );
    const name = names.find((value) =>
      value instanceof Dynamic && /^[a-z]+$/.test(String(value.sample)) && value.parts.length > 1
    );
    if (name instanceof Dynamic) step.asserts.push(`body contains ${quoted(name.parts)}`);
  }
  if (target && renames && isFields(step.body?.value)) {
    target.renamedTo = Object.entries(step.body.value).find(([name]) => /name/i.test(name))?.[1];
  }
  if (operation.method === "DELETE") return subject && checkGone(scenario, subject, operation);
  if (onlyReads(operation)) return void (subject?.isOwn && expectEcho(step, subject.steps[0], subject.noun));
  const written = made ?? subject;
  if (!written) return;
  expectEcho(step, step, written.noun);
  if (step.statuses.includes("202")) return;
  const reading = scenario.callOn(written, "GET", `Read the ${spoken(written.noun)} back.`);
  if (!reading) return;
  expectSuccess(reading, false);
  expectEcho(reading, step, written.noun);
}

/** What must have happened for the operation to have anything to act on. Returns what it will take back, if anything. */
function precede(scenario: Scenario, operation: Operation): Thing | undefined {
  const { resources } = scenario.api;
  const slots = resources.slotsOf(operation);
  if (slots.at(-1)?.isLast || endsSession(operation)) return undefined;
  const first = (earlier: Operation) => {
    const { step, made, parents } = scenario.call(earlier, purposeOf(earlier));
    return made ??
      { maker: earlier, noun: resources.nounOf(earlier), steps: [step] as Thing["steps"], parents, isOwn: true };
  };
  const undone = undonePath(operation);
  const opposite = undone && !onlyReads(operation) ? resources.at(undone, "POST", "PUT") : undefined;
  if (opposite) return void first(opposite);
  if (operation.method === "DELETE") {
    const setter = resources.at(operation.path, "POST", "PUT") ??
      resources.at(operation.path.replace(/\/delete$/, "/start"), "POST");
    return setter && (slots.length > 0 || operation.body) ? first(setter) : undefined;
  }
  if (operation.method !== "GET" || answerOf(operation)?.items) return undefined;
  // What can be deleted may not be there yet.
  const setter = slots.length > 0 && resources.at(operation.path, "DELETE")
    ? resources.at(operation.path, "PUT", "POST")
    : undefined;
  const creator = /^(?:latest|last|first|current)$/.test(endingOf(operation))
    ? resources.at(operation.path.replace(/\/\w+$/, ""), "POST")
    : undefined;
  const earlier = setter ?? creator;
  if (earlier && !resources.addsToCollection(earlier) === Boolean(setter)) first(earlier);
}

/** Puts an item into the list that the operation reads, so that there is one to check. */
function fillList(scenario: Scenario, operation: Operation): Thing | undefined {
  const { resources } = scenario.api;
  const answer = answerOf(operation);
  const isList = answer?.items || answer?.properties.values().some((schema) => flatten(schema).items);
  const creator = isList && !resources.slotsOf(operation).at(-1)?.isLast ? resources.creatorFor(operation) : undefined;
  // With a filter the item may not show; a creator that requires nothing has not said what it needs.
  const isFiltered = operation.parameters.some((it) => it.in === "query" && it.required);
  if (
    !creator || isFiltered || (creator.body && !requestOf(creator)?.required.length && creator.path === operation.path)
  ) return undefined;
  return unlessHindered(() =>
    scenario.atomically(() => {
      const thing = scenario.make(creator);
      const canGo = thing.parents.some(({ isOwn }) => isOwn) ||
        resources.itemsOf(creator).some(({ slot }) => slot.operation.method === "DELETE");
      if (canGo) return thing;
      throw new Obstacle("it could not be deleted");
    })
  );
}

function checkGone(scenario: Scenario, thing: Thing, deleter: Operation): void {
  const reader = scenario.api.resources.at(deleter.path, "GET");
  // An object with a state may live on as cancelled or archived, and a 202 promises nothing yet.
  const mayRemain = says(deleter, /\b(?:cancel|archive|deactivate|disable|revoke|close|expire|soft)/) ||
    deleter.responses.some(({ status }) => status === "202") ||
    fieldsIn(reader && answerOf(reader), thing.noun).some(({ path }) =>
      /^(?:status|state|(?:is_?)?deleted.*)$/i.test(String(path.at(-1)))
    );
  const isAccount = thing.maker === scenario.api.access.register;
  const deletion = scenario.steps.at(-1) as Call["step"];
  if (reader?.responses.some(({ status }) => status === "404") && !mayRemain && !isAccount) {
    const reading = scenario.callOn(thing, "GET", `The ${spoken(thing.noun)} is gone.`);
    // Some servers will not say whether what one may not see exists.
    if (reading) {
      reading.statuses = reader.responses.map(({ status }) => status).filter((it) => /^4(?:03|04|10)$/.test(it));
      reading.asserts = refusalAsserts(reader, reading.statuses);
    }
  }
  // `DELETE /me/avatar` is about the account without being its end.
  const { resources } = scenario.api;
  thing.isGone = !isAccount || deletion.operation === resources.accountDeleter() ||
    resources.slotsOf(deleter).length > 0;
}

function purposeOf({ summary, id }: Operation): string {
  return (summary?.trim() || wordsOf(id).join(" ")).replace(/^./, (first) => first.toUpperCase()).replace(
    /[^.?!]$/,
    "$&.",
  );
}
