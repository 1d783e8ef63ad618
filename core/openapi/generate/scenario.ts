// The requests of one test, and the objects that they make.
import { jsonPathOf, quote } from "../../hurl/write.ts";
import { type Operation, routeOf } from "../spec.ts";
import type { SchemaValidator } from "../validate.ts";
import { type Access, isLoginField } from "./access.ts";
import { buildCall, type Call, type CallOptions } from "./call.ts";
import { onlyReads, requestOf } from "./intent.ts";
import { fieldsIn, type Key } from "./keys.ts";
import type { Overrides } from "./overrides.ts";
import type { Recipe, Resources } from "./resources.ts";
import { sentIn, type Step } from "./step.ts";
import { isUnguessable } from "./texts.ts";
import { Dynamic, firstPossible, Obstacle, unlessHindered, type Value, variable } from "./value.ts";
import { plain, snakeCase, spoken } from "../../names/words.ts";

/** What every test of one spec shares. */
export interface Api {
  resources: Resources;
  access: Access;
  overrides: Overrides;
  validator: SchemaValidator;
}

/** An object on the server. */
export interface Thing {
  maker: Operation;
  noun: string;
  /** The request that made it, then those that changed it. */
  steps: [Step, ...Step[]];
  parents: Thing[];
  /** False for one that was picked from a list. */
  isOwn: boolean;
  /** It was made inside another object of the test's own. */
  isEnclosed?: boolean;
  isGone?: boolean;
  /** For an account: the token of its session. */
  token?: Dynamic;
  /** After a rename, its new key. */
  renamedTo?: Value;
}

export interface Cleanup {
  steps: Step[];
  /** Each of them names a capture or a random name, so it can do no harm after a request that failed. */
  isAlwaysSafe?: boolean;
  /** What the spec gives no way to delete. */
  leftovers: string[];
}

export class Scenario {
  readonly steps: Step[] = [];
  readonly things: Thing[] = [];
  readonly #making: Operation[] = [];
  #mayMake = true;

  /** With a `prefix`, other files use what it learns: every key is captured, under a name that starts so. */
  constructor(readonly api: Api, private prefix = "") {}

  /** Adds the request, after whatever it needs. Leaves nothing behind when it meets an obstacle. */
  call(operation: Operation, comment: string, options: CallOptions = {}): Call {
    if (this.api.overrides.skipped.has(operation)) {
      throw new Obstacle(`it needs ${routeOf(operation)}, which is skipped`);
    }
    if (this.#making.includes(operation)) {
      throw new Obstacle(`${routeOf(operation)} needs an object that only it can make`);
    }
    return this.atomically(() => {
      this.#making.push(operation);
      try {
        const call = buildCall(this, operation, comment, options);
        this.steps.push(call.step);
        if (call.made) this.things.push(call.made);
        return call;
      } finally {
        this.#making.pop();
      }
    });
  }

  atomically<Result>(act: () => Result): Result {
    const [steps, things] = [this.steps.length, this.things.length];
    try {
      return act();
    } catch (error) {
      this.#rewind(steps, things);
      throw error;
    }
  }

  /** Takes the last request out, with all that it made or deleted, for one that will be refused to take its place. */
  retract(): void {
    const last = this.steps.at(-1);
    this.#rewind(this.steps.length - 1, this.things.filter(({ steps }) => steps[0] !== last).length);
    for (const thing of this.things) thing.isGone = false;
  }

  /** An object that the test has already, one of `preferred` if possible. */
  existing(recipes: Recipe[], preferred: Thing[] = []): { thing: Thing; keys: Value[] } | undefined {
    for (const among of [preferred, this.things]) {
      for (const recipe of recipes) {
        const thing = among.find(({ maker }) => maker === recipe.maker);
        const keys = thing && unlessHindered(() => this.keysOf(thing, recipe));
        if (thing && keys) return { thing, keys };
      }
    }
  }

  /** `lacking` is thrown when there is no recipe. */
  obtain(recipes: Recipe[], lacking: Obstacle): { thing: Thing; keys: Value[] } {
    return this.existing(recipes) ?? firstPossible(this.#mayMake ? recipes : [], (recipe) =>
      this.atomically(() => {
        const thing = this.make(recipe.maker, recipe.keys.flatMap(({ sent }) => sent ?? []));
        return { thing, keys: this.keysOf(thing, recipe) };
      }), () => lacking);
  }

  make(maker: Operation, keys: string[] = []): Thing {
    const noun = this.api.resources.nounOf(maker);
    const named = `${/^[aeio]/.test(noun) ? "an" : "a"} ${spoken(noun)}`;
    const comment = onlyReads(maker)
      ? `Pick ${named}.`
      : `${maker.method === "PUT" ? "Put" : "Create"} ${named}${maker.method === "PUT" ? " in place" : ""}.`;
    const { step, made, parents } = this.call(maker, comment, { keys });
    if (made) return made;
    const picked: Thing = { maker, noun, steps: [step], parents, isOwn: false };
    this.things.push(picked);
    return picked;
  }

  keysOf(thing: Thing, { keys }: Recipe): Value[] {
    return keys.map((key, at) =>
      at === keys.length - 1 ? thing.renamedTo ?? this.#valueOf(thing, key, true) : this.#valueOf(thing, key, false)
    );
  }

  /** A variable that holds what the query finds in the step's response. */
  capture(step: Step, wantedName: string, query: string, sample: unknown = "text"): Dynamic {
    const base = this.prefix + (snakeCase(wantedName).replace(/[^\w]/g, "") || "value");
    let name = step.captures.get(query) ?? base;
    for (let count = 2; !step.captures.has(query) && this.#defines(variable(name)); count++) name = `${base}_${count}`;
    step.captures.set(query, name);
    return variable(name, sample);
  }

  /** Logs in, as the account that the test has registered or else as the user of the variables. */
  logIn(account?: Thing): Dynamic {
    const { operation, scheme, token } = this.api.access.login as NonNullable<Access["login"]>;
    const known = (name: string) => {
      // In `{ user: { email } }`, the user is only a wrapper.
      const isWrapper = fieldsIn(requestOf(operation), "user").some(({ path }) => path.at(-2) === name);
      if (!isLoginField(name) || isWrapper) return undefined;
      if (!account) return variable(/^pass/i.test(name) ? "password" : /email/i.test(name) ? "email" : "username");
      const aliases = /^pass/i.test(name) ? ["password"] : [name, "username", "email", "login", "name"];
      return [name, ...aliases].map((alias) => sentIn(account.steps[0], alias)).find((value) => value !== undefined);
    };
    const step = account?.maker === operation ? account.steps[0] : this.call(operation, "Log in.", { known }).step;
    const path = token && jsonPathOf(token);
    const session = this.capture(
      step,
      "token",
      `${path ? `jsonpath ${quote(path)}` : `cookie ${quote(scheme.carrier)}`} redact`,
    );
    if (account) account.token = session;
    return session;
  }

  /** Calls an operation on one object, making nothing further. Nothing when the spec has none that can be called. */
  callOn(thing: Thing, method: string, comment: string): Step | undefined {
    const mayMake = this.#mayMake;
    this.#mayMake = false;
    try {
      const items = this.api.resources.itemsOf(thing.maker).filter(({ slot }) => slot.operation.method === method);
      for (const { slot: { operation }, recipe } of items) {
        const call = unlessHindered(() => this.call(operation, comment, { on: { thing, recipe } }));
        if (call) return call.step;
      }
      // `DELETE /emails` with the body of `POST /emails`, or `DELETE /me` as the account.
      const undo = method === "DELETE" ? this.api.resources.at(thing.maker.path, method) : undefined;
      const leaving = method === "DELETE" && thing.maker === this.api.access.register
        ? this.api.resources.accountDeleter()
        : undefined;
      if (leaving) return unlessHindered(() => this.call(leaving, comment, { account: thing }).step);
      return undo?.body && unlessHindered(() => this.call(undo, comment, { undoing: thing }).step);
    } finally {
      this.#mayMake = mayMake;
    }
  }

  /** Deletes what is left, the newest first. */
  cleanUp(): Cleanup {
    const first = this.steps.length;
    const stays = (thing: Thing) => thing.isOwn && !thing.isGone && thing.parents.every((parent) => !parent.isGone);
    for (const thing of this.things.toReversed()) {
      if (stays(thing)) thing.isGone = Boolean(this.callOn(thing, "DELETE", `Delete the ${spoken(thing.noun)}.`));
    }
    const steps = this.steps.splice(first);
    const isAlwaysSafe = steps.every(({ parameters, body, credentials }) =>
      [...parameters.values(), body?.value ?? null, credentials.flatMap(([, values]) => values)].some((it) =>
        this.isOurs(it)
      )
    );
    return { steps, isAlwaysSafe, leftovers: this.things.filter(stays).map(({ noun }) => noun) };
  }

  /** Whether it holds something that only this test can know: a random name, or what it was told of its own object. */
  isOurs(value: Value): boolean {
    if (!(value instanceof Dynamic)) {
      return typeof value === "object" && Object.values(value ?? {}).some((inner) => this.isOurs(inner));
    }
    const writes = this.steps.filter(({ operation }) => !onlyReads(operation));
    return isUnguessable(value) || value.parts.some((part) => this.#defines(new Dynamic([part], ""), writes));
  }

  /** Letters for the names of the next object of this kind, which no other in the test has. */
  stemFor(noun: string): string {
    const stem = plain(noun.split("_").at(-1) ?? "").replace(/[^a-z]/g, "").slice(0, 12) || "item";
    const earlier =
      this.steps.filter((step) => step.stem?.startsWith(stem) && step.stem.length <= stem.length + 1).length;
    return stem + (earlier > 0 ? String.fromCharCode(97 + earlier % 26) : "");
  }

  #rewind(steps: number, things: number): void {
    [this.steps.length, this.things.length] = [steps, things];
    for (const thing of this.things) if (!this.#defines(thing.token)) thing.token = undefined;
  }

  #defines(value: Dynamic | undefined, steps = this.steps): boolean {
    const name = Object(value?.parts.at(-1)).variable;
    return steps.some(({ captures }) => captures.values().some((other) => other === name));
  }

  #valueOf({ steps: [step], noun, isOwn, isEnclosed }: Thing, key: Key, isLast: boolean): Value {
    const { parameter, sent, answered, header, isNumber, isPath } = key;
    const inPath = [...step.parameters].find(([{ name, in: place }]) => place === "path" && name === parameter)?.[1];
    const chosen = sent === undefined ? undefined : sentIn(step, sent);
    // A key that was not random may be another object's too, and the first of a list may be any.
    if (isLast && isOwn && !isEnclosed && (chosen === undefined ? answered?.includes(0) : !this.isOurs(chosen))) {
      throw new Obstacle(`what ${routeOf(step.operation)} makes cannot be told from what was there before`);
    }
    const known = inPath ?? (this.prefix ? undefined : chosen);
    if (known !== undefined) return known;
    const path = answered && jsonPathOf(answered);
    const words =
      answered?.filter((it) => typeof it === "string").slice(-2).flatMap((it) => snakeCase(it).split("_")) ?? ["id"];
    const name = [...new Set([...noun.split("_"), ...words.length > 0 ? words : ["id"]])].join("_");
    if (path) {
      return this.capture(
        step,
        name,
        `jsonpath ${quote(path)}${isPath ? ' regex "([^/]+)$"' : ""}${isOwn ? "" : " toString urlEncode"}`,
        isNumber ? 1 : "text",
      );
    }
    if (header) {
      return this.capture(
        step,
        name,
        `header ${quote(header)}${/^location$/i.test(header) ? ' regex "([^/?]+)/?(?:[?].*)?$"' : ""}`,
      );
    }
    throw new Obstacle(`${routeOf(step.operation)} does not tell the ${sent ?? "key"} of what it makes`);
  }
}
