// What a model's Hurl may not do. What the file did before the model touched it stays allowed.
import { readMetadata } from "../hurl/metadata.ts";
import { parseHurl } from "../hurl/parse.ts";
import {
  capturesOf,
  eachStatement,
  type Entry,
  fieldsOf,
  type HurlFile,
  literalOf,
  type Statement,
} from "../hurl/syntax.ts";
import { FileScope } from "../hurl/variables.ts";
import { type Problem, ProblemError } from "../problems/problem.ts";
import { uniqueValue } from "../suite/unique.ts";
import type { Sources } from "./grounding/sources.ts";

const HARMLESS_OPTIONS = new Set(["compressed", "delay", "retry", "retry-interval", "variable"]);
/** These decide what is read, when a test runs and whether it may run in production. */
const GOVERNING_KEYS = ["data", "phase", "safety", "cleanup", "source"];
const HOST = /(?:[a-z][a-z\d+.-]*:)\/\/(?:[^\s/@"'`]*@)?([^\s/:?#"'`\\]+)/gi;
const RESERVED_HOST = /(?:^|\.)(?:example\.(?:com|net|org)|example|invalid|test)$/i;

type Project = Pick<Sources, "variables" | "origins" | "secrets" | "redactor">;

/**
 * Throws a problem for each breach. Returns the credentials that the text needs and the project has yet to set.
 * `allowed` is the user's own words, whose hosts may be named in a request's content.
 */
export function checkModelHurl(text: string, project: Project, allowed: string, before = ""): string[] {
  const [file, earlier] = [parseHurl(text), parseHurl(before)];
  const metadata = readMetadata(text, file);
  const problems: Problem[] = [...metadata.problems];
  const refuse = (message: string, hint?: string) => problems.push({ message, hint });
  if (file.entries.length === 0) refuse("the test has no request");
  const governing = before ? readMetadata(before, earlier).values : metadata.values;
  for (const key of GOVERNING_KEYS) {
    if (metadata.values.get(key) !== governing.get(key)) refuse(`"# entroping: ${key}=" must stay as it was`);
  }

  const known = new Set(statementsOf(earlier).map(plain));
  const isNew = (statement: Statement) => !known.has(plain(statement));
  const knownRequests = new Set(earlier.entries.map(requestText));
  const knownOrigins = new Set(earlier.entries.map(originOf));
  // Whatever stands before a path chooses the server.
  const addressing = new Set([
    ...project.origins,
    ...file.entries.flatMap((it) => originOf(it).match(/(?<=\{\{)[^}]+/g) ?? []),
  ]);
  const knownHosts = new Set(hostsIn(`${before} ${allowed}`));
  const captured = new Set(file.entries.flatMap(capturesOf).map(({ name }) => literalOf(name)));
  for (const entry of file.entries) {
    const { start, headers } = entry.request;
    const [origin, request] = [originOf(entry), requestText(entry)];
    const sets = [
      ...capturesOf(entry).filter(isNew).map(({ name }) => literalOf(name) ?? "base_url"),
      ...fieldsOf(entry, "Options").filter((it) => it.name[0] === "variable" && isNew(it)).map(({ value }) =>
        String(value[0])
      ),
    ];
    for (const name of sets.filter((name) => addressing.has(name))) {
      refuse(`{{${name}}} is an address, and must not be set`);
    }
    if (knownRequests.has(request)) continue;

    const isProjects = project.origins.has(origin.replace(/^\{\{([^{}]+)\}\}$/, "$1"));
    if (!isProjects && !knownOrigins.has(origin)) {
      refuse(`${start.text.trim()} leaves the API`, "Start each URL with {{base_url}}/.");
    }
    const used: string[] = [];
    eachStatement(entry.request, ({ placeholders }) => used.push(...placeholders.map(({ name }) => name)));
    const secret = used.find((name) => project.secrets.has(name) || captured.has(name) || !project.variables.has(name));
    const hadSecret = earlier.entries.some((it) =>
      originOf(it) === origin && requestText(it).includes(`{{${secret}}}`)
    );
    if (origin !== "{{base_url}}" && ((secret && !hadSecret) || project.redactor.maskKnown(request) !== request)) {
      refuse(`${start.text.trim()} could send a secret to another server than the API`);
    }
    if (
      entry.files.some((path) =>
        !earlier.entries.some(({ files }) => files.some((it) => literalOf(it) === (literalOf(path) ?? null)))
      )
    ) {
      refuse("a request must not read or write a file");
    }
    for (
      const { name } of fieldsOf(entry, "Options").filter((it) =>
        isNew(it) && !HARMLESS_OPTIONS.has(String(it.name[0]))
      )
    ) {
      refuse(`the option ${name[0]} must not be added`);
    }
    if (headers.some((it) => isNew(it) && /^(?:host)?$/i.test(literalOf(it.name) ?? ""))) {
      refuse("the Host header must not be set");
    }
    for (const host of hostsIn(request).filter((it) => !RESERVED_HOST.test(it) && !knownHosts.has(it))) {
      refuse(`a request names the host ${host}`, "Use example.com.");
    }
  }
  const hadFiles = new Set(earlier.entries.flatMap(({ files }) => files.map(literalOf)));
  if (
    file.entries.some((it) =>
      knownRequests.has(requestText(it)) && it.files.some((path) => !hadFiles.has(literalOf(path)))
    )
  ) {
    refuse("a response must not be compared with a file");
  }

  const lacking = needsOf(file).difference(needsOf(earlier)).difference(project.variables);
  const { credentials = [], unknown = [] } = Object.groupBy(
    [...lacking].filter((name) => !uniqueValue(name)),
    (name) => project.redactor.isSecretName(name) ? "credentials" : "unknown",
  );
  for (const name of unknown) {
    refuse(`nothing sets {{${name}}}`, "Capture it in an earlier step, or write a real value.");
  }
  if (problems.length > 0) throw new ProblemError(problems);
  return credentials;
}

export function needsOf({ entries }: HurlFile): Set<string> {
  const scope = new FileScope();
  for (const entry of entries) if (scope.enterRequest(entry)) scope.enterResponse(entry);
  return new Set(scope.needs.map(({ name }) => name));
}

function plain({ text }: Statement): string {
  return text.trim().replaceAll("\r\n", "\n");
}

function statementsOf({ entries }: HurlFile): Statement[] {
  const all: Statement[] = [];
  for (const message of entries.flatMap(({ request, response }) => [request, response])) {
    eachStatement(message, (it) => all.push(it));
  }
  return all;
}

function requestText({ request }: Entry): string {
  const lines: string[] = [];
  eachStatement(request, (statement) => lines.push(plain(statement)));
  return lines.join("\n");
}

/** All that stands before the URL's path. */
function originOf({ request: { start: { url } } }: Entry): string {
  const written = url.map((part) => typeof part === "string" ? part : `{{${part.name}}}`).join("");
  return /^(?:\w+:\/\/)?[^/?#]*/.exec(written)?.[0] ?? "";
}

/** However the text spells its colons and slashes. */
function hostsIn(text: string): string[] {
  const spelled = text.replace(
    /\\u\{?([\da-f]{2,4})\}?|%([\da-f]{2})/gi,
    (_, a, b) => String.fromCharCode(parseInt(a ?? b, 16)),
  );
  return [...spelled.replaceAll("\\/", "/").matchAll(HOST)].map(([, host = ""]) => host.toLowerCase());
}
