// Requests that the server should refuse: each is a sound request with one thing wrong.
import { isCredentialName } from "../../secrets/shapes.ts";
import { branchesOf, type Flat, flatten, typeOf } from "../flatten.ts";
import { isJson, type Operation, type Schema, type Scheme } from "../spec.ts";
import type { SchemaValidator } from "../validate.ts";
import { isOpen, isSupported } from "./access.ts";
import { refusalAsserts } from "./asserts.ts";
import type { Step } from "./step.ts";
import { type Fields, isFields, sampleOf, type Value } from "./value.ts";
import { snakeCase } from "../../names/words.ts";

/** The requests that take the sound one's place in one file. */
export interface Refusal {
  folder: "security" | "negative";
  suffix: string;
  metadata: Record<string, string>;
  steps: Step[];
}

const MOST_FIELDS = 3;
const LONGEST_VALUE = 1100;

function refused(step: Step, comment: string, statuses: string[], change: Partial<Step>): Step {
  const asserts = refusalAsserts(step.operation, statuses);
  return { ...step, captures: new Map(), asserts, accept: undefined, comment, statuses, ...change };
}

function documented({ responses }: Operation, ...statuses: string[]): string[] {
  return statuses.filter((wanted) => responses.some(({ status }) => status === wanted));
}

export function lacksAuthStatus(operation: Operation): boolean {
  return !isOpen(operation) && documented(operation, "401", "403").length === 0;
}

export function authRefusals(step: Step): Refusal[] {
  const { operation } = step;
  if (isOpen(operation) || lacksAuthStatus(operation) || step.credentials.length === 0) return [];
  // A spec that lists only 403 still leaves a server right to answer 401 when nobody is known.
  const statuses = documented(operation, "401").length > 0 ? ["401"] : ["401", "403"];
  const headers = step.headers.filter(([name]) => !isCredentialName(name));
  const refusal = (
    suffix: string,
    security: string,
    scheme: string,
    comment: string,
    credentials: Step["credentials"],
  ): Refusal => (
    {
      folder: "security",
      suffix,
      metadata: { security, security_scheme: scheme },
      steps: [refused(step, comment, statuses, { credentials, headers })],
    }
  );
  const isUsed = (scheme: Scheme) => step.credentials.some(([used]) => used === scheme);
  const others = operation.security.flat().filter((scheme) =>
    isSupported(scheme) && !step.credentials.some(([{ kind }]) => kind === scheme.kind)
  );
  const schemes = [
    ...step.credentials.map(([scheme]) => scheme),
    ...Map.groupBy(others, ({ kind }) => kind).values().flatMap((alike) => alike.slice(0, 1)),
  ];
  return [
    refusal("missing_auth", "missing_auth", "*", "Without credentials, the request is refused.", []),
    ...schemes.map((scheme) => {
      const wrong: Step["credentials"] = [[scheme, ["nobody", "not-a-valid-secret"]]];
      const rest = isUsed(scheme) ? step.credentials.filter(([other]) => other !== scheme) : [];
      return refusal(
        `invalid_${snakeCase(scheme.name)}`,
        "invalid_auth",
        scheme.name,
        `With invalid ${scheme.name} credentials, the request is refused.`,
        [...rest, ...wrong],
      );
    }),
  ];
}

/** One input of a request, and the request with that input replaced or, given nothing, left out. */
interface Input {
  name: string;
  flat: Flat;
  isRequired: boolean;
  /** It travels as text, so any value is a string. */
  isText: boolean;
  with(value: Value | undefined): { change: Partial<Step>; isInvalid: boolean };
}

const FAULTS: Record<string, (input: Input) => [says: string, value: Value | undefined][]> = {
  missing_required: ({ isRequired }) => isRequired ? [["is missing", undefined]] : [],
  wrong_type({ flat, isText }) {
    const type = typeOf(flat);
    // Values that no lenient server could convert.
    if (type === "string") return isText ? [] : [["is not text", { not: "text" }]];
    if (!type || (isText && /object|array/.test(type))) return [];
    return [[
      `is not ${/^[aio]/.test(type) ? "an" : "a"} ${type}`,
      type === "array" ? { not: "a list" } : `not-${type}`,
    ]];
  },
  out_of_bounds({ flat }) {
    const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, minLength, maxLength = Infinity, minItems } = flat;
    const low = exclusiveMinimum ?? (minimum === undefined ? undefined : minimum - 1);
    const high = exclusiveMaximum ?? (maximum === undefined ? undefined : maximum + 1);
    const faults: [string, Value | undefined][] = [
      ["is too small", low],
      ["is too large", high],
      ["is too short", minLength && minLength < LONGEST_VALUE ? "x".repeat(minLength - 1) : undefined],
      ["is too long", maxLength < LONGEST_VALUE ? "x".repeat(maxLength + 1) : undefined],
      ["has too few items", minItems ? [] : undefined],
      ["is none of its values", typeOf(flat) === "string" && flat.enum ? "not-listed" : undefined],
    ];
    return faults.filter(([, value]) =>
      value !== undefined && !(typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER)
    );
  },
};

export function schemaRefusals(step: Step, validator: SchemaValidator): Refusal[] {
  const statuses = documented(step.operation, "400", "422");
  const inputs = statuses.length > 0 ? inputsOf(step, validator) : [];
  return Object.entries(FAULTS).flatMap(([category, faultsOf]): Refusal[] => {
    const steps = inputs.values().map((input) =>
      faultsOf(input).flatMap(([says, value]) => {
        const { change, isInvalid } = input.with(value);
        return isInvalid ? refused(step, `The request is refused when ${input.name} ${says}.`, statuses, change) : [];
      })
    ).filter((found) => found.length > 0).take(MOST_FIELDS).toArray().flat();
    return steps.length > 0
      ? [{ folder: "negative", suffix: category, metadata: { negative_category: category }, steps }]
      : [];
  });
}

function inputsOf(step: Step, validator: SchemaValidator): Input[] {
  const { body, parameters, operation } = step;
  const inBody = (schema: Schema, value: Value, rebuild: (fields: Fields) => Value, lead: string): Input[] => {
    if (!body?.media.schema || !isFields(value)) return [];
    const { media, media: { schema: whole } } = body;
    const owner = branchesOf(flatten(schema)).find(({ required }) => required.every((name) => name in value)) ??
      flatten(schema);
    const writable = [...owner.properties].filter(([, inner]) =>
      !flatten(inner).readOnly && flatten(inner).format !== "binary"
    );
    const own = writable.sort(([a], [b]) => Number(b in value) - Number(a in value)).map(([name, inner]): Input => ({
      name: lead + name,
      flat: flatten(inner),
      isRequired: owner.required.includes(name),
      isText: !isJson(media.type) && media.type !== "*/*",
      with(wrong) {
        const changed = rebuild(
          Object.fromEntries(
            Object.entries({ ...value, [name]: wrong }).filter(([, it]) => it !== undefined),
          ) as Fields,
        );
        return { change: { body: { media, value: changed } }, isInvalid: !validator.fits(whole, sampleOf(changed)) };
      },
    }));
    const nested = writable.flatMap(([name, inner]) =>
      inBody(inner, value[name] ?? null, (fields) => rebuild({ ...value, [name]: fields }), `${lead}${name}.`)
    );
    return [...own, ...nested];
  };
  // A server may pass over an optional parameter that it cannot read, unless the spec bounds it.
  const isBounded = ({ minimum, maximum }: Flat) => minimum !== undefined || maximum !== undefined;
  const inQuery = operation.parameters.filter((it) =>
    it.in === "query" && (parameters.has(it) || isBounded(flatten(it.schema)))
  ).map((parameter): Input => ({
    name: parameter.name,
    flat: flatten(parameter.schema),
    isRequired: parameter.required,
    isText: true,
    with(wrong) {
      const changed = new Map(parameters);
      if (wrong === undefined) changed.delete(parameter);
      else changed.set(parameter, wrong);
      return {
        change: { parameters: changed },
        isInvalid: wrong === undefined || !validator.fits(parameter.schema, wrong),
      };
    },
  }));
  return [...body?.media.schema ? inBody(body.media.schema, body.value, (fields) => fields, "") : [], ...inQuery];
}
