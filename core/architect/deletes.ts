// The user may name an object to delete; a model may not pick one.
import { capturesOf, type Entry, literalOf, writtenOf } from "../hurl/syntax.ts";
import { nounOf } from "../names/words.ts";
import type { Problem } from "../problems/problem.ts";

export const UNUSED_ID = "999999999";
const NOBODYS_ID = /^(?:9{6,}|[0-]+)$|non[-_]?exist|not[-_]?exist|missing|unknown/i;
const CLIMBS = /\/(?:\.|%2e){2}(?:\/|$)/i;
const DELETING = /delet|remov|cancel|clear|empt|destroy|revok/i;

/** A problem for each DELETE that `earlier` lacks, and whose object is not the test's, the user's choice or nobody's. */
export function foreignDeletes(entries: Entry[], earlier: Entry[], prompt: string): Problem[] {
  const known = new Set(earlier.map(requestLine));
  /** For each captured name, the path that made its object. */
  const made = new Map<string | undefined, string | undefined>();
  return entries.flatMap((entry) => {
    const { method, url } = entry.request.start;
    const [path = "", query = ""] = writtenOf(url).replace(/^\{\{[^{}]*\}\}/, "").split("?");
    const isOwn = variablesIn(path).some((name) => made.get(name) || name.startsWith("unique")) ||
      variablesIn(query).some((name) => made.get(name) === path);
    const maker = method === "POST" || method === "PUT" ? path : undefined;
    for (const { name } of capturesOf(entry)) made.set(literalOf(name), maker);
    if (method !== "DELETE" || known.has(requestLine(entry))) return [];
    const last = path.replace(/\/$/, "").replace(/.*\//, "");
    if (!CLIMBS.test(path) && (isOwn || NOBODYS_ID.test(last) || asksToDelete(prompt, path, last))) return [];
    return {
      message: `DELETE ${path} could delete something that the test did not create`,
      hint: `Create the object first, capture its id, and delete that. For one that does not exist, use ${UNUSED_ID}.`,
    };
  });
}

export function requestLine({ request: { start } }: Entry): string {
  return `${start.method} ${writtenOf(start.url)}`;
}

function variablesIn(text: string): string[] {
  return text.match(/(?<=\{\{ *)[\w-]+/g) ?? [];
}

/** "Order 2 kettles, then cancel" does not name order 2, nor "delete one of the products" all of /products. */
function asksToDelete(prompt: string, path: string, last: string): boolean {
  if (new RegExp(`DELETE ${RegExp.escape(path)}(?![\\w/{-])`).test(prompt)) return true;
  const name = last.replace(/[{}]/g, "");
  const isPlural = /^[a-z]+$/.test(name) && nounOf(name) !== name;
  return !isPlural &&
    prompt.split(/[,.;]\s|\bthen\b/).some((clause) =>
      DELETING.test(clause) && clause.match(/[\w@-]+(?:\.[\w@-]+)*/g)?.includes(name)
    );
}
