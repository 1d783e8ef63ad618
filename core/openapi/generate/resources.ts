// Which operation makes what another needs.
import { remembering } from "../../platform/remembering.ts";
import { type Flat, flatten } from "../flatten.ts";
import { type Operation, type Schema, shapeOf } from "../spec.ts";
import { answerOf, creates, onlyReads, says, successOf } from "./intent.ts";
import { fieldsIn, type Key, keyFor, linkedKey, qualifierFor } from "./keys.ts";
import { collectionOf, nounIn, type Slot, slotsIn } from "./slots.ts";
import { plain, referentOf, schemaNounOf } from "../../names/words.ts";

/** A way to get an object for a slot: call `maker`, and take each of the slot's parameters from its key. */
export interface Recipe {
  maker: Operation;
  keys: Key[];
  /** The slot shows something about the object, such as its photo, and not the object itself. */
  isAspect?: boolean;
}

const MOST_RECIPES = 8;

export class Resources {
  readonly slotsOf = remembering(slotsIn);
  readonly #byShape: Map<string, Operation[]>;
  readonly #collections = new Set<string>();
  /** The POSTs that add to a collection, the plainest first. */
  readonly #creators: Operation[];
  readonly #creatorsAt: Map<string, Operation[]>;
  readonly #nouns: Set<string>;
  readonly #deletable: Slot[];
  readonly #byNoun = new Map<string, Operation[]>();
  readonly #links = new Map<string, { maker: Operation; values: Map<string, string> }[]>();
  readonly #recipes = new Map<string, Recipe[]>();
  #items?: Map<Operation, { slot: Slot; recipe: Recipe }[]>;

  constructor(private operations: Operation[]) {
    this.#byShape = Map.groupBy(operations, ({ path }) => shapeOf(path));
    for (const slot of operations.flatMap(this.slotsOf)) this.#collections.add(collectionOf(slot.collection));
    this.#nouns = new Set(this.#collections.values().map(nounIn));
    this.#deletable = operations.filter(({ method }) => method === "DELETE").flatMap(this.slotsOf).filter((
      { isLast },
    ) => isLast);
    const cost = (it: Operation) =>
      Number(it.deprecated) * 1000 + this.slotsOf(it).length * 100 + (this.#namesItsAnswer(it) ? 0 : 50) +
      it.path.split("/").length;
    this.#creators = operations.filter((it) => this.addsToCollection(it)).sort((a, b) => cost(a) - cost(b));
    this.#creatorsAt = Map.groupBy(this.#creators, ({ path }) => collectionOf(path));
    // One that answers with a list adds objects that exist already, as adding users to a team does.
    for (const creator of this.#creators.filter((it) => !answerOf(it)?.items)) {
      for (const noun of new Set([this.nounOf(creator), schemaNounOf(answerOf(creator)?.name ?? "")])) {
        if (noun) this.#byNoun.set(plain(noun), [...this.#byNoun.get(plain(noun)) ?? [], creator]);
      }
    }
    for (const maker of operations.filter((it) => this.addsToCollection(it))) {
      for (const { operationId, operationRef, values } of successOf(maker)?.links ?? []) {
        const target = operationId ??
          operations.find(({ place }) =>
            operationRef && String(place).endsWith(decodeURI(operationRef.replace(/^[^#]*/, "")))
          )?.id;
        if (target) this.#links.set(target, [...this.#links.get(target) ?? [], { maker, values }]);
      }
    }
  }

  at(path: string, ...methods: string[]): Operation | undefined {
    const there = this.#byShape.get(shapeOf(path));
    return methods.map((method) => there?.find((operation) => operation.method === method)).find(Boolean);
  }

  nounOf(operation: Operation): string {
    const last = this.slotsOf(operation).at(-1);
    return last?.isLast ? last.noun : nounIn(shapeOf(operation.path));
  }

  /** Whether the spec has objects of this kind, even if nothing makes them. */
  knows(noun: string): boolean {
    return this.#nouns.has(noun);
  }

  /** Whether the spec has a path for one item below the operation's. */
  hasItems({ path }: Operation): boolean {
    return this.#collections.has(collectionOf(path));
  }

  /** As far as its words tell, which is enough inside an object of the test's own. `safety.ts` asks for more. */
  addsToCollection(operation: Operation): boolean {
    const adds = operation.method === "POST" ||
      (says(operation, /^(?!.*\b(?:update|replace|set)\b).*\bcreate\b/) && this.hasItems(operation));
    const { content = [], headers = [] } = successOf(operation) ?? {};
    const isMute = !operation.body && content.length === 0 && !headers.includes("location");
    return adds && !isMute && !this.slotsOf(operation).at(-1)?.isLast && !says(operation, /\b(?:log|sign) ?in\b/) &&
      creates(operation, this.hasItems(operation));
  }

  /** Whether the operation makes the object that its own path names, as `PUT /buckets/{name}` does. */
  fillsItsSlot(operation: Operation): boolean {
    const slot = this.slotsOf(operation).at(-1);
    return Boolean(slot?.isLast) && this.recipesFor(slot as Slot)[0]?.maker === operation;
  }

  /** Whether the operation is about whoever calls it, as `/me` is. */
  isAboutTheCaller(operation: Operation): boolean {
    return this.slotsOf(operation).length === 0 &&
      (/\/(?:me|self|current|profile|account|user)(?:\/|$)|password/i.test(operation.path) ||
        closesAnAccount(operation));
  }

  accountDeleter(): Operation | undefined {
    return this.operations.find((it) =>
      it.method === "DELETE" && this.isAboutTheCaller(it) &&
      (/\/(?:me|self|current|account|user)\/?$/.test(it.path) || closesAnAccount(it))
    );
  }

  /** What adds to the list that `reader` answers. */
  creatorFor(reader: Operation): Operation | undefined {
    const beside = this.at(reader.path, "POST");
    if (beside) return this.addsToCollection(beside) ? beside : undefined;
    const folder = shapeOf(reader.path).replace(/[^/]*$/, "");
    const creator = ["new", "create", "add"].map((verb) => this.at(folder + verb, "POST")).find(Boolean);
    const noun = this.nounOf(reader);
    return creator && (noun === this.nounOf(creator) || schemaNounOf(answerOf(creator)?.name ?? "").endsWith(noun))
      ? creator
      : undefined;
  }

  /** The best first. */
  recipesFor(slot: Slot): Recipe[] {
    const linked = (this.#links.get(slot.operation.id) ?? []).flatMap(({ maker, values }) => {
      const keys = slot.parameters.map(({ name }) => linkedKey(values.get(name) ?? ""));
      // A link may also hand on a key of the maker's own parent, which that maker does not make.
      return keys.every(Boolean) && !keys.at(-1)?.parameter && this.#isAbout(maker, slot)
        ? { maker, keys: keys as Key[] }
        : [];
    });
    const signature = `${slot.shape} ${slot.parameters.map(({ name, schema }) => `${name} ${flatten(schema).type}`)}`;
    if (!this.#recipes.has(signature)) this.#recipes.set(signature, this.#inferred(slot));
    return [...linked, ...this.#recipes.get(signature) ?? []];
  }

  /** As `recipesFor`, but a repository for `/repos/{repo}/teams` is made where teams are: in an organization. */
  recipesWithin(slot: Slot): Recipe[] {
    const recipes = this.recipesFor(slot);
    const homeOf = (maker: Operation) => this.slotsOf(maker)[0]?.shape;
    const homes = this.#byNoun.get(plain(this.nounOf(slot.operation)))?.map(homeOf) ?? [];
    if (slot.parent || slot.isLast || homes.length !== 1 || !homes[0] || homes[0] === slot.shape) return recipes;
    return recipes.toSorted((a, b) => Number(homeOf(b.maker) === homes[0]) - Number(homeOf(a.maker) === homes[0]));
  }

  /** For a slot that refers to an object from elsewhere, as `/teams/{id}/members/{username}` does to a user. */
  recipesByName(slot: Slot): Recipe[] {
    const noun = referentOf(slot.parameters.at(-1)?.name ?? "").noun || slot.noun;
    const creators = (this.#byNoun.get(plain(noun)) ?? []).filter((it) => !it.path.startsWith(slot.operation.path));
    return this.#usable(creators, slot, noun);
  }

  /** For a field such as `product_id`. `noun` is what it refers to. */
  recipesForField(noun: string, name: string, schema: Schema): Recipe[] {
    return (this.#byNoun.get(plain(noun)) ?? []).flatMap((maker) => {
      const key = keyFor(maker, noun, name, schema, this.#shownAt(`${shapeOf(maker.path)}/{}`));
      return key && !key.answered?.includes(0) ? { maker, keys: [key] } : [];
    }).slice(0, MOST_RECIPES);
  }

  /** The operations on one object that `maker` has made, those of its own collection first. */
  itemsOf(maker: Operation): { slot: Slot; recipe: Recipe }[] {
    this.#items ??= Map.groupBy(
      this.operations.flatMap((operation) => {
        const slot = this.slotsOf(operation).at(-1);
        return slot?.isLast
          ? this.recipesFor(slot).filter(({ isAspect }) => !isAspect).map((recipe) => ({ slot, recipe }))
          : [];
      }).sort((a, b) => this.#distance(a) - this.#distance(b)),
      ({ recipe }) => recipe.maker,
    );
    return this.#items.get(maker) ?? [];
  }

  #distance({ slot, recipe }: { slot: Slot; recipe: Recipe }): number {
    return Number(slot.operation.deprecated) * 2 + Number(!shapeOf(recipe.maker.path).startsWith(slot.collection));
  }

  #inferred(slot: Slot): Recipe[] {
    const own = this.#creatorsAt.get(collectionOf(slot.collection)) ?? [];
    const direct = this.#usable(own, slot, slot.noun);
    const atItem = ["POST", "PUT"].flatMap((method) => this.at(slot.shape, method) ?? []);
    const alike = own.length > 0 && direct.length === 0
      ? []
      : this.#usable(this.#alike(slot).filter((it) => !own.includes(it)), slot, slot.noun);
    if (direct.length + alike.length > 0) return [...direct, ...alike].slice(0, MOST_RECIPES);

    const byName = this.recipesByName(slot);
    const filler = atItem.find((it) =>
      byName.length > 0 ? it.method === "PUT" : creates(it, false) && (it.body || it.method === "PUT")
    );
    if (filler) {
      const names = this.slotsOf(filler).at(-1)?.parameters ?? [];
      if (names.length === slot.parameters.length) {
        return [{ maker: filler, keys: names.map(({ name }) => ({ parameter: name })) }];
      }
    }
    const isOnlyRead = (shape: string) =>
      this.operations.every((it) => onlyReads(it) || !shapeOf(it.path).startsWith(shape));
    if (slot.parent) return this.#otherView(slot);
    if (byName.length > 0) return this.#byShape.get(slot.shape)?.some((it) => !onlyReads(it)) ? [] : asAspects(byName);
    // What nothing can add to or take from is a catalogue, and so is not empty.
    const list = this.at(slot.collection, "GET");
    return list && slot.collection && isOnlyRead(slot.collection) ? this.#listed(list, slot) : [];
  }

  /** `/raw/{filepath}` shows what `/contents/{filepath}` makes: a telling name under one parent means one object. */
  #otherView(slot: Slot): Recipe[] {
    const [{ name = "" } = {}, ...others] = slot.parameters;
    const isOnlyRead = this.#byShape.get(slot.shape)?.every(onlyReads);
    if (others.length > 0 || !isOnlyRead || !referentOf(name).noun || referentOf(name).noun === "user") return [];
    const twin = this.#deletable.find(({ parent, parameters }) =>
      parent?.shape === slot.parent?.shape && parameters.length === 1 && parameters[0]?.name === name
    );
    return twin ? asAspects(this.recipesFor(twin)) : [];
  }

  /** Creators elsewhere that make the slot's kind of object, under the same parents. */
  #alike(slot: Slot): Operation[] {
    const shown = this.#shownAt(slot.shape);
    if (shown?.items) return [];
    const parent = slot.parent && this.recipesFor(slot.parent)[0]?.maker;
    const byNoun = this.#byNoun.get(plain(slot.noun)) ?? [];
    const byAnswer = shown?.name && shown.properties.size > 1
      ? this.#byNoun.get(plain(schemaNounOf(shown.name))) ?? []
      : [];
    return this.#creators.filter((creator) => {
      const answer = answerOf(creator);
      const isKind = byAnswer.includes(creator)
        ? answer?.name === shown?.name &&
          (this.#namesItsAnswer(creator) ||
            /\/(?:new|create|add|forks?|copy|clone|duplicate|generate)$/.test(creator.path))
        : byNoun.includes(creator) && this.nounOf(creator) === slot.noun && resembles(answer, shown);
      if (!isKind) return false;
      const slots = this.slotsOf(creator);
      if (!slot.parent) return sameRealm(creator, slot) || byAnswer.includes(creator);
      return slots.some((it) =>
        it.shape === slot.parent?.shape ||
        (parent && it.shape !== slot.shape && !it.parent && this.recipesFor(it)[0]?.maker === parent)
      );
    });
  }

  #shownAt(path: string): Flat | undefined {
    const reader = this.at(path, "GET");
    return reader && answerOf(reader);
  }

  #isAbout(maker: Operation, slot: Slot): boolean {
    return slot.isLast ? slot.operation.method === "GET" || !this.#answersOfAnother(maker, slot) : true;
  }

  /** A link from an order to its customer must not let a test change or delete that customer. */
  #answersOfAnother(maker: Operation, slot: Slot): boolean {
    const values = this.#links.get(slot.operation.id)?.find((link) => link.maker === maker)?.values;
    const path = linkedKey(values?.get(slot.parameters.at(-1)?.name ?? "") ?? "")?.answered ?? [];
    const { noun } = referentOf(String(path.at(-1) ?? ""));
    const owner = noun || referentOf(String(path.at(-2) ?? "")).noun;
    return owner === slot.noun && owner !== this.nounOf(maker);
  }

  #namesItsAnswer(creator: Operation): boolean {
    const [noun, answered] = [plain(this.nounOf(creator)), plain(schemaNounOf(answerOf(creator)?.name ?? ""))];
    return !answered || answered.includes(noun) || noun.includes(answered);
  }

  #usable(creators: Operation[], slot: Slot, noun: string): Recipe[] {
    const recipes = creators.flatMap((maker) => {
      const keys = slot.parameters.map(({ name, schema }, at) =>
        at === slot.parameters.length - 1
          ? keyFor(maker, noun, name, schema, this.#shownAt(slot.shape))
          : qualifierFor(maker, noun, name)
      );
      // The first of a list is known to be the test's only within the very collection, under a parent of its own.
      const key = keys.at(-1);
      const isUnsure = key?.answered?.includes(0) && !key.sent && !onlyReads(maker) &&
        !(slot.parent && collectionOf(maker.path) === collectionOf(slot.collection));
      return keys.every(Boolean) && !isUnsure ? { maker, keys: keys as Key[] } : [];
    });
    return recipes.slice(0, MOST_RECIPES);
  }

  #listed(list: Operation, slot: Slot): Recipe[] {
    const answer = answerOf(list);
    if (answer?.items && fieldsIn(answer, slot.noun).length === 0 && slot.parameters.length === 1) {
      return [{ maker: list, keys: [{ answered: [0] }] }];
    }
    return this.#usable([list], slot, slot.noun).filter(({ keys }) =>
      keys.every(({ answered }) => answered?.includes(0))
    );
  }
}

/** `DELETE /users` may be the caller's leaving or the end of them all, and only its words tell which. */
function closesAnAccount(operation: Operation): boolean {
  return operation.method === "DELETE" && /\/(?:users|accounts|registrations?)\/?$/.test(operation.path) &&
    !operation.parameters.some((it) => it.in === "query") && !/\b(?:all|every)\b/i.test(operation.summary ?? "") &&
    says(operation, /^(?!.*\ball\b).*\b(?:registration|account|current|my|own|me|self)\b/);
}

/** Two answers that are both known describe one kind of object only if they share most of their fields. */
function resembles(first: Flat | undefined, second: Flat | undefined): boolean {
  if (!first || !second || first.properties.size < 3 || second.properties.size < 3) return true;
  const shared = [...first.properties.keys()].filter((name) => second.properties.has(name));
  return shared.length * 2 >= Math.min(first.properties.size, second.properties.size);
}

/** `/admin/hooks` and `/user/hooks` hold different objects. */
function sameRealm({ path }: Operation, { collection }: Slot): boolean {
  return !/.\//.test(collection) || path.split("/")[1] === collection.split("/")[1];
}

function asAspects(recipes: Recipe[]): Recipe[] {
  return recipes.map((recipe) => ({ ...recipe, isAspect: true }));
}
