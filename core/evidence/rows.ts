import { pathOf } from "../openapi/audit.ts";
import { Routes } from "../openapi/routes.ts";
import { type Operation, shapeOf, type Spec } from "../openapi/spec.ts";
import { remembering } from "../platform/remembering.ts";
import type { Variables } from "../suite/environment.ts";
import { Digests } from "./digests.ts";
import type { OperationEvidence } from "./schema.ts";

export interface Row extends Pick<OperationEvidence, "id" | "method" | "path" | "origin"> {
  operation?: Operation;
}

export const NO_SPEC: Spec = { files: [], server: "", basePaths: [], operations: [], warnings: [] };

/** The map's operations: the spec's, and the routes that only tests or traffic know. */
export class Rows {
  readonly routes: Routes;
  readonly base: URL | null;
  /** What stands before the spec's paths in a URL. */
  readonly prefix: string;
  readonly #documented: Map<Operation, Row>;
  readonly #strays = new Map<string, Row>();

  readonly #digests = new Digests();

  constructor(private variables: Variables, spec = NO_SPEC) {
    this.routes = new Routes(spec);
    this.base = URL.parse(variables.get("base_url")?.text ?? "");
    const [own, given] = [this.base?.pathname.replace(/\/+$/, ""), variables.get("base_path")?.text];
    this.prefix = own || (given ?? spec.basePaths[0] ?? "").replace(/^\/*/, "/").replace(/\/+$/, "");
    this.#documented = new Map(spec.operations.map((operation) => {
      const { id, method, path } = operation;
      return [operation, { id, method, path, origin: "spec", operation }];
    }));
  }

  get documented(): Row[] {
    return [...this.#documented.values()];
  }

  /** The spec's operation for a path, sent or written. A HEAD proves nothing of a GET. */
  readonly find = remembering((method: string, path: string): Row | undefined => {
    const operation = this.routes.findOrSpanning(method, path, [this.prefix]);
    return operation?.method === method ? this.#documented.get(operation) : undefined;
  });

  /** The row of a route that the spec lacks. */
  stray(method: string, route: string, origin: Row["origin"] = "tests"): Row {
    const path = route.replace(/\{\{([^{}]*)\}\}/g, "{$1}");
    const key = `${method} ${shapeOf(path)}`;
    const row = this.#strays.get(key) ?? { id: `${method} ${path}`, method, path, origin };
    this.#strays.set(key, row);
    return row;
  }

  /** With the variables that are known. */
  filled(text: string): string {
    return text.replace(/\{\{\s*([^{}\s]*)\s*\}\}/g, (whole, name) => this.variables.get(name)?.text ?? whole);
  }

  /** The path of a URL. Nothing if it is not the API's at `base_url`. */
  pathIn(url: string): string | undefined {
    const known = this.filled(url);
    const origin = this.base && URL.parse(known.replace(/\/\/[^/]*@/, "//"))?.origin;
    return origin && origin !== this.base?.origin ? undefined : pathOf(known);
  }

  digestOf(row: Row | undefined): string {
    return row?.operation ? this.#digests.of(row.operation) : "";
  }
}
