import type { Media, Operation, Parameter, Scheme } from "../spec.ts";
import { isFields, type Value } from "./value.ts";

/** One request of a generated test. */
export interface Step {
  operation: Operation;
  comment: string;
  /** What the names that it makes up begin with. */
  stem?: string;
  parameters: Map<Parameter, Value>;
  body?: { media: Media; value: Value };
  /** The policy's. They replace any other of their name. */
  headers: [name: string, value: Value][];
  /** For Basic, a user and a password; otherwise the one secret. */
  credentials: [Scheme, Value[]][];
  /** Variable names by their query. One that nothing uses is not printed. */
  captures: Map<string, string>;
  /** Any of these will do. A range is written `2XX`. */
  statuses: string[];
  asserts: string[];
  /** The media type to ask for, where there is a choice. */
  accept?: string;
  /** Its answer is expected to be JSON. */
  hasJson?: boolean;
}

/** The value sent in a field of this name, at the top of the body or inside its envelope. */
export function sentIn({ body }: Step, name: string): Value | undefined {
  const find = (value: Value | undefined, depth: number): Value | undefined => {
    const fields = Array.isArray(value) ? value[0] : value;
    if (!isFields(fields)) return undefined;
    if (Object.hasOwn(fields, name)) return fields[name];
    return depth > 0
      ? Object.values(fields).map((inner) => find(inner, depth - 1)).find((it) => it !== undefined)
      : undefined;
  };
  return find(body?.value, 2);
}
