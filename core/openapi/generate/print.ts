// Steps as Hurl text. Whatever comes from the spec stays text here.
import {
  backticked,
  encodedLine,
  inJsonString,
  line,
  type Pair,
  type Part,
  sectionLines,
  spell,
  unquoted,
} from "../../hurl/write.ts";
import { flatten } from "../flatten.ts";
import { isJson, type Parameter, type Spelling } from "../spec.ts";
import { type Fixture, fixtureFor } from "./fixtures.ts";
import type { Step } from "./step.ts";
import { Dynamic, isFields, joined, partsOf, unsupported, Upload, type Value } from "./value.ts";

const DELIMITERS: Record<string, string> = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };

export function printJson(value: Value, indent = ""): string {
  if (value instanceof Dynamic) {
    return typeof value.sample === "string"
      ? `"${spell(value.parts, inJsonString)}"`
      : spell(value.parts, inJsonString);
  }
  if (value instanceof Upload) return '"Sample text"';
  if (typeof value !== "object" || value === null) {
    return typeof value === "string" ? `"${inJsonString(value)}"` : JSON.stringify(value);
  }
  const inner = `${indent}  `;
  const [open, close, members] = Array.isArray(value)
    ? ["[", "]", value.map((item) => printJson(item, inner))]
    : ["{", "}", Object.entries(value).map(([name, item]) => `"${inJsonString(name)}": ${printJson(item, inner)}`)];
  const isShort = members.length === 0 ||
    (open === "[" && !members.some((it) => it.includes("\n")) && members.join().length < 80);
  return isShort
    ? open + members.join(", ") + close
    : `${open}\n${inner}${members.join(`,\n${inner}`)}\n${indent}${close}`;
}

function hasEscapedKey(value: Value): boolean {
  if (!isFields(value)) return Array.isArray(value) && value.some(hasEscapedKey);
  return Object.entries(value).some(([name, inner]) => /["\\\p{Cc}]/u.test(name) || hasEscapedKey(inner));
}

/** A list's items, or an object's names and values in turn. */
function piecesOf(value: Value): Part[][] {
  return Array.isArray(value)
    ? value.map(partsOf)
    : isFields(value)
    ? Object.entries(value).flat(1).map(partsOf)
    : [partsOf(value)];
}

function pairsOf(name: string, value: Value, { style, explode }: Spelling): Pair[] {
  if (style === "json") return [[name, typeof value === "string" ? [JSON.stringify(value)] : partsOf(value)]];
  if (isFields(value) && style === "deepObject") {
    return Object.entries(value).flatMap(([key, inner]) => pairsOf(`${name}[${key}]`, inner, { style, explode: true }));
  }
  if (explode && Array.isArray(value)) return value.map((item) => [name, partsOf(item)]);
  if (explode && isFields(value)) return Object.entries(value).map(([key, inner]) => [key, partsOf(inner)]);
  return [[name, joined(piecesOf(value), DELIMITERS[style] ?? ",")]];
}

/** For a path or a header. `encode` is applied to the values, and not to what separates them. */
function simple({ name, style, explode }: Parameter, value: Value, encode: (text: string) => string): Part[] {
  const encoded = (parts: Part[]) => parts.map((part) => typeof part === "string" ? encode(part) : part);
  if (style === "json") return encoded(partsOf(value));
  const pieces = explode && isFields(value)
    ? Object.entries(value).map(([key, inner]) => [encode(key), "=", ...encoded(partsOf(inner))])
    : piecesOf(value).map(encoded);
  if (style === "label") return [".", ...joined(pieces, explode ? "." : ",")];
  if (style !== "matrix") return joined(pieces, encode(DELIMITERS[style] ?? "") || ",");
  if (!explode) return [`;${name}=`, ...joined(pieces, ",")];
  return pieces.flatMap((piece) => [isFields(value) ? ";" : `;${name}=`, ...piece]);
}

function urlOf({ operation, parameters }: Step): string {
  const inPath = new Map([...parameters].filter(([it]) => it.in === "path").map((entry) => [entry[0].name, entry]));
  const parts = operation.path.replace(/#.*/s, "").split(/\{([^{}]+)\}/).flatMap((piece, at) => {
    const filled = at % 2 ? inPath.get(piece) : undefined;
    return filled
      ? simple(...filled, (text) => encodeURIComponent(text.toWellFormed()))
      : piece.replace(/[^!-~]|["<>\\^`{|}]/gu, (it) => encodeURIComponent(it.toWellFormed()));
  });
  return unquoted([{ variable: "base_url" }, ...parts]);
}

/** Adds the fixtures that the request sends to `fixtures`. */
export function printRequest(step: Step, fixtures: Set<Fixture>): string[] {
  const { operation, parameters, credentials, body, accept } = step;
  const headers: Pair[] = accept ? [["Accept", [accept]]] : [];
  const sections: Record<string, string[]> = { BasicAuth: [], Query: [], Cookies: [], Form: [], Multipart: [] };
  for (const [{ kind, carrier }, [first = "", second = ""]] of credentials) {
    if (kind === "basic") sections.BasicAuth?.push(`${unquoted(partsOf(first))}: ${unquoted(partsOf(second))}`);
    else if (kind === "bearer") headers.push(["Authorization", ["Bearer ", ...partsOf(first)]]);
    else if (kind === "header") headers.push([carrier, partsOf(first)]);
    else sections[kind === "query" ? "Query" : "Cookies"]?.push(encodedLine([carrier, partsOf(first)]));
  }
  for (const [parameter, value] of parameters) {
    if (parameter.in === "header") {
      headers.push([
        parameter.name,
        simple(parameter, value, (text) => text.replace(/\p{Cc}/gu, " ")),
      ]);
    }
    if (parameter.in === "query") sections.Query?.push(...pairsOf(parameter.name, value, parameter).map(encodedLine));
    if (parameter.in !== "cookie") continue;
    const escaped = (part: Part) =>
      typeof part === "string" ? part.replace(/[^!-~]|[";\\]/gu, (it) => encodeURIComponent(it.toWellFormed())) : part;
    sections.Cookies?.push(
      ...pairsOf(parameter.name, value, parameter).map(([name, parts]) => encodedLine([name, parts.map(escaped)])),
    );
  }
  const file = (hint: string) => {
    const fixture = fixtureFor(hint);
    fixtures.add(fixture);
    return { source: `file,${fixture.name};`, type: fixture.type };
  };

  let text: string[] = [];
  if (body) {
    const { media: { type, encoding, schema }, value } = body;
    const isForm = /urlencoded|^multipart\//.test(type);
    if (isForm && !isFields(value)) throw unsupported(`its ${type} body has no named fields`);
    for (const [name, field] of isForm && isFields(value) ? Object.entries(value) : []) {
      const spelling = encoding.get(name) ?? { style: "form", explode: true };
      const uploads = [field].flat().filter((it) => it instanceof Upload);
      if (type.includes("urlencoded")) {
        sections.Form?.push(...pairsOf(name, uploads.length > 0 ? "Sample text" : field, spelling).map(encodedLine));
      } else if (uploads.length === 0) {
        sections.Multipart?.push(
          ...(isFields(field) ? [[name, partsOf(field)] as Pair] : pairsOf(name, field, spelling)).map(line),
        );
      } else {
        const described = schema && flatten(schema).properties.get(name)?.description;
        const { source, type } = file(
          encoding.get(name)?.contentType ?? `${name} ${/image/i.test(described ?? "") ? "image" : ""}`,
        );
        sections.Multipart?.push(...uploads.map(() => `${line([name, []])} ${source} ${type}`));
      }
    }
    if (value instanceof Upload) {
      const upload = file(type);
      headers.push(["Content-Type", [upload.type]]);
      text = [upload.source];
    } else if (!isForm) {
      const contentType = type === "*/*" ? "application/json" : type.replace("*+", "").replace("*", "plain");
      // Hurl sends the key of a JSON body without its escapes.
      const asJson = isJson(contentType) && !hasEscapedKey(value);
      if (!asJson || contentType !== "application/json") headers.push(["Content-Type", [contentType]]);
      text = [asJson ? printJson(value) : backticked(partsOf(value))];
    }
  }
  headers.push(...step.headers.map(([name, value]): Pair => [name, partsOf(value)]));
  const merged = new Map(headers.map((pair) => [pair[0].toLowerCase(), pair]));
  const filled = Object.entries(sections).flatMap(([name, lines]) => sectionLines(name, lines));
  return [`${operation.method} ${urlOf(step)}`, ...[...merged.values()].map(line), ...filled, ...text];
}

/** `isUsed` tells which captures are worth printing. */
export function printResponse({ statuses, captures, asserts }: Step, isUsed: (name: string) => boolean): string[] {
  const isExact = statuses.length === 1 && /^\d+$/.test(statuses.join());
  const range = statuses.join() === "2XX"
    ? "status < 300"
    : `status toString matches /^(${statuses.join("|").replaceAll("X", ".")})$/`;
  const checks = isExact ? asserts : [range, ...asserts];
  const kept = [...captures].filter(([, name]) => isUsed(name)).map(([query, name]) => `${name}: ${query}`);
  return [
    `HTTP ${isExact ? statuses[0] : "*"}`,
    ...sectionLines("Captures", kept),
    ...sectionLines("Asserts", checks),
  ];
}
