import type { Scanner } from "./scanner.ts";
import type { Template } from "./syntax.ts";
import { BACKTICKED, FILENAME, JSON_STRING, MULTILINE, QUOTED, readPlaceholder, readTemplate } from "./template.ts";

const MAX_JSON_DEPTH = 500;
const JSON_SPACE = /[ \t\r\n]*/y;
const JSON_SCALAR = /null|true|false|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d*)?/y;
const XML_TOKEN = new RegExp(
  [
    /<!--[^]*?-->|<!\[CDATA\[[^]*?\]\]>|<\?[^]*?\?>/,
    /<!DOCTYPE[^[>]*(?:\[[^]*?\]\s*)?>/,
    /<\/?[^\s<>!?/"'](?:[^<>"']|"[^"]*"|'[^']*')*>/,
    /[^<]+/,
  ].map(({ source }) => source).join("|"),
  "y",
);

/** Reads a request or response body, if one is next. */
export function readBody(scanner: Scanner): boolean {
  return readMultiline(scanner) || readBackticked(scanner) || readJson(scanner, 0) || readXml(scanner) ||
    readBytes(scanner);
}

export function readQuoted(scanner: Scanner): Template | undefined {
  if (!scanner.skip(/"/y)) return undefined;
  const template = readTemplate(scanner, QUOTED);
  scanner.expect(/"/y, 'a closing "');
  return template;
}

export function readBackticked(scanner: Scanner): boolean {
  if (!scanner.skip(/`/y)) return false;
  readTemplate(scanner, BACKTICKED);
  scanner.expect(/`/y, "a closing `");
  return true;
}

export function readMultiline(scanner: Scanner): boolean {
  const start = scanner.offset;
  if (!scanner.skip(/```/y)) return false;
  const language = scanner.expect(/[a-z, \t]*\r?\n/y, "a line break after the opening ```");
  scanner.doubtful ||= !/^(?:json|xml)?\s*$/.test(language);
  if (/raw|novariable/.test(language)) scanner.skip(MULTILINE.extent);
  else readTemplate(scanner, MULTILINE);
  return scanner.skip(/```/y) || scanner.fail("this ``` is never closed", start);
}

export function readRegex(scanner: Scanner): boolean {
  if (!scanner.sees(/\//y)) return false;
  scanner.doubtful = true;
  return scanner.skip(/\/(?:[^/\\]|\\\/|\\(?!\/))*\//y) || scanner.fail("this regular expression has no closing /");
}

/** Reads `base64,…;`, `hex,…;` or `file,…;`, if one is next. */
export function readBytes(scanner: Scanner): boolean {
  if (scanner.skip(/file,[ \t]*/y)) scanner.files.push(readFilename(scanner));
  else if (!scanner.skip(/base64,[A-Za-z0-9+/ \t\n]*=*|hex,[ \t]*(?:[0-9a-fA-F]{2})*/y)) return false;
  scanner.expect(/[ \t]*;/y, '";"');
  return true;
}

export function readFilename(scanner: Scanner): Template {
  const name = readTemplate(scanner, FILENAME);
  return name.length > 0 ? name : scanner.fail("expected a file name");
}

function readJson(scanner: Scanner, depth: number): boolean {
  if (scanner.skip(JSON_SCALAR) || readJsonString(scanner) || readPlaceholder(scanner)) return true;
  const opener = scanner.take(/[[{]/y);
  if (!opener) return false;
  if (depth === MAX_JSON_DEPTH) scanner.fail(`JSON is nested deeper than the limit of ${MAX_JSON_DEPTH} levels`);
  const [closer, closerText] = opener === "{" ? [/\}/y, "}"] : [/\]/y, "]"];
  scanner.skip(JSON_SPACE);
  if (scanner.skip(closer)) return true;
  do {
    const comma = scanner.offset - 1;
    scanner.skip(JSON_SPACE);
    if (scanner.sees(closer)) scanner.fail("JSON does not allow a trailing comma", comma);
    if (opener === "{") {
      if (!readJsonString(scanner)) scanner.fail("expected a JSON key in double quotes");
      scanner.expect(/[ \t\r\n]*:[ \t\r\n]*/y, '":" after the JSON key');
    }
    if (!readJson(scanner, depth + 1)) scanner.fail("expected a JSON value");
    scanner.skip(JSON_SPACE);
  } while (scanner.skip(/,/y));
  scanner.expect(closer, `"," or "${closerText}" in the JSON body`);
  return true;
}

function readJsonString(scanner: Scanner): boolean {
  if (!scanner.skip(/"/y)) return false;
  readTemplate(scanner, JSON_STRING);
  scanner.expect(/"/y, 'a closing "');
  return true;
}

/** Finds where the root element closes. Hurl checks that what lies between is well-formed. */
function readXml(scanner: Scanner): boolean {
  const start = scanner.offset;
  if (!scanner.sees(/</y)) return false;
  scanner.doubtful = true;
  let depth = 0;
  while (true) {
    const token = scanner.take(XML_TOKEN) ?? scanner.fail("this XML body is malformed or never closed", start);
    if (!/^<[^!?]/.test(token)) continue;
    if (token.startsWith("</")) depth--;
    else if (!token.endsWith("/>")) depth++;
    if (depth <= 0) return true;
  }
}
