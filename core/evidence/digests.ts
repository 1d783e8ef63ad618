import type { Operation } from "../openapi/spec.ts";
import { checksumOf } from "../platform/checksum.ts";

/** A change to these alters neither what is sent nor how an answer is judged. */
const PROSE = new Set(["place", "description", "summary", "examples", "tags", "deprecated", "links"]);

interface Part {
  digest: string;
  /** The named schemas that it refers to. */
  refers: object[];
}

/** Digests of what a spec says of its operations. A named schema is read once, however many operations use it. */
export class Digests {
  readonly #parts = new Map<object, Part>();
  readonly #whole = new Map<Operation, string>();

  of(operation: Operation): string {
    let digest = this.#whole.get(operation);
    if (digest) return digest;
    const reached = new Set<object>([operation]);
    for (const node of reached) for (const other of this.#partOf(node).refers) reached.add(other);
    digest = checksumOf([...reached].map((node) => this.#partOf(node).digest).join());
    this.#whole.set(operation, digest);
    return digest;
  }

  #partOf(root: object): Part {
    let part = this.#parts.get(root);
    if (part) return part;
    const refers = new Set<object>();
    const open = new Set<object>();
    const spell = (value: unknown): string => {
      if (typeof value !== "object" || value === null) return JSON.stringify(value);
      if (open.has(value) || (value !== root && "place" in value && "name" in value && value.name)) {
        return `@${[...refers.add(value)].indexOf(value)}`;
      }
      open.add(value);
      let text = "";
      if (Array.isArray(value) || value instanceof Map) { for (const item of value) text += `${spell(item)},`; }
      else {
        for (const [key, inner] of Object.entries(value)) {
          if (inner !== undefined && !PROSE.has(key)) text += `${key}:${spell(inner)},`;
        }
      }
      open.delete(value);
      return `(${text})`;
    };
    part = { digest: checksumOf(spell(root)), refers: [...refers] };
    this.#parts.set(root, part);
    return part;
  }
}
