import { decoded } from "../policy/address.ts";
import type { Operation, Spec } from "./spec.ts";

interface Route {
  /** For each segment, its text, or a pattern if it holds a parameter. */
  segments: (string | RegExp)[];
  operation: Operation;
}

/** Finds the operation that a request calls. */
export class Routes {
  readonly #byLength: Map<number, Route[]>;

  constructor(private spec: Spec) {
    const routes = spec.operations.map((operation) => ({
      operation,
      segments: segmentsOf(operation.path).map(compiled),
    }));
    // Of two paths that fit, the one that is literal sooner wins: /pets/mine before /pets/{id}.
    const rank = ({ segments }: Route) =>
      segments.map((it) => typeof it === "string" ? 0 : it.source === "^.+$" ? 2 : 1).join("");
    const ranked = routes.map((route) => ({ route, rank: rank(route) })).sort((a, b) =>
      a.rank < b.rank ? -1 : Number(a.rank > b.rank)
    );
    this.#byLength = Map.groupBy(ranked.map(({ route }) => route), ({ segments }) => segments.length);
  }

  /** The path counts after the spec's base path, after one of `prefixes`, or as it is, in that order. */
  find(method: string, path: string, prefixes: string[] = []): Operation | undefined {
    const sent = segmentsOf(path).map(decoded);
    for (const prefix of [...this.spec.basePaths, ...prefixes, ""]) {
      const lead = segmentsOf(prefix).map(decoded);
      if (lead.some((segment, at) => segment !== sent[at])) continue;
      const rest = sent.slice(lead.length);
      const fitting = this.#byLength.get(rest.length)?.filter(({ segments }) =>
        segments.every((it, at) => typeof it === "string" ? it === rest[at] : it.test(rest[at] ?? ""))
      );
      const called = (name: string) => fitting?.find(({ operation }) => operation.method === name)?.operation;
      const operation = called(method) ?? (method === "HEAD" ? called("GET") : undefined);
      if (operation) return operation;
    }
  }
}

function segmentsOf(path: string): string[] {
  return path.replace(/[?#].*/, "").split("/").filter(Boolean);
}

function compiled(segment: string): string | RegExp {
  if (!segment.includes("{")) return decoded(segment);
  const literal = (text: string) => text.replace(/[^\w-]/g, "\\$&");
  return new RegExp(`^${segment.split(/\{[^{}]*\}/).map(literal).join(".+")}$`, "s");
}
