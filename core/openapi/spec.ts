// An OpenAPI description as the rest of Entroping sees it, whatever its version and however many files it has.
import type { Problem } from "../problems/problem.ts";

/** Where something is written. `String(place)` is `file#/json/pointer`. */
export interface Place {
  toString(): string;
}

export type JsonType = "string" | "number" | "integer" | "boolean" | "array" | "object" | "null";

/** JSON Schema 2020-12 with its references followed, so it may hold cycles. `false` is `{ not: {} }`. */
export interface Schema {
  place: Place;
  /** Of a schema that is referred to: the last part of the reference. */
  name?: string;
  description?: string;
  /** Its examples, then its default. */
  examples: unknown[];
  readOnly?: boolean;
  writeOnly?: boolean;
  type?: JsonType[];
  enum?: unknown[];
  format?: string;
  pattern?: string;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
  items?: Schema;
  prefixItems?: Schema[];
  contains?: Schema;
  unevaluatedItems?: Schema;
  minItems?: number;
  maxItems?: number;
  minContains?: number;
  maxContains?: number;
  uniqueItems?: boolean;
  properties?: Map<string, Schema>;
  patternProperties?: Map<string, Schema>;
  dependentSchemas?: Map<string, Schema>;
  additionalProperties?: Schema;
  unevaluatedProperties?: Schema;
  propertyNames?: Schema;
  required?: string[];
  dependentRequired?: Record<string, string[]>;
  minProperties?: number;
  maxProperties?: number;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  not?: Schema;
  if?: Schema;
  then?: Schema;
  else?: Schema;
  /** Of a base with a discriminator: what stands for it in a response, which is the child that the value names. */
  bySubtype?: Schema;
}

export const SCHEMA_LISTS = ["allOf", "anyOf", "oneOf", "prefixItems"] as const;
export const SCHEMA_MAPS = ["properties", "patternProperties", "dependentSchemas"] as const;
export const SUBSCHEMAS = [
  "items",
  "contains",
  "unevaluatedItems",
  "additionalProperties",
  "unevaluatedProperties",
  "propertyNames",
  "not",
  "if",
  "then",
  "else",
] as const;
export const LOWER_BOUNDS = [
  "minLength",
  "minimum",
  "exclusiveMinimum",
  "minItems",
  "minContains",
  "minProperties",
] as const;
export const UPPER_BOUNDS = [
  "maxLength",
  "maximum",
  "exclusiveMaximum",
  "maxItems",
  "maxContains",
  "maxProperties",
] as const;

/** How a list or an object is spelled as text. `json` is a parameter's `content`. */
export interface Spelling {
  style: string;
  explode: boolean;
}

export interface Parameter extends Spelling {
  name: string;
  in: "path" | "query" | "header" | "cookie";
  required: boolean;
  schema: Schema;
}

export interface Media {
  /** In lower case, without parameters. It may be a range, such as `image/*`. */
  type: string;
  schema?: Schema;
  examples: unknown[];
  /** By the name of a form's field. */
  encoding: Map<string, Spelling & { contentType?: string }>;
}

/** A response's promise that its `values`, which are runtime expressions, suit another operation's parameters. */
export interface Link {
  operationId?: string;
  operationRef?: string;
  values: Map<string, string>;
}

export interface Response {
  /** `200`, `2XX` or `default`. */
  status: string;
  place: Place;
  content: Media[];
  /** In lower case. */
  headers: string[];
  requiredHeaders: string[];
  links: Link[];
}

export interface Scheme {
  name: string;
  kind: "basic" | "bearer" | "header" | "query" | "cookie" | "unsupported" | "undefined";
  /** The header, parameter or cookie that carries an API key. */
  carrier: string;
  description?: string;
}

export interface Operation {
  /** Unique. Without an `operationId`, it is made of the method and the path. */
  id: string;
  method: string;
  path: string;
  place: Place;
  summary?: string;
  tags: string[];
  deprecated: boolean;
  parameters: Parameter[];
  body?: { required: boolean; content: Media[] };
  responses: Response[];
  /** Any one of these lists will do. An empty one lets anybody in. */
  security: Scheme[][];
  /** What each list of `security` demands besides. */
  scopes: string[][];
}

export interface Spec {
  /** The root file first. */
  files: string[];
  /** The first server's URL, which may be relative. */
  server: string;
  /** The path of each server, without a slash at its end; the first is the first server's. */
  basePaths: string[];
  operations: Operation[];
  warnings: Problem[];
}

export function routeOf({ method, path }: Pick<Operation, "method" | "path">): string {
  return `${method} ${path}`;
}

/** The path without its parameters' names, which make no difference to a request. */
export function shapeOf(path: string): string {
  return path.replace(/\{[^{}]*\}/g, "{}").replace(/(?<=.)\/$/, "");
}

export function mediaTypeOf(contentType: string): string {
  return contentType.replace(/;.*/s, "").trim().toLowerCase();
}

export function isJson(mediaType: string): boolean {
  return /[/+]json$/.test(mediaType);
}

/** The response that documents this status: its own, else its range's, else the default. */
export function responseFor({ responses }: Operation, status: number): Response | undefined {
  const named = (name: string) => responses.find((response) => response.status === name);
  return named(String(status)) ?? named(`${Math.floor(status / 100)}XX`) ?? named("default");
}

/** The schema that every value fits. */
export function anything(place: Place): Schema {
  return { place, examples: [] };
}
