// From one host's recorded exchanges to a Hurl test that can be replayed.
import { visible } from "../../document/visible.ts";
import { quote, sectionLines } from "../../hurl/write.ts";
import { mediaTypeOf } from "../../openapi/spec.ts";
import { type Exchange, headerOf, pathIn } from "../exchange.ts";
import { isJsonCollection, leavesOf } from "../json_text.ts";
import { Chain } from "./chain.ts";
import { type GoldenAssert, goldenAsserts, printAssert } from "./golden.ts";
import { intentOf } from "./intent.ts";
import { printRequest } from "./request.ts";
import { sourcesIn } from "./sources.ts";

export interface FlowEntry {
  /** The method and the path, without the query. */
  route: string;
  /** Why it is not replayed. */
  omission?: string;
  request: string[];
  status?: number;
  contentType?: string;
  /** Variable names by their query. */
  captures: Map<string, string>;
  asserts: GoldenAssert[];
}

export interface Flow {
  entries: FlowEntry[];
  /** The variables for the secrets that the client brought. */
  variables: string[];
}

const SESSION = /\/(?:sessions?|log_?in|auth|token)\/?$/i;

export function compileFlow(
  exchanges: Iterable<Exchange>,
  options: { baseUrl: string; golden: boolean; writes: boolean },
): Flow {
  const around = { chain: new Chain(), baseUrl: options.baseUrl, jar: new Set<string>() };
  const { chain, jar } = around;
  const written = new Set<string>();
  const entries: FlowEntry[] = [];
  for (const exchange of exchanges) {
    const { request: { method, url }, response } = exchange;
    const path = pathIn(url);
    const entry: FlowEntry = {
      route: `${method} ${path}`,
      omission: omissionOf(exchange),
      request: [],
      captures: new Map(),
      asserts: [],
    };
    entries.push(entry);
    if (entry.omission || !response) continue;
    const intent = intentOf(exchange);
    const { lines, isOwn, hasStaleTag } = printRequest(exchange, intent, around);
    [entry.request, entry.status] = [lines, response.status_code];
    // A DELETE may also take back what the flow set at the same path, such as a session or a star.
    const takesBack = written.has(path) && /(?:[^s/]|sessions)\/?$/.test(path);
    if (intent.deletes && !isOwn && !takesBack) entry.omission = "the flow did not create what it deletes";
    if (hasStaleTag && entry.status === 304) entry.omission = "its answer came from a cache that the flow did not fill";
    if (entry.omission) continue;
    // With a body and without a 201, it may only have changed what was there.
    const sets = /^(?:POST|PUT)$/.test(method) && !intent.deletes &&
      (entry.status === 201 || !exchange.request.body || SESSION.test(path));
    if (sets && entry.status < 400) written.add(path);

    const text = response.body?.truncated ? "" : response.body?.text ?? "";
    const leaves = isJsonCollection(text) ? leavesOf(text) : [];
    const sources = entry.status < 400 ? sourcesIn(exchange, intent, leaves) : [];
    const texts = leaves.map(({ text }) => text);
    if (options.golden) {
      if (intent.creates) chain.noteCreated(sources, texts);
      const type = headerOf(response.headers, "content-type");
      entry.contentType = type && response.body ? mediaTypeOf(type) : undefined;
      entry.asserts = goldenAsserts(leaves, chain, {
        noun: intent.noun,
        writes: options.writes,
        day: exchange.captured_at.slice(0, 10),
      });
    }
    if (entry.status < 400) chain.learn(sources, texts, entry.captures);
    for (const [name, value] of response.headers) {
      if (/^set-cookie$/i.test(name)) jar.add(value.replace(/=.*/s, "").trim());
    }
  }
  return { entries, variables: [...chain.brought.values()] };
}

function omissionOf({ request: { body, method }, response, stream, error }: Exchange): string | undefined {
  if (stream) return "it is a stream";
  if (!response || error) return "it got no whole answer";
  if (!/^[A-Z]+$/.test(method)) return "Hurl cannot send its method";
  if (body?.text === null) {
    return `its ${body.content_type?.startsWith("multipart/") ? "multipart" : "binary"} body was not stored`;
  }
  if (body?.truncated) return "its body was too long to be stored whole";
}

export function printEntry({ route, omission, request, status, contentType, captures, asserts }: FlowEntry): string {
  if (omission) {
    const lines = [`Left out, since ${omission}:`, ...request.length > 0 ? [...request, `HTTP ${status}`] : [route]];
    return lines.join("\n").split("\n").map((text, at) => `# ${at > 0 ? "| " : ""}${visible(text)}\n`).join("");
  }
  const checks = [
    ...contentType ? [`header "Content-Type" contains ${quote(contentType)}`] : [],
    ...asserts.map(printAssert),
  ];
  const captured = [...captures].map(([query, name]) => `${name}: ${query}`);
  return `${
    [
      ...request,
      `HTTP ${status}`,
      ...sectionLines("Captures", captured),
      ...sectionLines("Asserts", checks),
    ].join("\n")
  }\n`;
}
