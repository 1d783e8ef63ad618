import { decoded } from "../policy/address.ts";
import { flatten } from "./flatten.ts";
import type { Operation, Spec } from "./spec.ts";
import { wildcardPattern } from "./wildcards.ts";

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
    for (const rest of this.#remainders(path, prefixes)) {
      const operation = called(method, this.#fitting(rest));
      if (operation) return operation;
    }
  }

  /** For a path that fits no route, under any method: the longest whose last parameter could be the rest of it. */
  #findSpanning(method: string, path: string, prefixes: string[]): Operation | undefined {
    const remainders = this.#remainders(path, prefixes);
    if (remainders.some((rest) => this.#fitting(rest).length > 0)) return undefined;
    for (const rest of remainders) {
      for (let last = rest.length - 2; last >= 0; last--) {
        const fitting = this.#fitting([...rest.slice(0, last), rest.slice(last).join("/")]);
        const operation = called(method, fitting.filter(endsInFreeText));
        if (operation) return operation;
      }
    }
  }

  /** For a request whose answer does not say that there is no such route. */
  findOrSpanning(method: string, path: string, prefixes: string[] = []): Operation | undefined {
    return this.find(method, path, prefixes) ?? this.#findSpanning(method, path, prefixes);
  }

  #remainders(path: string, prefixes: string[]): string[][] {
    const sent = segmentsOf(path).map(decoded);
    return [...this.spec.basePaths, ...prefixes, ""].map((prefix) => segmentsOf(prefix).map(decoded))
      .filter((lead) => lead.every((segment, at) => segment === sent[at])).map((lead) => sent.slice(lead.length));
  }

  #fitting(sent: string[]): Operation[] {
    return this.#byLength.get(sent.length)?.filter(({ segments }) =>
      segments.every((it, at) => typeof it === "string" ? it === sent[at] : it.test(sent[at] ?? ""))
    ).map(({ operation }) => operation) ?? [];
  }
}

function called(method: string, fitting: Operation[]): Operation | undefined {
  return fitting.find((it) => it.method === method) ?? (method === "HEAD" ? called("GET", fitting) : undefined);
}

/** A number, a UUID or one of a list holds no slash. */
function endsInFreeText({ parameters }: Operation): boolean {
  const last = parameters.findLast((it) => it.in === "path");
  const flat = last && flatten(last.schema);
  return Boolean(flat && !flat.enum && flat.format !== "uuid" && (flat.type?.includes("string") ?? true));
}

function segmentsOf(path: string): string[] {
  return path.replace(/[?#].*/, "").split("/").filter(Boolean);
}

function compiled(segment: string): string | RegExp {
  if (!segment.includes("{")) return decoded(segment);
  return wildcardPattern(segment.split(/\{[^{}]*\}/), ".+", "s");
}
