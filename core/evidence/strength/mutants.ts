// Every way in which one response is broken, and what is left alone.
import { jsonPathOf, quote } from "../../hurl/write.ts";
import { isIdWord, referentOf } from "../../names/words.ts";
import type { Redactor } from "../../secrets/redactor.ts";
import { type Expectation, looksMadeUp, type Scalar } from "./expectation.ts";
import { type Edit, type JsonBody, type JsonNode, MOST_DEPTH, readJson, type Step } from "./json_tree.ts";
import type { Recorded } from "./recording.ts";
import type { Operator } from "./stored.ts";

export interface Mutant {
  target: string;
  operator: Operator;
  change: { status: number } | (Edit & { path: Step[] });
  /** Asserts that should catch it and hold in the next run, the strictest first. */
  remedies: string[];
}

export interface Mutation {
  body?: JsonBody;
  mutants: Mutant[];
  /** Targets by reason. */
  excluded: Map<string, string[]>;
}

const MOST_FIELDS = 500;
const MOST_ITEMS = 3;
const TYPES = {
  string: "isString",
  number: "isNumber",
  boolean: "isBoolean",
  null: "exists",
  object: "isCollection",
  list: "isCollection",
};

export function mutate(recorded: Recorded, expect: (scalar: Scalar) => Expectation, redactor: Redactor): Mutation {
  const { reading, exchange: { call: { response: { status } } } } = recorded;
  const body = "text" in reading ? readJson(reading.text) : undefined;
  // A status of the same class, since a check that notices this one notices a worse one too.
  const change = { status: status % 100 === 0 ? status + (status === 400 ? 4 : 1) : status - status % 100 };
  const mutants: Mutant[] = [{ target: "status", operator: "status", change, remedies: [`status == ${status}`] }];
  const excluded: Mutation["excluded"] = new Map();
  const exclude = (reason: string, target: string) => {
    if (!excluded.get(reason)?.push(target)) excluded.set(reason, [target]);
  };
  if ("unseen" in reading) exclude(reading.unseen, "$");
  else if (!body && !("text" in reading && reading.text === "")) {
    exclude(`the body is not JSON, or is nested deeper than ${MOST_DEPTH} levels`, "$");
  }
  if (!body) return { mutants, excluded };

  let fields = 0;
  /** `peers` stand in the node's place in the other items of its lists. Gives asserts that fail without the node. */
  const visit = (node: JsonNode, path: Step[], target: string, peers: JsonNode[], among: number, list?: string) => {
    fields++;
    const { kind, children } = node;
    const query = `jsonpath ${quote(target)}`;
    const source = body.text.slice(node.start, node.end);
    const remedies: string[] = [];
    const add = (operator: Operator, replacement?: string) =>
      mutants.push({ target, operator, change: { node, path, replacement }, remedies });
    if (typeof path.at(-1) === "string") add("drop");

    if (kind !== "object" && kind !== "list") {
      const text = kind === "string" ? JSON.parse(source) : source;
      const expected = expect({ path, kind, text, among });
      const isKnown = "operand" in expected;
      // A list of plain values may come in any order.
      if (isKnown) remedies.push(list ? `${list} contains ${expected.operand}` : `${query} == ${expected.operand}`);
      else exclude(expected.reason, target);
      remedies.push(`${query} ${TYPES[kind]}`);
      if (kind !== "null" || isKnown) add("type", kind === "string" ? asNumber(text) : JSON.stringify(source));
      if (kind !== "null") add("null", "null");
      if (kind !== "null" && isKnown) add("value", otherValue(kind, text));
      return remedies;
    }

    if (path.length > 0 || children.size === 0) {
      add("type", "0");
      add("null", "null");
    }
    const items = kind === "list" ? [...children.values()] : [];
    if (items.length > 0 && peers.some((peer) => peer.children.size === 0)) exclude(UNEVEN, target);
    else if (kind === "list") visitItems(items);
    else visitFields();
    remedies.push(`${query} ${TYPES[kind]}`);
    return remedies;

    function visitItems(items: JsonNode[]) {
      if (items.length > 0) add("empty", "[]");
      const holdsRecords = items.some(isRecord) || (path.length === 0 && items[0]?.kind === "object");
      const most = holdsRecords || among > 0 ? 1 : MOST_ITEMS;
      const spellings = Map.groupBy(items, ({ start, end }) => body?.text.slice(start, end));
      for (const [at, item] of items.slice(0, most).entries()) {
        const others = most === 1 ? [...items, ...peers.flatMap((peer) => [...peer.children.values()])] : [];
        const within = holdsRecords ? Math.max(among, items.length) : among;
        visitChild(item, at, others, within, spellings.size === items.length ? query : undefined);
      }
      if (items.length > most) exclude(most === 1 ? LATER_RECORDS : LATER_ITEMS, `${target}[${most}:]`);
      if (items.length > 0) remedies.push(`${query} count > 0`);
    }

    function visitFields() {
      for (const [name, child] of children) {
        if (fields >= MOST_FIELDS) return exclude(`the response has more than ${MOST_FIELDS} fields`, `${target}.*`);
        visitChild(child, name, peers.map((peer) => peer.children.get(name)), among);
      }
    }

    function visitChild(child: JsonNode, step: Step, others: (JsonNode | undefined)[], among: number, list?: string) {
      const inner = jsonPathOf([...path, step]);
      if (!inner) exclude("Hurl cannot address a name that holds a quote or a control character", `${target}.*`);
      else if (
        typeof step === "string" && (/^\d+$/.test(step) || looksMadeUp(step) || redactor.maskKnown(step) !== step)
      ) {
        exclude("the field's name is an id, a time or a secret", `${target}.*`);
      } else if (others.some((other) => other?.kind !== child.kind)) exclude(UNEVEN, inner);
      else {
        const below = visit(child, [...path, step], inner, others as JsonNode[], among, list);
        if (remedies.length === 0) remedies.push(...below);
      }
    }
  };
  visit(body.root, [], "$", [], 0);
  return { body, mutants, excluded };
}

const UNEVEN = "the items of its list differ in having it, or in its type";
const LATER_RECORDS = "in a list of records, the first stands for all";
const LATER_ITEMS = `only the first ${MOST_ITEMS} items of a list are mutated`;

function isRecord({ children }: JsonNode): boolean {
  return children.keys().some((name) => typeof name === "string" && isIdWord(referentOf(name).by));
}

function asNumber(text: string): string {
  return /^[1-9]\d{0,14}$/.test(text) ? text : "0";
}

/** As near as can be, so that only a check of the value itself notices. */
function otherValue(kind: JsonNode["kind"], text: string): string {
  if (kind === "boolean") return String(text !== "true");
  if (kind === "number") return text.replace(/\d+/, (whole) => String(BigInt(whole) + 1n));
  const last = /\d$/.test(text) ? text.endsWith("0") ? "1" : "0" : /x$/i.test(text) ? "y" : "x";
  return JSON.stringify(text.replace(/.$/su, "") + last);
}
