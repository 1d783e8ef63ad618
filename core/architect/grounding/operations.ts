// An operation in the few lines that a model needs to call it.
import { clipped } from "../../document/wording.ts";
import { branchesOf, flatten, typeOf } from "../../openapi/flatten.ts";
import { isOpen } from "../../openapi/generate/access.ts";
import { requestMediaOf, successOf } from "../../openapi/generate/intent.ts";
import { isJson, type Media, type Operation, routeOf, type Schema, type Scheme } from "../../openapi/spec.ts";
import { isCredentialName } from "../../secrets/shapes.ts";
import type { Described } from "./relevance.ts";

const MOST_FIELDS = 25;
const MOST_PARAMETERS = 12;
const LINE_LENGTH = 900;
const VERBS: Record<string, string> = {
  GET: "get list read fetch show view",
  POST: "post create add new",
  PUT: "put update replace change",
  PATCH: "patch update change edit",
  DELETE: "delete remove cancel",
};

type Hidden = "readOnly" | "writeOnly";

export function described({ id, method, path, summary = "", tags }: Operation): Described {
  return {
    name: `${id} ${path.replace(/\{[^}]*\}/g, "")}`,
    about: `${VERBS[method] ?? ""} ${summary} ${tags.join(" ")}`,
  };
}

/** `token` is the variable that holds what a login gives. Examples are left out, since they may be real credentials. */
export function operationText(operation: Operation, token: string): string {
  const { summary, parameters, responses, security } = operation;
  const inputs = parameters.filter((it) => it.in !== "path").sort((a, b) => Number(b.required) - Number(a.required))
    .slice(0, MOST_PARAMETERS).map((it) =>
      `${it.in} ${it.name}${it.required ? "" : "?"}: ${shape(it.schema, it.name, 1)}`
    );
  const [body, success] = [requestMediaOf(operation), successOf(operation)];
  const refusals = responses.filter((it) => it !== success).map(({ status }) => status);
  const lines = [
    `${routeOf(operation)}${summary ? ` - ${clipped(summary, 120)}` : ""}`,
    !isOpen(operation) && `needs ${security[0]?.map((scheme) => credential(scheme, token)).join(", ")}`,
    inputs.join("; "),
    body && `body ${content(body, "readOnly")}`,
    success && `answers ${success.status} ${content(success.content.find(({ type }) => isJson(type)), "writeOnly")}`,
    refusals.length > 0 && `or ${refusals.join(", ")}`,
  ];
  return lines.flatMap((line) => line ? clipped(line.trim(), LINE_LENGTH) : []).join("\n  ");
}

function credential({ kind, carrier, name }: Scheme, token: string): string {
  if (kind === "bearer") return `header Authorization: Bearer {{${token}}}`;
  if (kind === "basic") return "header Authorization: Basic {{basic_credentials}}";
  return carrier ? `${kind} ${carrier}: {{${/auth|token/i.test(carrier) ? token : "api_key"}}}` : name;
}

function content(media: Media | undefined, hidden: Hidden): string {
  const type = !media || isJson(media.type) ? "" : `(${media.type}) `;
  return type + (media?.schema ? shape(media.schema, "", 3, hidden) : "");
}

function shape(schema: Schema, name: string, depth: number, hidden?: Hidden): string {
  const [flat = flatten(schema)] = branchesOf(flatten(schema));
  const type = typeOf(flat) ?? "any";
  if (type === "array") return `[${flat.items && depth > 0 ? shape(flat.items, name, depth - 0.5, hidden) : ""}]`;
  if (type === "object") {
    if (depth < 1) return "{…}";
    const isRequired = (name: string) => flat.required.includes(name);
    const fields = [...flat.properties].filter(([, field]) => !hidden || !flatten(field)[hidden])
      .sort(([a], [b]) => Number(isRequired(b)) - Number(isRequired(a))).slice(0, MOST_FIELDS)
      .map(([name, field]) => `${name}${isRequired(name) ? "" : "?"}: ${shape(field, name, depth - 1, hidden)}`);
    return `{${fields.join(", ")}}`;
  }
  if (flat.enum && !isCredentialName(name)) {
    return flat.enum.slice(0, 8).map((value) => JSON.stringify(value)).join("|");
  }
  const [least, most] = [flat.minimum ?? flat.minLength, flat.maximum ?? flat.maxLength];
  const bounds = (least ?? most) === undefined
    ? ""
    : `${type === "string" ? "length " : ""}${least ?? ""}..${most ?? ""}`;
  return [type, flat.format, bounds].filter(Boolean).join(" ");
}

/** Whether the spec says that this field of a body is a number or a boolean. */
export function takesLiteral(schema: Schema | undefined, path: (string | number)[]): boolean {
  for (const step of path) {
    const branches = schema ? branchesOf(flatten(schema)) : [];
    schema = branches.map((flat) => typeof step === "number" ? flat.items : flat.properties.get(step)).find(Boolean);
  }
  return /^(?:integer|number|boolean)$/.test(schema && typeOf(flatten(schema)) || "");
}
