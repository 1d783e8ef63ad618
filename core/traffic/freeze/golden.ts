// Asserts from a recorded response: stable values as they are, and of the others only the type.
import { jsonPathOf, type Part, quote, quoted, spell } from "../../hurl/write.ts";
import { referentOf, snakeCase } from "../../names/words.ts";
import { isLoneNumber, type Leaf, nameOf } from "../json_text.ts";
import type { Chain, Use } from "./chain.ts";
import { nounIn } from "./intent.ts";

export interface GoldenAssert {
  query: string;
  /** What holds whatever the value is. */
  loose: string;
  pin?: { parts: Part[]; isText: boolean };
}

export const VOLATILE_NAME =
  /(?:^|_)(?:ids?|uuid|guid|iid|number|index|at|time|timestamp|date|ts|created|updated|modified|expires?|expiry|last|etag|hash|sha\d*|digest|nonce|version|rev|revision|cursor|next|previous|count|counter|size|duration|elapsed|took|latency|uptime|age|random)(?:_|$)|^(?:total|total_(?:items|pages|results|elements)|pages)$/;
export const VOLATILE_VALUE =
  /\[REDACTED|\d{4}-\d\d-\d\d[T ]\d\d:|\d\d:\d\d:\d\d|[\da-f]{8}-[\da-f]{4}-|^(?=.*\d)(?=.*[a-f])[\da-f]{12,}$|^1\d{9}(?:\d{3})?(?:\.\d+)?$|^(?=(?:.*\d){2})(?=.*[a-z])[\w+/=.-]{20,}$|:\/\//i;
const TYPES = { string: "isString", number: "isNumber", boolean: "isBoolean", null: "exists", empty: "isCollection" };
const ITEMS_PINNED = 3;
const MOST_ASSERTS = 200;
export const LONGEST_PIN = 300;

/**
 * Once a flow writes, a list of records differs from run to run. Its items' types are then checked where the flow has
 * put one in, which is when `leaves` hold a key of its own.
 */
export function goldenAsserts(
  leaves: Leaf[],
  chain: Chain,
  { noun, writes, day }: { noun: string; writes: boolean; day: string },
): GoldenAssert[] {
  const listOf = ({ path }: Leaf) => JSON.stringify(path.slice(0, path.findIndex((step) => typeof step === "number")));
  const useOf = (leaf: Leaf) => {
    const holder = leaf.path.slice(0, -1).findLast((step) =>
      typeof step === "string" && !/^(?:data|items|results)$/.test(step)
    );
    return {
      name: nameOf(leaf) || "value",
      noun: holder ? referentOf(nounIn(String(holder))).noun : noun,
      isLoneNumber: isLoneNumber(leaf),
    };
  };
  const isKey = (leaf: Leaf) => /^(?:id|uuid)$/.test(referentOf(nameOf(leaf)).by);
  const inList = leaves.filter(({ path }) => path.some((step) => typeof step === "number"));
  const records = new Set(inList.filter((leaf) => isKey(leaf) || typeof leaf.path[0] === "number").map(listOf));
  const filled = new Set(inList.filter((leaf) => chain.isOwn(leaf.text, useOf(leaf))).map(listOf));
  const nulls = new Set(inList.filter(({ kind }) => kind === "null").map(nameOf));
  const asserts = new Map<string, GoldenAssert>();
  for (const leaf of leaves) {
    const indexes = leaf.path.filter((step) => typeof step === "number");
    const shifts = writes && indexes.length > 0 && records.has(listOf(leaf));
    const isUnsure = shifts && !filled.has(listOf(leaf));
    const path = jsonPathOf(isUnsure ? JSON.parse(listOf(leaf)) : leaf.path);
    if (
      !path || asserts.size === MOST_ASSERTS || indexes.some((at) => at >= (shifts ? 1 : ITEMS_PINNED)) ||
      (shifts && !isUnsure && indexes.length > 1)
    ) continue;
    const query = `jsonpath ${quote(path)}`;
    const loose = isUnsure ? TYPES.empty : shifts && nulls.has(nameOf(leaf)) ? TYPES.null : TYPES[leaf.kind];
    asserts.set(query, {
      query,
      loose,
      pin: shifts || leaf.text.includes(day) ? undefined : pinFor(leaf, chain, useOf(leaf)),
    });
  }
  return [...asserts.values()];
}

function pinFor({ kind, text }: Leaf, chain: Chain, use: Use): GoldenAssert["pin"] {
  if (kind === "empty" || text.includes("[REDACTED")) return undefined;
  const isText = kind === "string";
  const link = kind === "string" || kind === "number" ? chain.expect(text, use) : undefined;
  if (link) return isText === !link.isNumber ? { parts: link.parts, isText } : undefined;
  if (kind !== "boolean" && VOLATILE_NAME.test(snakeCase(use.name))) return undefined;
  const isOdd = isText ? text.length > LONGEST_PIN || !text.isWellFormed() || chain.varies(text) : /\de/i.test(text);
  return isOdd || VOLATILE_VALUE.test(text) ? undefined : { parts: [text], isText };
}

export function printAssert({ query, loose, pin }: GoldenAssert): string {
  return `${query} ${!pin ? loose : `== ${pin.isText ? quoted(pin.parts) : spell(pin.parts, (text) => text)}`}`;
}
