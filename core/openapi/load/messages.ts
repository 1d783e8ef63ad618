// An operation's parameters, request body and responses, in OpenAPI 3 and in Swagger 2.
import { suggestAmong } from "../../problems/suggest.ts";
import {
  type Media,
  mediaTypeOf,
  type Operation,
  type Parameter,
  type Response,
  type Schema,
  type Spelling,
} from "../spec.ts";
import type { Node } from "./node.ts";
import type { SchemaReader } from "./schemas.ts";

const LOCATIONS = ["path", "query", "header", "cookie"] as const;
const COLLECTION_STYLES: Record<string, string> = {
  ssv: "spaceDelimited",
  pipes: "pipeDelimited",
  tsv: "tabDelimited",
};
const FORM = "application/x-www-form-urlencoded";
const MULTIPART = "multipart/form-data";

export class MessageReader {
  /** `swagger` is the root of a Swagger 2 description. */
  constructor(private schemas: SchemaReader, private swagger?: Node) {}

  /** Those of the operation replace those of its path. */
  request(item: Node, operation: Node): Pick<Operation, "parameters" | "body"> {
    const written = [...item.get("parameters").items(), ...operation.get("parameters").items()].map((it) =>
      it.resolved()
    );
    const locationOf = (node: Node) => node.get("in").requiredText();
    const byName = new Map(written.map((node) => [`${locationOf(node)} ${node.get("name").requiredText()}`, node]));
    const isBody = (node: Node) => this.swagger && /^(?:body|formData)$/.test(locationOf(node));
    const all = [...byName.values()];
    const parameters = all.filter((node) => !isBody(node)).map((node) => this.#parameter(node));
    if (this.swagger) return { parameters, body: this.#swaggerBody(operation, all.filter(isBody)) };
    const body = operation.get("requestBody").resolved();
    const content = this.#content(body.get("content"));
    return {
      parameters,
      body: content.length > 0 ? { required: body.get("required").flag() ?? false, content } : undefined,
    };
  }

  responses(operation: Node): Response[] {
    return operation.get("responses").fields().filter(({ key }) => !key.startsWith("x-")).map((written) => {
      if (!/^(?:[1-5](?:\d\d|xx)|default)$/i.test(written.key)) {
        written.fail(`"${written.key}" is not a status`, "Write a code such as 200, a range such as 2XX, or default.");
      }
      const node = written.resolved();
      const schema = node.get("schema");
      const swaggerTypes = this.swagger && !schema.isAbsent ? this.#swaggerTypes(operation, "produces") : [];
      const [headers, nameOf] = [node.get("headers").fields(), ({ key }: Node) => key.toLowerCase()];
      return {
        status: written.key.toUpperCase().replace("DEFAULT", "default"),
        place: node,
        content: this.swagger
          ? swaggerTypes.map((type) => media(type, this.schemas.read(schema)))
          : this.#content(node.get("content")),
        headers: headers.map(nameOf),
        requiredHeaders: headers.filter((header) => Object(header.resolved().value).required === true).map(nameOf),
        links: node.get("links").fields().map((link) => link.resolved()).map((link) => ({
          operationId: link.get("operationId").text(),
          operationRef: link.get("operationRef").text(),
          values: new Map(
            link.get("parameters").fields().map(({ key, value }) => [key.replace(/^path\./, ""), String(value)]),
          ),
        })),
      };
    });
  }

  #parameter(node: Node): Parameter {
    const written = node.get("in");
    const location = LOCATIONS.find((name) => name === written.text()?.toLowerCase()) ??
      written.fail(`a parameter cannot be in "${written.value}"`, suggestAmong(String(written.value), LOCATIONS));
    const [content] = this.#content(node.get("content"));
    const own = this.swagger && node.get("schema").isAbsent ? node : node.get("schema");
    const schema = content?.schema ?? this.schemas.read(own);
    const [description, examples] = [node.get("description").text(), examplesOf(node)];
    return {
      name: node.get("name").requiredText(),
      in: location,
      required: location === "path" || (node.get("required").flag() ?? false),
      schema: description || examples.length > 0 ? { place: node, description, examples, allOf: [schema] } : schema,
      ...content
        ? { style: "json", explode: false }
        : this.#spelling(node, /path|header/.test(location) ? "simple" : "form"),
    };
  }

  #spelling(node: Node, usual: string): Spelling {
    if (this.swagger) {
      const format = node.get("collectionFormat").text() ?? "csv";
      return { style: COLLECTION_STYLES[format] ?? usual, explode: format === "multi" };
    }
    const style = node.get("style").text() ?? usual;
    return { style, explode: node.get("explode").flag() ?? style === "form" };
  }

  #content(content: Node): Media[] {
    return content.fields().map((node) => ({
      type: mediaTypeOf(node.key),
      schema: node.get("schema").isAbsent ? undefined : this.schemas.read(node.get("schema")),
      examples: examplesOf(node),
      encoding: new Map(
        node.get("encoding").fields().map((
          field,
        ) => [field.key, { ...this.#spelling(field, "form"), contentType: field.get("contentType").text() }]),
      ),
    }));
  }

  #swaggerBody(operation: Node, fields: Node[]): Operation["body"] {
    const [first] = fields;
    if (!first) return undefined;
    const types = this.#swaggerTypes(operation, "consumes");
    const nameOf = (field: Node) => field.get("name").requiredText();
    const required = fields.filter((field) => field.get("required").flag()).map(nameOf);
    if (first.get("in").value === "body") {
      const schema = this.schemas.read(first.get("schema"));
      return { required: required.length > 0, content: types.map((type) => media(type, schema)) };
    }
    const properties = new Map(fields.map((field) => [nameOf(field), this.schemas.read(field)]));
    const hasFile = fields.some((field) => field.get("type").value === "file");
    const type = hasFile || (types.includes(MULTIPART) && !types.includes(FORM)) ? MULTIPART : FORM;
    const form = media(type, {
      place: operation.get("parameters"),
      examples: [],
      type: ["object"],
      properties,
      required,
    });
    for (const field of fields) form.encoding.set(nameOf(field), this.#spelling(field, "form"));
    return { required: required.length > 0, content: [form] };
  }

  #swaggerTypes(operation: Node, key: "consumes" | "produces"): string[] {
    const listed = [operation, this.swagger].map((node) => node?.get(key).items() ?? []).find((list) =>
      list.length > 0
    );
    return listed?.map((type) => mediaTypeOf(type.requiredText())) ?? ["*/*"];
  }
}

function media(type: string, schema: Schema): Media {
  return { type, schema, examples: [], encoding: new Map() };
}

function examplesOf(node: Node): unknown[] {
  const named = Array.isArray(node.get("examples").value) ? [] : node.get("examples").fields();
  const values = named.map((example) => Object(example.resolved().value).value);
  return [node.get("example").value, ...values].filter((value) => value !== undefined);
}
