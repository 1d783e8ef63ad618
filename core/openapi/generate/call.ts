// One request: where each of its inputs comes from, and whose objects it touches.
import { jsonPathOf, quote } from "../../hurl/write.ts";
import { flatten, typeOf } from "../flatten.ts";
import type { Operation, Parameter } from "../spec.ts";
import { answerOf, endsSession, onlyReads, requestMediaOf, says, successOf, unreachableState } from "./intent.ts";
import { fieldsIn, VERSION_FIELD } from "./keys.ts";
import { obtainReferent } from "./references.ts";
import type { Recipe } from "./resources.ts";
import { demandFreshKey, leavesOthersAlone, makesSomethingNew } from "./safety.ts";
import { BODY, Sampler } from "./sampler.ts";
import type { Scenario, Thing } from "./scenario.ts";
import type { Slot } from "./slots.ts";
import { sentIn, type Step } from "./step.ts";
import { isUnguessable, scrubbed } from "./texts.ts";
import { type Dynamic, Obstacle, sampleOf, unsupported, Upload, UPLOAD_SAMPLE, type Value } from "./value.ts";
import { plain, referentOf, snakeCase, spoken } from "../../names/words.ts";

export interface CallOptions {
  /** Fields that must be sent, because a later request names the object by them. */
  keys?: string[];
  /** The object for the path's last slot. */
  on?: { thing: Thing; recipe: Recipe };
  /** What this request takes back. It names it by sending the same values. */
  undoing?: Thing;
  /** The test's own account, to act as and on. */
  account?: Thing;
  /** A session of the test's own, for the user of the variables. */
  session?: Dynamic;
  known?(name: string): Value | undefined;
}

export interface Call {
  step: Step;
  /** The objects that its path names, outermost first. */
  parents: Thing[];
  /** The one that it reads, changes or deletes. */
  subject?: Thing;
  made?: Thing;
}

/** Sent by other means than as a parameter. */
const OWN_HEADERS = /^(?:accept|content-type|content-length)$/i;

export function buildCall(scenario: Scenario, operation: Operation, comment: string, options: CallOptions): Call {
  return new CallBuilder(scenario, operation, comment, options).build();
}

class CallBuilder {
  readonly #step: Step;
  readonly #parents: Thing[] = [];
  readonly #noun: string;
  readonly #makes: boolean;
  #subject?: Thing;
  /** Whatever the request changes belongs to the test. */
  #isOwn = false;

  constructor(private scenario: Scenario, private operation: Operation, comment: string, private options: CallOptions) {
    const { resources } = scenario.api;
    this.#step = {
      operation,
      comment,
      parameters: new Map(),
      headers: scenario.api.overrides.headers,
      credentials: [],
      captures: new Map(),
      statuses: ["2XX"],
      asserts: [],
    };
    this.#noun = resources.nounOf(operation);
    this.#makes = !options.account && (resources.addsToCollection(operation) || resources.fillsItsSlot(operation) ||
      operation === scenario.api.access.register);
  }

  build(): Call {
    const { operation, scenario, options: { account, undoing } } = this;
    const { resources, access } = scenario.api;
    const step = this.#step;
    const unreachable = unreachableState(operation);
    if (unreachable) throw new Obstacle(unreachable);
    for (const slot of resources.slotsOf(operation)) this.#fill(slot);
    if (account) [this.#subject, this.#isOwn] = [this.#subject ?? account, true];
    const sampler = this.#sampler();
    const media = requestMediaOf(operation);
    // Asked first where it can be, so that a request that must not be sent is never said to lack only a value.
    if (!media || !/^(?:PUT|PATCH|DELETE)$/.test(operation.method)) this.#demandSafety(true);
    for (const parameter of operation.parameters) {
      if (!step.parameters.has(parameter) && this.#sends(parameter)) {
        step.parameters.set(parameter, this.#valueOf(parameter, sampler));
      }
    }
    if (media && (operation.body?.required || !onlyReads(operation))) {
      step.body = { media, value: this.#body(media, sampler) };
    }
    this.#demandSafety(false);
    if (!this.#isOwn && makesSomethingNew(resources, operation) && operation !== access.register) {
      demandFreshKey(scenario, step);
    }

    const actor = account ??
      [...this.#parents, this.#subject].find((it) => it?.maker === access.register && it && !onlyReads(operation));
    const needsSession = actor && access.schemesFor(operation).some((scheme) => access.isLoggedInto(scheme));
    step.credentials = access.credentialsFor(
      operation,
      needsSession ? actor.token ?? scenario.logIn(actor) : this.options.session,
    );
    if (!onlyReads(operation) && !undoing) this.#subject?.steps.push(step);
    const made: Thing | undefined = this.#makes
      ? {
        maker: operation,
        noun: this.#noun,
        steps: [step],
        parents: this.#parents,
        isOwn: true,
        isEnclosed: this.#isOwn,
      }
      : undefined;
    return { step, parents: this.#parents, subject: this.#subject, made };
  }

  /** With `mayYetName`, a parameter still to be filled can turn out to name an object of the test's own. */
  #demandSafety(mayYetName: boolean): void {
    const { operation } = this;
    if (this.#isOwn || onlyReads(operation) || this.scenario.api.access.login?.operation === operation) return;
    if (endsSession(operation)) {
      if (this.options.session) return;
      throw new Obstacle("it would end a session that other tests use");
    }
    const { resources, access } = this.scenario.api;
    if (leavesOthersAlone(resources, operation) || operation === access.register) return;
    if (mayYetName && operation.parameters.some((it) => it.in === "query" && it.required)) return;
    throw new Obstacle("it would change something that the test did not create");
  }

  #fill(slot: Slot): void {
    const { operation, scenario, options: { on, undoing } } = this;
    const { resources, overrides } = scenario.api;
    const isFinal = slot === resources.slotsOf(operation).at(-1);
    const set = (keys: Value[]) =>
      slot.parameters.forEach((parameter, at) => this.#step.parameters.set(parameter, keys[at] as Value));
    const take = ({ thing, keys }: { thing: Thing; keys: Value[] }) => {
      set(keys);
      this.#parents.push(...[...thing.parents, thing].filter((it) => !this.#parents.includes(it)));
      this.#isOwn = thing.isOwn;
      if (slot.isLast && !this.#makes) this.#subject = thing;
    };
    if (on && isFinal) return take({ thing: on.thing, keys: scenario.keysOf(on.thing, on.recipe) });

    const key = slot.parameters.at(-1) as Parameter;
    const nameOf = ({ name }: Parameter) => referentOf(name).noun ? name : `${slot.noun}_${snakeCase(name)}`;
    const lacking = new Obstacle(`no operation makes the ${spoken(slot.noun)} that {${key.name}} names`, nameOf(key));
    if (isFinal && slot.isLast && this.#makes) {
      const related = resources.recipesByName(slot);
      if (related.length > 0) return take(scenario.obtain(related, lacking));
      const sampler = this.#sampler(slot.parameters.map(({ name }) => name), true);
      const keys = slot.parameters.map(({ schema, name }) => sampler.sample(schema, name));
      // Only a name that nobody else can have used makes the object the test's own.
      this.#isOwn ||= isUnguessable(keys.at(-1));
      return void set(keys);
    }
    const recipes = resources.recipesWithin(slot);
    const existing = scenario.existing(recipes, (on?.thing ?? undoing)?.parents);
    if (existing) return take(existing);
    const given = slot.parameters.map((parameter) => overrides.valueFor(operation, nameOf(parameter), parameter.name));
    const mustOwn = isFinal && !onlyReads(operation) && !makesSomethingNew(resources, operation);
    if (!mustOwn && given.every((value) => value !== undefined)) {
      this.#isOwn = false;
      return void set(given);
    }
    try {
      take(scenario.obtain(recipes, lacking));
    } catch (error) {
      // A value of the user's would name an object that must not be changed.
      throw error === lacking && mustOwn
        ? new Obstacle(`${lacking.reason}, and a test changes only what it made`)
        : error;
    }
  }

  #sends(parameter: Parameter): boolean {
    const { name, required, in: place } = parameter;
    const { access, overrides } = this.scenario.api;
    if (place === "header" && OWN_HEADERS.test(name)) return false;
    const isCredential = access.schemesFor(this.operation).some(({ kind, carrier }) =>
      (carrier || "authorization").toLowerCase() === name.toLowerCase() && (kind === place || !carrier)
    );
    return !isCredential && (required || overrides.valueFor(this.operation, name) !== undefined);
  }

  #valueOf({ name, schema, in: place }: Parameter, sampler: Sampler): Value {
    const tagged = this.#subject?.steps.findLast(({ operation }) => successOf(operation)?.headers.includes("etag"));
    if (place === "header" && /^if-match$/i.test(name)) {
      return tagged ? this.scenario.capture(tagged, "etag", 'header "ETag"') : "*";
    }
    return sampler.sample(schema, name);
  }

  #body({ type, schema, examples }: NonNullable<Step["body"]>["media"], sampler: Sampler): Value {
    const flat = schema && flatten(schema);
    const isStructured = /[/+]json$|urlencoded|^multipart\/|^\*\/\*$/.test(type) && flat?.format !== "binary";
    if (!isStructured) {
      const example = [...examples, ...flat?.examples ?? []].find((it) => typeof it === "string");
      const given = this.scenario.api.overrides.valueFor(this.operation, "body");
      if (given ?? example) return given ?? scrubbed(example as string);
      if (/xml/.test(type) || (flat && typeOf(flat) === "object")) {
        throw unsupported(`its body is ${type}, with no example`, `${this.operation.id}.body`);
      }
      return type.startsWith("text/") && !/csv/.test(type) ? "Sample text" : new Upload(type);
    }
    if (/json-patch/.test(type) && examples.length === 0) {
      throw unsupported("its body is a JSON Patch, with no example", `${this.operation.id}.body`);
    }
    const whole = this.scenario.api.overrides.valueFor(this.operation, `${this.operation.id}.body`);
    if (whole !== undefined) return whole;
    if (!schema) return sampler.copy(examples[0] ?? {}, BODY);
    const { validator } = this.scenario.api;
    let violation;
    // An example that does not fit its own schema is passed over.
    for (const shown of examples.length > 0 ? [examples.slice(0, 1), []] : [[]]) {
      const value = sampler.sample(schema, BODY, shown);
      [violation] = validator.violations(schema, sampleOf(value));
      if (!violation) return value;
    }
    throw unsupported(
      `no body was found that fits ${violation?.place}: ${violation?.pointer || "it"} ${violation?.message}`,
      violation?.pointer.split("/").at(-1) || `${this.operation.id}.body`,
    );
  }

  #sampler(ownKeys: string[] = [], ignoresOverrides = false): Sampler {
    const { operation, scenario, options } = this;
    const { resources, overrides, validator } = scenario.api;
    const isUpdate = !this.#makes && /^(?:PUT|PATCH)$/.test(operation.method);
    const maker = this.#makes
      ? operation
      : (this.#subject ?? this.#parents.at(-1))?.maker ?? resources.at(operation.path, "POST");
    const items = maker && (this.#makes || isUpdate) ? resources.itemsOf(maker) : [];
    const named = items.filter(({ slot }, at) => at === 0 || slot.operation.method === "DELETE")
      .flatMap(({ recipe }) => recipe.keys.at(-1)?.sent ?? []);
    // `PUT /pet` names its object in the body.
    if (isUpdate && maker && resources.slotsOf(operation).length === 0) named.push("id");
    const keys = [...ownKeys, ...options.keys ?? [], ...says(operation, /\brename\b/) ? [] : named];
    return new Sampler({
      validator,
      noun: this.#noun,
      stem: this.#step.stem ??= scenario.stemFor(this.#noun),
      isUpdate,
      keys,
      extension: JSON.stringify(this.#subject?.steps[0].body?.value ?? "").includes(UPLOAD_SAMPLE) ? ".txt" : "",
      isResource: (noun) => resources.knows(noun),
      given: (name) => {
        const undone = options.undoing && sentIn(options.undoing.steps[0], name);
        // A value that others may share is a filter, not a name.
        if (undone !== undefined && scenario.isOurs(undone)) this.#isOwn = true;
        return options.known?.(name) ?? undone ?? (ignoresOverrides ? undefined : overrides.valueFor(operation, name));
      },
      reference: (name, schema, example) => {
        if (ownKeys.includes(name)) return undefined;
        const kept = isUpdate || this.#makes ? this.#keptKey(name, keys) : undefined;
        // `POST /members` with a `username` adds a user who must exist.
        const isNew = this.#makes && keys.includes(name) && !items.some(({ slot }) => namesAPerson(slot));
        const known = kept ?? this.#handedOut(name);
        if (known !== undefined || isNew) return known;
        const found = obtainReferent(scenario, operation, this.#makes, {
          name,
          schema,
          example,
          isKey: keys.includes(name),
        });
        if (found?.isAboutItself && !this.#makes && !this.#subject) {
          [this.#subject, this.#isOwn] = [found.thing, found.thing.isOwn];
        }
        return found?.key;
      },
    });
  }

  /** An update sends the object's key as it is, or it would rename the object. */
  #keptKey(name: string, keys: string[]): Value | undefined {
    const slot = this.scenario.api.resources.slotsOf(this.operation).at(-1);
    const key = slot?.isLast && !says(this.operation, /\brename\b/) ? slot.parameters.at(-1) : undefined;
    if (key && [plain(key.name), referentOf(key.name).by].includes(plain(name))) return this.#step.parameters.get(key);
    return this.#subject && keys.includes(name) ? sentIn(this.#subject.steps[0], name) : undefined;
  }

  /** A version that the subject's latest answer gave out, or the password that it was made with. */
  #handedOut(name: string): Value | undefined {
    const subject = this.#subject;
    if (subject && /^(?:old|current)password$/.test(plain(name))) return sentIn(subject.steps[0], "password");
    if (!subject || !VERSION_FIELD.test(plain(name))) return undefined;
    for (const step of subject.steps.toReversed()) {
      const found = fieldsIn(answerOf(step.operation), subject.noun).find(({ path }) => path.at(-1) === name);
      const path = found && this.scenario.steps.includes(step) && jsonPathOf(found.path);
      if (path) return this.scenario.capture(step, `${subject.noun}_${name}`, `jsonpath ${quote(path)}`);
    }
  }
}

function namesAPerson({ parameters, noun }: Slot): boolean {
  return noun !== "user" && referentOf(parameters.at(-1)?.name ?? "").noun === "user";
}
