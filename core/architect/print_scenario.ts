// A scenario as Hurl text. Whatever the model wrote stays text here, but for its {{variables}}.
import { backticked, encodedLine, jsonPathOf, line, type Part, quoted, sectionLines, unquoted } from "../hurl/write.ts";
import { jsonIn, requestMediaOf } from "../openapi/generate/intent.ts";
import { printJson } from "../openapi/generate/print.ts";
import { Dynamic, type Value } from "../openapi/generate/value.ts";
import { type Operation, responseFor, type Schema } from "../openapi/spec.ts";
import { ProblemError } from "../problems/problem.ts";
import { takesLiteral } from "./grounding/operations.ts";
import { PREDICATES, type Step } from "./scenario.ts";

type Path = (string | number)[];

const PLACEHOLDER = /\{\{\s*([A-Za-z_][\w-]*)(?::number)?\s*\}\}/;
const WHOLE_PLACEHOLDER = new RegExp(`^${PLACEHOLDER.source}$`);
const FIELD_STEP = /\[(\d{1,2})\]|\[["']([^"'\\]+)["']\]|(?:^|\.)([^.[\]*"'\\\p{Cc}]+)/guy;

function refuse(message: string, hint?: string): never {
  throw new ProblemError({ message, hint });
}

function partsIn(text: string): Part[] {
  return text.toWellFormed().split(PLACEHOLDER).map((piece, at) => at % 2 ? { variable: piece } : piece);
}

function pathOf(field: string): Path {
  const written = field.trim().replace(/^\$/, "");
  const steps = [...written.matchAll(FIELD_STEP)];
  if (steps.map(([text]) => text).join("") !== written) {
    refuse(`"${field}" is not a field`, 'Write it as "items[0].id".');
  }
  return steps.map(([, index, quoted, name]) => index ? Number(index) : quoted ?? name ?? "");
}

function queryOf(field: string): string {
  const header = /^header:\s*([\w-]+)$/i.exec(field.trim())?.[1];
  if (header) return `header "${header}"`;
  if (field === "body" || field === "") return "body";
  return `jsonpath ${quoted([jsonPathOf(pathOf(field)) ?? refuse(`Hurl cannot read the field "${field}"`)])}`;
}

/** The step's path without its query, or a problem. */
export function routePathOf({ path }: Step): string {
  const own = path.trim().replace(/^\{\{\s*base_url\s*\}\}/, "");
  if (!/^\/(?!\/)/.test(own)) refuse(`the path "${path}" does not start with a single /`, "Give no host.");
  const slot = /(?<!\{)\{(\w+)\}(?!\})/.exec(own.replace(/\?.*/s, ""))?.[0];
  if (slot) {
    refuse(
      `the path ${own} still has ${slot}`,
      "Put a real value there, or a {{variable}} that an earlier step captures.",
    );
  }
  return own;
}

export function printStep(step: Step, operation: Operation | undefined): string {
  const { method, headers, body, status, captures, asserts } = step;
  if (!Number.isInteger(status) || status < 100 || status > 599) refuse(`${status} is not an HTTP status`);
  const encoded = (part: Part) =>
    typeof part === "string" ? part.replace(/[^!-~]|["#<>\\^`{|}]/gu, (it) => encodeURIComponent(it)) : part;
  for (const { name } of [...headers, ...captures]) {
    if (!/^[A-Za-z_][\w-]*$/.test(name)) refuse(`"${name}" cannot be a name`);
  }
  const sent = method === "GET" || method === "HEAD" ? [] : body;
  const requested = operation && requestMediaOf(operation)?.schema;
  const answered = operation && jsonIn(responseFor(operation, status)?.content)?.schema;
  // A request that is to be refused may have the wrong type on purpose.
  const isRefused = status >= 400;
  const type = headers.find(({ name }) => /^content-type$/i.test(name))?.value;
  const isForm = /form/i.test(type ?? "") && !sent.some(({ field }) => field === "$");
  const own = headers.filter(({ name }) =>
    !/^content-length$/i.test(name) && !(isForm && /^content-type$/i.test(name))
  );
  const section = (name: string, lines: string[]) => sectionLines(name, [...new Set(lines)]);
  const pairs = sent.map(({ field, value }): [string, Part[]] => [field, partsIn(String(value ?? ""))]);
  return [
    `${method} ${unquoted([{ variable: "base_url" }, ...partsIn(routePathOf(step)).map(encoded)])}`,
    ...new Set(own.map(({ name, value }) => line([name, partsIn(value.replace(/\p{Cc}/gu, " "))]))),
    ...!isForm
      ? bodyLines(sent.map(typedBy(isRefused ? undefined : requested)), Boolean(type), requested)
      : /multipart/i.test(type ?? "")
      ? section("Multipart", pairs.map((pair) => line(pair).replace(/: file,/, ": \\u{66}ile,")))
      : section("Form", pairs.map(encodedLine)),
    `HTTP ${status}`,
    ...section("Captures", captures.map(({ name, field }) => `${name}: ${queryOf(field)}`)),
    ...section("Asserts", asserts.map(typedBy(answered)).map(assertLine)),
    "",
  ].join("\n");
}

/** Takes "900" for 900 where the spec says that the field is a number, and likewise "true". */
function typedBy(schema: Schema | undefined) {
  return <Item extends Step["body"][number]>(item: Item): Item => {
    const isQuoted = typeof item.value === "string" &&
      /^(?:-?(?:0|[1-9]\d{0,14})(?:\.\d+)?|true|false)$/.test(item.value);
    const isMeant = isQuoted && !item.field.includes(":") && takesLiteral(schema, pathOf(item.field));
    return isMeant ? { ...item, value: JSON.parse(String(item.value)) } : item;
  };
}

function bodyLines(fields: Step["body"], hasType: boolean, schema: Schema | undefined): string[] {
  const whole = fields.find(({ field }) => field === "$");
  if (whole) return [...hasType ? [] : ["Content-Type: application/json"], backticked(partsIn(String(whole.value)))];
  const root: Record<string | number, Value> = {};
  for (const { field, value } of fields) {
    const path = pathOf(field);
    let [parent, key]: [typeof root, string | number] = [root, "body"];
    for (const step of path) {
      const inner: Value | undefined = Object.hasOwn(parent, key)
        ? parent[key]
        : parent[key] = typeof step === "number" ? [] : {};
      const fits = typeof step === "number"
        ? Array.isArray(inner) && step <= inner.length
        : inner?.constructor === Object;
      if (!fits || step === "__proto__") refuse(`the body's field "${field}" does not fit the fields before it`);
      [parent, key] = [inner as typeof root, step];
    }
    const isLiteral = WHOLE_PLACEHOLDER.test(String(value)) &&
      (String(value).includes(":number") || takesLiteral(schema, path));
    parent[key] = typeof value === "string" ? new Dynamic(partsIn(value), isLiteral ? 0 : "") : value;
  }
  return fields.length > 0 ? [printJson(root.body ?? null)] : [];
}

function assertLine({ field, check, value }: Step["asserts"][number]): string {
  const lead = `${queryOf(field)} ${PREDICATES[check]}`;
  if (/^(?:exists|absent|is_)/.test(check)) return lead;
  const variable = WHOLE_PLACEHOLDER.exec(String(value))?.[1];
  if (/_than$|^count/.test(check) && !variable) {
    const isNumber = (check === "count_equals" ? /^\d+$/ : /^-?\d+(?:\.\d+)?$/).test(String(value));
    return isNumber ? `${lead} ${value}` : refuse(`the check ${check} of "${field}" needs a number`);
  }
  const isText = check.endsWith("contains")
    ? typeof value !== "number" || !lead.startsWith("jsonpath")
    : !lead.startsWith("jsonpath");
  if (isText || (typeof value === "string" && !variable)) return `${lead} ${quoted(partsIn(String(value)))}`;
  return `${lead} ${variable ? `{{${variable}}}` : value}`;
}
