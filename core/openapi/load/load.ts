import { type Problem, ProblemError } from "../../problems/problem.ts";
import { didYouMean } from "../../problems/suggest.ts";
import type { Operation, Parameter, Scheme, Spec } from "../spec.ts";
import { MessageReader } from "./messages.ts";
import { Documents, type Node } from "./node.ts";
import { SchemaReader } from "./schemas.ts";

const METHODS = ["get", "head", "options", "trace", "post", "put", "patch", "delete"];

/**
 * Reads Swagger 2.0, OpenAPI 3.0 or 3.1, or throws a problem with file and pointer. What leaves the meaning clear is
 * let pass, such as a missing description: few specs in use are faultless.
 */
export function parseSpec(file: string, read: (path: string) => string): Spec {
  const documents = new Documents(read);
  const root = documents.root(file);
  const swagger = isSwagger(root) ? root : undefined;
  if (root.get("info").isAbsent) root.get("info").fail('"info" is required');
  if (["paths", "webhooks"].every((key) => root.get(key).isAbsent)) root.get("paths").fail('"paths" is required');
  const warnings: Problem[] = [];
  const schemas = new SchemaReader(warnings);
  const messages = new MessageReader(schemas, swagger);
  const components = root.get("components");
  const schemes = schemesIn(swagger?.get("securityDefinitions") ?? components.get("securitySchemes"));
  const ids = new Set<string>();

  const operations = root.get("paths").fields().filter(({ key }) => !key.startsWith("x-")).flatMap((written) => {
    const path = written.key;
    if (!path.startsWith("/")) written.fail('a path must start with "/"');
    const item = written.resolved();
    return item.fields().flatMap((node): Operation[] => {
      if (!METHODS.includes(node.key.toLowerCase())) {
        if (/^(?:x-.*|parameters|summary|description|servers|\$ref)$/.test(node.key)) return [];
        if (!/^(?:query|additionalOperations)$/.test(node.key)) {
          node.fail(`"${node.key}" is not a method`, didYouMean(node.key, [...METHODS, "parameters"]));
        }
        warnings.push(node.problem(`${node.key} of ${path} is not supported, and is left out`));
        return [];
      }
      if (node.get("responses").isAbsent && !/^3\.[12]/.test(root.get("openapi").text() ?? "")) {
        node.get("responses").fail('"responses" is required');
      }
      const method = node.key.toUpperCase();
      const wanted = node.get("operationId").text()?.trim().replace(/[\p{Cc}#="']+/gu, "_") ||
        [method.toLowerCase(), ...path.match(/[\p{L}\p{N}]+/gu) ?? ["root"]].join("_");
      let id = wanted;
      for (let count = 2; ids.has(id); count++) id = `${wanted}_${count}`;
      if (id !== wanted) warnings.push(node.problem(`the id ${wanted} is taken, so ${method} ${path} goes by ${id}`));
      ids.add(id);
      const { parameters, body } = messages.request(item, node);
      const security = (node.get("security").isAbsent ? root : node).get("security").items();
      return [{
        id,
        method,
        path,
        place: node,
        summary: node.get("summary").text(),
        tags: node.get("tags").items().map((tag) => tag.text() ?? ""),
        deprecated: node.get("deprecated").flag() ?? false,
        parameters: withEveryPathParameter(parameters, path, node),
        body,
        responses: messages.responses(node),
        security: security.map((all) =>
          all.fields().map(({ key: name }) => schemes.get(name) ?? { name, kind: "undefined", carrier: "" })
        ),
        scopes: security.map((all) =>
          all.fields().flatMap(({ value }) => Array.isArray(value) ? value.map(String) : [])
        ),
      }];
    });
  });
  schemas.finish(swagger?.get("definitions") ?? components.get("schemas"));
  const servers = serversOf(root, Boolean(swagger));
  const basePaths = servers.map((url) => url.replace(/^(?:[^/]*\/\/[^/]*|\.)?\/*/, "/").replace(/\/+$/, ""));
  return { files: [...documents.roots.keys()], server: servers[0] ?? "", basePaths, operations, warnings };
}

function isSwagger(root: Node): boolean {
  const [swagger, openapi] = [root.get("swagger").text(), root.get("openapi").text()];
  if (/^2(?:\.0)?$/.test(swagger ?? "")) return true;
  if (/^3(?:\.[012](?:\.\d+)?)?$/.test(openapi ?? "")) return false;
  const hint = "Entroping reads Swagger 2.0, OpenAPI 3.0 and OpenAPI 3.1.";
  if (swagger ?? openapi) {
    root.get(swagger ? "swagger" : "openapi").fail(`there is no version ${swagger ?? openapi}`, hint);
  }
  throw new ProblemError(
    root.problem('this is not an OpenAPI description: it has no "openapi" or "swagger" field', hint),
  );
}

function withEveryPathParameter(parameters: Parameter[], path: string, place: Node): Parameter[] {
  const inPath = [...path.matchAll(/\{([^{}]+)\}/g)].map(([, name = ""]): Parameter =>
    parameters.find((parameter) => parameter.in === "path" && parameter.name === name) ??
      { name, in: "path", required: true, schema: { place, examples: [] }, style: "simple", explode: false }
  );
  return [...inPath, ...parameters.filter((parameter) => parameter.in !== "path")];
}

function schemesIn(definitions: Node): Map<string, Scheme> {
  return new Map(
    definitions.fields().map((written) => {
      const node = written.resolved();
      const type = node.get("type").requiredText();
      const form = (type === "http" ? node.get("scheme") : node.get(type === "apiKey" ? "in" : "type")).requiredText();
      const kind = (["basic", "bearer", "header", "query", "cookie"] as const).find((name) =>
        name === form.toLowerCase()
      ) ??
        (type === "oauth2" || type === "openIdConnect" ? "bearer" : "unsupported");
      const carrier = type === "apiKey" ? node.get("name").requiredText() : "";
      return [written.key, { name: written.key, kind, carrier, description: node.get("description").text() }];
    }),
  );
}

function serversOf(root: Node, isSwagger: boolean): string[] {
  if (isSwagger) {
    const host = root.get("host").text();
    const origin = host ? `${root.get("schemes").items()[0]?.text() ?? "http"}://${host}` : "";
    return [origin + (root.get("basePath").text() ?? "").replace(/^\/?/, "/")];
  }
  const urls = root.get("servers").items().map((server) =>
    server.get("url").requiredText().replace(
      /\{([^{}]+)\}/g,
      (_, name) => server.get("variables").get(name).get("default").text() ?? "",
    )
  );
  return urls.length > 0 ? urls : ["/"];
}
