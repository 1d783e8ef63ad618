import { suggestAmong } from "../problems/suggest.ts";
import { ASSERT_START, readAssert, readCapture } from "./checks.ts";
import { Scanner } from "./scanner.ts";
import type { Entry, Field, HurlFile, RequestSection, ResponseSection, Statement, Template } from "./syntax.ts";
import { KEY, readKey, readTemplate, UNQUOTED, VARIABLE_NAME } from "./template.ts";
import { readBody, readBytes, readFilename, readQuoted } from "./values.ts";

const SECTION_HEADER = /\[[A-Za-z0-9]+\]/y;

const REQUEST_SECTIONS = new Map<string, RequestSection["name"]>([
  ["Query", "Query"],
  ["QueryStringParams", "Query"],
  ["Form", "Form"],
  ["FormParams", "Form"],
  ["Multipart", "Multipart"],
  ["MultipartFormData", "Multipart"],
  ["Cookies", "Cookies"],
  ["BasicAuth", "BasicAuth"],
  ["Options", "Options"],
]);
const RESPONSE_SECTIONS = new Map<string, ResponseSection["name"]>([["Captures", "Captures"], ["Asserts", "Asserts"]]);

/**
 * Parses the grammar of Hurl 8 without losing a character, or throws a `ProblemError` with line and column.
 * Hurl stays the judge of option names and values, regular expressions and XML.
 */
export function parseHurl(source: string): HurlFile {
  const scanner = new Scanner(source);
  const entries: Entry[] = [];
  while (!scanner.atEnd) {
    const request = readRequest(scanner);
    const response = scanner.sees(/HTTP/y) ? readResponse(scanner) : undefined;
    entries.push({ request, response, files: scanner.files.splice(0) });
  }
  return { entries, trailing: scanner.rest, comments: scanner.comments, doubtful: scanner.doubtful };
}

function readRequest(scanner: Scanner): Entry["request"] {
  if (scanner.sees(/HTTP[/ \t]/y)) scanner.fail("this response has no request before it");
  const method = scanner.take(/[A-Z]+(?=[ \t])/y) ?? scanner.fail(
    "expected a request, such as GET {{base_url}}/health",
    scanner.offset,
    "A method is in capitals. Within a request or response, headers come first, then sections, then the body.",
  );
  scanner.skipSpaces();
  const url = readTemplate(scanner, UNQUOTED);
  const start = Object.assign(scanner.endStatement(), { method, url });
  const headers = readFields(scanner, readText);
  const sections = readSections(scanner, REQUEST_SECTIONS, "request", (name, header) => {
    const readValue = name === "Options" ? readOptionValue : name === "Multipart" ? readPart : readText;
    return { name, header, items: readFields(scanner, readValue) };
  });
  return { start, headers, sections, body: readBody(scanner) ? scanner.endStatement() : undefined };
}

function readResponse(scanner: Scanner): Entry["response"] {
  scanner.expect(/HTTP(?:\/(?:1\.0|1\.1|2|3))?[ \t]+/y, "HTTP, HTTP/1.0, HTTP/1.1, HTTP/2 or HTTP/3, then a status");
  const status = scanner.expect(/\*|\d+/y, "a status code or *");
  const start = Object.assign(scanner.endStatement(), { status: status === "*" ? undefined : Number(status) });
  const headers = readFields(scanner, readText);
  const sections = readSections(scanner, RESPONSE_SECTIONS, "response", (name, header): ResponseSection => {
    return name === "Captures"
      ? { name, header, items: readWhile(scanner, KEY.extent, readCapture) }
      : { name, header, items: readWhile(scanner, ASSERT_START, readAssert) };
  });
  return { start, headers, sections, body: readBody(scanner) ? scanner.endStatement() : undefined };
}

function readWhile<T>(scanner: Scanner, start: RegExp, read: (scanner: Scanner) => T): T[] {
  const items: T[] = [];
  while (scanner.sees(start)) items.push(read(scanner));
  return items;
}

function readSections<Name extends string, S>(
  scanner: Scanner,
  names: Map<string, Name>,
  owner: string,
  readItems: (name: Name, header: Statement) => S,
): S[] {
  const seen: Name[] = [];
  return readWhile(scanner, SECTION_HEADER, () => {
    const start = scanner.offset;
    const written = scanner.expect(SECTION_HEADER, "a section").slice(1, -1);
    const name = names.get(written) ?? scanner.fail(
      `[${written}] is not a section of a ${owner}`,
      start,
      RESPONSE_SECTIONS.has(written) ? 'Put a line such as "HTTP 200" above it.' : suggestAmong(written, names.keys()),
    );
    if (seen.includes(name)) scanner.fail(`this ${owner} already has a [${name}] section`, start, "Merge the two.");
    seen.push(name);
    return readItems(name, scanner.endStatement());
  });
}

function readFields(scanner: Scanner, readValue: (scanner: Scanner, name: Template) => Template): Field[] {
  return readWhile(scanner, KEY.extent, () => {
    const name = readKey(scanner);
    const value = readValue(scanner, name);
    return Object.assign(scanner.endStatement(), { name, value });
  });
}

function readText(scanner: Scanner): Template {
  return readTemplate(scanner, UNQUOTED);
}

/** For a file part, the value is its content type. */
function readPart(scanner: Scanner): Template {
  if (scanner.sees(/file,/y) && readBytes(scanner)) scanner.skipSpaces();
  return readText(scanner);
}

/** For `variable: name=value`, the first part is the name, and the rest keeps its quotes, which make it text. */
function readOptionValue(scanner: Scanner, [option]: Template): Template {
  scanner.doubtful = true;
  if (option === "variable") {
    const name = scanner.expect(VARIABLE_NAME, "a variable name");
    scanner.expect(/[ \t]*=[ \t]*/y, '"="');
    const quoted = readQuoted(scanner);
    return quoted ? [name, '"', ...quoted, '"'] : [name, ...readText(scanner)];
  }
  if (option !== "output" && option !== "cacert" && option !== "cert" && option !== "key") return readText(scanner);
  const name = readFilename(scanner);
  // Certificates and keys resolve from the working folder, not from the test's.
  if (option === "output") scanner.files.push(name);
  return name;
}
