// The shape of a JSON body: its paths and their types, over every item of every list.

const MOST_DEPTH = 32;
/** An object with more keys than this is a table of data, whatever they look like. */
const MOST_FIELDS = 300;
/** Keys that are data, and differ from run to run. `2fa_enabled`, `@type` and `sha256_checksum_hex` are not. */
const DATA_KEYS = [
  /^\d(?![a-z_]+$)/i, // a number or date
  /.@|\//, // an address
  /^(?=.*\d)[\da-f-]{8,}$/i, // a UUID or hash
  /^[a-z]{2,5}_(?=.*\d)[a-z\d]{8,}$/i, // an id with a prefix
  /^(?=.*\d(?:\D+\d|\d{3}))[\w-]{16,}$/, // a random id, by its digits
  /^(?=(?:[^A-Z]*[A-Z]){5})(?=.*[a-z])(?!.*[a-z]{4})[\w-]{16,}$/, // or by letters that make no words
];
const ITEMS = "[]";
const ENTRIES = ".*";

interface Node {
  types: Set<string>;
  /** By the step that leads there: `.name`, `[]` or `.*`. */
  children: Map<string, Node>;
  /** Some of its parents lack it. */
  isOptional: boolean;
}

export interface ShapeChange {
  text: string;
  /** A value has turned null, which is as likely to be data as to be the API. */
  isDoubtful?: boolean;
}

/** Sorted lines such as `$.items[].id:number`. */
export function shapeOf(body: unknown, isSecret: (key: string) => boolean): string[] {
  const lines: string[] = [];
  const describe = (values: unknown[], path: string, isOptional: boolean, depth: number) => {
    const byType = Map.groupBy(values, (it) => it === null ? "null" : Array.isArray(it) ? "array" : typeof it);
    for (const type of [...byType.keys()].sort()) lines.push(`${path}${isOptional ? "?" : ""}:${type}`);
    if (depth === MOST_DEPTH) return;
    const items = byType.get("array")?.flat() ?? [];
    if (items.length > 0) describe(items, path + ITEMS, false, depth + 1);
    const objects = (byType.get("object") ?? []) as object[];
    const byKey = Map.groupBy(objects.flatMap((object) => Object.entries(object)), ([key]) => key);
    const isData = (key: string) => byKey.size > MOST_FIELDS || isDataKey(key) || isSecret(key);
    const { data, fields = [] } = Object.groupBy([...byKey.keys()].sort(), (key) => isData(key) ? "data" : "fields");
    const valuesAt = (key: string) => byKey.get(key)?.map(([, value]) => value) ?? [];
    if (data) describe(data.flatMap(valuesAt), path + ENTRIES, false, depth + 1);
    for (const key of fields) {
      const found = valuesAt(key);
      describe(found, `${path}.${key.replace(/[\\.[?*]/g, "\\$&")}`, found.length < objects.length, depth + 1);
    }
  };
  describe([body], "$", false, 0);
  return lines;
}

/** What is absent from one side only because a list is empty or a value null is no change. */
export function shapeChanges(before: string[], now: string[], sawFirstItemsOnly: boolean): ShapeChange[] {
  if (before.length === 0 || now.length === 0) {
    return before.length === now.length ? [] : [{ text: `the body is ${now.length > 0 ? "now" : "no longer"} JSON` }];
  }
  const changes: ShapeChange[] = [];
  const compare = (old: Node, next: Node, path: string, inList: boolean) => {
    const [was = [], is = []] = [old, next].map(({ types }) => [...types].filter((type) => type !== "null"));
    if (was.length === 0) return;
    const mayBeOld = inList && sawFirstItemsOnly;
    if (is.length === 0 && !inList) {
      changes.push({ text: `${path} was ${was.join(" or ")}, now null`, isDoubtful: true });
    }
    if (mayBeOld ? is.length > 0 && !is.some((type) => old.types.has(type)) : is.some((type) => !old.types.has(type))) {
      changes.push({ text: `${path} was ${was.join(" or ")}, now ${is.join(" or ")}` });
    }
    const bothHoldObjects = old.types.has("object") && next.types.has("object");
    for (const step of new Set([...old.children.keys(), ...next.children.keys()])) {
      const [earlier, later] = [old.children.get(step), next.children.get(step)];
      const isField = step !== ITEMS && step !== ENTRIES;
      const say = (what: string) => isField && bothHoldObjects && changes.push({ text: `${path}${step} ${what}` });
      if (earlier && later) compare(earlier, later, path + step, inList || !isField);
      if (!earlier && !(mayBeOld && later?.isOptional)) say("is new");
      if (!earlier || earlier.isOptional) continue;
      if (!later) say("is gone");
      else if (later.isOptional && !mayBeOld) say("is missing from some items");
    }
  };
  compare(treeOf(before), treeOf(now), "$", false);
  return changes;
}

function isDataKey(key: string): boolean {
  return key.length > 100 || DATA_KEYS.some((form) => form.test(key));
}

function treeOf(lines: string[]): Node {
  const newNode = (): Node => ({ types: new Set(), children: new Map(), isOptional: false });
  const root = newNode();
  for (const line of lines) {
    const colon = line.lastIndexOf(":");
    let node = root;
    for (const step of line.slice(0, colon).match(/\[\]|\.(?:[^.\\[?]|\\[^])*|\?/g) ?? []) {
      if (step === "?") node.isOptional = true;
      // The Python Entroping's baselines spell out the keys that are data.
      else node = node.children.getOrInsertComputed(isDataKey(step.slice(1)) ? ENTRIES : step, newNode);
    }
    node.types.add(line.slice(colon + 1));
  }
  return root;
}
