// A recorded request's query, form or body as Hurl text.
import { backticked, encodedLine, inJsonString, type Part, spell } from "../../hurl/write.ts";
import { snakeCase } from "../../names/words.ts";
import { isJsonCollection, isJsonText, isLoneNumber, leavesOf, nameOf } from "../json_text.ts";
import type { Use } from "./chain.ts";
import type { Intent } from "./intent.ts";
import type { Send } from "./request_headers.ts";

/** Like `Send`, for a field that may name an object. `mayBeFresh` says that the request creates something with it. */
export type SendField = (value: string, use: Use, mayBeFresh: boolean) => Part[];

/** `quotedJson` is JSON that Hurl would alter, since it sends the key of a JSON body without its escapes. */
export type BodyKind = "form" | "json" | "quotedJson" | "text";

export function bodyKindOf(text: string, contentType: string): BodyKind {
  if (contentType.includes("urlencoded") && arePairs(text) && !isJsonText(text)) return "form";
  if (!isJsonCollection(text)) return "text";
  const isOdd = (it: string) => it.includes("\\") || it.includes("{{");
  const keys = () => text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g, (whole, colon) => colon ? whole : "");
  return isOdd(text) && isOdd(keys()) ? "quotedJson" : "json";
}

/** Whether a query or a form survives being taken apart and encoded again. */
export function arePairs(text: string): boolean {
  return text.split("&").every((pair) => /^[^=]+=/.test(pair)) &&
    !String(new URLSearchParams(text)).includes("%EF%BF%BD");
}

export function printPairs(text: string, noun: string, mayBeFresh: boolean, sendField: SendField): string[] {
  return [...new URLSearchParams(text)].map(([name, value]) =>
    encodedLine([name, sendField(value, { name: lastWordOf(name) ?? name, noun }, mayBeFresh)])
  );
}

export function printJson(text: string, kind: BodyKind, { noun, creates }: Intent, sendField: SendField): string {
  const parts: Part[] = [];
  let copiedTo = 0;
  const isCall = text.includes('"jsonrpc"');
  for (const leaf of leavesOf(text)) {
    if (leaf.kind !== "string" && leaf.kind !== "number") continue;
    const holder = leaf.path.slice(0, -1).findLast((step) => typeof step === "string");
    const isNested = holder !== undefined && !/^(?:data|attributes|variables|params|input)$/.test(holder) &&
      snakeCase(holder) !== noun;
    const name = nameOf(leaf) === "id" && isNested ? `${holder}_id` : nameOf(leaf);
    // The `id` of a JSON-RPC envelope only numbers the call.
    const isCallId = isCall && leaf.path.join() === "id";
    const use = { name, noun, isLoneNumber: isLoneNumber(leaf) };
    const sent = isCallId ? [] : sendField(leaf.text, use, creates && !isNested && leaf.kind === "string");
    const source = text.slice(leaf.start, leaf.end);
    const varies = sent.some((part) => typeof part !== "string");
    if (!varies && !(kind === "json" && source.includes("{{"))) continue;
    parts.push(text.slice(copiedTo, leaf.start));
    copiedTo = leaf.end;
    const quote = leaf.kind === "string" ? '"' : "";
    const inner = sent.map((part) => typeof part === "string" ? inJsonString(part) : part);
    for (const part of varies ? [quote, ...inner, quote] : [source.replace(/\{(?=\{)/g, "\\u007b")]) parts.push(part);
  }
  parts.push(text.slice(copiedTo));
  return kind === "json" ? spell(parts, (it) => it).trim() : backticked(parts);
}

/** Only its secrets vary, each named after the word before it. */
export function printText(text: string, send: Send): string {
  const pieces = text.split(/(\[REDACTED(?:-\d+)?\])/);
  return backticked(
    pieces.flatMap((piece, at) => at % 2 ? send(lastWordOf(pieces[at - 1] ?? "") ?? "", piece) : piece),
  );
}

function lastWordOf(text: string): string | undefined {
  return /(\w+)\W*$/.exec(text.slice(-100))?.[1];
}
