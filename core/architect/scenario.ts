// A test as a model describes it. Every field is required and none is free-form, as strict schemas demand.
import * as z from "zod/mini";

export const PREDICATES = {
  equals: "==",
  not_equals: "!=",
  contains: "contains",
  not_contains: "not contains",
  greater_than: ">",
  less_than: "<",
  count_equals: "count ==",
  exists: "exists",
  absent: "not exists",
  is_string: "isString",
  is_number: "isNumber",
  is_boolean: "isBoolean",
  is_list: "isCollection",
} as const;

// The bounds end a small model's loops.
export const textUpTo = (length: number) => z.string().check(z.maxLength(length));
export const listUpTo = <T extends z.ZodMiniType>(count: number, item: T) => z.array(item).check(z.maxLength(count));

const name = textUpTo(100);
const value = z.union([z.string(), z.number(), z.boolean(), z.null()]);

export const stepSchema = z.strictObject({
  method: z.enum(["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]),
  path: textUpTo(500),
  headers: listUpTo(8, z.strictObject({ name, value: z.string() })),
  body: listUpTo(40, z.strictObject({ field: name, value })),
  status: z.number(),
  captures: listUpTo(6, z.strictObject({ name, field: name })),
  asserts: listUpTo(
    12,
    z.strictObject({ field: name, check: z.enum(Object.keys(PREDICATES) as [keyof typeof PREDICATES]), value }),
  ),
});

export const scenarioSchema = z.strictObject({ name, steps: listUpTo(10, stepSchema).check(z.minLength(1)) });

export type Step = z.output<typeof stepSchema>;
export type Scenario = z.output<typeof scenarioSchema>;

export const SCENARIO_RULES = `A test is a list of steps. Each step is one HTTP request and what its response must be.
- path: starts with / and may have a ?query. Put a real value or a {{variable}} in place of each {parameter}.
- headers: only those that the operation needs. Content-Type is JSON unless you set it to a form.
- body: the fields to send, such as "name", "address.city" or "items[0].id". The field "$" sends its value as the whole body.
- captures: save a response field under a name. Later steps use it as {{name}}; write {{name:number}} to send it unquoted.
- asserts: field is a response field, or "header:Name", or "body". value is null for a check that needs none.
{{unique}} is a random word. Delete only what the test has created. Any other host must be example.com.

An example for another API:
{"name":"create a note","steps":[{"method":"POST","path":"/notes","headers":[],"body":[{"field":"title","value":"Hello"}],"status":201,"captures":[{"name":"note_id","field":"id"}],"asserts":[{"field":"title","check":"equals","value":"Hello"}]}]}`;
