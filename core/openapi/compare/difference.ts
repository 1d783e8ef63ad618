export type Direction = "request" | "response";

export interface Difference {
  /** `narrowed` and `widened` are about the values that are allowed. */
  kind:
    | "removed"
    | "added"
    | "added_required"
    | "required"
    | "optional"
    | "retyped"
    | "narrowed"
    | "widened"
    | "unanalyzed";
  /** As `author.name` or `items[].id`; empty for the value itself. */
  field: string;
  says: string;
}

export type AddDifference = (kind: Difference["kind"], says: string, field?: string) => void;

export function isBreaking({ kind }: Difference, direction: Direction): boolean {
  const breaking = direction === "request" ? /^(?:added_required|required|narrowed)$/ : /^(?:removed|optional)$/;
  return kind === "retyped" || breaking.test(kind);
}
