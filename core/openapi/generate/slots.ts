import { flatten } from "../flatten.ts";
import { type Operation, type Parameter, shapeOf } from "../spec.ts";
import { nounOf } from "../../names/words.ts";

/** The place in a path where an object is named: by one parameter, or by several in a row. */
export interface Slot {
  operation: Operation;
  /** The shape of the path before it, and up to its end. */
  collection: string;
  shape: string;
  /** What its collection holds. */
  noun: string;
  /** The last of these is the object's own key. */
  parameters: Parameter[];
  /** The slot before it. */
  parent?: Slot;
  /** Nothing but a verb, such as `/delete`, follows it. */
  isLast: boolean;
}

const VERB_SEGMENT = /\/(?:new|create|add|delete|remove|edit|update|list|get)$/i;

/** What a collection's path says that it holds. */
export function nounIn(shape: string): string {
  if (/\/(?:register|registration|sign-?_?up)$/i.test(shape)) return "account";
  return nounOf(shape.replace(VERB_SEGMENT, "").split("/").findLast((segment) => !segment.includes("{")) || "item");
}

/** The same for `/silences`, `/silence` and `/silences/new`. */
export function collectionOf(path: string): string {
  return shapeOf(path).replace(/\/(?:new|create|add)$/, "").replace(/[^/{}]+$/, nounOf);
}

export function slotsIn(operation: Operation): Slot[] {
  const slots: Slot[] = [];
  for (const { 0: run, index } of operation.path.matchAll(/(?:\/[^/]*\{[^/]*)+/g)) {
    const parameters = operation.parameters.filter((it) =>
      it.in === "path" && run.includes(`{${it.name}}`) && namesAnObject(it)
    );
    if (parameters.length === 0) continue;
    const collection = shapeOf(operation.path.slice(0, index));
    // What follows the key within its segment, as in `{id}.json` or `{id}:cancel`, is no part of the object's path.
    const suffix = run.slice(run.lastIndexOf(`{${parameters.at(-1)?.name}}`)).replace(/^[^}]*\}/, "");
    const shape = shapeOf(operation.path.slice(0, index + run.length - suffix.length));
    const rest = suffix.replace(/^\.\w+$/, "") + operation.path.slice(index + run.length);
    const isLast = /^\/?$/.test(rest.replace(VERB_SEGMENT, ""));
    slots.push({ operation, collection, shape, noun: nounIn(collection), parameters, parent: slots.at(-1), isLast });
  }
  return slots;
}

/** The others, such as a format, a date or an API's version, are plain values. */
function namesAnObject({ name, schema }: Parameter): boolean {
  const { enum: values, format, type, examples } = flatten(schema);
  if (values || format?.startsWith("date") || type?.includes("boolean") || /^(?:year|month|day)$/i.test(name)) {
    return false;
  }
  return !(examples.length > 0 && /^(?:api.?version|format|lang|language|locale)$/i.test(name));
}
