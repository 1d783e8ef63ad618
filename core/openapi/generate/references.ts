// The objects that a request's fields and query refer to, as `shelf_id` does to a shelf.
import { flatten, typeOf } from "../flatten.ts";
import type { Operation, Schema } from "../spec.ts";
import type { Recipe } from "./resources.ts";
import type { Scenario, Thing } from "./scenario.ts";
import { Obstacle, type Value } from "./value.ts";
import { isIdWord, nounOf, referentOf, snakeCase, spoken, wordsOf } from "../../names/words.ts";

export interface Field {
  name: string;
  schema: Schema;
  example: unknown;
  /** It identifies the object that the request is about. */
  isKey: boolean;
}

/** Makes the object that the field names, if it names one. `makes` says that the operation makes an object itself. */
export function obtainReferent(
  scenario: Scenario,
  operation: Operation,
  makes: boolean,
  { name, schema, example, isKey }: Field,
): { thing: Thing; key?: Value; isAboutItself: boolean } | undefined {
  const { resources } = scenario.api;
  const flat = flatten(schema);
  const { by, noun: named } = referentOf(name);
  const own = resources.nounOf(operation);
  const noun = named || own;
  const [isId, isAboutItself] = [isIdWord(by), noun === own];
  // A bare noun, such as `milestone`, names an object only if it looks like a key.
  const looksLikeAKey = (typeOf(flat) === "integer" && flat.maximum === undefined) || flat.format === "uuid" ||
    /\b(?:(?:uu|gu)?id|identifier)s?\b/i.test(flat.description ?? "") || (isAboutItself && snakeCase(name) !== noun);
  const refers = named ? isId || by === "slug" || (!by && looksLikeAKey) || (isKey && makes) : isId && !makes;
  if (!refers) return undefined;
  const words = noun.split("_");
  // An author is a user only where the spec has no authors.
  const literal = nounOf(wordsOf(name).slice(0, by ? -1 : undefined).join("_"));
  // The words before the noun tell its role: `parent_folder_id`.
  const nouns = [
    ...literal !== own && resources.knows(literal) ? [literal] : [],
    ...words.map((_, at) => words.slice(at).join("_")),
  ];
  const recipes = nouns.map((it) => resources.recipesForField(it, by ? name : `${name}_id`, schema))
    .find((found) => found.length > 0)?.filter(({ maker }) => maker !== operation) ?? [];
  const lacking = new Obstacle(`no operation makes the ${spoken(noun)} that "${name}" names`, name);
  if (recipes.length === 0) {
    const mustExist = isId && !(isAboutItself && makes) &&
      (resources.knows(noun) || (typeOf(flat) === "integer" && example === undefined));
    if (mustExist) throw lacking;
    return undefined;
  }
  const here = resources.slotsOf(operation).map(({ shape }) => shape);
  const distance = ({ maker }: Recipe) =>
    resources.slotsOf(maker).reduce((sum, { shape }) => sum + (here.includes(shape) ? -1 : 10), 0);
  const { thing, keys: [key] } = scenario.obtain(recipes.toSorted((a, b) => distance(a) - distance(b)), lacking);
  return { thing, key, isAboutItself };
}
