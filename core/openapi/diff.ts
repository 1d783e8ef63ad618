// What changed between two specs, for a client that was written against the first.
import { SchemaComparer } from "./compare/comparer.ts";
import { type Difference, type Direction, isBreaking } from "./compare/difference.ts";
import { flatten } from "./flatten.ts";
import { type Media, type Operation, type Parameter, routeOf, type Schema, shapeOf, type Spec } from "./spec.ts";

export type Severity = "error" | "warning" | "info";

export interface SpecChange {
  code: string;
  /** `error` is a breaking change. */
  severity: Severity;
  message: string;
  before?: Operation;
  after?: Operation;
}

export interface SpecDiff {
  counts: Record<"added" | "modified" | "renamed" | "removed" | "unchanged", number>;
  changes: SpecChange[];
}

type Note = (code: string, severity: Severity, message: string) => void;

const ANY_OBJECT: Schema = { place: "", examples: [], type: ["object"] };

/** Operations are paired by method and path, and failing that by id. */
export function diffSpecs(before: Spec, after: Spec): SpecDiff {
  const addressIn = ({ basePaths: [base] }: Spec) => ({ method, path }: Operation) =>
    `${method} ${base}${shapeOf(path)}`;
  const unpaired = new Set(after.operations);
  const pairs = new Map<Operation, Operation>();
  const [idOf, shape] = [({ id }: Operation) => id, ({ method, path }: Operation) => `${method} ${shapeOf(path)}`];
  for (const [oldKey, newKey] of [[addressIn(before), addressIn(after)], [shape, shape], [idOf, idOf]] as const) {
    const candidates = Map.groupBy(unpaired, newKey);
    for (const old of before.operations) {
      const partner = pairs.has(old) ? undefined : candidates.get(oldKey(old))?.shift();
      if (partner && unpaired.delete(partner)) pairs.set(old, partner);
    }
  }

  const { counts, changes }: SpecDiff = {
    counts: { added: unpaired.size, modified: 0, renamed: 0, removed: 0, unchanged: 0 },
    changes: [],
  };
  const [requests, responses] = [new SchemaComparer("request"), new SchemaComparer("response")];
  for (const old of before.operations) {
    const fresh = pairs.get(old);
    const count = changes.length;
    const said = new Set<string>();
    const note: Note = (code, severity, message) => {
      if (!said.has(message)) changes.push({ code: `OPENAPI_${code}`, severity, message, before: old, after: fresh });
      said.add(message);
    };
    if (!fresh) note("OPERATION_REMOVED", "error", `${routeOf(old)} is gone`);
    else {
      const [was, is] = [before.basePaths[0] + old.path, after.basePaths[0] + fresh.path];
      const isStillServed = after.basePaths.some((base) => shapeOf(base + fresh.path) === shapeOf(was));
      if (old.method !== fresh.method) note("METHOD_CHANGED", "error", `the method was ${old.method}`);
      if (!isStillServed) note("PATH_CHANGED", "error", `the path was ${was}, and is ${is}`);
      if (old.id !== fresh.id) note("OPERATION_RENAMED", "warning", `the id was ${old.id}`);
      compareRequests(old, fresh, requests, note);
      compareSecurity(old, fresh, note);
      compareResponses(old, fresh, responses, note);
    }
    const isRenamed = changes[count]?.code === "OPENAPI_OPERATION_RENAMED";
    counts[!fresh ? "removed" : isRenamed ? "renamed" : changes.length > count ? "modified" : "unchanged"]++;
  }
  for (const fresh of unpaired) {
    changes.push({
      code: "OPENAPI_OPERATION_ADDED",
      severity: "info",
      message: `${routeOf(fresh)} is new`,
      after: fresh,
    });
  }
  return { counts, changes };
}

function compareRequests(before: Operation, after: Operation, schemas: SchemaComparer, note: Note): void {
  // A path parameter is known by its position, and a header in any letter case.
  const keyed = ({ parameters }: Operation) =>
    new Map(
      parameters.map((
        it,
        at,
      ): [string, Parameter] => [
        `${it.in} ${it.in === "path" ? at : it.in === "header" ? it.name.toLowerCase() : it.name}`,
        it,
      ]),
    );
  const [old, fresh] = [keyed(before), keyed(after)];
  for (const key of new Set([...old.keys(), ...fresh.keys()])) {
    const [was, is] = [old.get(key), fresh.get(key)];
    const subject = `the ${(is ?? was)?.in} parameter ${(is ?? was)?.name}`;
    if (is?.required && !was?.required) note("REQUIRED_PARAMETER_ADDED", "error", `${subject} is now required`);
    else if (was?.required && !is?.required) {
      note(
        "REQUIRED_PARAMETER_REMOVED",
        is ? "info" : "warning",
        `${subject} is ${is ? "no longer required" : "gone"}`,
      );
    } else if (!was || !is) {
      note("OPERATION_MODIFIED", was ? "warning" : "info", `${subject} is ${was ? "gone" : "new"}`);
    }
    if (!was || !is) continue;
    for (const difference of schemas.compare(was.schema, is.schema)) {
      const message = `${subject}${difference.field && ` at ${difference.field}`} ${difference.says}`;
      if (!isBreaking(difference, "request")) note("OPERATION_MODIFIED", "info", message);
      else note(difference.kind === "retyped" ? "PARAMETER_TYPE_CHANGED" : "PARAMETER_NARROWED", "error", message);
    }
    const isStructured = /array|object/.test(String(flatten(is.schema).type));
    if (isStructured && (was.style !== is.style || was.explode !== is.explode)) {
      note("PARAMETER_STYLE_CHANGED", "error", `${subject} is spelled in another style`);
    }
  }
  if (after.body?.required && !before.body?.required) note("REQUIRED_BODY_ADDED", "error", "a body is now required");
  else if (before.body && !after.body) {
    note(before.body.required ? "REQUIRED_BODY_REMOVED" : "OPERATION_MODIFIED", "warning", "the request body is gone");
  } else if (before.body?.required && !after.body?.required) {
    note("REQUIRED_BODY_REMOVED", "info", "a body is no longer required");
  }
  if (before.body && after.body) {
    compareContent(before.body.content, after.body.content, schemas, "the request", note);
  }
}

function compareSecurity(before: Operation, after: Operation, note: Note): void {
  const waysIn = ({ security, scopes }: Operation) =>
    (security.length > 0 ? security : [[]]).map((all, at) =>
      new Set([
        ...all.map(({ kind, carrier }) => `${kind} ${kind === "header" ? carrier.toLowerCase() : carrier}`.trim()),
        ...scopes[at]?.map((scope) => `the scope ${scope}`) ?? [],
      ])
    );
  const lost = waysIn(before).find((held) => !waysIn(after).some((demanded) => demanded.isSubsetOf(held)));
  if (lost) {
    note(
      "SECURITY_CHANGED",
      "error",
      lost.size > 0 ? `${[...lost].join(" with ")} no longer gets in` : "credentials are now required",
    );
  }
}

function compareResponses(before: Operation, after: Operation, schemas: SchemaComparer, note: Note): void {
  for (const old of before.responses) {
    const fresh = after.responses.find(({ status }) => status === old.status);
    const subject = `the response ${old.status}`;
    if (!fresh) {
      note("RESPONSE_STATUS_REMOVED", "error", `${subject} is gone`);
      continue;
    }
    compareContent(old.content, fresh.content, schemas, subject, note);
    for (const name of old.headers) {
      const isGone = !fresh.headers.includes(name);
      const message = `the header ${name} of ${subject} is ${isGone ? "gone" : "no longer required"}`;
      if (old.requiredHeaders.includes(name) && !fresh.requiredHeaders.includes(name)) {
        note("RESPONSE_REQUIRED_HEADER_REMOVED", "error", message);
      } else if (isGone) note("OPERATION_MODIFIED", "warning", message);
    }
  }
  for (const { status } of after.responses) {
    if (!before.responses.some((old) => old.status === status)) {
      note("RESPONSE_STATUS_ADDED", "info", `the response ${status} is new`);
    }
  }
}

function compareContent(before: Media[], after: Media[], schemas: SchemaComparer, subject: string, note: Note): void {
  const { direction } = schemas;
  for (const old of before) {
    const fresh = after.find(({ type }) => type === old.type) ??
      after.find(({ type }) => type === "*/*" || old.type === "*/*");
    if (!fresh) note("MEDIA_TYPE_REMOVED", "error", `${subject} is no longer ${old.type}`);
    else if (old.schema && !fresh.schema && direction === "response") {
      note("RESPONSE_SCHEMA_UNANALYZED", "warning", `${subject} has lost its schema`);
    }
    if (!fresh?.schema) continue;
    // A first schema mostly describes what was there all along, so only what it demands counts.
    const differences = schemas.compare(old.schema ?? ANY_OBJECT, fresh.schema)
      .filter(({ kind }) => old.schema ?? kind === "added_required");
    for (const difference of differences) {
      const message = `${
        difference.field ? `${difference.field} in ${subject}` : `the body of ${subject}`
      } ${difference.says}`;
      const isNoticeable = difference.kind === "unanalyzed" ||
        difference.kind === (direction === "response" ? "widened" : "removed");
      note(
        codeOf(difference, direction),
        isBreaking(difference, direction) ? "error" : isNoticeable ? "warning" : "info",
        message,
      );
    }
  }
}

function codeOf({ kind, field, says }: Difference, direction: Direction): string {
  const wasRequired = kind === "optional" || says.startsWith("was required");
  if (direction === "response") {
    if (kind === "retyped") return field ? "RESPONSE_FIELD_TYPE_CHANGED" : "RESPONSE_SCHEMA_TYPE_CHANGED";
    if (kind === "unanalyzed") return "RESPONSE_SCHEMA_UNANALYZED";
    return wasRequired
      ? "RESPONSE_REQUIRED_FIELD_REMOVED"
      : kind === "removed"
      ? "RESPONSE_FIELD_REMOVED"
      : "OPERATION_MODIFIED";
  }
  if (kind === "retyped" || kind === "narrowed") {
    return kind === "retyped" ? "REQUEST_FIELD_TYPE_CHANGED" : "REQUEST_FIELD_NARROWED";
  }
  return kind.endsWith("required")
    ? "REQUIRED_BODY_FIELD_ADDED"
    : wasRequired
    ? "REQUIRED_BODY_FIELD_REMOVED"
    : "OPERATION_MODIFIED";
}
