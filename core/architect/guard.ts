// What a model's Hurl may not do. What the file did before the model touched it stays allowed.
import { type Metadata, readMetadata } from "../hurl/metadata.ts";
import { parseHurl } from "../hurl/parse.ts";
import {
  capturesOf,
  eachStatement,
  type Entry,
  fieldsOf,
  type HurlFile,
  literalOf,
  type Statement,
  writtenOf,
} from "../hurl/syntax.ts";
import { needsOf } from "../hurl/variables.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { isWriting, safetyOf } from "../suite/safety.ts";
import { uniqueValue } from "../suite/unique.ts";
import { foreignDeletes, requestLine } from "./deletes.ts";
import type { Sources } from "./grounding/sources.ts";

const API = "{{base_url}}";
const HARMLESS_OPTIONS = new Set(["compressed", "delay", "retry", "retry-interval", "variable"]);
const HOST = /[a-z]:\/\/(?:[^\s/@"'`]*@)?([^\s/:?#"'`\\]+)/gi;
const RESERVED_HOST = /(?:^|\.)(?:example\.(?:com|net|org)|example|invalid|test)$/i;

type Project = Pick<Sources, "variables" | "origins" | "secrets" | "redactor">;

/**
 * Throws a problem for each breach. Returns the credentials that the text needs and the project has yet to set.
 * `allowed` is the user's own words, which may name hosts for a request's content, and objects to delete.
 */
export function checkModelHurl(text: string, project: Project, allowed: string, before = ""): string[] {
  const [file, earlier] = [parseHurl(text), parseHurl(before)];
  const metadata = readMetadata(text, file);
  const original = before ? readMetadata(before, earlier) : metadata;
  const knownRequests = new Set(earlier.entries.map(requestText));
  const changed = file.entries.filter((entry) => !knownRequests.has(requestText(entry)));
  const knownHosts = new Set(hostsIn(`${before} ${allowed}`));
  const lacking = [...needsOf(file).difference(needsOf(earlier)).difference(project.variables)];
  const { credentials = [], unknown = [] } = Object.groupBy(
    lacking.filter((name) => !uniqueValue(name)),
    (name) => project.redactor.isSecretName(name) ? "credentials" : "unknown",
  );
  const problems: Problem[] = [
    ...metadata.problems,
    ...file.entries.length === 0 ? [{ message: "the test has no request" }] : [],
    ...changedKeys(original, metadata).map((key) => ({ message: `"# entroping: ${key}=" must stay as it was` })),
    ...additionsIn(file, earlier, project).map((message) => ({ message })),
    ...changed.flatMap((entry) => destinationFault(entry, file, earlier, project) ?? []),
    ...foreignDeletes(file.entries, earlier.entries, allowed),
    ...unvouchedWrites(changed, earlier, original.values.get("safety")),
    ...hostsIn(changed.map(requestText).join("\n")).filter((host) => !RESERVED_HOST.test(host) && !knownHosts.has(host))
      .map((host) => ({ message: `a request names the host ${host}`, hint: "Use example.com." })),
    ...unknown.map((name) => ({
      message: `nothing sets {{${name}}}`,
      hint: "Capture it in an earlier step, or write a real value.",
    })),
  ];
  if (problems.length > 0) throw new ProblemError(problems);
  return credentials;
}

function changedKeys(was: Metadata, now: Metadata): string[] {
  const pairsOf = ({ values, tags, locks }: Metadata) =>
    new Set([...values, ["tags", tags], ["lock", locks]].map((pair) => pair.join("=")));
  return [...new Set([...pairsOf(was).symmetricDifference(pairsOf(now))].map((pair) => pair.replace(/=.*/, "")))];
}

/** A safety label lets a test run in production, and the user gave it for the writes that were there. */
function unvouchedWrites(changed: Entry[], earlier: HurlFile, label: string | undefined): Problem[] {
  if (!label || safetyOf(label) === "destructive") return [];
  const known = new Set(earlier.entries.map(requestLine));
  return changed.filter((entry) => isWriting(entry.request.start.method) && !known.has(requestLine(entry)))
    .map((entry) => ({ message: `${requestLine(entry)} must not be added to a test labelled safety=${label}` }));
}

/** The files, options, headers and assignments that are new, and could redirect a request or reach the disk. */
function additionsIn({ entries }: HurlFile, earlier: HurlFile, { origins }: Project): string[] {
  const known = new Set(
    earlier.entries.flatMap(({ request, response }) => [...statementsOf(request), ...statementsOf(response)]).map(
      plain,
    ),
  );
  const added = <S extends Statement>(of: (entry: Entry) => S[]) =>
    entries.flatMap(of).filter((it) => !known.has(plain(it)));
  const knownFiles = new Set(earlier.entries.flatMap(({ files }) => files.map(writtenOf)));
  const options = added((entry) => fieldsOf(entry, "Options"));
  const fileNames = entries.flatMap(({ files }) => files.map(writtenOf));
  // Whatever stands before a path chooses the server, and whatever stands in a file's name chooses the file.
  const steering = new Set([
    ...origins,
    ...[...entries.map(originOf), ...fileNames].join().match(/(?<=\{\{)[^}]+/g) ?? [],
  ]);
  const assigned = [
    ...added(capturesOf).map(({ name }) => literalOf(name) ?? "base_url"),
    ...options.filter(({ name }) => name[0] === "variable").map(({ value }) => String(value[0])),
  ];
  return [
    ...fileNames.filter((name) => !knownFiles.has(name)).map((name) => `the file ${name} must not be read or written`),
    ...options.map(({ name }) => writtenOf(name)).filter((name) => !HARMLESS_OPTIONS.has(name)).map((name) =>
      `the option ${name} must not be added`
    ),
    ...added(({ request }) => request.headers).filter(({ name }) => /^host$/i.test(literalOf(name) ?? "host")).map(() =>
      "the Host header must not be set"
    ),
    ...assigned.filter((name) => steering.has(name)).map((name) => `{{${name}}} is an address, and must not be set`),
  ];
}

/** Any other server than the API may be sent only plain variables, and those that the file already sent to it. */
function destinationFault(entry: Entry, file: HurlFile, earlier: HurlFile, project: Project): Problem | undefined {
  const origin = originOf(entry);
  if (origin === API) return undefined;
  const request = entry.request.start.text.trim();
  const peers = earlier.entries.filter((it) => originOf(it) === origin);
  if (peers.length === 0 && !project.origins.has(/^\{\{([^{}]+)\}\}$/.exec(origin)?.[1] ?? "")) {
    return { message: `${request} leaves the API`, hint: `Start each URL with ${API}/.` };
  }
  const assigned = new Set(file.entries.flatMap((it) => [
    ...capturesOf(it).map(({ name }) => literalOf(name)),
    ...fieldsOf(it, "Options").map(({ value }) => value[0]),
  ]));
  const usedBy = ({ request }: Entry) =>
    statementsOf(request).flatMap(({ placeholders }) => placeholders.map(({ name }) => name));
  const isPlain = (name: string) => project.variables.has(name) && !project.secrets.has(name) && !assigned.has(name);
  const text = requestText(entry);
  const isSafe = usedBy(entry).every((name) => isPlain(name) || peers.flatMap(usedBy).includes(name));
  if (!isSafe || project.redactor.maskKnown(text) !== text) {
    return { message: `${request} could send a secret to another server than the API` };
  }
}

function plain({ text }: Statement): string {
  return text.trim().replaceAll("\r\n", "\n");
}

function statementsOf(message: Entry["request" | "response"]): Statement[] {
  const all: Statement[] = [];
  eachStatement(message, (statement) => all.push(statement));
  return all;
}

function requestText({ request }: Entry): string {
  return statementsOf(request).map(plain).join("\n");
}

/** All that stands before the URL's path. */
function originOf({ request }: Entry): string {
  return /^(?:\w+:\/\/)?[^/?#]*/.exec(writtenOf(request.start.url))?.[0] ?? "";
}

/** However the text spells its colons and slashes. */
function hostsIn(text: string): string[] {
  const spelled = text.replace(
    /\\u\{?([\da-f]{2,4})\}?|%([\da-f]{2})/gi,
    (_, a, b) => String.fromCharCode(parseInt(a ?? b, 16)),
  );
  return [...spelled.replaceAll("\\/", "/").matchAll(HOST)].map(([, host = ""]) => host.toLowerCase());
}
