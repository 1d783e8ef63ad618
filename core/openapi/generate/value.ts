// What a generated request sends.
import type { Part } from "../../hurl/write.ts";

/** Text or a number that depends on Hurl variables. As JSON it is its `sample`, so that it can be validated. */
export class Dynamic {
  constructor(readonly parts: Part[], readonly sample: unknown) {}

  toJSON(): unknown {
    return this.sample;
  }
}

export const UPLOAD_SAMPLE = "(a file)";

/** A file's content, to be taken from a fixture. */
export class Upload {
  /** `hint` is a media type or a field's name. */
  constructor(readonly hint: string) {}

  toJSON(): string {
    return UPLOAD_SAMPLE;
  }
}

export type Value = null | boolean | number | string | Dynamic | Upload | Value[] | Fields;
export type Fields = { [name: string]: Value };

export function variable(name: string, sample: unknown = "text"): Dynamic {
  return new Dynamic([{ variable: name }], sample);
}

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** With each variable's sample in its place. */
export function sampleOf(value: Value): unknown {
  return typeof value === "object" ? JSON.parse(JSON.stringify(value)) : value;
}

/** As text: a list or an object becomes JSON. */
export function partsOf(value: Value): Part[] {
  if (value instanceof Dynamic) return value.parts;
  if (typeof value !== "object" || value === null) return [String(value ?? "")];
  const inner = (item: Value): Part[] => {
    if (item instanceof Dynamic) return typeof item.sample === "string" ? ['"', ...item.parts, '"'] : item.parts;
    return Array.isArray(item) || isFields(item) ? partsOf(item) : [JSON.stringify(item)];
  };
  if (Array.isArray(value)) return ["[", ...joined(value.map(inner), ","), "]"];
  const members = Object.entries(value).map(([name, item]) => [`${JSON.stringify(name)}:`, ...inner(item)]);
  return ["{", ...joined(members, ","), "}"];
}

export function joined(items: Part[][], separator: string): Part[] {
  return items.flatMap((parts, at) => at === 0 ? parts : [separator, ...parts]);
}

/** Thrown when a request cannot be made soundly. It is no `Error`, since it is common and needs no stack. */
export class Obstacle {
  /** `unlock` names the value under `openapi.values` that would remove it. */
  constructor(readonly reason: string, readonly unlock?: string, readonly isUnsupported = false) {}
}

export function unsupported(reason: string, unlock?: string): Obstacle {
  return new Obstacle(reason, unlock, true);
}

/** The result for the first option that meets no obstacle. When all do, the first one's is thrown. */
export function firstPossible<Option, Result>(
  options: Iterable<Option>,
  attempt: (option: Option) => Result,
  otherwise: () => Obstacle,
): Result {
  let first: Obstacle | undefined;
  for (const option of options) {
    try {
      return attempt(option);
    } catch (error) {
      if (!(error instanceof Obstacle)) throw error;
      first ??= error;
    }
  }
  throw first ?? otherwise();
}

export function unlessHindered<Result>(attempt: () => Result): Result | undefined {
  try {
    return attempt();
  } catch (error) {
    if (!(error instanceof Obstacle)) throw error;
  }
}
