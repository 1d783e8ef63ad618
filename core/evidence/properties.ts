// The map's columns: which apply to an operation, and which one a request is about.
import { assertsOf, type Entry } from "../hurl/syntax.ts";
import { readMetadata } from "../hurl/metadata.ts";
import { expectedStatusOf } from "../openapi/audit.ts";
import { flatten } from "../openapi/flatten.ts";
import { isOpen } from "../openapi/generate/access.ts";
import type { Operation } from "../openapi/spec.ts";
import { addressOf } from "../policy/address.ts";
import { matches } from "../policy/condition.ts";
import type { Gate } from "../policy/gate.ts";
import type { Policy } from "../policy/load.ts";
import type { FaultSettings } from "../policy/schema.ts";
import type { FieldPath } from "../project/yaml_file.ts";
import type { Row } from "./rows.ts";
import type { EvidenceMap } from "./schema.ts";
import type { Survey } from "./survey.ts";

export const HAPPY = "happy_path";
export const CONTRACT = "contract";
export const AUTH = "auth";
export const BAD_INPUT = "bad_input";
export const STRENGTH = "strength";

const UNLABELLED = readMetadata("");

export interface Dependency extends FaultSettings {
  name: string;
  property: string;
  /** The place of its settings in the policy. */
  field: FieldPath;
}

export function dependenciesOf({ document }: Policy): Dependency[] {
  return document.dependencies.flatMap(({ name, faults }, at) =>
    faults ? { ...faults, name, property: `dependency:${name}`, field: ["dependencies", at, "faults"] } : []
  );
}

export function propertyOf({ assert, info }: Gate): string {
  return assert ? `gate:${info.id}` : CONTRACT;
}

export function propertiesOf(policy: Policy): EvidenceMap["properties"] {
  return [
    { id: HAPPY, label: "happy path" },
    { id: CONTRACT, label: "contract" },
    { id: AUTH, label: "auth refused" },
    { id: BAD_INPUT, label: "bad input refused" },
    ...policy.gates.filter(({ assert }) => assert).map((gate) => ({ id: propertyOf(gate), label: gate.info.id })),
    { id: STRENGTH, label: "assertion strength" },
    ...dependenciesOf(policy).map(({ name, property }) => ({ id: property, label: `${name} failure` })),
  ];
}

/** Whatever the tests are. A gate that needs a tag applies only where a test has that tag. */
export function propertiesFor(
  { id, method, path, operation }: Row,
  { policy, rows: { base, prefix }, spec }: Survey,
): string[] {
  const baseUrl = `${base?.origin ?? "http://localhost"}${prefix}`;
  const address = () => addressOf({ text: baseUrl + path, complete: true }, [baseUrl]);
  return [
    HAPPY,
    ...spec ? [CONTRACT] : [],
    ...operation && !isOpen(operation) ? [AUTH] : [],
    ...operation && takesInput(operation) ? [BAD_INPUT] : [],
    ...policy.gates.filter(({ condition }) => matches(condition, UNLABELLED, method, address)).map(propertyOf),
    STRENGTH,
    ...dependenciesOf(policy).filter(({ operations }) => operations.includes(id)).map(({ property }) => property),
  ];
}

/** Whether a request can be wrong. A path that is wrong is another route. */
function takesInput({ body, parameters }: Operation): boolean {
  return Boolean(body) || parameters.some((parameter) => {
    if (parameter.in === "path") return false;
    const { minimum, maximum } = flatten(parameter.schema);
    return parameter.required || minimum !== undefined || maximum !== undefined;
  });
}

/** Of several, the first. */
export function statusExpectedBy(entry: Entry): number | undefined {
  const listed = assertsOf(entry).find(({ query, predicate, negated }) =>
    query.name === "status" && predicate === "matches" && !negated
  );
  return expectedStatusOf(entry) ??
    (Number(/\d[\d.]{2}/.exec(listed?.operand ?? "")?.[0].replaceAll(".", "0")) || undefined);
}

/** The property that a request is about, if it is meant to get this status. */
export function aimOf({ operation }: Row, status = 200): string | undefined {
  if (status < 400) return HAPPY;
  if (status === 401 || status === 403) return operation && isOpen(operation) ? undefined : AUTH;
  return [400, 413, 415, 422].includes(status) ? BAD_INPUT : undefined;
}
